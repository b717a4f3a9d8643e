import { linesOf, toRaw, toRawName, toText } from '../bytes';
import { formatDate, now, zoneOf } from '../dates';
import { fatal, misuse } from '../errors';
import type { Git, Subcommand } from '../git';
import { blame as blameLines, type Blamed, type Origin } from '../history/blame';
import { readMailmap, type Mailmap } from '../history/mailmap';
import { resolveCommit } from '../history/revisions';
import type { Given } from '../options';
import { rootedPath } from '../pathspec';
import { compile } from '../patterns';
import type { Commit } from '../store/objects';
import { NO_OID } from '../version';
import { titleOf } from '../wording';

const RANGE = /^(\d*|\/(?:[^/\\]|\\.)*\/)(?:,([+-]?\d*|\/(?:[^/\\]|\\.)*\/))?$/;
/** One more than elsewhere, which leaves room for the `^` of a first commit. */
const ID_LENGTH = 8;

export const blame: Subcommand = {
  options: `-L= -w -s -l -e|--show-email -f|--show-name -n|--show-number -p|--porcelain
    --line-porcelain --date= --root --first-parent --no-ignore-revs-file`,
  async run(git, given) {
    const [file, revision] = given.atMost(2).toReversed();
    if (file === undefined) throw misuse('git blame needs a file');
    if (git.config.get('blame.ignoreRevsFile') && !given.has('--no-ignore-revs-file')) {
      throw fatal('this git cannot heed blame.ignoreRevsFile. Add --no-ignore-revs-file.');
    }
    const path = rootedPath(file, git.cwd);
    if (!(await git.mayShow(path))) return;

    const start = await startOf(git, path, revision);
    const bytes = await start.version.read();
    const blamed = await blameLines(git, start, chosenLines(given, path, linesOf(toText(bytes))), {
      normalize: (line) => (given.has('-w') ? line.replace(/[ \t\r\n]/g, '') : line),
      isFirstParent: given.has('--first-parent'),
    });
    const labelsOf = given.has('--porcelain', '--line-porcelain') ? records : columns;
    const labels = labelsOf(blamed, given, await readMailmap(git), path);
    const lines = linesOf(toRaw(bytes));
    const rows = blamed.map(
      ({ final }, at) =>
        `${toRawName(labels[at] ?? '')}${lines[final]?.replace(/\n$/, '') ?? ''}\n`,
    );
    git.printRaw(rows.join(''));
  },
};

/** Without a revision, the working file stands as a commit of its own, on top of `HEAD`. */
async function startOf(git: Git, path: string, revision: string | undefined): Promise<Origin> {
  const { objects, stage, worktree, refs } = git;
  const commit = await resolveCommit(git, revision ?? 'HEAD');
  const stored = await objects.file(commit.oid, path);
  if (revision !== undefined) {
    if (!stored) throw fatal(`no such path ${path} in ${revision}`);
    return { commit, path, version: stored };
  }
  if (!stored && !stage.has(path)) throw fatal(`no such path '${path}' in HEAD`);
  const version = (await worktree.actualVersions([path])).get(path);
  if (!version) throw fatal(`Cannot lstat '${path}': No such file or directory`);
  const nobody = { name: 'Not Committed Yet', email: 'not.committed.yet', ...now() };
  const uncommitted = {
    oid: NO_OID,
    tree: NO_OID,
    parent: [commit.oid, refs.get('MERGE_HEAD') ?? []].flat(),
    author: nobody,
    committer: nobody,
    message: `Version of ${path} from ${path}`,
  };
  return { commit: uncommitted, path, version };
}

/** Counted from 0. */
function chosenLines(given: Given, path: string, lines: readonly string[]): number[] {
  let searchFrom = 0;
  function find(written: string, from: number): number {
    const pattern = compile([written.slice(1, -1)], 'basic');
    const found = lines.findIndex((line, at) => at >= from && pattern.matcher(line).find());
    if (found < 0) throw fatal(`-L parameter '${written.slice(1, -1)}': No match`);
    return found + 1;
  }
  const ranges = given.values('-L').map((written) => {
    const [, from, to = ''] = RANGE.exec(written) ?? [];
    if (from === undefined)
      throw misuse(`-L supports N,M and N,+COUNT and /PATTERN/, but not '${written}'`);
    if (from === '0' || /^[+-]?0$/.test(to)) throw fatal('-L invalid line number: 0');
    const first = from.startsWith('/') ? find(from, searchFrom) : Number(from || 1);
    if (first > lines.length) throw fatal(`file ${path} has only ${lines.length} lines`);
    const last = to.startsWith('/')
      ? find(to, first)
      : /^[+-]/.test(to)
        ? first + Number(to) - Math.sign(Number(to))
        : Number(to || lines.length);
    searchFrom = Math.max(first, last);
    return { low: Math.min(first, last), high: searchFrom };
  });
  return [...lines.keys()].filter(
    (at) => ranges.length === 0 || ranges.some(({ low, high }) => low <= at + 1 && at < high),
  );
}

const isBoundary = ({ parent }: Commit, given: Given): boolean =>
  parent.length === 0 && !given.has('--root');

/** What goes before each line, for people. */
function columns(
  blamed: readonly Blamed[],
  given: Given,
  mailmap: Mailmap,
  path: string,
): string[] {
  function column(of: (one: Blamed) => string, side: 'padStart' | 'padEnd'): string[] {
    const cells = blamed.map(of);
    const width = cells.reduce((most, cell) => Math.max(most, cell.length), 0);
    return cells.map((cell) => cell[side](width));
  }
  const style = given.value('--date') ?? 'iso';
  const ids = column(({ origin: { commit } }) => {
    const id = (isBoundary(commit, given) ? '^' : '') + commit.oid;
    return id.slice(0, given.has('-l') ? NO_OID.length : ID_LENGTH);
  }, 'padEnd');
  const authors = column(({ origin }) => {
    const { name, email } = mailmap(origin.commit.author);
    return `(${given.has('--show-email') ? `<${email}>` : name}`;
  }, 'padEnd');
  const dateWidth = {
    relative: '4 years, 11 months ago',
    default: 'Thu Oct 19 16:00:04 2006 -0700',
  }[style]?.length;
  const dates = column(
    ({ origin }) => formatDate(origin.commit.author, style).padEnd(dateWidth ?? 0),
    'padEnd',
  );
  const isMoved = blamed.some(({ origin }) => origin.path !== path);
  const table = [
    ids,
    ...(isMoved || given.has('--show-name') ? [column(({ origin }) => origin.path, 'padEnd')] : []),
    ...(given.has('--show-number') ? [column(({ line }) => String(line + 1), 'padStart')] : []),
    ...(given.has('-s') ? [] : [authors, dates]),
    column(({ final }) => `${final + 1}) `, 'padStart'),
  ];
  return blamed.map((_, at) => table.map((cells) => cells[at]).join(' '));
}

/** What goes before each line, for programs. */
function records(blamed: readonly Blamed[], given: Given, mailmap: Mailmap): string[] {
  const follows = (a: Blamed | undefined, b: Blamed | undefined): boolean =>
    a !== undefined &&
    a.origin.commit.oid === b?.origin.commit.oid &&
    a.line + 1 === b.line &&
    a.final + 1 === b.final;
  const described = new Set<string>();
  return blamed.map((one, at) => {
    const { origin, previous, line, final } = one;
    const { commit } = origin;
    const opensRun = !follows(blamed[at - 1], one);
    let end = at + 1;
    while (opensRun && follows(blamed[end - 1], blamed[end])) end++;
    const header = `${commit.oid} ${line + 1} ${final + 1}${opensRun ? ` ${end - at}` : ''}\n`;
    if (described.has(commit.oid) && !given.has('--line-porcelain')) return `${header}\t`;
    described.add(commit.oid);

    const people = (['author', 'committer'] as const).map((role) => {
      const person = mailmap(commit[role]);
      return `${role} ${person.name}\n${role}-mail <${person.email}>\n${role}-time ${person.timestamp}\n${role}-tz ${zoneOf(person)}\n`;
    });
    const boundary = isBoundary(commit, given) ? 'boundary\n' : '';
    const before = previous ? `previous ${previous.commit.oid} ${previous.path}\n` : '';
    return `${header}${people.join('')}summary ${titleOf(commit)}\n${boundary}${before}filename ${origin.path}\n\t`;
  });
}
