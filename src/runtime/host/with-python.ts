// WebContainer has no CPython. Beside it, Python's programs run on the built-in runtime, which starts
// with the first of them. The two keep the same files: each is given what the other's programs changed.
import { messageOf } from '../../base/errors';
import { Listeners } from '../../base/listeners';
import { onAbort } from '../../base/waiting';
import { isWithin, nameOf } from '../../fs/paths';
import { PYTHON_COMMANDS } from '../builtin/python/names';
import {
  KILLED,
  type FileUpdate,
  type Mount,
  type PortEvent,
  type ProcessHost,
  type RunningProcess,
  type Runtime,
  type SpawnRequest,
} from '../port';

/** Programs of well-known packages. Any other is reached by `python3 -m`. */
const PACKAGE_PROGRAMS =
  'pytest py.test coverage mypy black isort flake8 pylint flask uvicorn django-admin';
const PROGRAMS = new Set([...PYTHON_COMMANDS, ...PACKAGE_PROGRAMS.split(' ')]);

const isPython = ([name = '']: readonly string[]): boolean =>
  PROGRAMS.has(nameOf(name)) || name.endsWith('.py');

export function withPython(runtime: Runtime, startBuiltin: () => Promise<Runtime>): Runtime {
  const ports = new Listeners<PortEvent>();
  let starting: Promise<Runtime> | undefined;
  let builtin: Runtime | undefined;

  async function start(): Promise<Runtime> {
    try {
      const started = (builtin = await startBuiltin());
      started.onPort((event) => ports.emit(event));
      started.onLost(() => (starting = builtin = undefined));
      return started;
    } catch (error) {
      starting = undefined;
      throw error;
    }
  }

  return {
    name: runtime.name,
    onLost: (listener) => runtime.onLost(listener),
    setPreviewScript: runtime.setPreviewScript?.bind(runtime),
    mount: async (commands) =>
      joined(await runtime.mount(commands), commands, () => (starting ??= start())),
    request: async (request) => (await builtin?.request(request)) ?? runtime.request(request),
    // The preview asks for a stream only where a port has no address, which is only Python's.
    stream(request, onPart) {
      if (builtin?.stream) return builtin.stream(request, onPart);
      onPart({ type: 'error', message: `Port ${request.port} cannot be reached from this page.` });
      return { write: () => undefined, close: () => undefined };
    },
    onPort(listener) {
      const subscriptions = [runtime.onPort(listener), ports.add(listener)];
      return () => subscriptions.forEach((unsubscribe) => unsubscribe());
    },
    dispose() {
      builtin?.dispose();
      runtime.dispose();
    },
  };
}

function joined(main: Mount, commands: readonly string[], builtin: () => Promise<Runtime>): Mount {
  /** What the main mount holds, each folder before its children, to fill the other from. */
  const files = new Map<string, FileUpdate>();
  let side: { readonly of: Runtime; readonly mount: Promise<Mount> } | undefined;

  /** Gives Python's mount, unless there is none. A runtime that was lost has nothing to tell. */
  async function onSide<T>(use: (mount: Mount) => Promise<T>): Promise<T | undefined> {
    return side?.mount.then(use).catch(() => undefined);
  }

  async function share(updates: readonly FileUpdate[]): Promise<readonly string[]> {
    for (const { path, entry } of updates) {
      const wasFolder = !entry || files.get(path)?.entry?.kind === 'directory';
      if (wasFolder && entry?.kind !== 'directory')
        for (const each of files.keys()) if (isWithin(each, path)) files.delete(each);
      if (entry) files.set(path, { path, entry });
    }
    return (await onSide((mount) => mount.sync(updates)))?.passedOver ?? [];
  }

  async function pythonMount(): Promise<Mount> {
    const runtime = await builtin();
    async function open(): Promise<Mount> {
      const mount = await runtime.mount(commands);
      await mount.sync([...files.values()]);
      return mount;
    }
    if (side?.of !== runtime) side = { of: runtime, mount: open() };
    return side.mount;
  }

  return {
    ...main,
    async sync(updates) {
      const { passedOver, reads } = await main.sync(updates);
      const applied = updates.filter(({ path }) => !passedOver.includes(path));
      return { passedOver: [...passedOver, ...(await share(applied))], reads };
    },
    spawn: (request, host) =>
      isPython(request.argv) ? spawnOn(pythonMount(), request, host) : main.spawn(request, host),
    readOwned: async (path) =>
      isWithin(path, '/usr')
        ? ((await onSide((mount) => mount.readOwned(path))) ?? null)
        : main.readOwned(path),
    async takeChanges(group) {
      const own = await main.takeChanges(group);
      const python = (await onSide((mount) => mount.takeChanges(group)))?.changes ?? [];
      if (python.length > 0) await main.sync(python);
      const changes = [
        ...own.changes.filter(({ path }) => !python.some((it) => it.path === path)),
        ...python,
      ];
      if (changes.length > 0) await share(changes);
      return { ...own, changes };
    },
    request: async (request) =>
      (await onSide((mount) => mount.request(request))) ?? main.request(request),
    async close() {
      await Promise.all([main.close(), onSide((mount) => mount.close())]);
    },
  };
}

/** A process on a mount that is still to come. What it is told meanwhile waits. */
function spawnOn(mount: Promise<Mount>, request: SpawnRequest, host: ProcessHost): RunningProcess {
  const killed = new AbortController();
  const wasKilled = new Promise<null>((resolve) => onAbort(killed.signal, () => resolve(null)));
  const started = Promise.race([wasKilled, mount]).then((ready) => ready?.spawn(request, host));
  const tell = (what: (process: RunningProcess) => void): void =>
    void started.then(
      (process) => process && what(process),
      () => undefined,
    );
  return {
    exit: started.then(
      (process) => process?.exit ?? KILLED,
      (error: unknown) => {
        host.onOutput(
          'stderr',
          new TextEncoder().encode(`The runtime did not start. ${messageOf(error)}\n`),
        );
        return 126;
      },
    ),
    kill() {
      killed.abort();
      tell((process) => process.kill());
    },
    input: (bytes) => tell((process) => process.input?.(bytes)),
    interrupt: (signal) => tell((process) => process.interrupt?.(signal)),
    resize: (size) => tell((process) => process.resize?.(size)),
  };
}
