import { nameOf, parentOf } from '../../fs/paths';
import { decodeText } from '../../fs/text';
import type { OwnedChild, OwnedEntry } from '../../runtime/port';

/** `node_modules`, which the runtime holds. The compiler cannot wait, so reads are synchronous. */
export interface Installed {
  /** Differs whenever the files may have changed. */
  readonly stamp: string;
  read(path: string): OwnedEntry | null;
}

export type Children = ReadonlyMap<string, OwnedChild['kind']>;

/** Each read crosses three threads, so none is made twice, and none for what a listing rules out. */
export class Packages {
  private readonly folders = new Map<string, Children | undefined>();
  private readonly texts = new Map<string, string | undefined>();

  constructor(public installed: Installed) {}

  kindOf(path: string): OwnedChild['kind'] | undefined {
    if (isOutermost(path)) return this.childrenOf(path) && 'directory';
    return this.childrenOf(parentOf(path))?.get(nameOf(path));
  }

  childrenOf(path: string): Children | undefined {
    if (!this.folders.has(path)) {
      const mayExist = isOutermost(path) || this.kindOf(path) === 'directory';
      const entry = mayExist ? this.installed.read(path) : null;
      const children = entry?.kind === 'directory' ? entry.children : undefined;
      this.folders.set(path, children && new Map(children.map(({ name, kind }) => [name, kind])));
    }
    return this.folders.get(path);
  }

  textOf(path: string): string | undefined {
    if (!this.texts.has(path)) {
      const entry = this.kindOf(path) === 'file' ? this.installed.read(path) : null;
      this.texts.set(path, entry?.kind === 'file' ? decodeText(entry.bytes)?.text : undefined);
    }
    return this.texts.get(path);
  }
}

function isOutermost(path: string): boolean {
  return !`/${parentOf(path)}/`.includes('/node_modules/');
}
