// How trees and their entries are written in storage. A stored format: add to it, never change it.
import { z } from 'zod';

const fileSchema = z.object({
  kind: z.literal('file'),
  hash: z.string(),
  size: z.number(),
  mode: z.number(),
});
const symlinkSchema = z.object({ kind: z.literal('symlink'), target: z.string() });
const directorySchema = z.object({ kind: z.literal('directory') });

export const entrySchema = z.discriminatedUnion('kind', [
  fileSchema,
  symlinkSchema,
  directorySchema,
]);

export const changesSchema = z
  .array(
    z.object({ path: z.string(), before: entrySchema.nullable(), after: entrySchema.nullable() }),
  )
  .readonly();

/** A folder's children by name, in order. A subfolder is cited by the hash of its own record. */
export const folderRecordSchema = z.array(
  z.tuple([
    z.string(),
    z.discriminatedUnion('kind', [
      fileSchema,
      symlinkSchema,
      directorySchema.extend({ hash: z.string() }),
    ]),
  ]),
);

export type FolderRecord = z.infer<typeof folderRecordSchema>;
