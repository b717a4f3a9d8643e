// The kernel's half of Python: it loads the engine on first use, and serves the calls that only a
// program written for a real Unix needs.
import type { Bytes } from '../../../base/hash';
import { parentOf } from '../../../fs/paths';
import type { Signal } from '../abi';
import { SystemError } from '../errno';
import { connectedPair, type Handle } from '../kernel/descriptors';
import { Pool } from '../kernel/pool';
import type { Process } from '../kernel/process';
import type { Volume } from '../kernel/volume';
import { SITE_PACKAGES, STANDARD_LIBRARY } from './names';

/** The first message to a Python worker, with which it instantiates the interpreter and waits. */
export interface PythonBoot {
  readonly replies: SharedArrayBuffer;
  /** Compiled once, so that each process gains from what earlier ones had optimised. */
  readonly module: WebAssembly.Module;
}

interface Loaded {
  readonly pool: Pool;
  readonly library: readonly (readonly [path: string, bytes: Bytes])[];
}

export class PythonEngine {
  private loading: Promise<Loaded> | undefined;

  constructor(private readonly fetchPart: (name: string) => Promise<Bytes>) {}

  /** Gives the workers, once the standard library is on the process's mount. */
  async poolFor({ job }: Process): Promise<Pool> {
    const { pool, library } = await (this.loading ??= this.load().catch((error: unknown) => {
      this.loading = undefined;
      throw error;
    }));
    if (!job.mount.volume.find(`${STANDARD_LIBRARY}/os.py`)) install(job.mount.volume, library);
    return pool;
  }

  private async load(): Promise<Loaded> {
    const text = async (name: string): Promise<string> =>
      new TextDecoder().decode(await this.fetchPart(name));
    const [script, module, sources] = await Promise.all([
      text('python-process'),
      this.fetchPart('python-engine').then((bytes) => WebAssembly.compile(bytes)),
      text('python-library'),
    ]);
    const encoder = new TextEncoder();
    const library = Object.entries(JSON.parse(sources) as Record<string, string>).map(
      ([path, source]) => [`${STANDARD_LIBRARY}/${path}`, encoder.encode(source)] as const,
    );
    return { pool: new Pool(script, { module }), library };
  }
}

function install(volume: Volume, library: Loaded['library']): void {
  // The interpreter finds its prefix by `lib-dynload`, and looks in `site-packages` only if it exists.
  for (const folder of [`${STANDARD_LIBRARY}/lib-dynload`, SITE_PACKAGES])
    volume.createDirectories(folder);
  for (const [path, bytes] of library) {
    volume.createDirectories(parentOf(path));
    const place = volume.locate(path, false);
    if (!place.node) volume.replace(volume.createFile(place, 0o644), bytes, true);
  }
}

/** What `select` found. */
export interface Readiness {
  /** Those of the descriptors on which a read or an accept would not have to wait. */
  readonly ready: readonly number[];
  /** Whether a trapped signal is there to take. */
  readonly isInterrupted: boolean;
}

export interface UnixCalls {
  /** Two descriptors, each of which reads what the other writes. */
  pipe(): [number, number];
  /** `whence` is that of `lseek(2)`. Gives the new offset. */
  seek(fd: number, offset: number, whence: number): number;
  /** Waits for one of the descriptors or a signal, or for `timeoutMs` unless that is negative. */
  select(fds: readonly number[], timeoutMs: number): Promise<Readiness>;
  /** Gives `null` rather than wait. */
  takeSignal(): Signal | null;
}

export function unixCalls({ descriptors, signals }: Process): UnixCalls {
  const queueOf = ({ incoming, backlog }: Handle): Handle['incoming' | 'backlog'] =>
    incoming ?? backlog;

  function readinessOf(fds: readonly number[]): Readiness {
    const ready = fds.filter((fd) => {
      const queue = queueOf(descriptors.get(fd));
      return !queue || queue.length > 0 || queue.ended;
    });
    return { ready, isInterrupted: signals.length > 0 };
  }

  return {
    pipe() {
      const [first, second] = connectedPair();
      return [descriptors.add(first), descriptors.add(second)];
    },
    seek(fd, offset, whence) {
      const handle = descriptors.get(fd);
      if (!handle.seek) throw new SystemError('ESPIPE');
      return handle.seek(offset, whence);
    },
    async select(fds, timeoutMs) {
      const now = readinessOf(fds);
      if (now.ready.length > 0 || now.isInterrupted || timeoutMs === 0) return now;
      const woken = Promise.withResolvers<undefined>();
      const wake = (): void => woken.resolve(undefined);
      const timer = timeoutMs > 0 ? setTimeout(wake, timeoutMs) : undefined;
      const queues = [signals, ...fds.map((fd) => queueOf(descriptors.get(fd)))];
      const watches = queues.map((queue) => queue?.watch(wake));
      await woken.promise;
      clearTimeout(timer);
      for (const forget of watches) forget?.();
      return readinessOf(fds);
    },
    takeSignal: () => signals.poll() ?? null,
  };
}
