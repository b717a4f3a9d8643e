// A project's records have keys of the form `<kind>/<project>/…`, and a conversation's of the form
// `<kind>/<project>/<conversation>…`. No list of kinds is kept, so a new one is covered unasked.
import type { Hash } from '../base/hash';
import type { Database } from './database';
import { packSchema, sizeOf } from './pack';

const HASH = /[0-9a-f]{64}/g;

/** The prefixes under which a project has records, such as `event/<project>/`. */
async function prefixesOf(database: Database, projectId: string): Promise<string[]> {
  const kinds = (await database.keys(''))
    .map((key) => key.split('/', 3))
    .filter((parts) => parts.length === 3 && parts[1] === projectId)
    .map(([kind = '']) => kind);
  return [...new Set(kinds)].map((kind) => `${kind}/${projectId}/`);
}

/** About how many bytes a project takes, with its history and its conversations. */
export async function sizeOfProject(database: Database, projectId: string): Promise<number> {
  let size = 0;
  for (const prefix of await prefixesOf(database, projectId)) {
    for (const value of await database.list(prefix)) {
      const pack = prefix.startsWith('pack/') ? packSchema.safeParse(value).data : undefined;
      size += pack ? sizeOf(pack) : JSON.stringify(value).length;
    }
  }
  return size;
}

/** Whatever looks like a hash in any of a project's records, but for the store's own. */
export async function citedHashes(database: Database, projectId: string): Promise<Set<Hash>> {
  const hashes = new Set<Hash>();
  for (const prefix of await prefixesOf(database, projectId)) {
    if (/^(pack|index|past)\//.test(prefix)) continue;
    for (const value of await database.list(prefix)) {
      for (const [hash] of JSON.stringify(value).matchAll(HASH)) hashes.add(hash);
    }
  }
  return hashes;
}

export async function removeProject(database: Database, projectId: string): Promise<void> {
  await database.put([], [`project/${projectId}`, ...(await prefixesOf(database, projectId))]);
}

/** With its journal entries. Content that only they cited stays until the project is tidied. */
export async function removeConversation(
  database: Database,
  projectId: string,
  id: string,
): Promise<void> {
  const prefixes = await prefixesOf(database, projectId);
  await database.put(
    [],
    prefixes.flatMap((prefix) => [prefix + id, `${prefix}${id}/`]),
  );
}
