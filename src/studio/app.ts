import type { GitUser } from '../git/remote/user';
import type { Browser } from '../preview/browser';
import type { Search } from '../search/search';
import type { Settings } from '../settings/settings';
import type { GitCommand } from '../shell/git/git-command';
import type { Sandbox } from '../shell/sandbox';
import type { FencedDatabase } from '../store/database';
import type { Notices } from './notices';

/** What lasts as long as the page. It is made in `worker.ts`. */
export interface App {
  readonly database: FencedDatabase;
  readonly settings: () => Settings;
  readonly notices: Notices;
  readonly git: GitUser;
  readonly search: Search;
  readonly browser: Browser;
  /** Makes a sandbox, and disposes of the one before. */
  readonly newSandbox: (git: GitCommand) => Sandbox;
}
