// What listing branches and listing tags have in common.
import { formatDate } from '../dates';
import { fatal } from '../errors';
import type { Git } from '../git';
import type { Given } from '../options';
import { wildcard } from '../pathspec';
import type { Commit } from '../store/objects';
import { shortName } from '../store/refs';
import { abbreviate, type Oid } from '../version';
import { subjectOf } from '../wording';
import { isAncestor } from './ancestry';
import { resolveCommit } from './revisions';

const COMMIT_FILTERS = ['--contains', '--merged', '--no-merged', '--points-at'];

/** With any of these, a command's words are patterns or a commit, and not a name to create. */
export const LISTING_FILTERS = ['--list', ...COMMIT_FILTERS];
export const LISTING_OPTIONS = `-l|--list ${COMMIT_FILTERS.join('=? ')}=? --sort= --format=`;

export interface Listed {
  readonly ref: string;
  readonly oid: Oid;
  readonly commit: Commit;
  /** An annotated tag's own, or else the commit's. */
  readonly message: string;
  readonly created: Commit['committer'];
}

const byVersion = new Intl.Collator('en', { numeric: true });
const ORDERS: Readonly<Record<string, (a: Listed, b: Listed) => number>> = {
  refname: (a, b) => (a.ref < b.ref ? -1 : 1),
  'v:refname': (a, b) => byVersion.compare(a.ref, b.ref),
  committerdate: (a, b) => a.commit.committer.timestamp - b.commit.committer.timestamp,
  creatordate: (a, b) => a.created.timestamp - b.created.timestamp,
};

export async function listRefs(
  git: Git,
  given: Given,
  prefixes: readonly string[],
): Promise<Listed[]> {
  const words = [...given.words];
  const filters: [string, Oid][] = [];
  for (const option of COMMIT_FILTERS.filter((name) => given.has(name))) {
    filters.push([
      option,
      (await resolveCommit(git, given.value(option) ?? words.shift() ?? 'HEAD')).oid,
    ]);
  }
  const patterns = words.map((word) => wildcard(word));

  const found: Listed[] = [];
  for (const { ref, oid } of prefixes.flatMap((prefix) => git.refs.list(prefix))) {
    if (patterns.length > 0 && !patterns.some((matches) => matches(shortName(ref)))) continue;
    const [commit, tag] = [await git.objects.commit(oid), await git.objects.tag(oid)];
    const verdicts = await Promise.all(filters.map((filter) => passes(git, commit.oid, ...filter)));
    const { message } = tag ?? commit;
    if (verdicts.every(Boolean))
      found.push({ ref, oid, commit, message, created: tag?.tagger ?? commit.committer });
  }

  const key = given.value('--sort') ?? 'refname';
  const order = ORDERS[key.replace(/^-/, '').replace('version:', 'v:')];
  if (!order)
    throw fatal(`unsupported --sort key '${key}'. These are: ${Object.keys(ORDERS).join(', ')}`);
  return found.sort((a, b) => (key.startsWith('-') ? order(b, a) : order(a, b)));
}

async function passes(git: Git, oid: Oid, option: string, other: Oid): Promise<boolean> {
  if (option === '--points-at') return oid === other;
  if (option === '--contains') return isAncestor(git, other, oid);
  return (await isAncestor(git, oid, other)) === (option === '--merged');
}

export function formatRef(
  git: Git,
  { ref, oid, commit, message, created }: Listed,
  format: string,
): string {
  return format.replace(/%\(([^)]*)\)/g, (_, atom: string) => {
    const [name, style] = atom.split(':');
    if (name === 'committerdate') return formatDate(commit.committer, style);
    if (name === 'creatordate') return formatDate(created, style);
    const fields = new Map([
      ['refname', ref],
      ['refname:short', shortName(ref)],
      ['objectname', oid],
      ['objectname:short', abbreviate(oid)],
      ['subject', subjectOf(message)],
      ['authorname', commit.author.name],
      ['upstream:short', shortName(git.upstreamOf(shortName(ref))?.ref ?? '')],
      ['HEAD', ref === git.refs.targetOf('HEAD') ? '*' : ' '],
    ]);
    const value = fields.get(atom);
    if (value === undefined) throw fatal(`unsupported field name: ${atom}`);
    return value;
  });
}
