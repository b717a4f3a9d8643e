import { expect, test } from 'vitest';
import { EMPTY_SNAPSHOT } from '../../fs/snapshot';
import { toBytes } from '../bytes';
import { Git } from '../git';
import { FILE, versionOf } from '../version';
import { mergeFiles } from './files';

const holding = async (text?: string) =>
  new Map(text === undefined ? [] : [['file', await versionOf(FILE, toBytes(text))]]);

/** Merges one file, which is staged as ours and holds `working`. */
async function merge({ base, ours, theirs }, working: string) {
  const cache = { packs: {}, oids: new Map() };
  const git = new Git({ files: EMPTY_SNAPSHOT, repository: EMPTY_SNAPSHOT, cache, cwd: '' }, []);
  const sides = {
    base: await holding(base),
    ours: await holding(ours),
    theirs: await holding(theirs),
  };
  await git.stage.reset(sides.ours);
  await git.worktree.write(['file'], await holding(working));
  return mergeFiles(git, sides, { ours: 'HEAD', theirs: 'side' });
}

// In both conflicts our version stays, so only `git merge --abort` would write to the file.
test.each([
  ['deleted on the other side', { base: 'first', ours: 'main', theirs: undefined }],
  ['binary', { base: 'first\0', ours: 'main\0', theirs: 'side\0' }],
])('a merge refuses local edits to a conflicting file that is %s', async (_, texts) => {
  await expect(merge(texts, texts.ours)).resolves.toBe(false);
  await expect(merge(texts, 'uncommitted')).rejects.toThrow('overwritten by merge:\n\tfile\n');
});
