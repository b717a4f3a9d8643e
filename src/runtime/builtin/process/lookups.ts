import { isInPackage, type FileKind, type Status } from '../abi';
import type { KernelClient } from './kernel-client';

/**
 * Says what stands at a path. Finding a program's modules takes thousands of such questions, nearly
 * all about installed packages, and a system call costs far more than its answer does. So a
 * package's folder is asked for whole, and kept until any package changes.
 */
export class Lookups {
  private readonly folders = new Map<string, ReadonlyMap<string, Status> | null>();
  private version = 0;

  /** @param packageVersion One number, which the kernel raises whenever a package changes. */
  constructor(
    private readonly kernel: KernelClient,
    private readonly packageVersion: Int32Array,
  ) {}

  /** What a path leads to, or `null`. */
  probe(path: string): FileKind | null {
    const known = this.known(path);
    return known === undefined ? this.kernel.call('probe', path) : (known?.kind ?? null);
  }

  stat(target: string | number, follow: boolean): Status {
    const known = typeof target === 'string' ? this.known(target) : undefined;
    return known ?? this.kernel.call('stat', target, follow);
  }

  /** Gives `null` if nothing is there, and `undefined` if only the kernel can tell. */
  private known(path: string): Status | null | undefined {
    const slash = path.lastIndexOf('/');
    const name = path.slice(slash + 1);
    if (!isInPackage(path) || ['', '.', '..'].includes(name)) return undefined;
    const entries = this.entriesOf(path.slice(0, slash));
    const status = entries ? (entries.get(name) ?? null) : undefined;
    return status?.kind === 'symlink' ? undefined : status;
  }

  private entriesOf(folder: string): ReadonlyMap<string, Status> | null | undefined {
    const version = Atomics.load(this.packageVersion, 0);
    if (version !== this.version) this.folders.clear();
    this.version = version;
    if (!this.folders.has(folder)) {
      const entries = this.kernel.call('statChildren', folder);
      this.folders.set(folder, entries && new Map(entries));
    }
    return this.folders.get(folder);
  }
}
