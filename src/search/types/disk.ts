import { diffTrees } from '../../fs/change-set';
import { FileError } from '../../fs/errors';
import { nameOf, ownerOf, parentOf } from '../../fs/paths';
import { resolvePath } from '../../fs/resolve';
import { decodeText } from '../../fs/text';
import { EMPTY_TREE, lookup, type Entry } from '../../fs/tree';
import type { Snapshot } from '../../fs/snapshot';
import type { OwnedChild } from '../../runtime/port';
import { isScript } from '../file-kinds';
import { FileIndex } from '../files';
import { linkedPackages, parseManifest, type Manifest } from './manifests';
import { Packages, type Installed } from './packages';

/** The compiler takes many times its input in memory, and running out would end the tab. */
const MAX_SOURCE_BYTES = 100_000_000;

const PACKAGE_PATH = /^node_modules\/((?:@[^/]+\/)?[^/]+)(.*)$/;

export interface Codebase extends Snapshot {
  readonly installed: Installed;
}

/** Text that is in the editor and not yet in the tree. */
export interface Typed {
  readonly path: string;
  readonly text: string;
}

/** The project and its packages as the compiler needs them: all readable without waiting. */
export class Disk {
  /** Rises with any change. */
  revision = 0;
  /** Rises when a configuration or an import may come to mean something else. */
  layout = 0;
  /** The files that git does not ignore. */
  paths: readonly string[] = [];
  manifests: readonly Manifest[] = [];

  private tree = EMPTY_TREE;
  private sourceBytes = 0;
  private readonly texts = new Map<string, string>();
  private readonly index = new FileIndex();
  private packages = new Packages({ stamp: '', read: () => null });
  private links = new Map<string, string>();
  private typed: Typed | undefined;

  /** Reads what has changed since the last time. If it rejects, nothing has changed here. */
  async follow(codebase: Codebase, typed?: Typed): Promise<void> {
    const { tree, installed } = codebase;
    const changes = diffTrees(this.tree, tree);
    const sources = changes.filter(({ path }) => isScript(path) || path.endsWith('.json'));
    const sourceBytes = sources.reduce(
      (sum, { before, after }) => sum + sizeOf(after) - sizeOf(before),
      this.sourceBytes,
    );
    if (sourceBytes > MAX_SOURCE_BYTES) {
      throw new Error(
        `This project has over ${MAX_SOURCE_BYTES / 1e6} MB of scripts and JSON, which is too much for the built-in checker. Run its own tsc on a part of it.`,
      );
    }

    const isNewLayout = changes.some(
      ({ path, before, after }) =>
        before?.kind !== 'file' || after?.kind !== 'file' || /\.(json|gitignore)$/.test(path),
    );
    const listed = isNewLayout && (await this.index.select(codebase, { path: '', guarded: [] }));
    const texts = await Promise.all(
      sources.map(async ({ path, after }) => ({
        path,
        file: after?.kind === 'file' ? decodeText(await codebase.read(after.hash)) : null,
      })),
    );

    for (const { path, file } of texts) {
      if (file) this.texts.set(path, file.text);
      else this.texts.delete(path);
    }
    const isReinstalled = installed.stamp !== this.packages.installed.stamp;
    if (isReinstalled) this.packages = new Packages(installed);
    this.packages.installed = installed;
    if (listed) this.relist(listed.sources.map(({ path }) => path));
    if (listed || isReinstalled) this.layout++;

    const draft = typed?.text === this.texts.get(typed?.path ?? '') ? undefined : typed;
    const isRetyped = draft?.path !== this.typed?.path || draft?.text !== this.typed?.text;
    if (changes.length > 0 || isReinstalled || isRetyped) this.revision++;
    this.tree = tree;
    this.sourceBytes = sourceBytes;
    this.typed = draft;
  }

  /** Where a path leads, through symlinks and linked packages. `undefined` if out of the project. */
  realPathOf(path: string): string | undefined {
    const [, name = '', rest = ''] = PACKAGE_PATH.exec(path) ?? [];
    const linked = this.links.get(name);
    try {
      return resolvePath(this.tree, linked ? linked + rest : path);
    } catch (error) {
      if (error instanceof FileError) return undefined;
      throw error;
    }
  }

  // The rest take real paths.

  kindOf(path: string): OwnedChild['kind'] | undefined {
    if (this.links.size > 0 && /^node_modules(\/@[^/]+)?$/.test(path)) return 'directory';
    if (ownerOf(path) === 'runtime') return this.packages.kindOf(path);
    const kind = lookup(this.tree, path)?.kind;
    return kind === 'symlink' ? undefined : kind;
  }

  namesIn(path: string): string[] {
    if (ownerOf(path) === 'runtime') return [...(this.packages.childrenOf(path)?.keys() ?? [])];
    const node = lookup(this.tree, path);
    return node?.kind === 'directory' ? [...node.children.keys()] : [];
  }

  textOf(path: string): string | undefined {
    if (path === this.typed?.path) return this.typed.text;
    return ownerOf(path) === 'runtime' ? this.packages.textOf(path) : this.texts.get(path);
  }

  /** Every script and JSON file of the tree, ignored or not. */
  sourcePaths(): string[] {
    return [...this.texts.keys()];
  }

  private relist(paths: readonly string[]): void {
    this.paths = paths;
    this.manifests = paths
      .filter((path) => nameOf(path) === 'package.json')
      .map((path) => parseManifest(parentOf(path), this.texts.get(path) ?? ''));
    this.links = linkedPackages(this.manifests);
  }
}

function sizeOf(entry: Entry | null): number {
  return entry?.kind === 'file' ? entry.size : 0;
}
