// The text in which a patch carries a binary file: deflated, then five characters for four bytes.
import { unzlibSync, zlibSync } from 'fflate';

const UPPER = 'ABCDEFGHIJKLMNOPQRSTUVWXYZ';
/** A line starts with the letter for the number of bytes on it. */
const LENGTHS = UPPER + UPPER.toLowerCase();
const DIGITS = `0123456789${LENGTHS}!#$%&()*+-;<=>?@^_\`{|}~`;
const PLACES = [85 ** 4, 85 ** 3, 85 ** 2, 85, 1];

export function encodeBinary(bytes: Uint8Array): string {
  const deflated = zlibSync(bytes);
  let text = '';
  for (let start = 0; start < deflated.length; start += LENGTHS.length) {
    const row = deflated.subarray(start, start + LENGTHS.length);
    let line = LENGTHS.charAt(row.length - 1);
    for (let at = 0; at < row.length; at += 4) {
      const word = [0, 1, 2, 3].reduce((sum, offset) => sum * 256 + (row[at + offset] ?? 0), 0);
      for (const place of PLACES) line += DIGITS.charAt(Math.floor(word / place) % 85);
    }
    text += `${line}\n`;
  }
  return text;
}

export function decodeBinary(lines: readonly string[]): Uint8Array {
  const deflated = lines.flatMap((line) => {
    const words = (line.slice(1).match(/.{5}/g) ?? []).map((group) =>
      PLACES.reduce((sum, place, at) => sum + place * DIGITS.indexOf(group.charAt(at)), 0),
    );
    const bytes = words.flatMap((word) => [24, 16, 8, 0].map((shift) => (word >>> shift) & 255));
    return bytes.slice(0, LENGTHS.indexOf(line.charAt(0)) + 1);
  });
  return unzlibSync(Uint8Array.from(deflated));
}
