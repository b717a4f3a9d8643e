import { joinPath, nameOf, ownerOf, parentOf } from '../fs/paths';
import type { Folder } from './handles';

/** Changes are handed on once there has been none for this long, so that a checkout comes whole. */
const QUIET_MS = 150;
/** Or after this long, if the folder is never quiet. */
const PATIENCE_MS = 3000;

/** Tells which paths other programs touch. It also hears the page's own writes. */
export class Watcher {
  private observer?: FileSystemObserver;
  private readonly touched = new Set<string>();
  private since = 0;
  private timer?: ReturnType<typeof setTimeout>;

  constructor(
    private readonly root: Folder,
    private readonly wasFolder: (path: string) => boolean,
    private readonly onTouched: (paths: readonly string[], since?: number) => void,
  ) {}

  get isWatching(): boolean {
    return this.observer !== undefined;
  }

  /** It may not be able to: Chromium before 133 has no observer, and a system only so many watches. */
  async start(): Promise<void> {
    if (this.observer) return;
    try {
      this.observer = new FileSystemObserver((records) => this.hear(records));
      await this.observer.observe(this.root, { recursive: true });
    } catch {
      this.stop();
    }
  }

  stop(): void {
    this.observer?.disconnect();
    this.observer = undefined;
    clearTimeout(this.timer);
    this.touched.clear();
  }

  private hear(records: readonly FileSystemChangeRecord[]): void {
    if (records.some(({ type }) => type === 'errored')) {
      this.stop();
      this.onTouched(['']);
      return;
    }
    const paths = records
      .flatMap((record) => this.suspectsOf(record))
      .filter((path) => ownerOf(path) !== 'runtime');
    if (paths.length === 0) return;
    if (this.touched.size === 0) this.since = Date.now();
    for (const path of paths) this.touched.add(path);
    clearTimeout(this.timer);
    const wait = Math.min(QUIET_MS, this.since + PATIENCE_MS - Date.now());
    this.timer = setTimeout(() => {
      const touched = [...this.touched];
      this.touched.clear();
      this.onTouched(touched, this.since);
    }, wait);
  }

  /**
   * A path, and in two cases its whole parent. New rules may bring in a folder that was ignored. And
   * when a folder comes or goes on Linux, Chromium renews every watch below its parent, and silently
   * drops what happens there meanwhile: most of a `git switch`.
   */
  private suspectsOf(record: FileSystemChangeRecord): string[] {
    return pathsOf(record).flatMap((path) => {
      const isFolder = record.changedHandle?.kind === 'directory' || this.wasFolder(path);
      const reachesFurther =
        nameOf(path) === '.gitignore' || (isFolder && record.type !== 'modified');
      return reachesFurther ? [path, parentOf(path)] : path;
    });
  }
}

function pathsOf(record: FileSystemChangeRecord): string[] {
  if (record.type === 'unknown') return [''];
  const { relativePathComponents: to, relativePathMovedFrom: from } = record;
  return (from ? [from, to] : [to]).map((names) => names.reduce(joinPath, ''));
}
