import type { RE2JS } from 're2js';
import { isWithin } from '../../fs/paths';
import { isBinary, toText } from '../bytes';
import { PLAIN_OPTIONS } from '../diff/render';
import { fatal } from '../errors';
import type { Git, Subcommand } from '../git';
import { resolveCommit, revisionsAndPaths } from '../history/revisions';
import type { Given } from '../options';
import { compile } from '../patterns';
import { untrackedFiles } from '../untracked';
import { isRegular, type Versions } from '../version';

export const grep: Subcommand = {
  options: `-e= -n|--line-number -i|--ignore-case -w|--word-regexp -v|--invert-match -c|--count
    -l|--name-only|--files-with-matches -L|--files-without-match -o|--only-matching -q|--quiet -h -H -I
    -E|--extended-regexp -P|--perl-regexp -F|--fixed-strings -G|--basic-regexp -r|--recursive
    -A|--after-context= -B|--before-context= -C|--context= -m|--max-count= --cached --untracked
    --full-name ${PLAIN_OPTIONS}`,
  async run(git, given) {
    const [operands, paths] = [[...given.operands], given.paths && [...given.paths]];
    const patterns = given.has('-e')
      ? given.values('-e')
      : (operands[0] === undefined ? (paths ?? []) : operands).splice(0, 1);
    if (patterns.length === 0) throw fatal('no pattern given');
    const isExtended = given.has('--extended-regexp', '--perl-regexp');
    const dialect = given.has('--fixed-strings') ? 'fixed' : isExtended ? 'extended' : 'basic';
    const pattern = compile(
      patterns,
      dialect,
      given.has('--ignore-case'),
      given.has('--word-regexp'),
    );

    const { revisions, pathspec } = await revisionsAndPaths(git, { operands, paths });
    const isChosen = (path: string): boolean =>
      pathspec.matches(path) && (pathspec.includes.length > 0 || isWithin(path, git.cwd));
    const reports: string[] = [];
    for (const revision of revisions.length > 0 ? revisions : [undefined]) {
      const files = await filesOf(git, given, revision, isChosen);
      for (const path of [...files.keys()].filter(isChosen).sort()) {
        const version = files.get(path);
        await git.pause();
        if (!version || !isRegular(version) || !(await git.mayShow(path))) continue;
        const name = given.has('--full-name') ? git.quoted(path) : git.shown(path);
        const bytes = await git.worktree.quickToRead(path, version).read();
        reports.push(report(revision ? `${revision}:${name}` : name, bytes, pattern, given));
      }
    }
    const found = reports.filter(Boolean);
    if (found.length === 0) git.exitCode = 1;
    const isListing = given.has('--count', '--files-with-matches', '--files-without-match');
    const hasContext = !isListing && contextOf(given).some(Boolean);
    if (!git.isQuiet) git.print(found.join(hasContext ? '--\n' : ''));
  },
};

async function filesOf(
  git: Git,
  given: Given,
  revision: string | undefined,
  isChosen: (path: string) => boolean,
): Promise<Versions> {
  if (revision) return git.objects.files((await resolveCommit(git, revision)).oid);
  if (given.has('--cached')) return git.stage.files;
  const untracked = given.has('--untracked') ? await untrackedFiles(git) : [];
  return git.worktree.versions([...git.stage.paths(), ...untracked].filter(isChosen));
}

function contextOf(given: Given): [before: number, after: number] {
  const both = given.number('--context') ?? 0;
  return [given.number('--before-context') ?? both, given.number('--after-context') ?? both];
}

function report(name: string, bytes: Uint8Array, pattern: RE2JS, given: Given): string {
  if (isBinary(bytes) && given.has('-I')) return '';
  const text = toText(bytes);
  const isInverted = given.has('--invert-match');
  // Most files have no match, which one pass over the whole text tells sooner.
  const lines =
    text && (isInverted || pattern.matcher(text).find()) ? text.replace(/\n$/, '').split('\n') : [];
  const hits = [...lines.keys()]
    .filter((index) => pattern.matcher(lines[index] ?? '').find() !== isInverted)
    .slice(0, given.number('--max-count'));

  if (given.has('--files-without-match')) return hits.length === 0 ? `${name}\n` : '';
  if (hits.length === 0) return '';
  if (given.has('--files-with-matches')) return `${name}\n`;
  if (given.has('--count')) return `${given.has('-h') ? '' : `${name}:`}${hits.length}\n`;
  if (isBinary(bytes)) return `Binary file ${name} matches\n`;

  const [before, after] = contextOf(given);
  const isHit = new Set(hits);
  let [output, next] = ['', 0];
  for (const hit of hits) {
    if (output && before + after > 0 && hit - before > next) output += '--\n';
    for (next = Math.max(next, hit - before); next <= hit + after && next < lines.length; next++) {
      const [line, sign] = [lines[next] ?? '', isHit.has(next) ? ':' : '-'];
      const prefix =
        (given.has('-h') ? '' : name + sign) +
        (given.has('--line-number') ? `${next + 1}${sign}` : '');
      const parts = given.has('--only-matching') ? matchesIn(line, pattern) : [line];
      output += parts.map((part) => `${prefix}${part}\n`).join('');
    }
  }
  return output;
}

function matchesIn(line: string, pattern: RE2JS): string[] {
  const matches: string[] = [];
  for (const matcher = pattern.matcher(line); matcher.find();) matches.push(matcher.group() ?? '');
  return matches.filter(Boolean);
}
