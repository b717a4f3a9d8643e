import type { RuntimeStatus } from '../../runtime/port';
import { addressIn } from '../../share/link';
import { lastTree, placingsOf, type SharedSession } from '../../share/timeline';
import type { ReadSession, SessionReader } from '../../studio/replay/reader';
import { openPage, type Page } from '../page/page';
import { Store } from '../page/store';
import { recipeFor, type Recipe } from '../preview/recipe';
import type { SettingsStore } from '../../settings/store';

const WEB_FILE = /\.(html|css|scss|jsx|tsx|vue|svelte|astro)$/;

export interface OpenReplay extends ReadSession {
  /** What the transcript's components read from. No agent stands behind it. */
  readonly page: Page;
  /** What Run would do, in words. It is `null` for a session that shows no app. */
  readonly runHint: string | null;
}

export async function openReplay(
  hash: string,
  { commands, failed }: SessionReader,
  settings: SettingsStore,
): Promise<OpenReplay> {
  const address = addressIn(hash);
  if (!address) throw new Error('This address names no session.');
  const here = location.origin + location.pathname;
  const read = await Promise.race([commands.openSession(address, here), failed]);

  const runtime = new Store<RuntimeStatus>({ state: 'starting', reason: '' });
  const page = openPage(settings, runtime, () => commands);
  // Whatever would act waits while a turn runs, and in a replay that wait never ends.
  page.agent.update({ busy: true });
  const recipe = await recipeFor(lastTree(read.session), (hash) => commands.readContent(hash));
  return { ...read, page, runHint: runHintFor(read.session, recipe) };
}

function runHintFor(session: SharedSession, recipe: Recipe | null): string | null {
  if (session.origin) {
    // The files that tell how to run it may be among those that are yet to be fetched.
    const isApp = recipe !== null || placingsOf(session).some(([path]) => WEB_FILE.test(path));
    return isApp ? 'Run offers to fetch the rest of the project, then starts its app.' : null;
  }
  if (!recipe) return null;
  if (recipe.kind === 'site') return 'Run copies the project into this browser and shows its page.';
  // The changes to a project that was already there are only a part of its app.
  if (session.scope === 'changes' && session.start.length > 0) return null;
  const lines = [recipe.install, recipe.start].filter(Boolean).join(', then ');
  return `Run copies the project into this browser and starts it in a sandbox: ${lines}.`;
}
