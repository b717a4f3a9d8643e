// The way back from a text as a diff shows it to the bytes of a file, for a proposal that is amended.
import type { Bytes } from '../../base/hash';
import { encodeText, type TextFile, type TextFormat } from '../../fs/text';
import { hiddenIn, reveal } from '../page/wording';
import { marksReturns } from './describe-change';

export interface Spelling extends TextFormat {
  /** Whether each line break stands for CRLF. Where endings differ, the diff shows every CR. */
  readonly isCrlf: boolean;
  /** The characters that the diff spells out. */
  readonly hidden: readonly string[];
}

/** `null` if the file also holds, as plain text, what the diff shows for a hidden character. */
export function spellingOf(before: TextFile | null, after: TextFile): Spelling | null {
  const both = `${before?.text ?? ''} ${after.text}`;
  const isCrlf = !marksReturns(before?.text ?? '', after.text) && both.includes('\r\n');
  const hidden = hiddenIn(isCrlf ? both.replaceAll('\r\n', '\n') : both, '\n\t');
  if (hidden.some((character) => both.includes(reveal(character)))) return null;
  // A Latin-1 file that has lost its last accent reads as UTF-8.
  const isStillLatin1 =
    before?.encoding === 'latin1' && !after.bom && !/[^\0-\x7f]/.test(after.text);
  const { encoding, bom } = isStillLatin1 ? before : after;
  return { encoding, bom, isCrlf, hidden };
}

/** Throws if the text holds a character that the file's encoding lacks. */
export function bytesOf(shown: string, spelling: Spelling): Bytes {
  const ended = spelling.isCrlf ? shown.replaceAll('\n', '\r\n') : shown;
  const text = spelling.hidden.reduce((all, each) => all.replaceAll(reveal(each), each), ended);
  return encodeText(text, spelling);
}
