// What is under way, in the files that real git keeps for it, so that an export can be finished there.
import { fatal } from '../errors';
import type { Repository } from '../repository';

export const REBASE_FOLDER = 'rebase-merge';
export const SEQUENCE_FOLDER = 'sequencer';

/** For each command that can stop at a conflict, the ref that names what it was bringing in. */
export const STOPPED_AT = {
  merge: 'MERGE_HEAD',
  'cherry-pick': 'CHERRY_PICK_HEAD',
  revert: 'REVERT_HEAD',
} as const;

export type Operation = keyof typeof STOPPED_AT | 'rebase';

export async function operationOf({ refs, folder }: Repository): Promise<Operation | undefined> {
  if (refs.get(STOPPED_AT.merge)) return 'merge';
  const todo = (await folder.text(`${SEQUENCE_FOLDER}/todo`)) ?? '';
  if (refs.get(STOPPED_AT['cherry-pick']) ?? todo.startsWith('p')) return 'cherry-pick';
  if (refs.get(STOPPED_AT.revert) ?? todo.startsWith('r')) return 'revert';
  return folder.has(`${REBASE_FOLDER}/onto`) ? 'rebase' : undefined;
}

/** `allowed` may be under way all the same. */
export async function assertIdle(
  repository: Repository,
  verb: string,
  allowed?: Operation,
): Promise<void> {
  const operation = await operationOf(repository);
  if (!operation || operation === allowed) return;
  throw fatal(
    `cannot ${verb} in the middle of a ${operation}. Run 'git ${operation} --continue' or 'git ${operation} --abort'.`,
  );
}

/** Forgets the commit that was being made. A sequence of picks goes on if any are left. */
export async function endMerge({ refs, folder }: Repository): Promise<void> {
  const todo = await folder.text(`${SEQUENCE_FOLDER}/todo`);
  const wasPicking = refs.get(STOPPED_AT['cherry-pick']) ?? refs.get(STOPPED_AT.revert);
  if (wasPicking && todo?.trim().includes('\n') === false) folder.remove(SEQUENCE_FOLDER);
  for (const ref of Object.values(STOPPED_AT)) refs.delete(ref);
  folder.delete('MERGE_MSG');
}
