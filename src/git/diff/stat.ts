// The forms of a diff that count lines rather than show them.
import { isBinary, LF, linesOf, toRaw } from '../bytes';
import { diffText, type TextOptions } from '../patch/hunks';
import { quoteName } from '../patch/names';
import { contentsOf, type FilePair } from '../patch/write';
import { counted } from '../wording';

export interface Count {
  readonly name: string;
  /** Lines, or for a binary file its size in bytes after and before. */
  readonly added: number;
  readonly removed: number;
  readonly isBinary: boolean;
}

const WIDTH = 80;
const MIN_BAR = 6;

export async function countOf(pair: FilePair, options: TextOptions): Promise<Count> {
  const name = titleOf(pair);
  const [old, fresh] = await contentsOf(pair);
  if (isBinary(old) || isBinary(fresh)) {
    const isSame = pair.before?.oid === pair.after?.oid;
    return {
      name,
      isBinary: true,
      added: isSame ? 0 : fresh.length,
      removed: isSame ? 0 : old.length,
    };
  }
  if (old.length === 0 || fresh.length === 0) {
    return { name, added: lineCount(fresh), removed: lineCount(old), isBinary: false };
  }
  const { added, removed } = diffText(linesOf(toRaw(old)), linesOf(toRaw(fresh)), options);
  return { name, added, removed, isBinary: false };
}

function lineCount(bytes: Uint8Array): number {
  let count = 0;
  for (let at = 0; at < bytes.length; at = bytes.indexOf(LF, at) + 1 || bytes.length) count++;
  return count;
}

/** A rename is written as in `src/{a => b}/index.ts`. */
function titleOf({ path, renamed }: FilePair): string {
  if (!renamed) return quoteName(path);
  const quoted = `${quoteName(renamed.from)} => ${quoteName(path)}`;
  if (quoted.includes('"')) return quoted;
  const [from, to] = [renamed.from.split('/'), path.split('/')];
  let [head, tail] = ['', ''];
  while (from.length > 1 && to.length > 1 && from[0] === to[0]) {
    head += `${from.shift() ?? ''}/`;
    to.shift();
  }
  while (Math.min(from.length, to.length) > (head ? 0 : 1) && from.at(-1) === to.at(-1)) {
    tail = `/${from.pop() ?? ''}${tail}`;
    to.pop();
  }
  return head || tail ? `${head}{${from.join('/')} => ${to.join('/')}}${tail}` : quoted;
}

export function numstat({ name, added, removed, isBinary }: Count): string {
  return isBinary ? `-\t-\t${name}\n` : `${added}\t${removed}\t${name}\n`;
}

export function shortstat(counts: readonly Count[]): string {
  if (counts.length === 0) return '';
  const total = (key: 'added' | 'removed'): number =>
    counts.reduce((sum, count) => sum + (count.isBinary ? 0 : count[key]), 0);
  const [added, removed] = [total('added'), total('removed')];
  const parts = [
    `${counted(counts.length, 'file')} changed`,
    (added > 0 || removed === 0) && `${counted(added, 'insertion')}(+)`,
    (removed > 0 || added === 0) && `${counted(removed, 'deletion')}(-)`,
  ];
  return ` ${parts.filter(Boolean).join(', ')}\n`;
}

/** A name is never cut to fit, as git cuts it: a model needs the whole path. */
export function stat(counts: readonly Count[], width = WIDTH): string {
  const largest = (of: (count: Count) => number): number =>
    counts.reduce((most, count) => Math.max(most, of(count)), 0);
  const most = largest(({ added, removed, isBinary }) => (isBinary ? 0 : added + removed));
  const nameWidth = largest(({ name }) => name.length);
  const numberWidth = Math.max(
    String(most).length,
    largest(({ isBinary }) => (isBinary ? 3 : 0)),
  );
  const room = Math.max(
    Math.max(width - nameWidth, Math.floor((width * 3) / 8)) - numberWidth - 6,
    MIN_BAR,
  );
  const scale = (lines: number): number =>
    most <= room || lines === 0 ? lines : 1 + Math.floor((lines * (room - 1)) / most);

  const rows = counts.map(({ name, added, removed, isBinary }) => {
    const start = ` ${name.padEnd(nameWidth)} | `;
    const sizes = added + removed > 0 ? ` ${removed} -> ${added} bytes` : '';
    if (isBinary) return `${start}${'Bin'.padStart(numberWidth)}${sizes}\n`;
    const total = Math.max(scale(added + removed), added && removed ? 2 : 0);
    const pluses = added < removed ? scale(added) : total - scale(removed);
    const bar = '+'.repeat(pluses) + '-'.repeat(total - pluses);
    return `${start}${String(added + removed).padStart(numberWidth)}${bar && ` ${bar}`}\n`;
  });
  return rows.join('') + shortstat(counts);
}

/** What became of the file itself, if anything did. */
export function summary(pair: FilePair): string {
  const { before, after, renamed } = pair;
  const [name, from, to] = [titleOf(pair), before?.mode.toString(8), after?.mode.toString(8)];
  if (!from) return to ? ` create mode ${to} ${name}\n` : '';
  if (!to) return ` delete mode ${from} ${name}\n`;
  const mode = from === to ? '' : ` mode change ${from} => ${to}${renamed ? '' : ` ${name}`}\n`;
  return renamed ? ` rename ${name} (${renamed.similarity}%)\n${mode}` : mode;
}
