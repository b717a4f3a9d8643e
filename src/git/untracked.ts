import { joinPath, parentOf } from '../fs/paths';
import type { Tree } from '../fs/tree';
import { holdsRepository } from './checkout/nested';
import { rulesIn, type Rule } from './checkout/path-patterns';
import type { Repository } from './repository';
import { SUBMODULE } from './version';

/** What stands in the project and is not in the index. A folder's path ends in a slash. */
export interface Stranger {
  readonly path: string;
  readonly isIgnored: boolean;
  /** For a folder with nothing tracked in it, what it holds. Another repository is not looked into. */
  readonly children?: readonly Stranger[];
}

const IGNORE_FILE = '.gitignore';

/** The outermost of them, in order. */
export async function strangers(repository: Repository): Promise<Stranger[]> {
  const { stage, worktree, config } = repository;
  const tracked = stage.paths();
  const trackedFolders = new Set<string>();
  for (const path of tracked) {
    for (let at = parentOf(path); at && !trackedFolders.has(at); at = parentOf(at)) {
      trackedFolders.add(at);
    }
  }
  // Where case is ignored, a second spelling could not be checked out beside the first.
  const spellings = new Map(config.ignoresCase ? tracked.map((at) => [at.toLowerCase(), at]) : []);
  function isTracked(path: string): boolean {
    if (stage.has(path)) return true;
    const twin = spellings.get(path.toLowerCase());
    return twin !== undefined && worktree.exists(twin);
  }

  /** `outer` is `null` in an ignored folder, where no rule can bring a file back. */
  async function visit(tree: Tree, at: string, outer: Rule[] | null): Promise<Stranger[]> {
    const hasOwn = tree.children.has(IGNORE_FILE) || stage.isSparse;
    const rules = outer && hasOwn ? [...(await rulesOf(repository, at)), ...outer] : outer;
    const ignores = (path: string, isFolder: boolean): boolean =>
      !rules || rules.find(({ matches }) => matches(path, isFolder))?.isNegated === false;
    const found: Stranger[] = [];
    for (const [name, node] of tree.children) {
      const path = joinPath(at, name);
      if (name === '.git') continue;
      if (node.kind !== 'directory') {
        if (!isTracked(path)) found.push({ path, isIgnored: ignores(path, false) });
        continue;
      }
      if (stage.get(path)?.mode === SUBMODULE) continue;
      const isIgnored = ignores(path, true);
      if (!trackedFolders.has(path) && holdsRepository(node)) {
        found.push({ path: `${path}/`, isIgnored });
        continue;
      }
      const children = await visit(node, path, isIgnored ? null : rules);
      if (trackedFolders.has(path)) for (const child of children) found.push(child);
      else if (!stage.files.get(path) || children.length > 0) {
        found.push({ path: `${path}/`, isIgnored, children });
      }
    }
    return found.sort((a, b) => (a.path < b.path ? -1 : 1));
  }

  return visit(worktree.tree, '', await excludedBy(repository));
}

export function filesAmong(found: readonly Stranger[]): Stranger[] {
  return found.flatMap((one) => (one.children ? filesAmong(one.children) : one));
}

/** Whether one of `filesAmong` is a repository of its own. */
export const isRepository = ({ path }: Pick<Stranger, 'path'>): boolean => path.endsWith('/');

/** Every file that is neither tracked nor ignored. */
export async function untrackedFiles(repository: Repository): Promise<string[]> {
  const files = filesAmong(await strangers(repository));
  return files.filter(({ isIgnored }) => !isIgnored).map(({ path }) => path);
}

/** The rule that decides whether a path is ignored: one that ignores a folder above it, or its own. */
export async function decidingRule(
  repository: Repository,
  path: string,
  isFolder: boolean,
): Promise<Rule | undefined> {
  let rules = await excludedBy(repository);
  let at = '';
  for (const name of path.split('/')) {
    rules = [...(await rulesOf(repository, at)), ...rules];
    at = joinPath(at, name);
    const rule = rules.find(({ matches }) => matches(at, isFolder || at !== path));
    if (at === path || rule?.isNegated === false) return rule;
  }
  return undefined;
}

async function rulesOf({ worktree, config }: Repository, folder: string): Promise<Rule[]> {
  const source = joinPath(folder, IGNORE_FILE);
  return rulesIn(await worktree.rulesText(source), source, folder, config.ignoresCase);
}

/** The repository's own list, and then a file of the project that `core.excludesFile` names. */
async function excludedBy({ folder, worktree, config }: Repository): Promise<Rule[]> {
  const named = config.get('core.excludesFile') ?? '';
  const texts = {
    '.git/info/exclude': (await folder.text('info/exclude')) ?? '',
    [named]: named.startsWith('/') ? '' : await worktree.text(named.replace(/^\.\//, '')),
  };
  return Object.entries(texts).flatMap(([source, text]) =>
    rulesIn(text, source, '', config.ignoresCase),
  );
}
