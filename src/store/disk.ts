// What is stored of a project's link to a folder on disk. A stored format: add to it, never change it.
import { z } from 'zod';
import type { Hash } from '../base/hash';
import type { Change } from '../fs/change-set';
import type { Tree } from '../fs/tree';
import type { Database, KeyValue } from './database';

/** It is part of the project's record, and so moves in one transaction with the files. */
export const diskRecordSchema = z.object({
  /** The folder's. */
  name: z.string(),
  /** The tree that the disk is known to hold. */
  known: z.string(),
  /** The tree that was being written. At any path where the two differ, the disk may hold either. */
  writing: z.string().optional(),
  /** The ignored folders that the user has asked for. */
  asked: z.array(z.string()),
  /** The files that may lack their executable bit. */
  notExecutable: z.array(z.string()),
});

export type DiskRecord = z.infer<typeof diskRecordSchema>;

export interface DiskState extends Omit<DiskRecord, 'known' | 'writing'> {
  readonly known: Tree;
  readonly writing?: Tree;
}

/** @param keep Stores a tree and gives its hash. */
export function diskRecordOf(state: DiskState, keep: (tree: Tree) => Hash): DiskRecord {
  return { ...state, known: keep(state.known), writing: state.writing && keep(state.writing) };
}

export function handleRecord(projectId: string, handle: FileSystemDirectoryHandle): KeyValue {
  return [`disk/${projectId}/handle`, handle];
}

export async function readHandle(
  database: Database,
  projectId: string,
): Promise<FileSystemDirectoryHandle> {
  const handle = await database.get(`disk/${projectId}/handle`);
  if (handle instanceof FileSystemDirectoryHandle) return handle;
  throw new Error('The browser has forgotten the linked folder. Unlink it, and link it anew.');
}

export function stampsRecord(projectId: string, stamps: ReadonlyMap<string, string>): KeyValue {
  return [`disk/${projectId}/stamps`, stamps];
}

/** Without them every file is read again, and nothing worse. */
export async function readStamps(
  database: Database,
  projectId: string,
): Promise<Map<string, string>> {
  const stored = await database.get(`disk/${projectId}/stamps`);
  return z.map(z.string(), z.string()).safeParse(stored).data ?? new Map();
}

/**
 * Keeps versions from the disk that the project never had, as it merged them with its own. The disk
 * is about to lose them, and the store frees what no record cites.
 */
export function mergedRecord(projectId: string, changes: readonly Change[]): KeyValue {
  return [`merged/${projectId}/${crypto.randomUUID()}`, changes];
}

export function forgetFolder(database: Database, projectId: string): Promise<void> {
  return database.put([], [`disk/${projectId}/`]);
}
