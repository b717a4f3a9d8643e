import { lookup } from '../../fs/tree';
import { toRaw } from '../bytes';
import { foldersOf } from '../switch-files';
import { pairsOf, withRenames } from '../diff/pairs';
import { countOf, numstat, stat } from '../diff/stat';
import { GitError, refusal } from '../errors';
import type { Git, Subcommand } from '../git';
import { mergeFiles } from '../merge/files';
import type { Given } from '../options';
import { patched, reversed } from '../patch/apply';
import { parsePatch, type FilePatch } from '../patch/parse';
import { rootedPath } from '../pathspec';
import { assertWritable } from '../worktree';
import { EXECUTABLE, FILE, isSameVersion, SYMLINK, versionOf, type Version } from '../version';

export const apply: Subcommand = {
  options: `--check -R|--reverse --cached --index -p= --recount --allow-empty --stat --numstat
    --ignore-space-change|--ignore-whitespace --whitespace= -v|--verbose -q|--quiet -3|--3way`,
  standsAlone: true,
  async run(git, given) {
    given.choice('--whitespace', ['nowarn']);
    const usesIndex = given.has('--cached', '--index', '--3way');
    if (usesIndex) git.assertExists();
    const patches = await readPatches(git, given);
    if (given.has('--3way')) return mergeIn(git, given, patches);
    const paths = [...new Set(patches.flatMap(({ from, to }) => [from ?? [], to ?? []].flat()))];

    const working = await git.worktree.versions(paths);
    const before = usesIndex
      ? new Map([...git.stage.files].filter(([path]) => paths.includes(path)))
      : working;
    const unlike =
      given.has('--index') &&
      paths.find((path) => !isSameVersion(working.get(path), before.get(path)));
    if (unlike) throw refusal(`${unlike}: does not match index`);
    const after = new Map(before);
    for (const patch of patches) await applyOne(git, given, patch, after);

    if (given.has('--stat', '--numstat')) {
      const pairs = await withRenames(pairsOf(before, after));
      const counts = await Promise.all(pairs.map((pair) => countOf(pair, { context: 0 })));
      git.print(given.has('--stat') ? stat(counts) : counts.map(numstat).join(''));
      return;
    }
    for (const path of after.keys()) {
      const isInTheWay = (at: string): boolean => {
        const kind = lookup(git.worktree.tree, at)?.kind;
        if (at !== path)
          return (
            after.has(at) || (!paths.includes(at) && kind !== undefined && kind !== 'directory')
          );
        return (
          kind === 'directory' && git.worktree.filesIn(at).some((file) => !paths.includes(file))
        );
      };
      const obstacle = [path, ...foldersOf(path)].find(isInTheWay);
      if (obstacle) throw refusal(`cannot write ${path}: ${obstacle} is in the way`);
    }
    if (given.has('--check')) return;
    if (!given.has('--cached')) await git.worktree.write(paths, after);
    for (const path of paths) {
      if (usesIndex) await git.stage.set(path, after.get(path));
      if (given.has('--verbose')) git.note(`Applied patch ${path} cleanly.`);
    }
  },
};

/** Applies each patch to the version that it was made from, where that is known, and merges. */
async function mergeIn(git: Git, given: Given, patches: readonly FilePatch[]): Promise<void> {
  given.only(
    '--3way',
    '--3way',
    '--index',
    '-p',
    '--recount',
    '--reverse',
    '--ignore-whitespace',
    '--whitespace',
    '--quiet',
  );
  git.stage.assertResolved('Applying');
  const ours = new Map(git.stage.files);
  const base = new Map(ours);
  for (const { from, oldOid } of patches.toReversed()) {
    if (from === null || oldOid === undefined) continue;
    const [staged, oid] = [ours.get(from), await git.objects.expand(oldOid)];
    if (staged && oid) base.set(from, git.objects.version(staged.mode, oid));
  }
  const theirs = new Map(base);
  for (const patch of patches) await applyOne(git, given, patch, theirs);
  const isClean = await mergeFiles(git, { base, ours, theirs }, { ours: 'ours', theirs: 'theirs' });
  if (!isClean) git.exitCode = 1;
}

async function readPatches(git: Git, given: Given): Promise<FilePatch[]> {
  const options = { strip: given.number('-p') ?? 1, recount: given.has('--recount') };
  const patches: FilePatch[] = [];
  for (const name of given.words.length > 0 ? given.words : ['-']) {
    patches.push(...parsePatch(toRaw(await git.readArgument(name)), options));
  }
  if (patches.length === 0 && !given.has('--allow-empty')) {
    throw new GitError('error: No valid patches in input (allow with "--allow-empty")', 128);
  }
  const rooted = patches.map((patch) => {
    const root = (path: string | null): string | null =>
      path === null ? null : assertWritable(rootedPath(path, patch.isRooted ? '' : git.cwd));
    return { ...patch, from: root(patch.from), to: root(patch.to) };
  });
  return given.has('--reverse') ? rooted.map(reversed).reverse() : rooted;
}

async function applyOne(
  git: Git,
  given: Given,
  patch: FilePatch,
  files: Map<string, Version>,
): Promise<void> {
  const { from, to } = patch;
  const old = from === null ? undefined : files.get(from);
  if (from !== null && !old) throw refusal(`${from}: No such file or directory`);
  if (to !== null && to !== from && files.has(to))
    throw refusal(`${to}: already exists in working directory`);
  if (from !== null) await git.host.beforeReading(from);

  const normalize = (line: string): string =>
    given.has('--ignore-whitespace') ? line.replace(/[ \t\r\n]+/g, ' ').trimEnd() : line;
  const bytes = await patched((await old?.read()) ?? new Uint8Array(), patch, normalize);
  if (from !== null && !patch.isCopy) files.delete(from);
  if (to === null && bytes.length > 0)
    throw refusal(`${from ?? ''}: removal patch leaves file contents`);
  const mode = patch.newMode ?? old?.mode ?? FILE;
  if (![FILE, EXECUTABLE, SYMLINK].includes(mode))
    throw refusal(`unsupported mode ${mode.toString(8)}`);
  if (to !== null) files.set(to, await versionOf(mode, bytes));
}
