import { parentOf } from '../../fs/paths';
import { fromRaw, isBinary, linesOf, toRaw, toRawName } from '../bytes';
import { switchFiles, foldersOf, overwrite } from '../switch-files';
import { pairsOf, withRenames } from '../diff/pairs';
import { fatal } from '../errors';
import type { Git } from '../git';
import { mergeBases } from '../history/ancestry';
import type { FilePair } from '../patch/write';
import type { Conflict } from '../store/stage';
import { changedPaths, isRegular, isSameVersion, versionOf } from '../version';
import type { Oid, Version, Versions } from '../version';
import { endMerge } from './state';
import { mergeText, type MergeLabels } from './text';

export interface Sides {
  readonly base: Versions;
  readonly ours: Versions;
  readonly theirs: Versions;
}

interface Merged {
  readonly version: Version | undefined;
  /** Whether both sides changed its content. */
  readonly isCombined?: true;
  /** What git says of it, if it is a conflict. */
  readonly conflict?: string;
}

interface Outcome {
  readonly files: Versions;
  readonly conflicts: ReadonlyMap<string, Conflict>;
  readonly report: readonly string[];
}

/** Brings their changes into the index and the working files. Gives whether none was in conflict. */
export async function mergeFiles(git: Git, sides: Sides, labels: MergeLabels): Promise<boolean> {
  const { files, conflicts, report } = await mergeVersions(git, sides, labels);
  await switchFiles(git, sides.ours, files, 'merge', [...conflicts.keys()]);
  for (const [path, conflict] of conflicts) await git.stage.setConflict(path, conflict);
  if (!git.isQuiet || conflicts.size > 0) for (const line of report) git.print(`${line}\n`);
  return conflicts.size === 0;
}

/** Goes back to a commit's files. Local changes to files that the merge left alone stay. */
export async function undoMerge(git: Git, to: Oid | undefined = git.refs.head): Promise<void> {
  const head = await git.headFiles();
  const merged = new Set([...changedPaths(head, git.stage.files), ...git.stage.conflicts.keys()]);
  await overwrite(git, head, (path) => merged.has(path));
  if (to !== git.refs.head) await switchFiles(git, head, await git.objects.files(to), 'reset');
  await endMerge(git);
}

/**
 * The files that a merge takes for its base. As in git, several best common ancestors are first
 * merged with each other, the oldest first, and their conflicts are left in the text.
 */
export async function baseFiles(git: Git, bases: readonly Oid[], depth = 1): Promise<Versions> {
  const merged = bases.slice(-1);
  let ours = await git.objects.files(merged[0]);
  for (const next of bases.slice(0, -1).reverse()) {
    const base = await baseFiles(git, await mergeBases(git, merged, next), depth + 1);
    const labels = { ours: 'Temporary merge branch 1', theirs: 'Temporary merge branch 2', depth };
    const sides = { base, ours, theirs: await git.objects.files(next) };
    ours = (await mergeVersions(git, sides, labels)).files;
    merged.push(next);
  }
  return ours;
}

async function mergeVersions(git: Git, sides: Sides, labels: MergeLabels): Promise<Outcome> {
  const { base, ours, theirs, orphans } = await alignRenames(git, sides, labels);
  const files = new Map(ours);
  const conflicts = new Map<string, Conflict>();
  const report: string[] = [];
  for (const path of new Set([...changedPaths(base, theirs), ...orphans.keys()].sort())) {
    const versions = [base.get(path), ours.get(path), theirs.get(path)] as const;
    const merged = await mergeOne(git, path, versions, labels);
    const orphan = orphans.get(path);
    const version = orphan ? (versions[1] ?? versions[2]) : merged.version;
    if (version) files.set(path, version);
    else files.delete(path);
    if (merged.isCombined) report.push(`Auto-merging ${path}`);
    for (const conflict of [orphan ?? [], merged.conflict ?? []].flat()) {
      report.push(`CONFLICT ${conflict}`);
      conflicts.set(path, versions);
    }
  }

  const folders = new Set([...files.keys()].flatMap(foldersOf));
  const clash = [...folders].find((folder) => files.has(folder));
  if (clash) throw cannotMerge(`${clash} is a file on one side and a folder on the other`);
  return { files, conflicts, report };
}

/**
 * Moves each file that one side renamed to its new name on the other two. `orphans` has the conflict
 * of each that the other side deleted.
 */
async function alignRenames(
  git: Git,
  sides: Sides,
  labels: MergeLabels,
): Promise<Sides & { orphans: ReadonlyMap<string, string> }> {
  const aligned = {
    base: new Map(sides.base),
    ours: new Map(sides.ours),
    theirs: new Map(sides.theirs),
  };
  const targets = new Map<string, string>();
  const orphans = new Map<string, string>();
  for (const [side, opposite] of [
    ['ours', 'theirs'],
    ['theirs', 'ours'],
  ] as const) {
    const other = aligned[opposite];
    const pairs = await withRenames(pairsOf(sides.base, sides[side]));
    if (!labels.depth) assertNoMovedFolder(pairs, sides.base, sides[side], sides[opposite]);
    for (const { path, renamed } of pairs) {
      if (!renamed) continue;
      const { from } = renamed;
      if ((targets.get(from) ?? path) !== path)
        throw cannotMerge(`each side gave ${from} another name`);
      targets.set(from, path);
      const [original, changed] = [aligned.base.get(from), other.get(from)];
      if (!original || (changed && other.has(path))) continue;
      if (changed && !isSameVersion(original, changed)) await git.host.beforeReading(from);
      aligned.base.set(path, original).delete(from);
      if (changed) other.set(path, changed).delete(from);
      else if (!other.has(path)) {
        const [renamer, deleter] = [labels[side], labels[opposite]];
        orphans.set(
          path,
          `(rename/delete): ${from} renamed to ${path} in ${renamer}, but deleted in ${deleter}.`,
        );
      }
    }
  }
  return { ...aligned, orphans };
}

/** Git would offer to move the new file along. Left behind, it would silently be in the wrong place. */
function assertNoMovedFolder(
  pairs: readonly FilePair[],
  base: Versions,
  side: Versions,
  other: Versions,
): void {
  const left = new Set(pairs.flatMap(({ renamed }) => (renamed ? parentOf(renamed.from) : [])));
  if (left.size === 0) return;
  for (const folder of ['', ...[...side.keys()].flatMap(foldersOf)]) left.delete(folder);
  const stray = [...other.keys()].find((path) => !base.has(path) && left.has(parentOf(path)));
  if (stray) throw cannotMerge(`one side added ${stray} to a folder that the other moved`);
}

async function mergeOne(
  git: Git,
  path: string,
  [base, ours, theirs]: Conflict,
  labels: MergeLabels,
): Promise<Merged> {
  if (isSameVersion(base, ours) || isSameVersion(ours, theirs)) return { version: theirs };
  if (isSameVersion(base, theirs)) return { version: ours };
  if (!ours || !theirs) {
    const [deleter, keeper] = ours ? [labels.theirs, labels.ours] : [labels.ours, labels.theirs];
    return {
      version: labels.depth ? base : (ours ?? theirs),
      conflict: `(modify/delete): ${path} deleted in ${deleter} and modified in ${keeper}.  Version ${keeper} of ${path} left in tree.`,
    };
  }

  const conflict = `(${base ? 'content' : 'add/add'}): Merge conflict in ${path}`;
  const whole = (): Merged => {
    if (labels.depth && !base) throw cannotMerge(`two merge bases each added their own ${path}`);
    if (labels.depth) return { version: base };
    return labels.favour
      ? { version: { ours, theirs }[labels.favour] }
      : { version: ours, conflict };
  };
  if (!isRegular(ours) || !isRegular(theirs)) return whole();

  const mode = ours.mode === base?.mode ? theirs.mode : ours.mode;
  if (ours.oid === base?.oid) return { version: { ...theirs, mode } };
  if ([base?.oid, ours.oid].includes(theirs.oid)) {
    return { version: { ...ours, mode }, ...(!base && { conflict }) };
  }
  const contents = [
    (await base?.read()) ?? new Uint8Array(),
    await ours.read(),
    await theirs.read(),
  ];
  const driver = await driverFor(git, path);
  if (driver === 'binary' || contents.some(isBinary)) return { ...whole(), isCombined: true };

  const [old = [], mine = [], yours = []] = contents.map((bytes) => linesOf(toRaw(bytes)));
  const { text, isClean } = mergeText(old, mine, yours, {
    ...labels,
    theirs: toRawName(labels.theirs),
    ...(driver === 'union' && { favour: 'union' }),
  });
  const version = await versionOf(mode, fromRaw(text));
  return { version, isCombined: true, ...(!isClean && { conflict }) };
}

async function driverFor({ worktree, config }: Git, path: string): Promise<string> {
  const driver = (await worktree.attributes.of(path)).get('merge') ?? true;
  if (typeof driver === 'boolean') return driver ? 'text' : 'binary';
  if (config.get(`merge.${driver}.driver`) === undefined) return driver;
  throw fatal(
    `${path} is merged by the program of merge.${driver}.driver, which this git cannot run`,
  );
}

function cannotMerge(reason: string): Error {
  return fatal(
    `${reason}, which this git cannot merge. Make the sides agree on it, then merge again.`,
  );
}
