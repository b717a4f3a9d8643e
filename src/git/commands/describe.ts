import { fatal } from '../errors';
import type { Git, Subcommand } from '../git';
import { newestFirst } from '../history/ancestry';
import { resolveCommit } from '../history/revisions';
import { hasStagedChanges } from '../merge/pick';
import type { Given } from '../options';
import { wildcard } from '../pathspec';
import type { Commit } from '../store/objects';
import { shortName, TAGS } from '../store/refs';
import { changedPaths, type Oid } from '../version';

/** Git weighs this many of the newest tags. */
const CANDIDATES = 10;

interface Candidate {
  readonly name: string;
  readonly reached: Set<Oid>;
  distance: number;
}

export const describe: Subcommand = {
  options: `--tags --always --long --abbrev= --dirty=? --exact-match --match= --exclude=
    --first-parent`,
  async run(git, given) {
    if (given.has('--dirty') && given.words.length > 0) {
      throw fatal("option '--dirty' and commit-ishes cannot be used together");
    }
    const isDirty =
      given.has('--dirty') &&
      ((await hasStagedChanges(git)) ||
        changedPaths(git.stage.files, await git.worktree.versions()).length > 0);
    const mark = isDirty ? (given.value('--dirty') ?? '-dirty') : '';
    const names = await tagNames(git, given);
    for (const word of given.words.length > 0 ? given.words : ['HEAD']) {
      const { oid } = await resolveCommit(git, word);
      git.say((await descriptionOf(git, given, oid, names)) + mark);
    }
  },
};

/** Of several tags of a commit, the newest annotated one names it. */
async function tagNames({ refs, objects }: Git, given: Given): Promise<Map<Oid, string>> {
  const matches = (option: string, name: string): boolean =>
    given.values(option).some((pattern) => wildcard(pattern)(name));
  const found: { oid: Oid; name: string; time: number }[] = [];
  for (const { ref, oid } of refs.list(TAGS)) {
    const name = shortName(ref);
    if (matches('--exclude', name) || (given.has('--match') && !matches('--match', name))) continue;
    const tag = await objects.tag(oid);
    if (tag ? !['commit', 'tag'].includes(tag.type) : !given.has('--tags')) continue;
    found.push({ name, oid: (await objects.commit(oid)).oid, time: tag?.tagger.timestamp ?? -1 });
  }
  const bestLast = found.sort((a, b) => b.time - a.time).reverse();
  return new Map(bestLast.map(({ oid, name }) => [oid, name]));
}

async function descriptionOf(
  git: Git,
  given: Given,
  oid: Oid,
  names: ReadonlyMap<Oid, string>,
): Promise<string> {
  const digits = given.number('--abbrev') ?? 7;
  const id = digits === 0 ? oid : oid.slice(0, Math.max(digits, 4));
  const exact = names.get(oid);
  if (exact) return given.has('--long') ? `${exact}-0-g${id}` : exact;
  if (given.has('--exact-match')) throw fatal(`no tag exactly matches '${oid}'`);

  const best =
    names.size > 0 ? await nearestTag(git, oid, names, given.has('--first-parent')) : undefined;
  if (best) return digits === 0 ? best.name : `${best.name}-${best.distance}-g${id}`;
  if (given.has('--always')) return id;
  throw fatal(
    `No ${given.has('--tags') ? '' : 'annotated '}tags can describe '${oid}'. Try --tags or --always.`,
  );
}

/** A tag's distance is how many commits the walk meets without knowing that the tag reaches them. */
async function nearestTag(
  git: Git,
  start: Oid,
  names: ReadonlyMap<Oid, string>,
  isFirstParent: boolean,
): Promise<Candidate | undefined> {
  const parentsOf = ({ parent }: Commit): Oid[] => parent.slice(0, isFirstParent ? 1 : undefined);
  const nearest = (): Candidate[] =>
    candidates.toSorted((a, b) => a.distance - b.distance).slice(0, 1);
  let candidates: Candidate[] = [];
  let [met, tagsMet] = [0, 0];
  for await (const commit of newestFirst(git, [start], parentsOf)) {
    const name = names.get(commit.oid);
    if (name && tagsMet++ < CANDIDATES) {
      candidates.push({ name, distance: met, reached: new Set([commit.oid]) });
    } else if (name) candidates = nearest();
    met++;
    for (const candidate of candidates) {
      if (!candidate.reached.has(commit.oid)) candidate.distance++;
      else for (const parent of commit.parent) candidate.reached.add(parent);
    }
  }
  return nearest()[0];
}
