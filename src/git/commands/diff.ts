import { isBinary, linesOf, toRaw, toText } from '../bytes';
import { pairsOf } from '../diff/pairs';
import { DIFF_OPTIONS, DiffView } from '../diff/render';
import { fatal, misuse } from '../errors';
import type { Git, Subcommand } from '../git';
import { mergeBases } from '../history/ancestry';
import { namesFile, resolveFile } from '../history/named-file';
import { resolveRange, revisionsAndPaths } from '../history/revisions';
import type { Given } from '../options';
import { editsBetween } from '../patch/edits';
import { contentsOf, type FilePair } from '../patch/write';
import { FILE, isSameVersion, versionOf, type Version, type Versions } from '../version';

const FAULTS = [
  [/^(<{7}|={7}|>{7})(\s|$)/, 'leftover conflict marker'],
  [/[ \t\r]\n?$/, 'trailing whitespace.'],
  [/^[ \t]* \t/, 'space before tab in indent.'],
] as const;

export const diff: Subcommand = {
  options: `--staged|--cached --merge-base --no-index --check --quiet --exit-code ${DIFF_OPTIONS}`,
  standsAlone: true,
  async run(git, given) {
    const view = new DiffView(git, given, '--patch');
    const isOfFiles = given.has('--no-index');
    if (!isOfFiles) git.assertExists();
    const pairs = await view.select(await (isOfFiles ? twoFiles : changes)(git, given));
    if (given.has('--check')) return check(git, pairs);
    if (!given.has('--quiet')) git.printRaw(await view.render(pairs));
    if (pairs.length > 0 && given.has('--quiet', '--exit-code', '--no-index')) git.exitCode = 1;
  },
};

async function changes(git: Git, given: Given): Promise<FilePair[]> {
  const { stage, worktree, objects, refs } = git;
  if (given.words.length === 2 && given.operands.filter(namesFile).length === 2) {
    return twoVersions(git, given);
  }
  const { revisions, pathspec } = await revisionsAndPaths(git, given);
  const { include, exclude } = await resolveRange(git, revisions);
  const isSymmetric = revisions.some((word) => word.includes('...'));
  const [first, to, extra] = isSymmetric
    ? [exclude[0], ...include.slice(1)]
    : [...exclude, ...include];
  if (isSymmetric && !first) throw fatal(`${revisions.join(' ')}: no merge base`);
  if (isSymmetric && exclude.length > 1)
    git.warn(`warning: multiple merge bases, using ${first ?? ''}`);
  if (extra ?? (to && given.has('--cached'))) throw misuse('too many revisions for git diff');
  const other = to ?? refs.head;
  const [from, rival] =
    first && other && given.has('--merge-base') ? await mergeBases(git, [first], other) : [first];
  if (rival) throw fatal('multiple merge bases found');
  if (to) return pairsOf(...(await objects.differing(from, to)), pathspec.matches);

  const working = (): Promise<Versions> =>
    worktree.versions(stage.paths().filter(pathspec.matches));
  if (from && !given.has('--cached')) {
    return pairsOf(await objects.files(from), await working(), pathspec.matches);
  }
  // A file in conflict is named as such, and in the working tree also compared with our side.
  const unmerged = [...stage.conflicts.keys()].filter(pathspec.matches).map((path) => ({ path }));
  const isSettled = (path: string): boolean => pathspec.matches(path) && !stage.conflicts.has(path);
  const staged = new Map(stage.paths().flatMap((path) => entryIf(path, stage.get(path))));
  const showsOurs = !given.has('--name-only', '--name-status');
  const pairs = given.has('--cached')
    ? pairsOf(await objects.files(from ?? refs.head), stage.files, isSettled)
    : pairsOf(staged, await working(), showsOurs ? pathspec.matches : isSettled);
  return [...unmerged, ...pairs].sort((a, b) => Number(a.path > b.path) - Number(a.path < b.path));
}

function entryIf(path: string, version: Version | undefined): [string, Version][] {
  return version ? [[path, version]] : [];
}

async function twoVersions(
  git: Git,
  { operands: [from = '', to = ''] }: Given,
): Promise<FilePair[]> {
  const [before, after] = [await resolveFile(git, from), await resolveFile(git, to)];
  if (isSameVersion(before, after) || !(await git.mayShow(before.path))) return [];
  return [{ path: after.path, oldPath: before.path, before, after }];
}

async function twoFiles(git: Git, given: Given): Promise<FilePair[]> {
  const [from, to] = given.atMost(2);
  if (from === undefined || to === undefined) throw misuse('--no-index compares two files');
  const read = async (name: string): Promise<Version | undefined> =>
    name === '/dev/null' ? undefined : versionOf(FILE, await git.readArgument(name));
  const [before, after] = [await read(from), await read(to)];
  const [oldPath, path] = [before ? from : to, after ? to : from].map((name) =>
    name.replace(/^\//, ''),
  );
  return before?.oid === after?.oid ? [] : [{ path: path ?? to, oldPath, before, after }];
}

/** Looks through added lines for conflict markers and stray whitespace. */
async function check(git: Git, pairs: readonly FilePair[]): Promise<void> {
  for (const pair of pairs) {
    const [old, fresh] = await contentsOf(pair);
    if (isBinary(fresh) || !(await git.mayShow(pair.path))) continue;
    const report = (line: number, fault: string): void => {
      git.print(`${pair.path}:${line + 1}: ${fault}\n`);
      git.exitCode = 2;
    };
    const lines = linesOf(toText(fresh));
    const blankFrom = lines.findLastIndex((line) => line.trim() !== '') + 1;
    for (const { newFrom, newTo } of editsBetween(linesOf(toRaw(old)), linesOf(toRaw(fresh)))) {
      for (const [offset, line] of lines.slice(newFrom, newTo).entries()) {
        const [, fault] = FAULTS.find(([pattern]) => pattern.test(line)) ?? [];
        if (fault)
          report(
            newFrom + offset,
            fault.endsWith('.') ? `${fault}\n+${line.replace(/\n$/, '')}` : fault,
          );
      }
      if (newTo === lines.length && newTo > Math.max(newFrom, blankFrom)) {
        report(Math.max(newFrom, blankFrom), 'new blank line at EOF.');
      }
    }
  }
}
