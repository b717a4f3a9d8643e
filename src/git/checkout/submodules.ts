import { Repository } from '../repository';
import { parseConfig } from '../store/config';
import { untrackedFiles } from '../untracked';
import { changedPaths, SUBMODULE } from '../version';
import { nestedAt } from './nested';

/** How a submodule's folder differs from the commit that the index has for it. */
export interface SubmoduleChanges {
  readonly hasNewCommits: boolean;
  readonly isModified: boolean;
  readonly hasUntracked: boolean;
}

export function submodulePaths({ stage }: Repository): string[] {
  const paths: string[] = [];
  stage.files.forEach(({ mode }, path) => mode === SUBMODULE && paths.push(path));
  return paths;
}

/** For each submodule that is checked out, less what its `ignore` setting hides. */
export async function submoduleChanges(outer: Repository): Promise<Map<string, SubmoduleChanges>> {
  const { worktree, folder, stage, config } = outer;
  // It has an index and a last commit of its own, which would drive the project's from the cache.
  const { packs, oids } = outer.cache;
  const found = new Map<string, SubmoduleChanges>();
  const declared = parseConfig(await worktree.text('.gitmodules'));
  for (const path of submodulePaths(outer)) {
    const nested = await nestedAt(path, worktree, folder);
    if (!nested) continue;
    const named = declared.find(([key, value]) => key.endsWith('.path') && value === path);
    const key = named?.[0].replace(/path$/, 'ignore') ?? '';
    const hidden = new Map([...declared, ...config.all]).get(key) ?? 'none';

    const inner = new Repository({ ...nested, cache: { packs, oids } });
    await inner.load();
    const sides = [await inner.headFiles(), await inner.worktree.versions()];
    const isModified = sides.some((side) => changedPaths(side, inner.stage.files).length > 0);
    found.set(path, {
      hasNewCommits: hidden !== 'all' && inner.refs.head !== stage.get(path)?.oid,
      isModified: ['none', 'untracked'].includes(hidden) && isModified,
      hasUntracked: hidden === 'none' && (await untrackedFiles(inner)).length > 0,
    });
  }
  return found;
}
