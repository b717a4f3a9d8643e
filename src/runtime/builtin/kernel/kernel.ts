// The kernel is the one worker that holds the files and the processes. It runs no project code.
import { LRUCache } from 'lru-cache';
import type { Bytes } from '../../../base/hash';
import { isWithin, parentOf, PROJECT_ROOT } from '../../../fs/paths';
import {
  exitCodeAfter,
  KILLED,
  type FileUpdate,
  type ForkOptions,
  type OwnedEntry,
  type ServerRequest,
  type ServerResponse,
  type SpawnRequest,
  type StreamName,
  type Synced,
  type Taken,
  type TerminalSize,
} from '../../port';
import { exitCodeOf, HOME, isInPackage, SIGWINCH } from '../abi';
import { PACKAGE_TOOLS, RESTORE_TOOL } from '../npm/names';
import type { RegistryReply, RegistryRequest } from '../npm/registry/protocol';
import { PythonEngine, unixCalls, type UnixCalls } from '../python/engine';
import { PIP_RESTORE, PYTHON_COMMANDS, PYTHON_MANIFESTS, SITE_PACKAGES } from '../python/names';
import type { IndexRequest } from '../python/pip/protocol';
import { MAX_UNREAD_BYTES, readerOf, type Handle, type Terminal } from './descriptors';
import {
  fileCalls,
  FileLocks,
  watchCalls,
  type FileCalls,
  type LockCalls,
  type WatchCalls,
} from './file-calls';
import { exchange, stream } from './http-request';
import { MessagePorts, type MessageCalls } from './message-ports';
import { hiderOf, Mount } from './mount';
import { Network, networkCalls, type NetworkCalls } from './network';
import type { PageLink } from './page-link';
import { Pool, share } from './pool';
import type { Job } from './process';
import { processCalls, type ProcessCalls } from './process-calls';
import { ProcessTable, type Start } from './process-table';
import { findProgram, installPrograms } from './programs';
import { Queue } from './queue';

const LOCK_FILES = ['package-lock.json', 'yarn.lock', 'pnpm-lock.yaml'];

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
  extends FileCalls, WatchCalls, ProcessCalls, MessageCalls, NetworkCalls, LockCalls, UnixCalls {
  /** The code of a part that the page fetches on first use. */
  part(name: string): Promise<Bytes>;
  /** What an earlier process made of a source, as JSON. Parsing is most of the time of a start. */
  recall(source: string): Bytes | null;
  remember(source: string, analysis: Bytes): void;
  /** Only npm and pip may call it, and no project code runs in their processes. */
  registry(request: RegistryRequest | IndexRequest): Promise<RegistryReply>;
}

/** All that the page can ask for. It numbers the mounts and the jobs. See `Mount` in the port. */
export interface Kernel {
  ping(): void;
  mount(mount: number, commands: readonly string[]): void;
  fork(parent: number, mount: number, options: ForkOptions): Promise<void>;
  land(mount: number): void;
  adopt(mount: number, group: number): void;
  preview(mount: number): void;
  close(mount: number): void;
  sync(mount: number, updates: readonly FileUpdate[]): Synced;
  takeChanges(mount: number, group: number): Taken;
  readOwned(mount: number, path: string): OwnedEntry | null;
  removeOwned(mount: number, path: string): void;
  spawn(mount: number, job: number, request: SpawnRequest): Promise<void>;
  input(job: number, bytes: Bytes | null): void;
  kill(job: number): void;
  interrupt(job: number, signal: number): void;
  resize(job: number, size: TerminalSize): void;
  /** To the mount that is previewed, unless another is named. */
  request(request: ServerRequest, mount?: number): Promise<ServerResponse> | null;
  stream(request: ServerRequest, port: MessagePort): void;
  answer(question: number, answer: unknown): void;
  shellOutput(pid: number, stream: StreamName, bytes: Bytes): void;
  shellExit(pid: number, code: number): void;
}

export function createKernel(scripts: Scripts, page: PageLink): Kernel {
  const mounts = new Map<number, Mount>();
  const jobs = new Map<number, Job>();
  /** The main mount's, and that of the forks which share its ports. */
  const network = new Network();
  let previewed = new Network();
  preview(network);
  const ports = new MessagePorts();
  const locks = new FileLocks();
  const parts = new Map<string, Bytes>();
  const packageVersion = new Int32Array(new SharedArrayBuffer(Int32Array.BYTES_PER_ELEMENT));
  const analyses = new LRUCache<string, Bytes>({
    maxSize: MAX_REMEMBERED,
    sizeCalculation: (analysis, source) => analysis.length + source.length,
  });

  async function fetchPart(name: string): Promise<Bytes> {
    const part = await page.ask((question) => ({ type: 'part', question, name }));
    if (part instanceof ArrayBuffer) return new Uint8Array(part);
    if (typeof part !== 'string')
      throw new Error(`The page could not fetch "${name}". Check the connection, and try again.`);
    return new TextEncoder().encode(part);
  }

  async function part(name: string): Promise<Bytes> {
    const bytes = parts.get(name) ?? (await fetchPart(name));
    parts.set(name, bytes);
    return bytes;
  }

  const table: ProcessTable = new ProcessTable(
    new Pool(scripts.start, { ...share(scripts.library), packageVersion }),
    new PythonEngine(fetchPart),
    page,
    (process, program) => {
      const { job, descriptors } = process;
      const calls: Omit<SystemCalls, 'registry'> = {
        ...fileCalls(process),
        ...watchCalls(process),
        ...processCalls(process, table, ports),
        ...ports.callsFor(process),
        ...networkCalls(
          descriptors,
          job,
          (port, state) => page.tell({ type: 'port', job: job.id, port, state }),
          (port) => page.tell({ type: 'outside', job: job.id, port }),
        ),
        ...locks.callsFor(process),
        ...unixCalls(process),
        part,
        recall: (source) => analyses.get(source) ?? null,
        remember: (source, analysis) => void analyses.set(source, analysis),
      };
      const registry = (request: unknown): Promise<unknown> =>
        page.ask((question) => ({ type: 'registry', job: job.id, question, request }));
      return program === 'package-tool' ? { ...calls, registry } : calls;
    },
  );

  function mountOf(id: number): Mount {
    const mount = mounts.get(id);
    if (!mount) throw new Error('Its files were discarded.');
    return mount;
  }

  function register(id: number, mount: Mount): void {
    mounts.set(id, mount);
    mount.volume.listeners.add((_event, path) => {
      // `node_modules` itself counts, and so does any name that changes the times of a package's folder.
      if (isInPackage(`${path}/`) || isInPackage(parentOf(path))) Atomics.add(packageVersion, 0, 1);
    });
  }

  function preview(next: Network): void {
    if (next === previewed) return;
    const onPort = (port: number, state: 'open' | 'closed'): void =>
      page.tell({ type: 'port', port, state });
    for (const port of previewed.ports) onPort(port, 'closed');
    [previewed.onPort, next.onPort, previewed] = [undefined, onPort, next];
    for (const port of next.ports) onPort(port, 'open');
  }

  function close(mount: Mount): void {
    for (const [id, other] of mounts) {
      if (other.parent === mount) close(other);
      if (other === mount) mounts.delete(id);
    }
    for (const job of jobs.values()) if (job.mount === mount) table.killJob(job);
    mount.volume.close();
    if (mount.network === previewed && mount.parent?.network !== previewed) preview(network);
  }

  const handlesOf = (job: Job): Handle[] =>
    table.processesOf(job).flatMap(({ descriptors }) => descriptors.all());
  const jobsOf = (group: number): Job[] => [...jobs.values()].filter((job) => job.group === group);

  function move(job: Job, to: Mount): void {
    if (job.mount === to) return;
    const taken = job.mount.network.move(job.id, to.network);
    job.mount.handOver(job, to);
    job.mount = to;
    Atomics.add(packageVersion, 0, 1);
    for (const handle of handlesOf(job)) handle.moveTo?.(to.volume);
    if (taken.length === 0) return;
    const message = `Ended, as another program listens on ${taken.join(' and ')} (EADDRINUSE).\n`;
    outputOf(job.id, 'stderr').write?.(new TextEncoder().encode(message), null);
    table.killJob(job);
  }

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

  function terminalOf(job: number, size: TerminalSize): Terminal {
    let rawUntil: AbortSignal | undefined;
    function setRawMode(isRaw: boolean, ended: AbortSignal): void {
      rawUntil = isRaw ? ended : undefined;
      page.tell({ type: 'raw-mode', job, isRaw });
      if (isRaw)
        ended.addEventListener('abort', () => rawUntil === ended && setRawMode(false, ended));
    }
    return { size, setRawMode };
  }

  function input(job: number, bytes: Bytes | null): void {
    if (!bytes) jobs.get(job)?.stdin.end();
    else if (bytes.length > 0) jobs.get(job)?.stdin.push(bytes);
  }

  /**
   * A reload empties `node_modules` and `site-packages`. This has npm and pip refill them from the cache
   * before the first program that could need them, and only then, so that packages which are removed
   * later stay removed.
   */
  async function restorePackages(name: string, start: Start): Promise<void> {
    const { volume, restores } = start.job.mount;
    function rootWith(files: readonly string[]): string | undefined {
      let root = start.cwd;
      while (root && !files.some((file) => volume.find(`${root}/${file}`))) root = parentOf(root);
      return isWithin(root, PROJECT_ROOT) ? root : undefined;
    }
    async function restore(argv: readonly string[]): Promise<void> {
      // A process that could not load it would fail the whole job.
      if (argv === PIP_RESTORE) await part('#pip');
      const { signal } = await table.startProgram('package-tool', argv, start).ending;
      if (signal) throw new Error('The restore was stopped.');
    }
    async function once(key: string, isEmpty: boolean, argv: readonly string[]): Promise<void> {
      if (!restores.has(key) && isEmpty) restores.set(key, restore(argv));
      // One that was stopped, or could not start, is made again for the next program.
      await restores.get(key)?.catch(() => restores.delete(key));
    }

    if (PACKAGE_TOOLS.includes(name)) return;
    const root = PYTHON_COMMANDS.includes(name) ? undefined : rootWith(LOCK_FILES);
    if (root) await once(root, !volume.find(`${root}/node_modules`), [RESTORE_TOOL]);
    if (['node', 'ruff'].includes(name) || !rootWith(PYTHON_MANIFESTS)) return;
    const site = volume.find(SITE_PACKAGES);
    const isEmpty = site?.kind !== 'directory' || volume.list(site).length === 0;
    await once(SITE_PACKAGES, isEmpty, PIP_RESTORE);
  }

  async function run(job: Job, request: SpawnRequest): Promise<number> {
    const { argv, cwd, interactive } = request;
    const { stdin, terminal } = job;
    const env = { HOME, PATH: '/usr/bin:/bin', ...request.env };
    const asDevice = (name: 'stdin' | StreamName): Handle =>
      request.terminal?.streams[name] ? { terminal, isDevice: true } : {};
    const streams = [
      { ...readerOf(stdin), interactive, ...asDevice('stdin') },
      { ...outputOf(job.id, 'stdout'), ...asDevice('stdout') },
      { ...outputOf(job.id, 'stderr'), ...asDevice('stderr') },
    ];
    const refuse = (code: number, reason: string): number => {
      streams[2]?.write?.(new TextEncoder().encode(`${argv[0] ?? ''}: ${reason}\n`), null);
      return code;
    };

    const start = { job, cwd, env, streams };
    await restorePackages(argv[0] ?? '', start);
    if (job.isKilled) return KILLED;
    if (job.signal) return exitCodeAfter(job.signal);

    const program = findProgram(job.mount.volume, argv, cwd, env);
    if (program.kind === 'other') {
      return program.exists
        ? refuse(
            126,
            'cannot run: the built-in runtime runs only files whose #! line names node or python',
          )
        : refuse(
            127,
            'command not found. The built-in runtime has node, npm, python3, pip and the programs of installed packages.',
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
    mount(id, commands) {
      mounts.forEach(close);
      const mount = new Mount(network, (job) => page.tell({ type: 'change', job }));
      installPrograms(mount.volume, commands);
      register(id, mount);
    },
    async fork(parent, id, { sharesPorts, standsIn }) {
      // Half a restore would pass for a whole one.
      await Promise.allSettled(mountOf(parent).restores.values());
      const outer = mountOf(parent).network;
      const own = sharesPorts ? outer : new Network(standsIn ? outer : undefined);
      register(id, mountOf(parent).fork(own));
    },
    land: (mount) => mountOf(mount).land(),
    adopt(mount, group) {
      for (const job of jobsOf(group)) move(job, mountOf(mount));
    },
    preview: (mount) => preview(mountOf(mount).network),
    close(id) {
      if (mounts.has(id)) close(mountOf(id));
    },
    sync: (mount, updates) => mountOf(mount).sync(updates),
    takeChanges: (mount, group) =>
      mountOf(mount).takeChanges(group, (file) =>
        jobsOf(group)
          .flatMap(handlesOf)
          .some((handle) => handle.write !== undefined && handle.node === file),
      ),
    readOwned: (mount, path) => mountOf(mount).read(path),
    removeOwned: (mount, path) => mountOf(mount).remove(path),
    async spawn(mountId, id, request) {
      const mount = mounts.get(mountId);
      if (!mount) {
        page.tell({ type: 'exit', job: id, code: KILLED });
        return;
      }
      const terminal = request.terminal && terminalOf(id, request.terminal.size);
      const job: Job = {
        id,
        group: request.group,
        mount,
        stdin: new Queue(),
        terminal,
        hides: hiderOf(request.hiddenPaths),
      };
      jobs.set(id, job);
      input(id, request.stdin);
      if (!request.interactive) job.stdin.end();
      const code = await run(job, request);
      jobs.delete(id);
      table.killJob(job);
      if (terminal)
        for (const bytes of job.stdin.takeAll()) page.tell({ type: 'unread', job: id, bytes });
      page.tell({ type: 'exit', job: id, code: job.hasFaulted ? FAULTED : code });
    },
    input,
    kill(id) {
      const job = jobs.get(id);
      if (job) table.killJob(job);
    },
    interrupt(id, signal) {
      const job = jobs.get(id);
      if (!job) return;
      job.signal = signal;
      table.signalPrograms(job, signal);
    },
    resize(id, size) {
      const job = jobs.get(id);
      if (job?.terminal) job.terminal.size = size;
      if (job) table.signalPrograms(job, SIGWINCH);
    },
    request(request, mount) {
      const connection = (mount ? mountOf(mount).network : previewed).connect(request.port);
      return connection && exchange(connection, request);
    },
    stream: (request, port) => void stream(previewed.connect(request.port), request, port),
    answer: (question, answer) => page.answer(question, answer),
    shellOutput: (pid, stream, bytes) => table.get(pid)?.print(stream === 'stdout' ? 1 : 2, bytes),
    shellExit: (pid, code) => table.get(pid)?.end({ code, signal: null }),
  };
}
