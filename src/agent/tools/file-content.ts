import type { Sandbox } from '../../shell/sandbox';
import type { Section } from '../pipeline/bounds';
import { FileError } from '../../fs/errors';
import type { Bytes } from '../../base/hash';
import { linesOf } from '../../fs/line-endings';
import { isWithin, ownerOf } from '../../fs/paths';
import { decodeText } from '../../fs/text';
import { lookup } from '../../fs/tree';
import { notFound, type Searchable } from './near-paths';

export interface LineRange {
  readonly start_line?: number;
  readonly end_line?: number;
  readonly start_column?: number;
}

/** Job logs are the one thing outside the project that can be read. */
export function resolveReadable(written: string, call: { resolve(path: string): string }): string {
  return isWithin(written, '/tmp') ? written : call.resolve(written);
}

/** A file's bytes, from whichever mount holds it. */
export async function readBytes(
  path: string,
  files: Searchable & { readonly mounts: Pick<Sandbox, 'readOwned' | 'readTemp'> },
): Promise<Bytes> {
  const { snapshot, mounts } = files;
  function missing(): never {
    throw notFound(path, files);
  }
  if (isWithin(path, '/tmp')) return mounts.readTemp(path) ?? missing();
  const node =
    ownerOf(path) === 'runtime' ? await mounts.readOwned(path) : lookup(snapshot.tree, path);
  if (!node) missing();
  if (node.kind !== 'file')
    throw new FileError('EISDIR', `${path || '.'} is a folder. Use list_dir.`);
  return 'bytes' in node ? node.bytes : snapshot.read(node.hash);
}

export function describeBinary(path: string, bytes: Bytes): string {
  return `${path} is a binary file of ${bytes.length} bytes`;
}

export function numbered(lines: readonly string[], first: number): string[] {
  return lines.map((line, index) => `${first + index}\t${line}`);
}

/** A note that is always short enough to be shown whole. */
export function note(text: string): Section {
  return { lines: [text], rest: () => '' };
}

export function fileSections(path: string, bytes: Bytes, range: LineRange = {}): Section[] {
  const file = decodeText(bytes);
  if (!file) return [note(`${describeBinary(path, bytes)}, so it is not shown.`)];
  const body = linesSection(path, linesOf(file.text.toWellFormed()), range);
  if (file.encoding !== 'latin1') return [body];
  return [note(`[${path} is not valid UTF-8. It is read and written as Latin-1.]`), body];
}

function linesSection(path: string, all: readonly string[], range: LineRange): Section {
  if (all.length === 0) return note(`${path} is empty.`);

  const { start_line: first = 1, end_line: last = Infinity, start_column: column = 1 } = range;
  if (first > all.length) throw new Error(`${path} has only ${all.length} lines.`);
  if (last < first) throw new Error(`end_line (${last}) is before start_line (${first}).`);
  const lines = all
    .slice(first - 1, last)
    .map((line, index) => (index ? line : line.slice(column - 1)));

  return {
    lines: numbered(lines, first),
    rest(shown, characters) {
      const line = first + shown;
      const next = `read_file with start_line=${line}`;
      if (characters === 0) return `${path} has ${all.length} lines. For more, call ${next}.`;
      const nextColumn = (shown ? 1 : column) + characters - `${line}\t`.length;
      const length = all[line - 1]?.length ?? 0;
      return `Line ${line} has ${length} characters. For more, call ${next}, start_column=${nextColumn}.`;
    },
  };
}
