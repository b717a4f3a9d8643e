// The commands that run another, or only tell of the process that they are.
import { KILLED } from '../../runtime/port';
import { CommandError, unsupported } from '../kernel/errors';
import { saveOpenFiles } from '../kernel/file-system';
import { findOnPath } from '../kernel/path';
import { Process, type Command, type Environment } from '../kernel/process';
import { HANDLER_MS, Signalled, signalNameOf, SIGNALS } from '../kernel/signals';
import { bash } from '../language/bash';
import { timeReport } from '../language/shell';
import { splitAssignment, USER } from '../wasi/system-calls';
import { parseOptions } from './options';

const SECONDS: Readonly<Record<string, number>> = { '': 1, s: 1, m: 60, h: 3600, d: 86_400 };

/** A timer that is set for longer fires at once. */
const MAX_TIMER_MS = 2 ** 31 - 1;

/** The exit codes of `timeout`, `env` and the like. */
const [TIMED_OUT, MISUSED] = [124, 125];

function millisecondsOf(duration: string | undefined, exitCode: number): number {
  const [, number, unit = ''] = /^(\d+\.?\d*|\.\d+|infinity)([smhd]?)$/.exec(duration ?? '') ?? [];
  if (!number) throw new CommandError(`invalid time interval '${duration ?? ''}'`, exitCode);
  return Math.min(MAX_TIMER_MS, Number(number.replace('inf', 'Inf')) * (SECONDS[unit] ?? 1) * 1000);
}

function commandIn(operands: readonly string[]): readonly string[] {
  if (operands.length === 0) throw new CommandError('missing operand', MISUSED);
  return operands;
}

const listing = (env: Environment): string =>
  Object.entries(env)
    .map(([name, value]) => `${name}=${value}\n`)
    .join('');

/** Prints one line, and takes no argument. */
function telling(answer: (process: Process) => string, spec = ''): Command {
  return async (process) => {
    const [operand] = parseOptions(process, spec).operands;
    if (operand !== undefined) throw unsupported(`The operand ${operand}`);
    await process.print(`${answer(process)}\n`);
    return 0;
  };
}

/** There is no scheduler, no hang-up and no buffering to change. */
function idleWrapper(spec: string): Command {
  return (process) =>
    process.spawn(commandIn(parseOptions(process, spec, { inOrder: true }).operands));
}

/** For `find -exec` and `xargs`, which cannot run a builtin. */
const builtin: Command = (process) =>
  bash(
    new Process(
      process.kernel,
      'bash',
      ['-c', '"$0" "$@"', process.name, ...process.args],
      process,
    ),
  );

/** Fails as it does on any machine with no desktop. Were it absent, `vite --open` would crash. */
const openInBrowser: Command = (process) => {
  parseOptions(process, '');
  throw new CommandError('no browser can be opened from here. Use the Preview tab.', 3);
};

export const PROCESS_COMMANDS: Readonly<Record<string, Command>> = {
  '[': builtin,
  false: () => Promise.resolve(1),
  hostname: telling(() => 'localhost'),
  nice: idleWrapper('n|adjustment='),
  nohup: idleWrapper(''),
  // The shell runs on one thread.
  nproc: telling(() => '1'),
  pwd: builtin,
  stdbuf: idleWrapper('i|input= o|output= e|error='),
  test: builtin,
  true: () => Promise.resolve(0),
  whoami: telling(() => USER.name),
  'xdg-open': openInBrowser,

  async clear(process) {
    parseOptions(process, '');
    await process.print('\x1b[H\x1b[2J\x1b[3J');
    return 0;
  },

  async env(process) {
    const options = parseOptions(process, 'i|ignore-environment u|unset= C|chdir=', {
      inOrder: true,
    });
    const inherited = Object.entries(options.has('i') ? {} : process.env).filter(
      ([name]) => !options.all('u').includes(name),
    );
    const command = [...options.operands];
    while (command[0]?.includes('=')) inherited.push(splitAssignment(command.shift() ?? ''));
    const env = Object.fromEntries(inherited);
    const folder = options.get('C');
    if (command.length > 0)
      return process.spawn(command, {
        env,
        cwd: folder ? (await process.fs.status(`${folder}/`)).path : process.cwd,
      });
    await process.print(listing(env));
    return 0;
  },

  async printenv(process) {
    const { operands } = parseOptions(process, '');
    const values = operands.flatMap((name) => process.env[name] ?? []);
    await process.print(
      operands.length === 0 ? listing(process.env) : values.map((it) => `${it}\n`).join(''),
    );
    return Number(values.length < operands.length);
  },

  async sleep(process) {
    const { operands } = parseOptions(process, '');
    const ms = (operands.length > 0 ? operands : ['']).reduce(
      (sum, it) => sum + millisecondsOf(it, 1),
      0,
    );
    const { mounts, host } = process.kernel;
    // A line that waits is a chance to share what it did, and then to see what others did.
    await saveOpenFiles(mounts);
    await host.catchUp();
    let timer: ReturnType<typeof setTimeout> | undefined;
    await process
      .wait(new Promise((resolve) => (timer = setTimeout(resolve, ms))))
      .finally(() => clearTimeout(timer));
    await host.catchUp();
    return 0;
  },

  async time(process) {
    const start = performance.now();
    const exitCode = await idleWrapper('')(process);
    await process.print(timeReport(performance.now() - start), process.stderr);
    return exitCode;
  },

  async timeout(process) {
    const options = parseOptions(process, 's|signal= k|kill-after= foreground preserve-status', {
      inOrder: true,
    });
    const [duration, ...command] = options.operands;
    const ms = millisecondsOf(duration, MISUSED);
    const graceMs = millisecondsOf(options.get('k') ?? '0', MISUSED);
    const written = options.get('s') ?? 'TERM';
    const name = signalNameOf(written);
    if (!name) throw new CommandError(`'${written}': invalid signal`, MISUSED);

    const [limit, grace] = [new AbortController(), new AbortController()];
    let timer = ms > 0 ? setTimeout(expire, ms, SIGNALS[name]) : undefined;
    function expire(signal: number): void {
      limit.abort(new Signalled(signal, AbortSignal.any([process.signal, grace.signal])));
      timer = setTimeout(() => grace.abort(), graceMs || HANDLER_MS);
    }
    const exitCode = await process
      .spawn(commandIn(command), { signal: AbortSignal.any([process.signal, limit.signal]) })
      .finally(() => clearTimeout(timer));
    if (!limit.signal.aborted) return exitCode;
    if (name === 'KILL' || (graceMs > 0 && grace.signal.aborted)) return KILLED;
    return options.has('preserve-status') ? exitCode : TIMED_OUT;
  },

  async which(process) {
    const { operands } = parseOptions(process, '');
    const paths = await Promise.all(operands.map((name) => findOnPath(process, name)));
    await process.print(paths.map((path) => (path ? `${path}\n` : '')).join(''));
    return Number(operands.length === 0 || paths.includes(null));
  },
};
