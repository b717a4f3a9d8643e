// The agent worker's entry: wires the store, the sandbox and search to the page's commands.
import '../base/plain-http';
import { expose } from 'comlink';
import { openDatabase } from '../store/database';
import { connectSandbox } from '../shell/connect';
import { remoteBrowser } from '../preview/browser';
import { searchInWorker } from '../search/search';
import { commandsFor } from './commands';
import { GitCredentials } from './projects/git-credentials';
import { leaveWorkersToPage } from './hosted-workers';
import { Notices } from './notices';
import { Studio } from './studio';

leaveWorkersToPage();

// Notices share the port of the commands' replies, so each arrives before the reply that follows it.
addEventListener(
  'message',
  ({ ports: [page, runtimes, preview] }: MessageEvent) => {
    if (!page || !runtimes || !preview)
      throw new Error('The agent worker was started without its ports.');
    const notices = new Notices((notice) => page.postMessage({ notice }));
    const git = new GitCredentials(notices);
    const search = searchInWorker();
    const services = {
      notices,
      git,
      search,
      browser: remoteBrowser(preview),
      newSandbox: connectSandbox(runtimes, search.candidates),
    };
    const commands = commandsFor(git, async (settings, moves) => {
      return new Studio({ ...services, settings, database: await openDatabase() }, moves);
    });
    expose(commands, page);
  },
  { once: true },
);
