import type { Change } from '../../fs/change-set';
import type { Bytes, Hash } from '../../base/hash';
import type { Entry } from '../../fs/tree';
import { fromRaw, isBinary, linesOf, toRaw } from '../bytes';
import { abbreviate, isRegular, isSameVersion, NO_OID, versionOfEntry } from '../version';
import type { Version } from '../version';
import { encodeBinary } from './base85';
import { diffText, type TextOptions } from './hunks';
import { quoteName } from './names';

/** One file on both sides of a diff. */
export interface FilePair {
  readonly path: string;
  readonly before?: Version;
  readonly after?: Version;
  /** The other file's name, where two that have nothing to do with each other are compared. */
  readonly oldPath?: string;
  /** Where the file was, and how much of it stayed, in percent. */
  readonly renamed?: { readonly from: string; readonly similarity: number };
}

export interface PatchOptions extends TextOptions {
  /** Whether a binary file's content is written, or only that it differs. */
  readonly binary: boolean;
  readonly prefixes?: readonly [string, string];
}

/**
 * A patch that `git apply` accepts, for any of the changes that `diffTrees` gives. It has only what
 * git has: no empty folders, and of a mode only whether it is executable.
 */
export async function writePatch(
  changes: readonly Change[],
  read: (hash: Hash) => Promise<Bytes>,
): Promise<Bytes> {
  const versionFor = async (entry: Entry | null): Promise<Version | undefined> =>
    entry && entry.kind !== 'directory' ? versionOfEntry(entry, read) : undefined;
  let patch = '';
  for (const { path, before, after } of changes) {
    const pair = { path, before: await versionFor(before), after: await versionFor(after) };
    patch += await patchOf(pair, { context: 3, binary: true });
  }
  return fromRaw(patch);
}

export async function contentsOf({ before, after }: FilePair): Promise<[Uint8Array, Uint8Array]> {
  return [(await before?.read()) ?? new Uint8Array(), (await after?.read()) ?? new Uint8Array()];
}

/** One file's part of a patch, raw. */
export async function patchOf(pair: FilePair, options: PatchOptions): Promise<string> {
  const { path, before, after, renamed } = pair;
  if (!renamed && isSameVersion(before, after)) return '';
  if (before && after && before.mode !== after.mode && !(isRegular(before) && isRegular(after))) {
    return (await patchOf({ path, before }, options)) + (await patchOf({ path, after }, options));
  }

  const [a, b] = options.prefixes ?? ['a/', 'b/'];
  const [from, to] = [quoteName(a + (renamed?.from ?? pair.oldPath ?? path)), quoteName(b + path)];
  const header = `diff --git ${from} ${to}\n${describe(pair)}`;
  if (before?.oid === after?.oid) return header;

  const [old, fresh] = await contentsOf(pair);
  const [oldName, newName] = [before ? from : '/dev/null', after ? to : '/dev/null'];
  const opening = header + indexLine(pair, abbreviate);
  if (isBinary(old) || isBinary(fresh)) {
    if (!options.binary) return `${opening}Binary files ${oldName} and ${newName} differ\n`;
    const blocks = [fresh, old].map((bytes) => `literal ${bytes.length}\n${encodeBinary(bytes)}\n`);
    return `${header}${indexLine(pair, String)}GIT binary patch\n${blocks.join('')}`;
  }

  const { hunks } = diffText(linesOf(toRaw(old)), linesOf(toRaw(fresh)), options);
  if (hunks === '') return header.includes(' mode ') || renamed ? opening : '';
  const ended = (name: string): string => (name.includes(' ') ? `${name}\t\n` : `${name}\n`);
  return `${opening}--- ${ended(oldName)}+++ ${ended(newName)}${hunks}`;
}

function describe({ path, before, after, renamed }: FilePair): string {
  const [oldMode, newMode] = [before?.mode.toString(8) ?? '', after?.mode.toString(8) ?? ''];
  if (!before) return `new file mode ${newMode}\n`;
  if (!after) return `deleted file mode ${oldMode}\n`;
  const modes = oldMode === newMode ? '' : `old mode ${oldMode}\nnew mode ${newMode}\n`;
  if (!renamed) return modes;
  const names = `rename from ${quoteName(renamed.from)}\nrename to ${quoteName(path)}\n`;
  return `${modes}similarity index ${renamed.similarity}%\n${names}`;
}

function indexLine({ before, after }: FilePair, write: (oid: string) => string): string {
  const mode = before && before.mode === after?.mode ? ` ${before.mode.toString(8)}` : '';
  return `index ${write(before?.oid ?? NO_OID)}..${write(after?.oid ?? NO_OID)}${mode}\n`;
}
