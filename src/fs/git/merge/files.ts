import { fromRaw, isBinary, linesOf, toBytes, toRaw } from '../bytes';
import { carry, foldersOf } from '../carry';
import { pairsOf, withRenames } from '../diff/pairs';
import { fatal } from '../errors';
import type { Git } from '../git';
import type { Conflict } from '../store/stage';
import { changedPaths, isRegular, isSameVersion, versionOf } from '../version';
import type { Version, Versions } from '../version';
import { mergeText, type MergeLabels } from './text';

export interface Sides {
  readonly base: Versions;
  readonly ours: Versions;
  readonly theirs: Versions;
}

interface Merged {
  readonly version: Version | undefined;
  /** What git says of it, if it is a conflict. */
  readonly conflict?: string;
}

/** Brings their changes into the index and the working files. Gives whether none was in conflict. */
export async function mergeFiles(git: Git, sides: Sides, labels: MergeLabels): Promise<boolean> {
  const { base, ours, theirs } = await alignRenames(git, sides);
  const result = new Map(ours);
  const conflicts = new Map<string, Conflict>();
  for (const path of changedPaths(base, theirs)) {
    const versions = [base.get(path), ours.get(path), theirs.get(path)] as const;
    const { version, conflict } = await mergeOne(git, path, versions, labels);
    if (version) result.set(path, version);
    else result.delete(path);
    if (!conflict) continue;
    git.print(`CONFLICT ${conflict}\n`);
    conflicts.set(path, versions);
  }

  for (const path of result.keys()) {
    const folder = foldersOf(path).find((at) => result.has(at));
    if (folder) throw cannotMerge(`${folder} is a file on one side and a folder on the other`);
  }
  await carry(git, sides.ours, result, 'merge', [...conflicts.keys()]);
  for (const [path, conflict] of conflicts) await git.stage.setConflict(path, conflict);
  return conflicts.size === 0;
}

/** Moves each file that one side renamed to its new name on the other two. */
async function alignRenames(git: Git, sides: Sides): Promise<Sides> {
  const [base, ours, theirs] = [new Map(sides.base), new Map(sides.ours), new Map(sides.theirs)];
  const targets = new Map<string, string>();
  for (const [side, other] of [
    [sides.ours, theirs],
    [sides.theirs, ours],
  ] as const) {
    for (const { path, renamed } of await withRenames(pairsOf(sides.base, side))) {
      if (!renamed) continue;
      const { from } = renamed;
      if ((targets.get(from) ?? path) !== path)
        throw cannotMerge(`each side gave ${from} another name`);
      targets.set(from, path);
      const [original, changed] = [base.get(from), other.get(from)];
      if (!original || (changed && other.has(path))) continue;
      if (changed && !isSameVersion(original, changed)) await git.host.beforeReading(from);
      base.set(path, original).delete(from);
      if (changed) other.set(path, changed).delete(from);
    }
  }
  return { base, ours, theirs };
}

async function mergeOne(
  git: Git,
  path: string,
  [base, ours, theirs]: Conflict,
  labels: MergeLabels,
): Promise<Merged> {
  if (isSameVersion(base, ours) || isSameVersion(ours, theirs)) return { version: theirs };
  if (!ours || !theirs) {
    const [deleter, keeper] = ours ? [labels.theirs, labels.ours] : [labels.ours, labels.theirs];
    return {
      version: ours ?? theirs,
      conflict: `(modify/delete): ${path} deleted in ${deleter} and modified in ${keeper}.  Version ${keeper} of ${path} left in tree.`,
    };
  }

  const mode = ours.mode === base?.mode ? theirs.mode : ours.mode;
  const conflict = `(${base ? 'content' : 'add/add'}): Merge conflict in ${path}`;
  const [old, mine, yours] = [
    (await base?.read()) ?? new Uint8Array(),
    await ours.read(),
    await theirs.read(),
  ];
  if (isRegular(ours) && isRegular(theirs)) {
    if (ours.oid === base?.oid) return { version: await versionOf(mode, yours) };
    if ([base?.oid, ours.oid].includes(theirs.oid)) return { version: await versionOf(mode, mine) };
    git.say(`Auto-merging ${path}`);
  }
  if (![ours, theirs].every(isRegular) || [old, mine, yours].some(isBinary)) {
    return labels.favour
      ? { version: { ours, theirs }[labels.favour] }
      : { version: ours, conflict };
  }
  const lines = (bytes: Uint8Array): string[] => linesOf(toRaw(bytes));
  const raw = { ...labels, theirs: toRaw(toBytes(labels.theirs)) };
  const { text, isClean } = mergeText(lines(old), lines(mine), lines(yours), raw);
  return { version: await versionOf(mode, fromRaw(text)), ...(!isClean && { conflict }) };
}

function cannotMerge(reason: string): Error {
  return fatal(
    `${reason}, which this git cannot merge. Make the sides agree on it, then merge again.`,
  );
}
