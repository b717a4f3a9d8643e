import { segmentsOf } from '../../fs/paths';
import { lookup, type TreeNode } from '../../fs/tree';
import { textAt, type Snapshot } from '../../fs/snapshot';

/** The repository of a submodule, or of any other checkout within the project. */
export interface Nested {
  readonly files: Snapshot;
  readonly repository: Snapshot;
  /** Where the outer `.git` holds it, unless the folder holds it itself. */
  readonly module?: string;
}

export function holdsRepository(node: TreeNode | undefined): boolean {
  const git = node?.kind === 'directory' ? node.children.get('.git') : undefined;
  return git?.kind === 'directory' ? git.children.has('HEAD') : git !== undefined;
}

export async function nestedAt(
  path: string,
  files: Snapshot,
  outer: Snapshot,
): Promise<Nested | undefined> {
  const [inside, own] = [below(files, path), below(files, `${path}/.git`)];
  if (!inside) return undefined;
  if (own) return { files: inside, repository: own };

  // The path may be absolute, or lead through the modules of an outer submodule.
  const target = /^gitdir: (.*)/.exec((await textAt(files, `${path}/.git`)) ?? '')?.[1] ?? '';
  const module = segmentsOf(target)
    .map((_, at, names) => names.slice(at).join('/'))
    .find((tail) => tail.startsWith('modules/') && lookup(outer.tree, `${tail}/HEAD`));
  const repository = module === undefined ? undefined : below(outer, module);
  return repository && { files: inside, repository, module };
}

function below(snapshot: Snapshot, path: string): Snapshot | undefined {
  const tree = lookup(snapshot.tree, path);
  return tree?.kind === 'directory' ? { tree, read: (hash) => snapshot.read(hash) } : undefined;
}
