import { hashed } from '../../archive/content';
import type { Bytes, Hash } from '../../base/hash';
import { ownerOf } from '../../fs/paths';
import { DEFAULT_MODE, DIRECTORY, walk, withEntries, type Entry } from '../../fs/tree';
import type { Snapshot } from '../../fs/snapshot';
import { toText } from '../bytes';
import { GitError } from '../errors';
import { Repository } from '../repository';
import { isUnsafeName } from '../store/names';
import { EXECUTABLE, isRegular, SYMLINK } from '../version';

/** The project with its `.git`, for real git to work on. */
export async function withGit(files: Snapshot, repository: Snapshot): Promise<Snapshot> {
  if (repository.tree.children.size === 0) {
    throw new Error(
      'This project has no git repository. Export it without .git, or run git init in a terminal first.',
    );
  }
  // Git knows a repository by these folders, even when they are empty.
  const required = ['objects', 'refs'].map((folder) => [folder, DIRECTORY] as const);
  const whole = await withTrackedDependencies(files, repository);
  const children = new Map([
    ...whole.tree.children,
    ['.git', withEntries(repository.tree, required)],
  ]);
  const ofGit = new Set([...walk(repository.tree)].map(([, node]) => 'hash' in node && node.hash));
  const read = (hash: Hash): Promise<Bytes> => (ofGit.has(hash) ? repository : whole).read(hash);
  return { tree: { kind: 'directory', children }, read };
}

/**
 * The files, with those that git tracks in `node_modules`, which a project never holds. An export
 * without them would show real git a deletion of each.
 */
async function withTrackedDependencies(files: Snapshot, repository: Snapshot): Promise<Snapshot> {
  const git = new Repository({ files, repository, cache: { packs: {}, oids: new Map() } });
  const entries: [string, Entry][] = [];
  const contents = new Map<Hash, Bytes>();
  try {
    await git.load();
    for (const [path, version] of git.stage.files) {
      if (ownerOf(path) !== 'runtime' || git.stage.skipped.has(path)) continue;
      if (path.split('/').some(isUnsafeName)) continue;
      const { data, hash } = await hashed(new Uint8Array(await version.read()));
      const mode = version.mode === EXECUTABLE ? 0o755 : DEFAULT_MODE;
      contents.set(hash, data);
      if (version.mode === SYMLINK) entries.push([path, { kind: 'symlink', target: toText(data) }]);
      else if (isRegular(version))
        entries.push([path, { kind: 'file', hash, size: data.length, mode }]);
    }
  } catch (error) {
    // A repository that this git cannot read is exported all the same.
    if (!(error instanceof GitError)) throw error;
  }
  const read = async (hash: Hash): Promise<Bytes> => contents.get(hash) ?? (await files.read(hash));
  return { tree: withEntries(files.tree, entries), read };
}
