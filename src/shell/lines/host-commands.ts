// Commands that need more than a shell worker has: the jobs, or files that change as it looks.
import type { LineFiles } from '../files/line-files';
import type { OutputListener, StreamName } from '../../runtime/port';
import type { OwnJobs } from '../jobs/own-jobs';
import { signalNameOf, SIGNALS, type SignalName } from '../kernel/signals';
import type { Jobs } from '../sandbox';

interface Context {
  readonly args: readonly string[];
  readonly cwd: string;
  readonly jobs: Pick<Jobs, 'list' | 'exitCodeOf'>;
  readonly kill: Jobs['kill'];
  readonly ownJobs: OwnJobs;
  readonly disk: LineFiles;
  readonly catchUp: () => Promise<void>;
  readonly onOutput: OutputListener;
  readonly signal: AbortSignal;
}

const FOLLOW_INTERVAL_MS = 200;
const NEWLINE = 10;
const ENDING: readonly SignalName[] = ['HUP', 'INT', 'QUIT', 'KILL', 'TERM'];
const SPELLINGS = ENDING.map((name) => `(SIG)?${name}|${SIGNALS[name]}`);
const ENDING_SIGNAL = new RegExp(`^-(-|s|0|${SPELLINGS.join('|')})$`);

export const HOST_COMMANDS = new Map<string, (context: Context) => Promise<number>>([
  ['jobs', (context) => (context.args.includes('-p') ? pids(context) : ps(context))],
  ['kill', kill],
  ['lsof', lsof],
  ['pkill', pkill],
  ['ps', ps],
  ['tail', follow],
  ['wait', wait],
]);

function say({ onOutput }: Context, stream: StreamName, text: string): void {
  onOutput(stream, new TextEncoder().encode(`${text}\n`));
}

/** An option that would change the answer is refused. */
function assertOnly({ args }: Context, known: RegExp): void {
  const option = args.find((arg) => arg.startsWith('-') && !known.test(arg));
  if (option) throw new Error(`The option ${option} is not supported in this shell`);
}

function ps(context: Context): Promise<number> {
  assertOnly(context, /^-([Aaeflux]+|[fl]*p)$/);
  const { args, jobs } = context;
  const at = args.findIndex((arg) => /^-.*p$/.test(arg));
  const wanted =
    at === -1
      ? null
      : args
          .slice(at + 1)
          .join()
          .split(',');
  const listed = jobs.list().filter(({ pid }) => wanted?.includes(String(pid)) ?? true);
  const row = (pid: string, ports: string, log: string, line: string): void =>
    say(context, 'stdout', `${pid.padStart(5)} ${ports.padEnd(11)} ${log.padEnd(18)} ${line}`);
  row('PID', 'PORTS', 'LOG', 'COMMAND');
  for (const { pid, ports, logPath, line } of listed) {
    row(String(pid), ports.join(',') || '-', logPath, line.replaceAll('\n', ' '));
  }
  return Promise.resolve(wanted && listed.length === 0 ? 1 : 0);
}

function pids(context: Context): Promise<number> {
  for (const { pid } of context.jobs.list()) say(context, 'stdout', String(pid));
  return Promise.resolve(0);
}

/** `lsof -i :PORT`, and with `-t` the ids alone, as in `kill $(lsof -ti:3000)`. */
function lsof(context: Context): Promise<number> {
  const { args, jobs } = context;
  assertOnly(context, /^(-[nPt]*(i.*)?|-sTCP:LISTEN)$/);
  const hasFlag = (letter: string): boolean =>
    args.some((arg) => /^-[a-zA-Z]+/.exec(arg)?.[0].includes(letter));
  if (!hasFlag('i')) throw new Error('only ports are known here: use -i, or -i :PORT');
  const wanted = [...args.join(' ').matchAll(/[:,](\d+)/g)].map(([, port]) => Number(port));
  const isWanted = (port: number): boolean => wanted.length === 0 || wanted.includes(port);
  const holders = jobs.list().filter(({ ports }) => ports.some(isWanted));
  if (holders.length === 0) return Promise.resolve(1);
  if (hasFlag('t')) say(context, 'stdout', holders.map(({ pid }) => pid).join('\n'));
  else {
    say(context, 'stdout', 'COMMAND   PID NAME');
    for (const { pid, ports } of holders) {
      for (const port of ports.filter(isWanted)) {
        say(context, 'stdout', `node    ${String(pid).padStart(5)} *:${port} (LISTEN)`);
      }
    }
  }
  return Promise.resolve(0);
}

function operandsOf(args: readonly string[]): string[] {
  return args.filter((arg, index) => !arg.startsWith('-') && args[index - 1] !== '-s');
}

function signalIn(args: readonly string[]): number {
  const option = args.includes('-s')
    ? args[args.indexOf('-s') + 1]
    : args.find((arg) => /^-[\dA-Z]/.test(arg));
  const written = option?.replace(/^-/, '') ?? 'TERM';
  if (written === '0') return 0;
  const name = signalNameOf(written);
  if (name && ENDING.includes(name)) return SIGNALS[name];
  throw new Error(`The signal ${written} is not supported in this shell`);
}

/** In a line that has started no job, `%1` is the first that runs. */
function pidOf(operand: string, { ownJobs, jobs }: Context): number {
  if (!operand.startsWith('%')) return Number(operand);
  const number = Number(operand.slice(1));
  return (ownJobs.isEmpty ? jobs.list()[number - 1] : ownJobs.numbered(number))?.pid ?? NaN;
}

async function kill(context: Context): Promise<number> {
  const { args, jobs } = context;
  assertOnly(context, ENDING_SIGNAL);
  const operands = operandsOf(args);
  if (operands.length === 0) throw new Error('name a job by its process id, which ps shows');
  const running = jobs.list();
  const signal = signalIn(args);
  let exitCode = 0;
  for (const operand of operands) {
    const job = running.find(({ pid }) => pid === pidOf(operand, context));
    if (!job) {
      say(context, 'stderr', `kill: (${operand}) - No such process`);
      exitCode = 1;
    } else if (signal !== 0) {
      await context.kill(job.pid, signal);
    }
  }
  return exitCode;
}

async function pkill(context: Context): Promise<number> {
  const { args, jobs } = context;
  assertOnly(context, new RegExp(`^-f$|(?!-0)${ENDING_SIGNAL.source}`));
  const [text] = operandsOf(args);
  if (!text) throw new Error("give some text from the job's command, which ps shows");
  const matching = jobs.list().filter(({ line }) => line.includes(text));
  // `pkill vite` misses a job that was started as `npm run dev`, which must not pass in silence.
  if (matching.length === 0 && jobs.list().length > 0) {
    say(context, 'stderr', `pkill: no job's line has "${text}". ps lists them, and kill ends one.`);
  }
  await Promise.all(matching.map(({ pid }) => context.kill(pid, signalIn(args))));
  return matching.length > 0 ? 0 : 1;
}

async function wait(context: Context): Promise<number> {
  const { args, jobs, ownJobs } = context;
  assertOnly(context, /^-n$/);
  const operands = operandsOf(args);
  const awaited =
    operands.length > 0
      ? operands.map((it) => pidOf(it, context))
      : ownJobs.pending.map(({ pid }) => pid);
  const ends = awaited.map(async (pid) => {
    await ownJobs.passedOn(pid);
    return { pid, exitCode: await jobs.exitCodeOf(pid) };
  });
  const isForOne = args.includes('-n') && ends.length > 0;
  const ended = isForOne ? [await Promise.race(ends)] : await Promise.all(ends);
  for (const { pid } of ended) ownJobs.markWaitedFor(pid);
  return args.length > 0 ? (ended.at(-1)?.exitCode ?? 127) : 0;
}

/** `tail -f`. The shell runs every other `tail` itself. */
async function follow(context: Context): Promise<number> {
  const { args, cwd, disk, signal } = context;
  assertOnly(context, /^(-[fF]|--follow|-n ?\d*|--lines=\d+|-\d+)$/);
  const names = operandsOf(args).filter((arg) => args[args.indexOf(arg) - 1] !== '-n');
  const [name] = names;
  if (!name || names.length > 1) throw new Error('-f follows exactly one file');
  const lines = Number(/(?:^| )-(?:n ?|-lines=)?(\d+)/.exec(args.join(' '))?.[1] ?? 10);
  const path = name.startsWith('/') ? name : `${cwd}/${name}`;

  let shown = startOfLast(lines, await disk.files.read(path));
  while (!signal.aborted) {
    const bytes = await disk.files.read(path);
    // A file that shrank was written anew.
    if (bytes.length !== shown)
      context.onOutput('stdout', bytes.slice(bytes.length < shown ? 0 : shown));
    shown = bytes.length;
    await new Promise((resolve) => setTimeout(resolve, FOLLOW_INTERVAL_MS));
    await context.catchUp();
  }
  return 0;
}

function startOfLast(lines: number, bytes: Uint8Array): number {
  let start = bytes.length;
  for (let count = 0; count < lines && start > 0; count++) {
    start = start > 1 ? bytes.lastIndexOf(NEWLINE, start - 2) + 1 : 0;
  }
  return start;
}
