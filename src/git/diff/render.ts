// The options that `diff`, `log`, `show` and `stash show` share, and the output that they choose.
import type { RE2JS } from 're2js';
import { fromRaw, toBytes, toRaw, toRawName, toText } from '../bytes';
import { misuse } from '../errors';
import type { Git } from '../git';
import type { Given } from '../options';
import { editsBetween } from '../patch/edits';
import type { LineStyle } from '../patch/hunks';
import { patchOf, type FilePair, type PatchOptions } from '../patch/write';
import { compile } from '../patterns';
import { letterOf, withRenames } from './pairs';
import { countOf, numstat, shortstat, stat, summary, type Count } from './stat';

const STYLES = {
  plain: { kept: ['', ''], old: ['[-', '-]'], fresh: ['{+', '+}'], newline: '\n' },
  porcelain: { kept: [' ', '\n'], old: ['-', '\n'], fresh: ['+', '\n'], newline: '~\n' },
} as const;

/** Output is never coloured or paged, and no outside program ever makes a diff. */
export const PLAIN_OPTIONS = '--no-color --color=?';

export const DIFF_OPTIONS = `-p|-u|--patch -s|--no-patch --stat=? --numstat --shortstat --summary
  --name-only --name-status -U|--unified= -w|--ignore-all-space -b|--ignore-space-change
  --ignore-space-at-eol --ignore-cr-at-eol -M|--find-renames=? --no-renames --diff-filter= --binary -R --no-prefix
  --no-ext-diff --no-textconv --word-diff=? --word-diff-regex= -z ${PLAIN_OPTIONS}`;

const FORMS = '--patch --stat --numstat --shortstat --summary --name-only --name-status'.split(' ');

export class DiffView {
  private readonly forms: readonly string[];
  private readonly options: PatchOptions;

  /** `usual` is the form that is shown if none is asked for. */
  constructor(
    private readonly git: Git,
    private readonly given: Given,
    usual?: '--patch' | '--stat',
  ) {
    const asked = FORMS.filter((form) => given.has(form));
    if (given.has('--unified', '--binary')) asked.push('--patch');
    const isSilent = given.has('--no-patch') && asked.every((form) => form === '--patch');
    this.forms = isSilent ? [] : asked.length > 0 || !usual ? asked : [usual];
    const [a, b] = given.has('--no-prefix') ? ['', ''] : ['a/', 'b/'];
    this.options = {
      context: given.number('--unified') ?? 3,
      binary: given.has('--binary'),
      prefixes: given.has('-R') ? [b, a] : [a, b],
      normalize: normalizerFor(given),
      style: styleFor(given),
    };
    if (given.has('-z') && !given.has('--name-only', '--name-status')) {
      throw misuse('-z is supported only with --name-only or --name-status');
    }
    if (!/^[ACDMRTU]*$/i.test(given.value('--diff-filter') ?? '')) {
      throw misuse('--diff-filter supports the letters A, C, D, M, R, T and U');
    }
  }

  get isShown(): boolean {
    return this.forms.length > 0;
  }

  /** Whether both a table and a patch are shown, which git sets off from a message by dashes. */
  get isRuledOff(): boolean {
    return this.forms.includes('--stat') && this.forms.includes('--patch');
  }

  /** The pairs as the options have them: reversed, joined by renames and filtered. */
  async select(pairs: readonly FilePair[]): Promise<FilePair[]> {
    const { given } = this;
    const turned = pairs.map((pair) =>
      given.has('-R') ? { path: pair.path, before: pair.after, after: pair.before } : pair,
    );
    const filter = given.value('--diff-filter') ?? '';
    const isKept = (letter: string): boolean =>
      /[A-Z]/.test(filter) ? filter.includes(letter) : !filter.includes(letter.toLowerCase());
    const joined = given.has('--no-renames')
      ? turned
      : await withRenames(turned, similarityFor(given));
    return joined.filter((pair) => isKept(letterOf(pair)));
  }

  /** Raw. */
  async render(pairs: readonly FilePair[]): Promise<string> {
    const shows = (form: string): boolean => this.forms.includes(form);
    if (shows('--name-only') || shows('--name-status')) {
      return toRaw(toBytes(pairs.map((pair) => this.nameLine(pair)).join('')));
    }
    const counts: Count[] = [];
    let patch = '';
    for (const pair of pairs) {
      await this.git.pause();
      if (shows('--stat') || shows('--numstat') || shows('--shortstat')) {
        if (letterOf(pair) !== 'U') counts.push(await countOf(pair, this.options));
      }
      if (shows('--patch')) patch += await this.patch(pair);
    }
    const tables = [
      shows('--numstat') ? counts.map(numstat).join('') : '',
      shows('--stat')
        ? stat(counts, this.given.number('--stat'))
        : shows('--shortstat')
          ? shortstat(counts)
          : '',
      shows('--summary') ? pairs.map(summary).join('') : '',
    ];
    return [tables.join(''), patch].filter(Boolean).join('\n');
  }

  private async patch(pair: FilePair): Promise<string> {
    const { git } = this;
    if (letterOf(pair) === 'U') return toRaw(toBytes(`* Unmerged path ${pair.path}\n`));
    if (pair.renamed && !(await git.mayShow(pair.renamed.from))) return '';
    return (await git.mayShow(pair.path)) ? patchOf(pair, this.options) : '';
  }

  private nameLine(pair: FilePair): string {
    const { path, renamed } = pair;
    const isRaw = this.given.has('-z');
    const name = (of: string): string => (isRaw ? of : this.git.quoted(of));
    const status = renamed
      ? [`R${String(renamed.similarity).padStart(3, '0')}`, name(renamed.from)]
      : [letterOf(pair)];
    const fields = [...(this.forms.includes('--name-only') ? [] : status), name(path)];
    return isRaw ? `${fields.join('\0')}\0` : `${fields.join('\t')}\n`;
  }
}

/** What `commit` and `merge` print of their changes. */
export async function digestOf(pairs: readonly FilePair[], table: typeof stat): Promise<string> {
  const joined = await withRenames(pairs);
  const counts: Count[] = [];
  for (const pair of joined) counts.push(await countOf(pair, { context: 0 }));
  return table(counts) + joined.map(summary).join('');
}

/** In percent. Without the sign the digits are a fraction: `-M9` is `-M90%`. */
function similarityFor(given: Given): number | undefined {
  const written = given.value('--find-renames');
  if (written === undefined) return undefined;
  if (!/^\d+%?$/.test(written))
    throw misuse(`--find-renames expects a percentage, not '${written}'`);
  return written.endsWith('%') ? parseInt(written) : Number(`0.${written}e2`);
}

function styleFor(given: Given): PatchOptions['style'] {
  const name = given.choice('--word-diff', ['plain', 'porcelain', 'none']) ?? 'plain';
  if (!given.has('--word-diff', '--word-diff-regex') || name === 'none') return undefined;
  const regex = given.value('--word-diff-regex');
  return wordStyle(name, regex === undefined ? undefined : compile([regex], 'extended'));
}

function normalizerFor(given: Given): PatchOptions['normalize'] {
  const trimmed = (line: string): string => line.replace(/(?<![ \t\r\n])[ \t\r\n]+$/, '');
  if (given.has('--ignore-all-space')) return (line) => line.replace(/[ \t\r\n]/g, '');
  if (given.has('--ignore-space-change')) return (line) => trimmed(line).replace(/[ \t\r]+/g, ' ');
  if (given.has('--ignore-space-at-eol')) return trimmed;
  return given.has('--ignore-cr-at-eol') ? (line) => line.replace(/\r?\n$/, '') : undefined;
}

// `--word-diff`: the old and the new lines of a change are shown as one text.

type Wrapping = readonly [opening: string, closing: string];

interface Word {
  readonly text: string;
  readonly start: number;
  readonly end: number;
}

/** Without a pattern, a word is a run of anything but white space. */
function wordStyle(name: keyof typeof STYLES, pattern: RE2JS | undefined): LineStyle {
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
