import 'fake-indexeddb/auto';
import { IDBFactory } from 'fake-indexeddb';
import { expect, onTestFinished, vi } from 'vitest';
import { Draft } from '../fs/draft';
import { createProject } from '../store/catalog';
import { openDatabase } from '../store/database';
import { encodeText } from '../fs/text';
import { walk } from '../fs/tree';
import { Branch } from '../fs/branch';

import { localSandboxes } from '../shell/sandbox.fixture';
import { localSearch } from '../search/search.fixture';
import { transcriptOf } from '../session/views/transcript';
import { NO_WEB_SETTINGS } from '../settings/web';
import { commandsFor } from './commands';
import { GitCredentials } from './projects/git-credentials';
import { Notices } from './notices';
import { Studio } from './studio';

/** The agent worker as the page sees it, over a database in memory. */
export async function studioOver(files: Record<string, string>, model, chosen = {}) {
  vi.stubGlobal('indexedDB', new IDBFactory());
  // Node has no Web Locks, and these tests have one tab: the page before a reload hears nothing.
  vi.stubGlobal('navigator', { locks: { request: async (_name, _options, hold) => hold({}) } });
  vi.stubGlobal(
    'BroadcastChannel',
    class extends EventTarget {
      postMessage() {}
      close() {}
    },
  );
  const database = await openDatabase();
  const draft = new Draft(new Branch());
  for (const [path, text] of Object.entries(files)) draft.writeFile(path, encodeText(text));
  const { contents } = draft.changeSet();
  const projectId = await createProject(database, { name: 'project', tree: draft.tree, contents });

  // A real reload ends the worker. Here the studio before it lives on, with its turns and jobs.
  const studios: Studio[] = [];
  onTestFinished(() => {
    // Not awaited: one whose database a test has cut off never finishes its last write.
    for (const { conversations, open } of studios)
      void Promise.allSettled([conversations.close(), open?.close()]);
  });

  const page = {
    database,
    studio: null as Studio,
    commands: null as ReturnType<typeof commandsFor>,
    state: {},
    events: [],
    problems: [],

    /** Starts over from what is stored, as a reload does. */
    async load(through = database) {
      const notices = new Notices((notice) => {
        if (notice.type === 'state') Object.assign(page.state, notice.state);
        if (notice.type === 'log') page.events = [...notice.events];
        if (notice.type === 'event') page.events.push(notice.event);
        if (notice.type === 'problem') page.problems.push(notice.message);
      });
      const git = new GitCredentials(notices);
      const services = {
        database: through,
        notices,
        git,
        search: localSearch(),
        newSandbox: localSandboxes(),
      };
      page.commands = commandsFor(
        git,
        async (settings, moves) => (page.studio = new Studio({ ...services, settings }, moves)),
      );
      await page.commands.start({
        model: { format: 'chat', baseUrl: model.baseUrl, name: 'scripted', apiKey: '' },
        mode: 'full',
        planLocation: 'project',
        rules: [],
        profiles: [],
        web: NO_WEB_SETTINGS,
        ...chosen,
      });
      studios.push(page.studio);
    },

    until: (check: () => unknown) => vi.waitUntil(check, { interval: 2, timeout: 20_000 }),

    async send(text: string, replies, options = {}) {
      model.script(...replies);
      await page.commands.send(text, { plan: false, dryRun: false, ...options });
    },

    /** Runs a whole turn, allowing whatever it asks for. */
    async turn(text: string, replies, options = {}) {
      await page.send(text, replies, options);
      await page.until(async () => {
        const { approval, busy } = page.state;
        if (approval && approval.rehearsal?.exitCode !== null)
          await page.commands.answer(approval.id, { allowed: true, scope: 'once' });
        return !busy;
      });
      expect(page.events.at(-1)).toMatchObject({ type: 'turn-ended', reason: 'done' });
    },

    entries: (kind: string) =>
      transcriptOf(page.events, page.state.busy).filter((entry) => entry.kind === kind),

    async files() {
      const { project } = page.studio.open;
      const found: Record<string, string> = {};
      for (const [path, node] of walk(project.main.tree)) {
        if (node.kind === 'file')
          found[path] = Buffer.from(await project.main.read(node.hash)).toString();
      }
      return found;
    },
  };
  await page.load();
  await page.commands.openProject(projectId);
  return page;
}
