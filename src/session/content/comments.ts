// The user's comments on a diff, and the message that they make.
import { z } from 'zod';
import { withoutMentions } from './mentions';

/** A longer quote loses its middle, and a longer line its end. The model can read the file. */
const MAX_QUOTED_LINES = 20;
const MAX_QUOTED_LENGTH = 300;

const passageSchema = z.object({
  /** `before` for lines that the diff removes. */
  side: z.enum(['before', 'after']),
  /** Of the version that was shown. */
  hash: z.string(),
  /** The number of its first line there, from 1. */
  line: z.number(),
  quote: z.array(z.string()).readonly(),
});

/** A stored format: add to it, never change it. */
export const commentSchema = z.object({
  id: z.string(),
  path: z.string(),
  /** Absent for a comment on the whole file. */
  passage: passageSchema.optional(),
  text: z.string(),
});

export type Passage = Readonly<z.infer<typeof passageSchema>>;
export type ReviewComment = Readonly<z.infer<typeof commentSchema>>;

/** The line at which a passage starts in a version of its file. `null` if it is gone, or could be any of several. */
export function lineIn(
  { hash, line, quote }: Passage,
  version: { readonly hash: string; readonly lines: readonly string[] },
): number | null {
  if (hash === version.hash) return line;
  const { lines } = version;
  const startsAt = (at: number): boolean =>
    quote.every((each, offset) => lines[at + offset] === each);
  const [only = null, other] = lines.flatMap((_, at) => (startsAt(at) ? at + 1 : []));
  return other === undefined ? only : null;
}

/** `line 3` or `lines 3-5`. */
export function rangeOf({ line, quote }: Passage): string {
  return quote.length > 1 ? `lines ${line}-${line + quote.length - 1}` : `line ${line}`;
}

/** A comment as it is sent. */
export interface PlacedComment extends ReviewComment {
  /** Where its passage starts in the file as it is now. */
  readonly lineNow: number | null;
  /** The lines of its passage that the model may see. */
  readonly shown: readonly string[];
}

export function messageFrom(comments: readonly PlacedComment[]): string {
  const lineOf = ({ lineNow, passage }: PlacedComment): number => lineNow ?? passage?.line ?? 0;
  const parts = comments
    .toSorted((a, b) => (a.path === b.path ? lineOf(a) - lineOf(b) : a.path < b.path ? -1 : 1))
    .map((comment) => {
      const quoted = [placeOf(comment), ...shortened(comment.shown).map((line) => `> ${line}`)];
      return `${withoutMentions(quoted.join('\n'))}\n${comment.text.trim()}`;
    });
  return ['My comments on the changes:', ...parts].join('\n\n');
}

function placeOf({ path, passage, lineNow }: PlacedComment): string {
  if (!passage) return `${path}:`;
  if (lineNow !== null) return `${path}, ${rangeOf({ ...passage, line: lineNow })}:`;
  const fate = passage.side === 'before' ? 'removed' : 'changed since';
  return `${path}, formerly ${rangeOf(passage)} (${fate}):`;
}

function shortened(lines: readonly string[]): string[] {
  const half = MAX_QUOTED_LINES / 2;
  const left = lines.length - MAX_QUOTED_LINES;
  const kept =
    left > 1 ? [...lines.slice(0, half), `[${left} more lines]`, ...lines.slice(-half)] : lines;
  return kept.map((line) =>
    line.length > MAX_QUOTED_LENGTH ? `${line.slice(0, MAX_QUOTED_LENGTH).toWellFormed()}…` : line,
  );
}
