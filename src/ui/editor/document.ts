import { messageOf } from '../../base/errors';
import { hashOf } from '../../base/hash';
import { ownerOf } from '../../fs/paths';
import { decodeText, encodeText, type TextFile } from '../../fs/text';
import { entryOf, isSameEntry, type Entry, type FileEntry, type TreeNode } from '../../fs/tree';
import type { Commands } from '../../protocol/protocol';
import { Store } from '../page/store';
import { formatSize } from '../page/wording';

/** A burst of typing becomes one save. */
const SAVE_DELAY_MS = 300;

/** Each save encodes the whole file on the page's thread. */
const MAX_EDITABLE_BYTES = 10_000_000;

export type Files = Pick<Commands, 'readContent' | 'readDependency' | 'saveFile'>;

/** Typed text that is not in the project yet, and the file that it was typed over. */
export interface Unsaved {
  readonly file: TextFile;
  readonly base: FileEntry;
}

export interface DocumentState {
  /** A new `file` means that the editor must show it in place of what it has. */
  readonly content:
    | { readonly kind: 'loading' }
    | { readonly kind: 'text'; readonly file: TextFile }
    | { readonly kind: 'described'; readonly description: string };
  /** Why the typed text cannot be saved. */
  readonly obstacle:
    | { readonly kind: 'changed' | 'removed' }
    | { readonly kind: 'failed'; readonly message: string }
    | null;
}

/** Where to put the cursor. Without a line, it stays where it is. */
export interface Spot {
  readonly line?: number;
  readonly column?: number;
  /** How much to select. */
  readonly length: number;
}

/** One open file. It saves what is typed, follows outside changes, and never drops either. */
export class Document extends Store<DocumentState> {
  /** Where the user asked to be taken, until the editor has done so. */
  readonly request = new Store<{ readonly spot: Spot | null }>({ spot: null });
  /** What the project last said stands at the path. */
  private latest: Entry | null;
  /** The file that the text was loaded from, or last saved as. */
  private base: FileEntry | null = null;
  private typed: (() => string) | null = null;
  private dirty = false;
  private timer?: ReturnType<typeof setTimeout>;
  /** Loads and saves take turns, so neither sees the other half done. */
  private queue = Promise.resolve();

  constructor(
    readonly path: string,
    node: TreeNode | undefined,
    private readonly files: Files,
    unsaved?: Unsaved,
  ) {
    super({
      content: unsaved ? { kind: 'text', file: unsaved.file } : { kind: 'loading' },
      obstacle: null,
    });
    this.latest = entryOf(node);
    if (unsaved) {
      this.base = unsaved.base;
      this.dirty = true;
    }
    void this.settle();
  }

  /** A package's file or a standard library. It is shown as it was when opened, and cannot be edited. */
  get isDependency(): boolean {
    return this.path.startsWith('/') || ownerOf(this.path) === 'runtime';
  }

  /** The text as it now stands, with the file's own line endings. */
  get text(): string {
    const { content } = this.state;
    return this.typed?.() ?? (content.kind === 'text' ? content.file.text : '');
  }

  get unsaved(): Unsaved | null {
    const { content } = this.state;
    if (!this.dirty || !this.base || content.kind !== 'text') return null;
    return { file: { ...content.file, text: this.text }, base: this.base };
  }

  /** Takes a function, so that a keystroke does not pay for spelling out the whole file. */
  edit(text: () => string): void {
    this.typed = text;
    this.dirty = true;
    this.timer ??= setTimeout(() => void this.settle(), SAVE_DELAY_MS);
  }

  /** Tells it what now stands at its path. */
  follow(node: TreeNode | undefined): void {
    this.latest = entryOf(node);
    if (!this.dirty || this.state.obstacle) void this.settle();
  }

  /** Saves the typed text over whatever the file has become. */
  keepMine(): Promise<void> {
    if (this.latest?.kind === 'file') this.base = this.latest;
    return this.settle();
  }

  discardMine(): Promise<void> {
    this.dirty = false;
    this.base = null;
    return this.settle();
  }

  /** Stops saving. The project is no longer the one that the text belongs to. */
  dispose(): void {
    clearTimeout(this.timer);
    this.dirty = false;
    this.latest = null;
  }

  /** Saves what was typed, or else catches up with the project. Never rejects. */
  settle(): Promise<void> {
    clearTimeout(this.timer);
    this.timer = undefined;
    this.queue = this.queue
      .then(() => {
        const { unsaved } = this;
        return unsaved ? this.save(unsaved) : this.load();
      })
      .catch((error: unknown) => {
        const message = messageOf(error);
        if (this.dirty) this.update({ obstacle: { kind: 'failed', message } });
        else this.describe(message);
      });
    return this.queue;
  }

  private async save({ file, base }: Unsaved): Promise<void> {
    const { typed, latest } = this;
    const bytes = encodeText(file.text, file);
    // A change of mode alone is no conflict.
    const over = latest?.kind === 'file' && latest.hash === base.hash ? latest : base;
    const saved =
      (await this.files.saveFile(this.path, bytes, over)) ??
      (this.latest?.kind === 'file' && this.latest.hash === hashOf(bytes) ? this.latest : null);
    if (!saved) {
      this.update({ obstacle: { kind: this.latest?.kind === 'file' ? 'changed' : 'removed' } });
      return;
    }
    this.base = saved;
    // After a merge the project holds more than was typed, and has said so.
    if (this.latest === latest && over === latest) this.latest = saved;
    if (this.state.obstacle) this.update({ obstacle: null });
    if (this.typed !== typed) return;
    this.dirty = false;
    await this.load();
  }

  private async load(): Promise<void> {
    if (this.isDependency) return this.loadDependency();
    const entry = this.latest;
    if (entry?.kind !== 'file' || entry.size > MAX_EDITABLE_BYTES) {
      this.describe(whyNotText(entry));
      return;
    }
    if (entry.hash === this.base?.hash) return;

    const file = decodeText(await this.files.readContent(entry.hash));
    // Text typed meanwhile stays, and its save will find the conflict.
    if (this.dirty || !isSameEntry(entry, this.latest)) return;
    if (!file) {
      this.describe(`A binary file of ${formatSize(entry.size)}. It is exported as it is.`);
      return;
    }
    this.base = entry;
    this.typed = null;
    this.set({ content: { kind: 'text', file }, obstacle: null });
  }

  private async loadDependency(): Promise<void> {
    if (this.state.content.kind === 'text') return;
    const text = await this.files.readDependency(this.path);
    if (text === undefined) this.describe('This file is not installed now.');
    else this.update({ content: { kind: 'text', file: { text, encoding: 'utf-8', bom: false } } });
  }

  private describe(description: string): void {
    this.base = null;
    this.typed = null;
    this.set({ content: { kind: 'described', description }, obstacle: null });
  }
}

function whyNotText(entry: Entry | null): string {
  if (!entry) return 'This file is not in the project now.';
  switch (entry.kind) {
    case 'directory':
      return 'This is a folder.';
    case 'symlink':
      return `A symbolic link to ${entry.target}.`;
    case 'file':
      return `At ${formatSize(entry.size)}, this file is over the editor's limit of ${formatSize(MAX_EDITABLE_BYTES)}. The agent can still read it in pieces.`;
  }
}
