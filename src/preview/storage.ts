// What each project's pages have put in their storage and cookies, apart from the app's own data.
import { createStore, delMany, get, set } from 'idb-keyval';
import { storedItems, type Area, type LoaderSetup, type StoredItems } from './messages';

const store = createStore('sandlark-previews', 'storage');

/** `sessionStorage` lasts only as long as this tab's page. */
const sessions = new Map<string, StoredItems>();

export async function readStored(projectId: string): Promise<LoaderSetup['stored']> {
  const read = async (area: Area): Promise<StoredItems> =>
    storedItems.safeParse(await get([projectId, area], store)).data ?? [];
  return {
    local: await read('local'),
    cookies: await read('cookies'),
    session: sessions.get(projectId) ?? [],
  };
}

export async function writeStored(
  projectId: string,
  area: Area,
  items: StoredItems,
): Promise<void> {
  if (area === 'session') sessions.set(projectId, items);
  else await set([projectId, area], items, store);
}

export function forgetStored(projectId: string): Promise<void> {
  const keys = ['local', 'cookies'].map((area) => [projectId, area]);
  return delMany(keys, store);
}
