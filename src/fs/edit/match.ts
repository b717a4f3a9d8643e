// Finds where an edit's old text stands in a file: exactly, or else despite slips of copying.
import { bodyEnd, bodyStart, contentOf, lineIndexAt, splitLines, type Line } from './lines';

export interface Match {
  readonly start: number;
  readonly end: number;
  /** The lines to put there, without endings. Lazy, since most of many matches are never used. */
  readonly replacement: () => readonly string[];
}

export function exactMatches(text: string, old: string, replacement: string): Match[] {
  const lines = splitLines(replacement).map(contentOf);
  const splitsEnding = (at: number): boolean => text[at - 1] === '\r' && text[at] === '\n';
  // The file's byte order mark stays, even where the edit quotes it.
  const firstOffset = text.startsWith('\uFEFF') ? 1 : 0;
  return occurrences(text, old).map((start) => ({
    start: Math.max(firstOffset, start - Number(splitsEnding(start))),
    end: start + old.length + Number(splitsEnding(start + old.length)),
    replacement: () => lines,
  }));
}

interface Opening {
  readonly start: number;
  /** Absent where the indentation cannot be made to agree. */
  readonly fit: Fit | undefined;
  /** Whether the match starts partway along a line, whose indentation is then not its own. */
  readonly inline: boolean;
}

const hasBody = (line: Line): boolean => line.body !== '';

/**
 * Finds `old` where it differs from the file only in line endings, trailing blanks, a uniform
 * shift or the kind of indentation, the kind of quote, or Unicode form.
 */
export function tolerantMatches(
  text: string,
  lines: readonly Line[],
  old: string,
  replacement: string,
): Match[] {
  const oldLines = splitLines(old);
  const newLines = splitLines(replacement);
  const [head, tail] = [oldLines[0], oldLines.at(-1)];
  const file = fold(lines);
  const needle = fold(oldLines).text;
  const candidates = occurrences(file.text, needle);
  if (!head || !tail || candidates.length === 0) return [];

  const filled = lines.filter(hasBody);
  const wanted = oldLines.filter(hasBody);
  const fitAll = fitter(filled, wanted);
  const fitRest = fitter(filled, wanted.slice(1));
  const likelyTab = spaceStepOf(newLines) ?? spaceStepOf(oldLines);
  const fileTab = spaceStepOf(lines);
  const fileSample = filled.find((line) => line.indent)?.indent ?? '';
  const likeliest = (fits: Fit[]): Fit | undefined =>
    fits.find(({ tab }) => tab === likelyTab) ??
    (fits.every(({ shift }) => shift === 0) ? undefined : fits.find(({ shift }) => shift === 0)) ??
    fits.find(({ tab }) => tab === fileTab) ??
    fits[0];

  const open = (from: number, line: Line, index: number): Opening => {
    if (!hasBody(head)) {
      return { start: from + line.trailing.length, fit: likeliest(fitAll(index)), inline: true };
    }
    const start = from - head.indent.length;
    const literal = start >= line.start && text.startsWith(head.indent, start);
    const unshifted = literal ? fitRest(index + 1).filter(({ shift }) => shift === 0) : [];
    if (from === bodyStart(line) && (unshifted.length === 0 || start === line.start)) {
      return { start: line.start, fit: likeliest(fitAll(index)), inline: false };
    }
    if (unshifted.length > 0) return { start, fit: likeliest(unshifted), inline: true };
    return { start, fit: literal ? likeliest(fitAll(index)) : undefined, inline: true };
  };

  /** Where the match ends. Blanks at the end of `old` are part of it, if the file has them. */
  const close = (to: number, line: Line): number | undefined => {
    if (!hasBody(tail)) return tail.indent && newLines.at(-1)?.body ? to : line.start;
    if (to === bodyEnd(line)) return tail.trailing ? to + line.trailing.length : to;
    return text.startsWith(tail.trailing, to) ? to + tail.trailing.length : undefined;
  };

  const firstBody = needle.search(/[^\n]/);
  return candidates.flatMap((at): Match[] => {
    const [from = -1, to = -1] = [file.origins[at], file.origins[at + needle.length]];
    const [first, last] = [lines[lineIndexAt(lines, from)], lines[lineIndexAt(lines, to)]];
    if (from < 0 || to < 0 || !first || !last) return [];
    const index = lineIndexAt(filled, file.origins[at + firstBody] ?? from);
    const { start, fit, inline } = open(from, first, index);
    const end = close(to, last);
    if (!fit || end === undefined) return [];

    const fitted = (): string[] => {
      const matched = filled.slice(index, index + wanted.length);
      const sample = matched.findLast((line) => line.indent)?.indent ?? fileSample;
      // An indentation that `old` uses becomes the very one that it matched.
      const pairs = wanted.map((line, row) => [line.indent, matched[row]?.indent] as const);
      const known = new Map(pairs.slice(inline && hasBody(head) ? 1 : 0));
      return newLines.map(({ indent, body, trailing }, row) => {
        if (row === 0 && inline) return indent + body + trailing;
        return body && (known.get(indent) ?? reindent(indent, fit, sample)) + body + trailing;
      });
    };
    return [{ start, end, replacement: fitted }];
  });
}

/** A text less its indentation, trailing blanks, and kinds of line ending, quote and Unicode form. */
interface Folded {
  readonly text: string;
  /** For each offset in `text`, and its end, the offset in the source; -1 inside a character. */
  readonly origins: readonly number[];
}

/** A character with its accents, or a Hangul syllable with its vowel and final consonant. */
const CHARACTER = /.[\p{M}\u1160-\u11FF]*/gsu;

function foldCharacter(character: string): string {
  return character.normalize('NFD').replace(/[‘’]/, "'").replace(/[“”]/, '"');
}

function fold(lines: readonly Line[]): Folded {
  const origins: number[] = [];
  const bodies = lines.map((line) => {
    const start = bodyStart(line);
    let { body } = line;
    if (/^\p{ASCII}*$/u.test(body)) {
      for (let at = 0; at < body.length; at++) origins.push(start + at);
    } else {
      body = body.replace(CHARACTER, (character, at: number) => {
        const folded = foldCharacter(character);
        for (let unit = 0; unit < folded.length; unit++) origins.push(unit ? -1 : start + at);
        return folded;
      });
    }
    origins.push(bodyEnd(line));
    return body;
  });
  return { text: bodies.join('\n'), origins };
}

/** The widths that people give a tab, likeliest first. */
const TAB_WIDTHS = [4, 2, 8, 3];

/** How an edit's indentation maps to the file's: add `shift` columns, with tabs `tab` wide. */
interface Fit {
  readonly tab: number;
  readonly shift: number;
}

function widthOf(indent: string, tab: number): number {
  let width = 0;
  for (const blank of indent) width += blank === '\t' ? tab - (width % tab) : 1;
  return width;
}

/** How far each line is indented beyond the one before. A uniform shift leaves these alone. */
function stepsOf(lines: readonly Line[], tab: number): number[] {
  const widths = lines.map((line) => widthOf(line.indent, tab));
  return widths.slice(1).map((width, index) => width - (widths[index] ?? 0));
}

/** The first step by which `lines` indent with spaces, which is what a tab stands for there. */
function spaceStepOf(lines: readonly Line[]): number | undefined {
  const spaced = lines.filter((line) => line.body && !line.indent.includes('\t'));
  return stepsOf(spaced, 1).find((step) => TAB_WIDTHS.includes(step));
}

/** Gives the ways in which `wanted` fits `lines` from an index on. Neither holds blank lines. */
function fitter(lines: readonly Line[], wanted: readonly Line[]): (index: number) => Fit[] {
  const shapes = TAB_WIDTHS.map((tab) => ({
    tab,
    starts: new Set(occurrences(stepsOf(lines, tab), stepsOf(wanted, tab))),
  }));
  return (index) => {
    const [found, first] = [lines[index], wanted[0]];
    return shapes
      .filter(({ starts }) => wanted.length < 2 || starts.has(index))
      .map(({ tab }) => ({
        tab,
        shift: found && first ? widthOf(found.indent, tab) - widthOf(first.indent, tab) : 0,
      }));
  };
}

/** Rewrites an edit's indentation in the manner of `sample`, an indentation from the file. */
function reindent(indent: string, { tab, shift }: Fit, sample: string): string {
  const width = Math.max(0, widthOf(indent, tab) + shift);
  if (!(sample || indent).includes('\t')) return ' '.repeat(width);
  return '\t'.repeat(Math.floor(width / tab)) + ' '.repeat(width % tab);
}

/**
 * Where `needle` starts in `haystack`, overlaps included. This is Knuth-Morris-Pratt, because a
 * loop over `indexOf` is quadratic on repetitive files. An empty needle is found nowhere.
 */
function occurrences<Item>(haystack: ArrayLike<Item>, needle: ArrayLike<Item>): number[] {
  if (needle.length === 0) return [];
  const fallback = new Int32Array(needle.length + 1);
  const advance = (matched: number, item: Item | undefined): number => {
    while (matched > 0 && needle[matched] !== item) matched = fallback[matched] ?? 0;
    return needle[matched] === item ? matched + 1 : 0;
  };
  for (let at = 1; at < needle.length; at++) {
    fallback[at + 1] = advance(fallback[at] ?? 0, needle[at]);
  }

  const starts: number[] = [];
  for (let at = 0, matched = 0; at < haystack.length; at++) {
    matched = advance(matched, haystack[at]);
    if (matched === needle.length) starts.push(at + 1 - matched);
  }
  return starts;
}
