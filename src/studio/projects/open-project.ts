import { Draft } from '../../fs/draft';
import { StaleError } from '../../fs/errors';
import type { GitUser } from '../../git/remote/user';
import type { Bytes } from '../../base/hash';
import type { Database } from '../../store/database';
import type { Project } from '../../store/project';
import { lookup, type FileEntry } from '../../fs/tree';
import { GitCommand } from '../../shell/git/git-command';
import type { Browser } from '../../preview/browser';
import type { Sandbox, Terminal } from '../../shell/sandbox';
import type { Search } from '../../search/search';
import type { Settings } from '../../settings/settings';
import type { Notices } from '../notices';
import { ProjectHistory } from './project-history';
import type { Bench } from '../../agent/turn/turn';
import { openUserTerminal } from './user-terminal';
import { webForCurl } from '../../agent/web/curl';

export interface ProjectServices {
  readonly database: Database;
  readonly notices: Notices;
  readonly git: GitUser;
  readonly search: Search;
  readonly browser: Browser;
  /** Makes a sandbox, and disposes of the one before. */
  readonly newSandbox: (git: GitCommand) => Sandbox;
}

/** The open project, with its sandbox and the user's terminals. */
export class OpenProject implements Bench {
  readonly sandbox: Sandbox;
  readonly search: Search;
  readonly browser: Browser;
  readonly history: ProjectHistory;
  private readonly terminals = new Map<string, Terminal>();

  constructor(
    readonly project: Project,
    readonly services: ProjectServices & { readonly settings: () => Settings },
  ) {
    const { notices, newSandbox, search } = services;
    this.search = search;
    this.browser = services.browser;
    this.history = new ProjectHistory(services.database, project);
    this.sandbox = newSandbox(new GitCommand(project.repository, services.git));
    this.sandbox.jobs.onChange((jobs) => notices.send({ type: 'jobs', jobs }));
    this.sandbox.onOwnedChange((ownedStamp) => notices.state({ ownedStamp }));
    project.onChange = (changes) => {
      notices.send({ type: 'changes', changes });
      // A running server must see the edit. If its runtime is gone, its next command says so.
      this.sandbox.sync().catch(() => undefined);
    };
  }

  async close(): Promise<void> {
    await this.sandbox.dispose();
  }

  /** Gives the saved file, or `null` if the path no longer holds `base`. */
  async saveFile(path: string, bytes: Bytes, base: FileEntry): Promise<FileEntry | null> {
    const current = lookup(this.project.tree, path);
    if (current?.kind !== 'file' || current.hash !== base.hash) return null;
    const draft = new Draft(this.project);
    draft.writeFile(path, bytes);
    try {
      await this.history.edit(path).commit(draft.changeSet());
    } catch (error) {
      if (error instanceof StaleError) return null;
      throw error;
    }
    const saved = lookup(draft.tree, path);
    return saved?.kind === 'file' ? saved : null;
  }

  terminal(name: string): Terminal {
    const known = this.terminals.get(name);
    if (known) return known;
    const { notices, settings } = this.services;
    const terminal = openUserTerminal(this.sandbox, this.history, webForCurl(settings), (text) =>
      notices.send({ type: 'terminal-output', terminal: name, text }),
    );
    terminal.onRawMode((isRaw) => notices.send({ type: 'terminal-mode', terminal: name, isRaw }));
    this.terminals.set(name, terminal);
    return terminal;
  }

  closeTerminal(name: string): void {
    this.terminals.get(name)?.close();
    this.terminals.delete(name);
  }
}
