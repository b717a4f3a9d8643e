import { concatBytes } from '@noble/hashes/utils.js';
import { fromRaw, linesOf, toRaw } from '../bytes';
import { refusal } from '../errors';
import { blobOid, NO_OID } from '../version';
import { decodeBinary } from './base85';
import type { FilePatch, Hunk } from './parse';

export function reversed(patch: FilePatch): FilePatch {
  const turned = (line: string): string =>
    line.replace(/^[+-]/, (mark) => (mark === '+' ? '-' : '+'));
  return {
    ...patch,
    from: patch.to,
    to: patch.from,
    oldMode: patch.newMode,
    newMode: patch.oldMode,
    oldOid: patch.newOid,
    binary: patch.binary?.slice(1),
    hunks: patch.hunks.map(({ oldStart, newStart, lines }) => ({
      oldStart: newStart,
      newStart: oldStart,
      lines: lines.map(turned),
    })),
  };
}

/** A file's content after the patch. Lines match if `normalize` gives the same text for them. */
export async function patched(
  bytes: Uint8Array,
  patch: FilePatch,
  normalize: (line: string) => string,
): Promise<Uint8Array> {
  const path = patch.from ?? patch.to ?? '';
  if (patch.binary) {
    const [block] = patch.binary;
    if (!block) throw refusal(`cannot apply binary patch to '${path}': make it with --binary`);
    if (patch.oldOid !== NO_OID && patch.oldOid !== (await blobOid(bytes))) {
      throw refusal(`${path}: patch does not apply`);
    }
    const data = decodeBinary(block.lines);
    return block.kind === 'literal' ? data : applyDelta(bytes, data);
  }

  let lines = linesOf(toRaw(bytes));
  for (const hunk of patch.hunks) {
    const start = locate(lines, hunk, normalize);
    if (start === undefined) {
      throw refusal(`patch failed: ${path}:${hunk.oldStart}\nerror: ${path}: patch does not apply`);
    }
    let end = start;
    const fresh = hunk.lines.flatMap((line) => {
      if (line.startsWith('+')) return line.slice(1);
      const own = lines[end++] ?? '';
      return line.startsWith('-') ? [] : own;
    });
    lines = [...lines.slice(0, start), ...fresh, ...lines.slice(end)];
  }
  return fromRaw(lines.join(''));
}

/** The place nearest to the one that the hunk names at which all its old lines stand. */
function locate(
  lines: readonly string[],
  hunk: Hunk,
  normalize: (line: string) => string,
): number | undefined {
  const old = hunk.lines
    .filter((line) => !line.startsWith('+'))
    .map((line) => normalize(line.slice(1)));
  const last = lines.length - old.length;
  // A hunk that lacks context on one side was made at that end of the file.
  const [isAtStart, isAtEnd] = [hunk.oldStart <= 1, !hunk.lines.at(-1)?.startsWith(' ')];
  const fits = (start: number): boolean =>
    start >= (isAtEnd ? Math.max(last, 0) : 0) &&
    start <= (isAtStart ? Math.min(last, 0) : last) &&
    old.every((line, index) => normalize(lines[start + index] ?? '') === line);

  const named = Math.min(Math.max(hunk.newStart - 1, 0), lines.length);
  for (let distance = 0; distance <= lines.length; distance++) {
    const found = [named + distance, named - distance].find(fits);
    if (found !== undefined) return found;
  }
  return undefined;
}

/** A delta is two sizes, and then steps that each copy from the base or bring bytes of their own. */
function applyDelta(base: Uint8Array, delta: Uint8Array): Uint8Array {
  let at = 0;
  const next = (): number => delta[at++] ?? 0;
  /** A number of which only the bytes that `present` flags are stored. */
  const sparse = (present: number, places: number[]): number =>
    places.reduce((sum, place) => sum + (present & (1 << place) ? next() * 256 ** place : 0), 0);

  for (let sizes = 0; sizes < 2;) if (next() < 0x80) sizes++;
  const parts: Uint8Array[] = [];
  while (at < delta.length) {
    const step = next();
    if (step < 0x80) parts.push(delta.subarray(at, (at += step)));
    else {
      const offset = sparse(step, [0, 1, 2, 3]);
      parts.push(base.subarray(offset, offset + (sparse(step >> 4, [0, 1, 2]) || 0x10000)));
    }
  }
  return concatBytes(...parts);
}
