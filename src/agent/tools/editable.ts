import { diffChars } from 'diff';
import { REPLACEMENT } from '../../base/utf8';
import { Draft } from '../../fs/draft';
import { FileError } from '../../fs/errors';
import { linesOf } from '../../fs/line-endings';
import { decodeText, encodeText, type TextFile } from '../../fs/text';
import { describeBinary, readBytes } from './file-content';
import type { ChangeAction, PendingCall } from './tool';

const COMMENT = /^\s*(\/\/|\/\*|\{\/\*|\*|#|<!--|--|;|\.{3}|…)/;
const ELISION =
  /\b(rest|remainder|remaining|existing|previous|original|other|everything else)\b.{0,60}\b(unchanged|same|as before|as is|here|omitted)\b|(\.{3}|…)\s*(rest|existing|remaining|unchanged)\b|\brest of (the )?(file|code)\b/i;

/** Past this, the texts are so unlike that the old one's stray bytes have no place in the new. */
const MAX_DIFF_MS = 1000;

/** `text` is as the model sees it, with U+FFFD for each stray byte. */
interface Editable extends TextFile {
  readonly exact: string;
}

export async function readEditable(path: string, call: PendingCall): Promise<Editable> {
  const bytes = await readBytes(path, call);
  const file = decodeText(bytes);
  if (file) return { ...file, text: file.text.toWellFormed(), exact: file.text };
  throw new FileError('EINVAL', `${describeBinary(path, bytes)}, and cannot be edited as text.`);
}

/** Writes `text` in the encoding that the file had, if there was one. */
export function rewrite(
  { snapshot }: PendingCall,
  { path, before, text }: { path: string; before?: Editable; text: string },
): ChangeAction {
  const draft = new Draft(snapshot);
  draft.writeFile(path, encodeText(before ? withStraysOf(before, text) : text, before));
  return {
    kind: 'change',
    class: 'write',
    target: path,
    changeSet: draft.changeSet(),
    summary: `${before ? 'Changed' : 'Created'} ${path}.`,
    warnings: before && elisionWarnings(before.text, text),
  };
}

/** Puts each stray byte back where the model kept the U+FFFD that stood for it. */
function withStraysOf({ text: seen, exact }: Editable, text: string): string {
  if (seen === exact || !text.includes(REPLACEMENT)) return text;
  let at = 0;
  const parts = diffChars(seen, text, { timeout: MAX_DIFF_MS })?.map(
    ({ value, added, removed }) => {
      if (added) return value;
      const old = exact.slice(at, (at += value.length));
      return removed ? '' : old;
    },
  );
  return parts?.join('') ?? text;
}

/** Models sometimes write "rest unchanged" in place of the rest, which would delete it. */
function elisionWarnings(before: string, after: string): string[] {
  const old = linesOf(before).filter((line) => line.trim());
  const kept = new Set(linesOf(after));
  const lost = old.filter((line) => !kept.has(line)).length;
  if (lost * 2 <= old.length) return [];

  const known = new Set(old);
  const marker = [...kept].find(
    (line) => COMMENT.test(line) && ELISION.test(line) && !known.has(line),
  );
  if (!marker) return [];
  return [
    `This drops ${lost} of the file's ${old.length} lines and leaves a comment in their place: ${marker.trim().slice(0, 120)}`,
  ];
}
