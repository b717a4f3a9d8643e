import type { RuntimeStatus } from '../../runtime/port';
import { addressIn } from '../../share/link';
import type { ReadSession, SessionReader } from '../../studio/replay/reader';
import { openPage, type Page } from '../page/page';
import { Store } from '../page/store';
import type { SettingsStore } from '../../settings/store';

export interface OpenReplay extends ReadSession {
  /** What the transcript's components read from. No agent stands behind it. */
  readonly page: Page;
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
  return { ...read, page };
}
