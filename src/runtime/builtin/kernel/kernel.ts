// The kernel is the one worker that holds the files and the processes. It runs no project code.
import { LRUCache } from 'lru-cache';
import type { Bytes } from '../../../base/hash';
import { PROJECT_ROOT } from '../../../fs/paths';
import {
  INTERRUPTED,
  KILLED,
  type FileUpdate,
  type OwnedEntry,
  type ServerRequest,
  type ServerResponse,
  type SpawnRequest,
  type StreamName,
  type TerminalSize,
} from '../../port';
import { exitCodeOf, HOME, SIGINT, SIGWINCH } from '../abi';
import { PACKAGE_TOOLS } from '../npm/names';
import type { RegistryChannel } from '../npm/registry/protocol';
import { MAX_UNREAD_BYTES, readerOf, type Handle } from './descriptors';
import { fileCalls, type FileCalls } from './file-calls';
import { FileLocks, type LockCalls } from './file-locks';
import { exchange, stream } from './http-request';
import { MessagePorts, type MessageCalls } from './message-ports';
import { Mirror } from './mirror';
import { Network, type NetworkCalls } from './network';
import type { PageLink } from './page-link';
import { Pool } from './pool';
import { processCalls, type ProcessCalls } from './process-calls';
import { ProcessTable } from './process-table';
import { findProgram, installPrograms } from './programs';
import { Queue } from './queue';
import { Restorer } from './restorer';
import { Terminal, terminalCalls, type TerminalCalls } from './terminal';
import { Volume } from './volume';
import { watchCalls, type WatchCalls } from './watch-calls';

/** Room for the sources of a large test runner and a compiler, in characters. */
const MAX_REMEMBERED = 2 ** 26;
/** How many writes may be on their way to the page. It handles each one apart. */
const MAX_UNREAD_WRITES = 128;
/** The exit code of a job in which the runtime itself failed: `EX_SOFTWARE`. */
const FAULTED = 70;

export interface Scripts {
  /** What a process's worker starts with. */
  readonly start: string;
  /** What most processes need: Node's modules, and the runtime's own code. */
  readonly library: Readonly<Record<string, string>>;
}

/** All that a process can ask for. */
export interface SystemCalls
  extends
    FileCalls,
    WatchCalls,
    ProcessCalls,
    MessageCalls,
    NetworkCalls,
    LockCalls,
    TerminalCalls {
  /** The code of a part that the page fetches on first use. */
  part(name: string): Promise<Bytes>;
  /** What an earlier process made of a source, as JSON. Parsing is most of the time of a start. */
  recall(source: string): Bytes | null;
  remember(source: string, analysis: Bytes): void;
  /** Only npm may call it, and no project code runs in npm's process. */
  registry: RegistryChannel;
}

/** All that the page can ask for. */
export interface Kernel {
  ping(): void;
  sync(updates: readonly FileUpdate[]): void;
  takeChanges(): FileUpdate[];
  readOwned(path: string): OwnedEntry | null;
  removeOwned(path: string): void;
  spawn(job: number, request: SpawnRequest): Promise<void>;
  input(job: number, bytes: Bytes | null): void;
  kill(job: number): void;
  interrupt(job: number): void;
  resize(job: number, size: TerminalSize): void;
  request(request: ServerRequest): Promise<ServerResponse> | null;
  stream(request: ServerRequest, port: MessagePort): void;
  answer(question: number, answer: unknown): void;
  shellOutput(pid: number, stream: StreamName, bytes: Bytes): void;
  shellExit(pid: number, code: number): void;
}

export function createKernel(scripts: Scripts, page: PageLink): Kernel {
  const volume = createVolume();
  const mirror = new Mirror(volume, () => page.tell({ type: 'change' }));
  const network = new Network((port, state) => page.tell({ type: 'port', port, state }));
  const ports = new MessagePorts();
  const inputs = new Map<number, Queue<Bytes>>();
  const terminals = new Map<number, Terminal>();
  const locks = new FileLocks();
  const parts = new Map<string, Bytes>();
  const analyses = new LRUCache<string, Bytes>({
    maxSize: MAX_REMEMBERED,
    sizeCalculation: (analysis, source) => analysis.length + source.length,
  });

  async function part(name: string): Promise<Bytes> {
    const known = parts.get(name);
    if (known) return known;
    const code = await page.ask((question) => ({ type: 'part', question, name }));
    if (typeof code !== 'string') throw new Error(`The page could not fetch "${name}".`);
    const bytes = new TextEncoder().encode(code);
    parts.set(name, bytes);
    return bytes;
  }

  const table: ProcessTable = new ProcessTable(
    new Pool(scripts.start, scripts.library),
    page,
    (process, program) => {
      const calls: Omit<SystemCalls, 'registry'> = {
        ...fileCalls(volume, process),
        ...watchCalls(volume, process),
        ...processCalls({ volume, table, ports }, process),
        ...ports.callsFor(process),
        ...network.callsFor(process),
        ...locks.callsFor(process),
        ...terminalCalls(process),
        part,
        recall: (source) => analyses.get(source) ?? null,
        remember: (source, analysis) => void analyses.set(source, analysis),
      };
      const registry = (request: unknown): Promise<unknown> =>
        page.ask((question) => ({ type: 'registry', job: process.job, question, request }));
      return program === 'package-tool' ? { ...calls, registry } : calls;
    },
  );

  const restorer = new Restorer(volume, table);

  function outputOf(job: number, stream: StreamName): Handle {
    let unread = { writes: 0, bytes: 0 };
    return {
      write(bytes) {
        page.tell({ type: 'output', job, stream, bytes });
        unread.bytes += bytes.length;
        return ++unread.writes > MAX_UNREAD_WRITES || unread.bytes > MAX_UNREAD_BYTES;
      },
      flush() {
        unread = { writes: 0, bytes: 0 };
        return page.ask((question) => ({ type: 'flush', question }));
      },
    };
  }

  function input(job: number, bytes: Bytes | null): void {
    if (!bytes) inputs.get(job)?.end();
    else if (bytes.length > 0) inputs.get(job)?.push(bytes);
  }

  async function run(job: number, request: SpawnRequest, stdin: Queue<Bytes>): Promise<number> {
    const { argv, interactive } = request;
    const cwd = request.cwd ? `${PROJECT_ROOT}/${request.cwd}` : PROJECT_ROOT;
    const env = { HOME, PATH: '/usr/bin:/bin', ...request.env };
    const terminal = terminals.get(job);
    const asDevice = (name: 'stdin' | StreamName): Handle =>
      request.terminal?.streams[name] ? { terminal, isDevice: true } : {};
    const streams = [
      { ...readerOf(stdin), interactive, ...asDevice('stdin') },
      { ...outputOf(job, 'stdout'), ...asDevice('stdout') },
      { ...outputOf(job, 'stderr'), ...asDevice('stderr') },
    ];
    const refuse = (code: number, reason: string): number => {
      streams[2]?.write?.(new TextEncoder().encode(`${argv[0] ?? ''}: ${reason}\n`), null);
      return code;
    };

    const start = { job, cwd, env, streams };
    if (!PACKAGE_TOOLS.includes(argv[0] ?? '')) await restorer.before(start);
    if (!inputs.has(job)) return KILLED;
    if (terminal?.wasInterrupted) return INTERRUPTED;

    const program = findProgram(volume, argv, cwd, env);
    if (program.kind === 'other') {
      return program.exists
        ? refuse(126, 'cannot run: the built-in runtime runs only files whose #! line names node')
        : refuse(
            127,
            "command not found. The built-in runtime has node, npm and the bins of the project's installed packages.",
          );
    }
    try {
      const process = table.startProgram(program.kind, program.argv, start);
      return exitCodeOf(await process.ending);
    } catch {
      return refuse(126, 'cannot run: too many processes are running. Stop a job and try again.');
    }
  }

  return {
    ping: () => undefined,
    sync: (updates) => mirror.sync(updates),
    takeChanges: () => mirror.takeChanges(),
    readOwned: (path) => mirror.read(path),
    removeOwned(path) {
      mirror.remove(path);
      restorer.noteRemoval(path);
    },
    async spawn(job, request) {
      const stdin = new Queue<Bytes>();
      inputs.set(job, stdin);
      input(job, request.stdin);
      if (!request.interactive) stdin.end();
      const onRawMode = (isRaw: boolean): void => page.tell({ type: 'raw-mode', job, isRaw });
      if (request.terminal) terminals.set(job, new Terminal(request.terminal.size, onRawMode));
      const code = await run(job, request, stdin);
      terminals.delete(job);
      inputs.delete(job);
      table.killJob(job);
      page.tell({ type: 'exit', job, code: table.faulted.delete(job) ? FAULTED : code });
    },
    input,
    kill(job) {
      inputs.delete(job);
      table.killJob(job);
    },
    interrupt(job) {
      const terminal = terminals.get(job);
      if (terminal) terminal.wasInterrupted = true;
      table.signalPrograms(job, SIGINT);
    },
    resize(job, size) {
      const terminal = terminals.get(job);
      if (terminal) terminal.size = size;
      table.signalPrograms(job, SIGWINCH);
    },
    request(request) {
      const connection = network.connect(request.port);
      return connection && exchange(connection, request);
    },
    stream: (request, port) => void stream(network.connect(request.port), request, port),
    answer: (question, answer) => page.answer(question, answer),
    shellOutput: (pid, stream, bytes) => table.get(pid)?.print(stream === 'stdout' ? 1 : 2, bytes),
    shellExit: (pid, code) => table.get(pid)?.end({ code, signal: null }),
  };
}

function createVolume(): Volume {
  const volume = new Volume();
  for (const folder of ['/tmp', '/usr/bin', HOME]) volume.createDirectories(folder);
  volume.createSymlink(volume.locate('/bin', false), 'usr/bin');
  installPrograms(volume);
  return volume;
}
