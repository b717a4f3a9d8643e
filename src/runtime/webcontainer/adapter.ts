import { z } from 'zod';
import { isWithin, joinPath, nameOf, parentOf, TEMP_ROOT } from '../../fs/paths';
import { DEFAULT_MODE } from '../../fs/tree';
import { Listeners, type Unsubscribe } from '../../base/listeners';
import { RUNTIME_FAULT } from '../notices';
import {
  KILLED,
  type FileUpdate,
  type Mount,
  type OutputListener,
  type OwnedEntry,
  type PortEvent,
  type ProcessHost,
  type RunningProcess,
  type Runtime,
  type ServerRequest,
  type ServerResponse,
  type SpawnRequest,
} from '../port';
import { onAbort, unlessAborted } from '../../base/waiting';
import { ChangeTracker } from './changes';
import { ifPresent, inWorkdir, ROOTS, type Container } from './container';
import { Launcher } from './launch';

const responseHeadSchema = z.object({
  status: z.number(),
  statusText: z.string(),
  headers: z.record(z.string(), z.string()),
});

/** The shell's own, which would be wrong in the container. */
const SHELL_VARIABLES = new Set(['HOME', 'PWD', 'OLDPWD']);

/** What napi-rs's loader throws, as in Vite 8, when the vendor has no stand-in for its addon. */
const NO_BINDING = 'Cannot find native binding';
const OBSTACLE = `WebContainer cannot load a package's native code ("${NO_BINDING}").`;
const ADVICE =
  'No change to the project or its lock file mends that. The status bar offers the built-in runtime.';

/** How long after its start a job is taken to be the one that opened a port. */
const START_UP_MS = 10_000;

interface Running {
  readonly process: RunningProcess;
  readonly host: ProcessHost;
  readonly ports: Set<number>;
  /** For a job: until when it counts as starting up. */
  readonly startsUntil: number;
}

export interface Supervision {
  /** Ends the runtime, which then counts as lost, for the abort's reason. */
  readonly signal?: AbortSignal;
  /** Told, in a sentence, when a program fails for something that WebContainer lacks. */
  readonly onObstacle?: (obstacle: string) => void;
}

export async function adaptContainer(
  container: Container,
  supervision: Supervision = {},
): Promise<Runtime> {
  for (const root of ROOTS) await container.fs.mkdir(inWorkdir(root), { recursive: true });
  return new WebContainerRuntime(container, await Launcher.install(container), supervision);
}

class WebContainerRuntime implements Runtime {
  readonly name = 'webcontainer';
  private readonly tracker: ChangeTracker;
  private readonly losses = new Listeners<string>();
  private readonly life = new AbortController();
  private readonly running = new Set<Running>();
  /** Modes to set before the next program starts. */
  private readonly modes = new Map<string, number>();

  constructor(
    private readonly container: Container,
    private readonly launcher: Launcher,
    private readonly supervision: Supervision,
  ) {
    this.tracker = new ChangeTracker(container.fs, (path) => this.readLink(path));
    this.tracker.changed.add(() => this.running.forEach(({ host }) => host.onChange?.()));
    this.onPort((event) => this.attribute(event));
    container.on('error', ({ message }) => this.lose(`WebContainer failed: ${message}`));
    launcher.survivals.add(() => this.lose('A program lived on after it was killed.'));
    const { signal } = supervision;
    if (signal) onAbort(signal, () => this.lose(String(signal.reason)));
  }

  /** There is one file system, so its mount has no `fork`. */
  async mount(): Promise<Mount> {
    await this.empty();
    return {
      sync: (updates) => this.sync(updates).then(() => ({ passedOver: [], reads: [] })),
      spawn: (request, host) => this.spawn(request, host),
      takeChanges: async () => ({ changes: await this.tracker.take(), reads: [] }),
      request: (request) => this.request(request),
      readOwned: (path) => this.readOwned(path),
      removeOwned: (path) => this.remove(path),
      adopt: () => Promise.resolve(),
      preview: () => Promise.resolve(),
      close: () => this.empty(),
    };
  }

  private async sync(updates: readonly FileUpdate[]): Promise<void> {
    const { fs } = this.container;
    const isIdle = (): boolean => this.running.size === 0;
    const wasIdle = isIdle();
    // Each call is a round trip, so neighbouring files are written side by side.
    let writes = new Map<string, Promise<void>>();
    const folders = new Set<string>();

    for (const { path, entry } of updates) {
      if (entry?.kind !== 'file' || writes.has(path)) {
        await Promise.all(writes.values());
        writes = new Map();
      }
      if (!entry) {
        folders.clear();
        await ifPresent(this.remove(path));
        continue;
      }
      const folder = inWorkdir(entry.kind === 'directory' ? path : parentOf(path));
      if (!folders.has(folder)) await fs.mkdir(folder, { recursive: true });
      folders.add(folder);
      if (entry.kind === 'symlink') {
        const link = { [nameOf(path)]: { file: { symlink: this.translate(entry.target) } } };
        await this.container.mount(link, { mountPoint: folder });
      } else if (entry.kind === 'file') {
        writes.set(path, fs.writeFile(inWorkdir(path), entry.bytes));
        this.modes.set(this.absolute(path), entry.mode ?? DEFAULT_MODE);
      }
    }
    await Promise.all(writes.values());
    await this.tracker.noteWritten(updates, () => wasIdle && isIdle());
  }

  private spawn(
    { argv, cwd, env, stdin, interactive = false, isLasting }: SpawnRequest,
    host: ProcessHost,
  ): RunningProcess {
    const variables = Object.entries(env)
      .filter(([name]) => !SHELL_VARIABLES.has(name))
      .map(([name, value]) => [name, this.translate(value)] as const);
    const task = {
      type: 'run',
      argv: argv.map((word) => this.translate(word)),
      cwd: this.absolute(cwd),
      // Without an answer, `npx` would wait at its question whether to install.
      env: {
        npm_config_yes: 'true',
        TMPDIR: this.absolute(TEMP_ROOT),
        ...Object.fromEntries(variables),
      },
      interactive,
      modes: [...this.modes],
    } as const;
    this.modes.clear();

    const search = searchFor(NO_BINDING, host.onOutput);
    const process = this.launcher.launch(task, stdin, search.onOutput);
    const exit: Promise<number> = unlessAborted(process.exit, this.life.signal)
      .then((code) => {
        if (code === 0 || code === KILLED || !search.isFound()) return code;
        const notice = `\n${RUNTIME_FAULT} ${OBSTACLE} ${ADVICE}\n`;
        host.onOutput('stderr', new TextEncoder().encode(notice));
        this.supervision.onObstacle?.(OBSTACLE);
        return code;
      })
      .catch(() => KILLED)
      .finally(() => this.running.delete(running));
    const startsUntil = isLasting ? Date.now() + START_UP_MS : 0;
    const running = { process: { ...process, exit }, host, ports: new Set<number>(), startsUntil };
    this.running.add(running);
    return running.process;
  }

  async request({ body, ...head }: ServerRequest): Promise<ServerResponse | null> {
    const answer = await this.launcher.ask({ type: 'request', ...head }, body);
    if (answer.exitCode !== 0) {
      if (this.holderOf(head.port)) throw new Error('It closed the connection.');
      return null;
    }
    const json: unknown = JSON.parse(new TextDecoder().decode(answer.stderr));
    return { ...responseHeadSchema.parse(json), body: answer.stdout };
  }

  setPreviewScript(code: string): Promise<void> {
    // It goes into a `<script>` element, which these would end or confuse.
    return this.container.setPreviewScript(code.replace(/<(?=\/script|!--)/gi, '\\x3C'));
  }

  onPort(listener: (event: PortEvent) => void): Unsubscribe {
    return this.container.on('port', (port, type, url) =>
      listener(type === 'open' ? { port, state: 'open', url } : { port, state: 'closed' }),
    );
  }

  onLost(listener: (reason: string) => void): Unsubscribe {
    return this.losses.add(listener);
  }

  private async readOwned(path: string): Promise<OwnedEntry | null> {
    const { fs } = this.container;
    const listing = await ifPresent(fs.readdir(inWorkdir(path), { withFileTypes: true }));
    if (!listing) {
      const bytes = await ifPresent(fs.readFile(inWorkdir(path)));
      return bytes && { kind: 'file', bytes: new Uint8Array(bytes) };
    }
    const children = listing.map(async (child) => {
      const { name } = child;
      // What is neither is a symlink, and leads to a folder if it can be listed.
      const isFolder =
        child.isDirectory() ||
        (!child.isFile() && (await ifPresent(fs.readdir(inWorkdir(joinPath(path, name))))));
      return { name, kind: isFolder ? 'directory' : 'file' } as const;
    });
    return { kind: 'directory', children: await Promise.all(children) };
  }

  private remove(path: string): Promise<void> {
    return this.container.fs.rm(inWorkdir(path), { recursive: true, force: true });
  }

  private async empty(): Promise<void> {
    const processes = [...this.running].map(({ process }) => process);
    for (const process of processes) process.kill();
    await Promise.all(processes.map(({ exit }) => exit));
    for (const root of ROOTS) {
      const names = await this.container.fs.readdir(inWorkdir(root));
      await Promise.all(names.map((name) => this.remove(joinPath(root, name))));
    }
    this.tracker.forgetAll();
  }

  private holderOf(port: number): Running | undefined {
    return [...this.running].find(({ ports }) => ports.has(port));
  }

  /** WebContainer does not say who opened a port: a job that is starting up, or else the newest program. */
  private attribute(event: PortEvent): void {
    const running = [...this.running];
    const starting = running.find((each) => each.ports.size === 0 && Date.now() < each.startsUntil);
    const holder = this.holderOf(event.port) ?? starting ?? running.at(-1);
    holder?.ports[event.state === 'open' ? 'add' : 'delete'](event.port);
    holder?.host.onPort?.(event);
  }

  dispose(): void {
    if (this.life.signal.aborted) return;
    this.life.abort();
    this.tracker.close();
    this.container.teardown();
  }

  private lose(reason: string): void {
    if (this.life.signal.aborted) return;
    this.dispose();
    this.losses.emit(reason);
  }

  private absolute(path: string): string {
    return this.container.workdir + path;
  }

  /** The project and `/tmp` are elsewhere here, so a word that names a path in them is rewritten. */
  private translate(word: string): string {
    return ROOTS.some((root) => isWithin(word, root)) ? this.absolute(word) : word;
  }

  private async readLink(path: string): Promise<string> {
    const answer = await this.launcher.ask({ type: 'readlink', path: this.absolute(path) });
    if (answer.exitCode !== 0) throw new Error(`The symlink ${path} could not be read.`);
    const target = new TextDecoder().decode(answer.stdout);
    const isOurs = ROOTS.some((root) => isWithin(target, this.absolute(root)));
    return isOurs ? target.slice(this.container.workdir.length) : target;
  }
}

/** Passes output on, and looks in it for a phrase, which may be split between chunks. */
function searchFor(
  phrase: string,
  next: OutputListener,
): { onOutput: OutputListener; isFound: () => boolean } {
  const tails = { stdout: '', stderr: '' };
  let isFound = false;
  return {
    isFound: () => isFound,
    onOutput(stream, bytes) {
      const text = tails[stream] + new TextDecoder().decode(bytes);
      isFound ||= text.includes(phrase);
      tails[stream] = text.slice(-phrase.length);
      next(stream, bytes);
    },
  };
}
