// Commands that need more than a shell worker has: the jobs, or files that change as it looks.
import type { LineFiles } from '../files/line-files';
import type { OutputListener, StreamName } from '../../runtime/port';
import type { Job, Jobs } from '../sandbox';

interface Context {
  readonly args: readonly string[];
  readonly cwd: string;
  readonly jobs: Pick<Jobs, 'list' | 'exitCodeOf'>;
  readonly kill: Jobs['kill'];
  /** Those that this line started, and has not waited for. */
  readonly ownJobs: Job[];
  readonly disk: LineFiles;
  readonly onOutput: OutputListener;
  readonly signal: AbortSignal;
}

const FOLLOW_INTERVAL_MS = 200;
const NEWLINE = 10;
const ENDING_SIGNAL = /^-(-|s|0|1|2|3|9|15|(SIG)?(HUP|INT|QUIT|KILL|TERM))$/;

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
  assertOnly(context, /^-[Aaeflux]+$/);
  const row = (pid: string, ports: string, log: string, line: string): void =>
    say(context, 'stdout', `${pid.padStart(5)} ${ports.padEnd(11)} ${log.padEnd(18)} ${line}`);
  row('PID', 'PORTS', 'LOG', 'COMMAND');
  for (const { pid, ports, logPath, line } of context.jobs.list()) {
    row(String(pid), ports.join(',') || '-', logPath, line.replaceAll('\n', ' '));
  }
  return Promise.resolve(0);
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

/** The words that are not options. Every signal ends a job, so which one is named is moot. */
function operandsOf(args: readonly string[]): string[] {
  return args.filter((arg, index) => !arg.startsWith('-') && args[index - 1] !== '-s');
}

async function kill(context: Context): Promise<number> {
  const { args, jobs } = context;
  assertOnly(context, ENDING_SIGNAL);
  const operands = operandsOf(args);
  if (operands.length === 0) throw new Error('name a job by its process id, which ps shows');
  const running = jobs.list();
  let exitCode = 0;
  for (const operand of operands) {
    const job = running.find(({ pid }, index) => [`${pid}`, `%${index + 1}`].includes(operand));
    if (!job) {
      say(context, 'stderr', `kill: (${operand}) - No such process`);
      exitCode = 1;
    } else if (!args.includes('-0')) {
      await context.kill(job.pid);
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
  await Promise.all(matching.map(({ pid }) => context.kill(pid)));
  return matching.length > 0 ? 0 : 1;
}

/** What the line's own jobs have printed is shown once they have ended, as it would have been live. */
async function wait({ args, jobs, ownJobs, disk, onOutput }: Context): Promise<number> {
  const option = args.find((arg) => !/^\d+$/.test(arg));
  if (option)
    throw new Error(`${option} is not supported in this shell. Name a job by its process id.`);
  const awaited = args.length > 0 ? args.map(Number) : ownJobs.map(({ pid }) => pid);
  const exitCodes = await Promise.all(awaited.map((pid) => jobs.exitCodeOf(pid)));
  for (const job of ownJobs.filter(({ pid }) => awaited.includes(pid))) {
    ownJobs.splice(ownJobs.indexOf(job), 1);
    onOutput('stdout', await disk.files.read(job.logPath));
  }
  return args.length > 0 ? (exitCodes.at(-1) ?? 127) : 0;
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
    await disk.land();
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
