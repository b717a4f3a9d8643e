// Lays changes over a tree that may have moved on since they were made. A revert is the same, with
// each change turned round.
import { diffArrays } from 'diff';
import { concatBytes } from '../base/bytes';
import { hashOf, type Bytes, type Hash } from '../base/hash';
import { diffTrees, type Change, type ChangeSet } from './change-set';
import { FileError } from './errors';
import { parentOf } from './paths';
import type { Snapshot } from './snapshot';
import { decodeText, encodeText, type TextFile } from './text';
import {
  entryOf,
  isSameEntry,
  lookup,
  withEntries,
  type Entry,
  type FileEntry,
  type Tree,
} from './tree';

export interface Merged extends ChangeSet {
  /** Where a later change is in the way: from what stands there to what was wanted. */
  readonly conflicts: readonly Change[];
}

/**
 * Later edits elsewhere in a text file stay, and so does a removed folder that has gained a file.
 *
 * @param changeSet In path order, each folder before its children.
 * @param inTheWay What becomes of a later change that cannot be merged.
 */
export async function mergeChanges(
  snapshot: Snapshot,
  changeSet: ChangeSet,
  inTheWay: 'keep' | 'overwrite',
): Promise<Merged> {
  const { tree } = snapshot;
  const texts = new Texts(snapshot, changeSet.contents);
  const conflicts = new Map<string, Entry | null>();
  const wanted = new Map<string, Entry | null>();

  // Children first, so that a folder knows whether it will be empty.
  for (const { path, before, after } of changeSet.changes.toReversed()) {
    const node = lookup(tree, path);
    const hasMoved = !isSameEntry(entryOf(node), before);
    if (
      hasMoved &&
      changeSet.appended?.has(path) &&
      node?.kind === 'file' &&
      after?.kind === 'file'
    ) {
      wanted.set(path, await texts.append(before, node, after));
      continue;
    }
    if (isSameEntry(entryOf(node), after)) continue;
    const isInhabited =
      node?.kind === 'directory' &&
      [...node.children.keys()].some((name) => wanted.get(`${path}/${name}`) !== null);
    if (isInhabited && !after && before?.kind === 'directory') continue;

    const merged =
      isInhabited || hasMoved ? await texts.merge(before, entryOf(node), after) : after;
    if (merged === undefined) conflicts.set(path, after);
    if (merged !== undefined || inTheWay === 'overwrite') wanted.set(path, merged ?? after);
  }
  for (const [path, entry] of wanted) {
    const obstacle = entry && fileAbove(tree, path);
    if (!obstacle || wanted.has(obstacle)) continue;
    if (inTheWay === 'overwrite') conflicts.set(obstacle, { kind: 'directory' });
    else {
      conflicts.set(path, entry);
      wanted.delete(path);
    }
  }

  return {
    changes: diffTrees(tree, withEntries(tree, [...wanted].reverse())),
    contents: texts.contents,
    conflicts: [...conflicts]
      .map(([path, after]) => ({ path, before: entryOf(lookup(tree, path)), after }))
      .sort((a, b) => (a.path < b.path ? -1 : 1)),
  };
}

function fileAbove(tree: Tree, path: string): string | null {
  for (let folder = parentOf(path); folder; folder = parentOf(folder)) {
    const node = lookup(tree, folder);
    if (node) return node.kind === 'directory' ? null : folder;
  }
  return null;
}

/** Lines of a file, counted from 0, from the first number up to the second. */
type LineRange = readonly [from: number, to: number];

/** One run of changed lines. */
export interface Hunk {
  readonly before: LineRange;
  readonly after: LineRange;
}

export interface RevertRequest {
  /** In path order, each folder before its children. */
  readonly changes: readonly Change[];
  /** Narrows it to these lines of a single changed file. */
  readonly hunk?: Hunk;
  /** Whether a later change that is in the way goes too. */
  readonly overwrite?: boolean;
}

export interface Reversal extends ChangeSet {
  /** Paths at which a later change is in the way. `changes` overwrites it. */
  readonly conflicts: readonly string[];
  /** For a hunk: the file as the change would have left it without that hunk. */
  readonly remainder?: FileEntry;
}

export async function reversalOf(snapshot: Snapshot, request: RevertRequest): Promise<Reversal> {
  const texts = new Texts(snapshot);
  const [first] = request.changes;
  const remainder = request.hunk && first && (await texts.withoutHunk(first, request.hunk));
  const turned = request.changes.map(({ path, before, after }) => ({
    path,
    before: after,
    after: remainder ?? before,
  }));
  const { changes, contents, conflicts } = await mergeChanges(
    snapshot,
    { changes: turned, contents: texts.contents },
    'overwrite',
  );
  // Content that storage has lost must fail the revert before anything is written.
  for (const { after } of changes) {
    if (after?.kind === 'file' && !contents.has(after.hash)) await snapshot.read(after.hash);
  }
  return { changes, contents, conflicts: conflicts.map(({ path }) => path), remainder };
}

/** A change of one file, narrowed to one of its hunks. */
export async function onlyHunk(snapshot: Snapshot, change: Change, hunk: Hunk): Promise<ChangeSet> {
  const texts = new Texts(snapshot);
  const { path, before } = change;
  // To make a hunk is to take it out of the opposite change.
  const opposite = { path, before: change.after, after: before };
  const after = await texts.withoutHunk(opposite, { before: hunk.after, after: hunk.before });
  return { changes: [{ path, before, after }], contents: texts.contents };
}

type Text = TextFile & { readonly entry: FileEntry };

/** Reads entries as text, and makes new ones. */
class Texts {
  readonly contents: Map<Hash, Bytes>;

  constructor(
    private readonly snapshot: Snapshot,
    contents?: ChangeSet['contents'],
  ) {
    this.contents = new Map(contents);
  }

  private async read(hash: Hash): Promise<Bytes> {
    return this.contents.get(hash) ?? (await this.snapshot.read(hash));
  }

  async withoutHunk(change: Change, hunk: Hunk): Promise<FileEntry> {
    const [before, after] = await Promise.all([this.text(change.before), this.text(change.after)]);
    if (!before || !after) throw new Error(`${change.path} is not text. Revert the whole file.`);
    // Where all lines end alike, the last line must gain or lose the whole ending.
    const ending = [before, after].some(({ text }) => /(?<!\r)\n/.test(text)) ? '\n' : '\r\n';
    const lines = after.text.split(ending);
    const [from, to] = hunk.after;
    const restored = before.text.split(ending).slice(...hunk.before);
    return this.write([lines.slice(0, from), restored, lines.slice(to)].flat().join(ending), after);
  }

  /** `undefined` if the two sides cannot both be had. */
  async merge(
    ...entries: [base: Entry | null, ours: Entry | null, theirs: Entry | null]
  ): Promise<FileEntry | undefined> {
    const [base, ours, theirs] = await Promise.all(entries.map((entry) => this.text(entry)));
    if (!base || !ours || !theirs) return undefined;
    const text = mergeLines(base.text, ours.text, theirs.text);
    if (text === null) return undefined;
    const keepsFormat = base.encoding === theirs.encoding && base.bom === theirs.bom;
    const { mode } = base.entry.mode === theirs.entry.mode ? ours.entry : theirs.entry;
    try {
      return { ...this.write(text, keepsFormat ? ours : theirs), mode };
    } catch (error) {
      // The encoding lacks a character of the other side's.
      if (error instanceof FileError) return undefined;
      throw error;
    }
  }

  /** `ours`, followed by what `theirs` has appended to `base`. */
  async append(base: Entry | null, ours: FileEntry, theirs: FileEntry): Promise<FileEntry> {
    const { size, mode } = base?.kind === 'file' ? base : { ...theirs, size: 0 };
    const added = (await this.read(theirs.hash)).subarray(size);
    const bytes = concatBytes([await this.read(ours.hash), added]);
    return this.store(bytes, mode === theirs.mode ? ours : theirs);
  }

  private async text(entry: Entry | null): Promise<Text | null> {
    if (entry?.kind !== 'file') return null;
    const file = decodeText(await this.read(entry.hash));
    return file && { ...file, entry };
  }

  private write(text: string, like: Text): FileEntry {
    return this.store(encodeText(text, like), like.entry);
  }

  private store(bytes: Bytes, like: FileEntry): FileEntry {
    const hash = hashOf(bytes);
    this.contents.set(hash, bytes);
    return { ...like, hash, size: bytes.length };
  }
}

/** Texts that take longer than this to compare have too little in common to merge. */
const DIFF_TIMEOUT_MS = 2000;

/** Puts `lines` in the place of the base's lines from `from` up to `to`. */
interface Splice {
  readonly from: number;
  to: number;
  lines: readonly string[];
}

/** `base` with the changes of both sides, or `null` if they meet. */
export function mergeLines(base: string, ours: string, theirs: string): string | null {
  const lines = base.split('\n');
  const [mine, others] = [ours, theirs].map((side) => splicesOf(lines, side.split('\n')));
  if (!mine || !others) return null;

  const merged: (readonly string[])[] = [];
  let last: Splice | undefined;
  for (const splice of [...mine, ...others].sort((a, b) => a.from - b.from)) {
    if (last && splice.from <= last.to) {
      if (JSON.stringify(splice) === JSON.stringify(last)) continue;
      return null;
    }
    merged.push(lines.slice(last?.to, splice.from), splice.lines);
    last = splice;
  }
  return [...merged, lines.slice(last?.to)].flat().join('\n');
}

function splicesOf(base: string[], changed: string[]): Splice[] | null {
  const parts = diffArrays(base, changed, { timeout: DIFF_TIMEOUT_MS });
  if (!parts) return null;
  const splices: Splice[] = [];
  let position = 0;
  for (const { added, removed, value } of parts) {
    if (added || removed) {
      let splice = splices.at(-1);
      if (splice?.to !== position)
        splices.push((splice = { from: position, to: position, lines: [] }));
      if (added) splice.lines = value;
      else splice.to += value.length;
    }
    if (!added) position += value.length;
  }
  return splices;
}
