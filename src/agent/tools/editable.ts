import { diffChars } from 'diff';
import { REPLACEMENT } from '../../base/utf8';
import { Draft } from '../../fs/draft';
import { FileError } from '../../fs/errors';
import { decodeText, encodeText, type TextFile } from '../../fs/text';
import { elisionWarnings } from './elision';
import { describeBinary, readBytes } from './file-content';
import type { ChangeAction, ToolContext } from './tool';

/** Past this, the texts are so unlike that the old one's stray bytes have no place in the new. */
const MAX_DIFF_MS = 1000;

/** `text` is as the model sees it, with U+FFFD for each stray byte. */
interface Editable extends TextFile {
  readonly exact: string;
}

export async function readEditable(path: string, context: ToolContext): Promise<Editable> {
  const bytes = await readBytes(path, context);
  const file = decodeText(bytes);
  if (file) return { ...file, text: file.text.toWellFormed(), exact: file.text };
  throw new FileError('EINVAL', `${describeBinary(path, bytes)}, and cannot be edited as text.`);
}

/** Writes `text` in the encoding that the file had, if there was one. */
export function rewrite(
  { snapshot }: ToolContext,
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
