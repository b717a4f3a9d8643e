// `--word-diff`: the old and the new lines of a change are shown as one text.
import type { RE2JS } from 're2js';
import { fromRaw, toRawName, toText } from '../bytes';
import { editsBetween } from '../patch/edits';
import type { LineStyle } from '../patch/hunks';

type Wrapping = readonly [opening: string, closing: string];

const STYLES = {
  plain: { kept: ['', ''], old: ['[-', '-]'], fresh: ['{+', '+}'], newline: '\n' },
  porcelain: { kept: [' ', '\n'], old: ['-', '\n'], fresh: ['+', '\n'], newline: '~\n' },
} as const;

interface Word {
  readonly text: string;
  readonly start: number;
  readonly end: number;
}

/** Without a pattern, a word is a run of anything but white space. */
export function wordStyle(name: keyof typeof STYLES, pattern: RE2JS | undefined): LineStyle {
  const { kept, old, fresh, newline } = STYLES[name];
  const marked = (text: string, [opening, closing]: Wrapping): string =>
    text
      .split('\n')
      .map((line) => line && opening + line + closing)
      .join(newline);
  const textOf = (lines: readonly string[]): string =>
    toText(fromRaw(lines.join(''))).replace(/[^\n]$/, '$&\n');

  return {
    kept: (lines) =>
      lines.map((line) => kept[0] + line.replace(/\n$/, '') + kept[1] + newline).join(''),
    changed(removed, added) {
      const [before, after] = [textOf(removed), textOf(added)];
      if (after === '') return toRawName(marked(before, old));
      const [olds, news] = [wordsIn(before, pattern), wordsIn(after, pattern)];
      const edits = editsBetween(
        olds.map(({ text }) => text),
        news.map(({ text }) => text),
        'last',
      );
      let [output, shown] = ['', 0];
      for (const { from, to, newFrom, newTo } of edits) {
        const [start, end] = spanOf(news, newFrom, newTo);
        output += marked(after.slice(shown, start), kept);
        output += marked(before.slice(...spanOf(olds, from, to)), old);
        output += marked(after.slice(start, end), fresh);
        shown = end;
      }
      return toRawName(output + marked(after.slice(shown), kept));
    },
  };
}

function wordsIn(text: string, pattern: RE2JS | undefined): Word[] {
  const wordAt = (start: number, word: string): Word => ({
    text: word,
    start,
    end: start + word.length,
  });
  if (!pattern)
    return Array.from(text.matchAll(/[^ \t\r\n]+/g), (found) => wordAt(found.index, found[0]));
  const words: Word[] = [];
  for (const matcher = pattern.matcher(text); matcher.find();) {
    const [word = ''] = (matcher.group() ?? '').split('\n');
    if (word) words.push(wordAt(matcher.start(), word));
  }
  return words;
}

/** No words at all stand at the end of the word before. */
function spanOf(words: readonly Word[], from: number, to: number): [start: number, end: number] {
  const end = words[to - 1]?.end ?? 0;
  return [from < to ? (words[from]?.start ?? 0) : end, end];
}
