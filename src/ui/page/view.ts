import { messageOf } from '../../base/errors';
import type { PastedImage } from '../../session/content/message';
import type { Skipped } from '../../protocol/protocol';
import type { Layout } from '../changes/diff-layout';
import type { UserTerminal } from '../terminal/user-terminal';
import { Store } from './store';

/** How far the start of the project's app has come. */
export interface Launch {
  readonly terminal: UserTerminal;
  readonly step: 'install' | 'start';
  readonly line: string;
  /** Set once the line has ended, and nothing follows it. */
  readonly exitCode?: number;
}

export type Pane = 'files' | 'editor' | 'conversation';

/** What the page alone knows. */
export interface ViewState {
  /** Whether the last project has been reopened, or found not to exist. */
  readonly started: boolean;
  /** The pane that a phone shows, once the user has picked one. */
  readonly pane: Pane | null;
  /** The tab that is shown in place of a file. */
  readonly tab: 'changes' | 'preview' | 'audit' | null;
  /** An undo point's id, or the ref that git compares with. Otherwise it is all since the import. */
  readonly changesShown: string | null;
  /** The last start of the project's app. It means nothing once its terminal is closed. */
  readonly launch: Launch | null;
  readonly diffLayout: Layout;
  readonly sideHidden: boolean;
  readonly settingsOpen: boolean;
  /** The base URL that a login has just given a key for, until Settings are closed. */
  readonly loggedInTo: string | null;
  readonly dialog: 'attempts' | 'share' | 'shortcuts' | 'undo' | null;
  /** The start of the id of a message that the transcript is to scroll to. */
  readonly sought: string | null;
  /** The clone dialog: `null` if it is closed, or else the address that it starts with. */
  readonly cloning: string | null;
  /** A side question, with its answer once that has come. */
  readonly aside: { readonly question: string; readonly answer?: string } | null;
  /** The text in the message box. */
  readonly draft: string;
  readonly images: readonly PastedImage[];
  readonly plan: boolean;
  readonly dryRun: boolean;
  /** Whether a message is on its way to the agent, which has yet to say that it is busy. */
  readonly sending: boolean;
  /** What the last import left out. */
  readonly skipped: readonly Skipped[];
  readonly problems: readonly string[];
}

export class View extends Store<ViewState> {
  constructor(dryRun: boolean) {
    super({
      started: false,
      pane: null,
      tab: null,
      changesShown: null,
      launch: null,
      diffLayout: 'unified',
      sideHidden: false,
      settingsOpen: false,
      loggedInTo: null,
      dialog: null,
      sought: null,
      cloning: null,
      aside: null,
      draft: '',
      images: [],
      plan: false,
      dryRun,
      sending: false,
      skipped: [],
      problems: [],
    });
  }

  /** Shows a failure until it is dismissed. */
  readonly report = (error: unknown): void => {
    this.update({ problems: [...new Set([...this.state.problems, messageOf(error)])] });
  };

  /** Does the work, and reports its failure. */
  async attempt(work: () => void | Promise<void>): Promise<void> {
    try {
      await work();
    } catch (error) {
      this.report(error);
    }
  }

  dismiss(problem: string): void {
    this.update({ problems: this.state.problems.filter((other) => other !== problem) });
  }
}
