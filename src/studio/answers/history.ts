import { withEntries } from '../../fs/tree';
import { diffTrees, type Change } from '../../fs/change-set';
import {
  changesLeftOf,
  newCause,
  undoPointsOf,
  type JournalEntry,
  type PastChange,
} from '../../fs/journal';
import type { RevertRequest } from '../../fs/merge';
import { nameOf } from '../../fs/paths';
import type { HistoryCommands, RevertOutcome } from '../../protocol/history';
import { readJournal } from '../../store/journal';
import type { OpenProject } from '../projects/open-project';

/** The Changes tab and the audit: queries on the journal, and the way to take an entry back. */
export function historyCommands(open: () => OpenProject): HistoryCommands {
  async function journal(conversationId?: string): Promise<JournalEntry[]> {
    const { database, project } = open();
    return readJournal(database, project.record.id, conversationId);
  }

  async function changesIn(pointId: string | null): Promise<PastChange[]> {
    if (pointId !== null) return changesLeftOf(undoPointsOf(await journal()), pointId);
    const { project } = open();
    return diffTrees(await project.treeAt(project.record.imported), project.main.tree);
  }

  async function revert(request: RevertRequest, pointId: string | null): Promise<RevertOutcome> {
    const { sandbox, project } = open();
    await sandbox.sync();
    const { reversalOf } = await import('../../fs/merge');
    const { conflicts, remainder, ...changeSet } = await reversalOf(project.main, request);
    if (conflicts.length > 0 && !request.overwrite) return { kind: 'conflict', paths: conflicts };
    if (changeSet.changes.length === 0) return { kind: 'nothing' };
    const subject = subjectOf(changeSet.changes, request);
    const cause = newCause(
      `Revert ${subject}`,
      pointId === null ? {} : { reverts: pointId, remainder },
    );
    await project.main.commit(changeSet, cause);
    return { kind: 'reverted', pointId: cause.id, subject, changes: changeSet.changes };
  }

  return {
    changesIn,
    revert,
    journalOf: journal,
    async changedOutside(since) {
      return (await journal())
        .filter(({ cause, time }) => cause.isOutside && time > since)
        .flatMap(({ changes }) => changes.map(({ path }) => path));
    },
    async listUndoPoints() {
      return undoPointsOf(await journal())
        .reverse()
        .map(({ id, time, cause, conflicts }) => ({
          id,
          time,
          conflicts,
          label: cause.label,
          isTurn: cause.conversationId !== undefined,
          isOutside: cause.isOutside ?? false,
        }));
    },
    async takeOtherVersion({ path, after }) {
      const { main } = open().project;
      const wanted = withEntries(main.tree, [[path, after]]);
      const changeSet = { changes: diffTrees(main.tree, wanted), contents: new Map() };
      await main.commit(changeSet, newCause(`Take the other version of ${nameOf(path)}`));
    },
  };
}

function subjectOf(changes: readonly Change[], { hunk }: RevertRequest): string {
  const files = changes.filter(({ before, after }) => (after ?? before)?.kind !== 'directory');
  const [first, ...others] = files.length > 0 ? files : changes;
  if (!first || others.length > 0) return `${(others.length + 1).toLocaleString('en')} paths`;
  return `${hunk ? 'a hunk of ' : ''}${nameOf(first.path)}`;
}
