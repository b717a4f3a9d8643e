import { importFolder } from '../../archive/folder';
import type { Skipped } from '../../archive/import';
import { Tally } from '../../archive/limits';
import type { Progress } from '../../archive/pace';
import { diffTrees, type ChangeSet } from '../../fs/change-set';
import { Draft } from '../../fs/draft';
import { FileError } from '../../fs/errors';
import { joinPath, nameOf } from '../../fs/paths';
import { resolvePath } from '../../fs/resolve';
import { DIRECTORY, lookup, walk, withEntries, type Entry } from '../../fs/tree';
import type { Snapshot } from '../../fs/snapshot';
import type { FileOperation } from '../../protocol/projects';

export interface PreparedOperation {
  /** What the user did, for the history. */
  readonly label: string;
  readonly changeSet: ChangeSet;
  readonly skipped: readonly Skipped[];
}

export async function prepareOperation(
  project: Snapshot,
  operation: FileOperation,
  progress: Progress = {},
): Promise<PreparedOperation> {
  if (operation.kind === 'add') return prepareAddition(project, operation, progress);
  const draft = new Draft(project);

  function vacant(written: string): string {
    const path = resolvePath(draft.tree, written, 'keep');
    if (!lookup(draft.tree, path)) return path;
    throw new FileError('EEXIST', `${path || '.'} already exists. Choose another name.`);
  }

  function perform(step: Exclude<FileOperation, { kind: 'add' }>): string {
    switch (step.kind) {
      case 'create-file':
        draft.writeFile(vacant(step.path), new Uint8Array());
        return 'Create';
      case 'create-folder':
        draft.makeDirectory(vacant(step.path));
        return 'Create';
      case 'delete':
        draft.remove(step.path);
        return 'Delete';
      case 'move':
        draft.move(step.path, vacant(step.to));
        return nameOf(step.path) === nameOf(step.to) ? 'Move' : 'Rename';
      case 'copy':
        draft.copy(step.path, vacant(step.to));
        return 'Duplicate';
    }
  }

  const label = `${perform(operation)} ${nameOf(operation.path)}`;
  return { label, changeSet: draft.changeSet(), skipped: [] };
}

async function prepareAddition(
  project: Snapshot,
  { path: folder, files }: Extract<FileOperation, { kind: 'add' }>,
  progress: Progress,
): Promise<PreparedOperation> {
  const tops = [...new Set(files.map(({ path }) => path.split('/')[0] ?? ''))];
  const histories = new Set<string>();
  const placed = files.flatMap((picked) => {
    const history = /^(.*?\/)??\.git(?=\/|$)/.exec(picked.path)?.[0];
    if (history === undefined) return { ...picked, path: joinPath(folder, picked.path) };
    histories.add(joinPath(folder, history));
    return [];
  });
  const { tree, contents, skipped } = await importFolder(placed, { ...progress, keepRoot: true });
  progress.signal?.throwIfAborted();

  const entries = [...walk(tree)].map(([path, node]): [string, Entry] => {
    const standing = lookup(project.tree, path);
    if (standing && (standing.kind === 'directory') !== (node.kind === 'directory')) {
      throw new FileError(
        'EEXIST',
        `${path} is a file on one side and a folder on the other, so nothing was added. Rename one of them.`,
      );
    }
    if (node.kind === 'directory') return [path, DIRECTORY];
    // A browser tells no modes, so a file that is replaced keeps its own.
    const keepsMode = node.kind === 'file' && standing?.kind === 'file';
    return [path, keepsMode ? { ...node, mode: standing.mode } : node];
  });
  const after = withEntries(project.tree, entries);
  const tally = new Tally();
  for (const [, node] of walk(after)) {
    if (node.kind === 'file') tally.add(node.size);
  }
  tally.assertWithin();

  const reason = 'A project has one git history, its own';
  return {
    label: `Add ${tops.join(', ')}`,
    changeSet: { changes: diffTrees(project.tree, after), contents },
    skipped: [...skipped, ...[...histories].map((path) => ({ path, reason }))],
  };
}
