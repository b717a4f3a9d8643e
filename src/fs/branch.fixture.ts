import type { Branch } from './branch';
import { type ChangeSet } from './change-set';
import { newCause } from './journal';

/** Commits as an action of its own. */
export const commit = (branch: Branch, changeSet: ChangeSet) =>
  branch.commit(changeSet, newCause('Test'));

/** A branch's `.git` as if it were the files, so that what reads and writes those works on it. */
export const repositoryOf = (branch: Branch) => ({
  get tree() {
    return branch.repository;
  },
  read: (hash: string) => branch.read(hash),
  commit: ({ changes, contents }: ChangeSet, cause = newCause('Test')) =>
    branch.commit({ changes: [], contents, repository: changes }, cause),
});
