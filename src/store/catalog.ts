// The stored projects: their records, and making new ones.
import { z } from 'zod';
import { timestamp } from '../base/clock';
import type { Bytes, Hash } from '../base/hash';
import type { Tree } from '../fs/tree';
import type { Database, KeyValue } from './database';
import { diskRecordOf, diskRecordSchema, type DiskState } from './disk';
import { PackStore } from './packs';

/** Where a clone came from. It holds no credentials. */
export const originSchema = z.object({
  url: z.string(),
  commit: z.string(),
  branch: z.string().optional(),
  /** The one folder of the repository that became the project. */
  folder: z.string().optional(),
});

const projectRecordSchema = z.object({
  id: z.string(),
  name: z.string(),
  isTour: z.boolean(),
  tree: z.string(),
  changedAt: z.number(),
  /** The tree that it started as. */
  imported: z.string(),
  /** The tree of its `.git`. */
  repository: z.string().optional(),
  origin: originSchema.optional(),
  /** Set while it is linked to a folder. */
  disk: diskRecordSchema.optional(),
  /** How many commits have joined an earlier journal entry since it was last tidied. */
  joins: z.number().optional(),
});

export type Origin = Readonly<z.infer<typeof originSchema>>;
export type ProjectRecord = Readonly<z.infer<typeof projectRecordSchema>>;

/** All that a project starts with, in memory. */
export interface NewProject {
  readonly name: string;
  readonly isTour?: boolean;
  readonly tree: Tree;
  /** The bytes behind every tree given here. */
  readonly contents: ReadonlyMap<Hash, Bytes>;
  /** What `.git` holds, with paths relative to it. */
  readonly repository?: Tree;
  readonly origin?: Origin;
  readonly disk?: DiskState;
  /** What changes are counted from, if not `tree`. */
  readonly imported?: Tree;
  /** More records for the same transaction. `keep` stores a tree and gives its hash. */
  readonly alongside?: (projectId: string, keep: (tree: Tree) => Hash) => readonly KeyValue[];
}

/** The most recently changed first. */
export async function listProjects(database: Database): Promise<ProjectRecord[]> {
  const records = z.array(projectRecordSchema).parse(await database.list('project/'));
  return records.sort((a, b) => b.changedAt - a.changedAt);
}

export async function readProjectRecord(database: Database, id: string): Promise<ProjectRecord> {
  const record = projectRecordSchema.safeParse(await database.get(`project/${id}`));
  if (!record.success) throw new Error("That project is no longer in this browser's storage.");
  return record.data;
}

/** Stores a new project whole, or not at all. Gives its id. */
export async function createProject(database: Database, project: NewProject): Promise<string> {
  const { name, isTour = false, tree, imported = tree, repository, origin, disk } = project;
  const id = crypto.randomUUID();
  const packs = new PackStore(database, id);
  await packs.save(project.contents, (keep) => [
    keyed({
      id,
      name,
      isTour,
      tree: keep(tree),
      imported: keep(imported),
      repository: repository && keep(repository),
      origin,
      disk: disk && diskRecordOf(disk, keep),
      changedAt: timestamp(),
    }),
    ...(project.alongside?.(id, keep) ?? []),
  ]);
  return id;
}

export function keyed(record: ProjectRecord): KeyValue {
  return [`project/${record.id}`, record];
}
