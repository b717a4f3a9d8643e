import { EMPTY_TREE, lookup, type Tree } from '../../fs/tree';
import { Store } from '../page/store';
import { Document, type Files, type Unsaved } from './document';

interface DocumentsState {
  readonly open: readonly Document[];
  readonly active: Document | null;
}

/** The editor's tabs as plain data. */
export interface EditorSnapshot {
  readonly tabs: readonly { readonly path: string; readonly unsaved: Unsaved | null }[];
  readonly active: string | null;
}

/** The files that are open in the editor. */
export class Documents extends Store<DocumentsState> {
  /** The project, as last heard. */
  tree = EMPTY_TREE;

  constructor(private readonly files: Files) {
    super({ open: [], active: null });
  }

  open(path: string): void {
    const { open } = this.state;
    const found = open.find((document) => document.path === path);
    const active = found ?? new Document(path, lookup(this.tree, path), this.files);
    this.set({ open: found ? open : [...open, active], active });
  }

  /** A file whose text cannot be saved stays open, and is shown. */
  async close(document: Document): Promise<void> {
    await document.settle();
    if (document.unsaved) {
      this.update({ active: document });
      return;
    }
    const { open, active } = this.state;
    const rest = open.filter((other) => other !== document);
    const neighbour = rest[open.indexOf(document)] ?? rest.at(-1) ?? null;
    this.set({ open: rest, active: active === document ? neighbour : active });
  }

  async flush(): Promise<void> {
    await Promise.all(this.state.open.map((document) => document.settle()));
  }

  unsavedPaths(): string[] {
    return this.state.open.filter((document) => document.unsaved).map(({ path }) => path);
  }

  follow(tree: Tree): void {
    const previous = this.tree;
    this.tree = tree;
    for (const document of this.state.open) {
      const node = lookup(tree, document.path);
      if (node !== lookup(previous, document.path)) document.follow(node);
    }
  }

  snapshot(): EditorSnapshot {
    const { open, active } = this.state;
    return {
      tabs: open.map(({ path, unsaved }) => ({ path, unsaved })),
      active: active?.path ?? null,
    };
  }

  /** Starts over in another project. */
  reset(tree: Tree, snapshot: EditorSnapshot | null): void {
    for (const document of this.state.open) document.dispose();
    this.tree = tree;
    const open = (snapshot?.tabs ?? []).map(
      ({ path, unsaved }) =>
        new Document(path, lookup(tree, path), this.files, unsaved ?? undefined),
    );
    this.set({ open, active: open.find(({ path }) => path === snapshot?.active) ?? null });
  }
}
