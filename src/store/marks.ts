// A project's Keep marks. Since these records cite them, the versions that they name outlast tidying.
import { z } from 'zod';
import type { Mark } from '../fs/kept';
import { entrySchema } from '../fs/records';
import type { Database, KeyValue } from './database';

/** One path's marks, the oldest first. A stored format: add to it, never change it. */
const marksSchema = z.array(
  z.object({
    path: z.string(),
    before: entrySchema.nullable(),
    after: entrySchema.nullable(),
    pointId: z.string().nullable(),
  }),
);

const prefixOf = (projectId: string): string => `kept/${projectId}/`;

export async function readMarks(database: Database, projectId: string): Promise<Mark[]> {
  const records = await database.list(prefixOf(projectId));
  return records.flatMap((record) => marksSchema.safeParse(record).data ?? []);
}

export async function addMarks(
  database: Database,
  projectId: string,
  added: readonly Mark[],
): Promise<void> {
  const byPath = new Map(added.map(({ path }): [string, Mark[]] => [path, []]));
  for (const mark of [...(await readMarks(database, projectId)), ...added]) {
    byPath.get(mark.path)?.push(mark);
  }
  await database.put(
    [...byPath].map(([path, marks]): KeyValue => [prefixOf(projectId) + path, marks]),
  );
}

export function removeMarks(
  database: Database,
  projectId: string,
  paths: readonly string[],
): Promise<void> {
  return database.put(
    [],
    paths.map((path) => prefixOf(projectId) + path),
  );
}
