import type { Branch } from '../../fs/branch';
import { firstOf } from '../../base/wording';
import { webForCurl } from '../../agent/web/curl';
import { hashOf, type Bytes } from '../../base/hash';
import type { Link } from '../../disk/link';
import { StaleError } from '../../fs/errors';
import { newCause, type Cause } from '../../fs/journal';
import { nameOf } from '../../fs/paths';
import { lookup, type FileEntry } from '../../fs/tree';
import type { LiveState } from '../../protocol/protocol';
import { GitCommand } from '../../shell/git/git-command';
import type { Sandbox, Terminal } from '../../shell/sandbox';
import type { Database } from '../../store/database';
import type { Project } from '../../store/project';
import type { App } from '../app';

/** Saves of one file join one undo point until the user has paused for this long. */
const EDIT_PAUSE_MS = 120_000;
const MAX_PATHS_NAMED = 3;

/** The open project, with its sandbox and the user's terminals. */
export class OpenProject {
  readonly sandbox: Sandbox;
  readonly git: GitCommand;
  /** The branch whose files and servers the preview shows. */
  previewed: Branch;
  /** To its folder on disk, if it has one and this tab holds it. */
  link: Link | null = null;
  private readonly terminals = new Map<string, Terminal>();
  private lastSave: { path: string; cause: Cause; time: number } | null = null;

  /** @param database It writes only while this tab holds the project. */
  constructor(
    readonly project: Project,
    readonly database: Database,
    readonly app: App,
  ) {
    const { notices } = app;
    this.previewed = project.main;
    this.git = new GitCommand(app.git, () => project.record.disk !== undefined);
    this.sandbox = app.newSandbox(this.git);
    this.sandbox.jobs.onChange((jobs) => notices.send({ type: 'jobs', jobs }));
    this.sandbox.onOwnedChange((ownedStamp) => notices.state({ ownedStamp }));
    project.main.onConflict(({ cause, conflicts }) => {
      const paths = conflicts.map(({ path }) => path);
      const named = firstOf(paths, MAX_PATHS_NAMED);
      const message = cause.isOutside
        ? `The project and the disk each had their own version of ${named}. The one on disk stays, and Changes has the other.`
        : `“${cause.label}” wrote to ${named} where that had changed meanwhile. The file stays as it was, and Changes has the other version.`;
      this.tellOfChanges(message);
    });
    project.moves.add(() => notices.state({ head: this.head }));
    project.main.onChange((changes) => {
      notices.send({ type: 'changes', changes });
    });
  }

  get head(): LiveState['head'] {
    const { tree, repository } = this.project.record;
    return { tree, repository };
  }

  /** With no attempt named, the preview shows the project again. */
  async preview(attempt?: { readonly id: string; readonly branch: Branch }): Promise<void> {
    if (!attempt && this.previewed === this.project.main) return;
    this.previewed = attempt?.branch ?? this.project.main;
    await this.sandbox.mount(this.previewed).preview();
    this.app.notices.state({ previewedAttempt: attempt?.id ?? null });
  }

  async close(): Promise<void> {
    this.app.notices.state({ previewedAttempt: null });
    await this.sandbox.dispose();
    await this.closeLink();
  }

  /** Starts to follow the linked folder, if there is one. */
  async openLink(): Promise<void> {
    if (!this.project.record.disk) return;
    const { notices } = this.app;
    const { Link } = await import('../../disk/link');
    this.link = await Link.open(this.project, this.database, {
      onStatus: (disk) => notices.state({ disk }),
      onNotice: (message) => this.tellOfChanges(message),
    });
    void this.link.check();
  }

  async unlink(): Promise<void> {
    const { unlink } = await import('../../disk/link');
    await this.closeLink();
    try {
      await unlink(this.project, this.database);
    } finally {
      // If that could not be stored, it is still linked.
      await this.openLink();
    }
  }

  /** Gives the file as it was typed, or `null` if that cannot be merged with what the path now holds. */
  async saveFile(path: string, bytes: Bytes, base: FileEntry): Promise<FileEntry | null> {
    const { main } = this.project;
    const current = lookup(main.tree, path);
    if (current?.kind !== 'file') return null;
    // The editor changes no mode.
    const before = { ...base, mode: current.mode };
    const after = { ...before, hash: hashOf(bytes), size: bytes.length };
    const typed = { changes: [{ path, before, after }], contents: new Map([[after.hash, bytes]]) };
    const { mergeChanges } = await import('../../fs/merge');
    const { changes, contents, conflicts } = await mergeChanges(main, typed, 'keep');
    if (conflicts.length > 0) return null;
    try {
      // The next save is merged against what was typed, even if that never stood in the file.
      if (changes.length === 0) await this.project.keep(contents);
      await main.commit({ changes, contents }, this.causeOfSave(path));
    } catch (error) {
      if (error instanceof StaleError) return this.saveFile(path, bytes, base);
      throw error;
    }
    return after;
  }

  /** What is typed from now on is another undo point. */
  endEdit(): void {
    this.lastSave = null;
  }

  terminal(name: string): Terminal {
    const known = this.terminals.get(name);
    if (known) return known;
    const { notices, settings } = this.app;
    const terminal = this.sandbox.openTerminal(
      this.project.main,
      (text) => notices.send({ type: 'terminal-output', terminal: name, text }),
      webForCurl(settings),
    );
    terminal.onRawMode((isRaw) => notices.send({ type: 'terminal-mode', terminal: name, isRaw }));
    this.terminals.set(name, terminal);
    return terminal;
  }

  closeTerminal(name: string): void {
    this.terminals.get(name)?.close();
    this.terminals.delete(name);
  }

  /** Shows a message, and has the Changes tab look again although no file has moved. */
  private tellOfChanges(message: string): void {
    this.app.notices.send({ type: 'changes', changes: [] });
    this.app.notices.send({ type: 'problem', message });
  }

  private async closeLink(): Promise<void> {
    const { link } = this;
    if (!link) return;
    this.link = null;
    await link.close();
    this.app.notices.state({ disk: null });
  }

  /** Saves of one file with nothing else between them are one action. */
  private causeOfSave(path: string): Cause {
    const last = this.lastSave;
    const goesOn =
      last?.path === path &&
      last.cause.id === this.project.main.journal.at(-1)?.cause.id &&
      Date.now() - last.time < EDIT_PAUSE_MS;
    const cause = goesOn ? last.cause : newCause(`Edit ${nameOf(path)}`);
    this.lastSave = { path, cause, time: Date.now() };
    return cause;
  }
}
