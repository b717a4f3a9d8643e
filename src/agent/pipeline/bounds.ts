import type { PastedImage } from '../../session/content/message';

/** Part of a result. The pipeline takes as many of its lines as fit. */
export interface Section {
  readonly lines: readonly string[];
  /** How to get the rest, given how many whole lines were shown and how much of the next. */
  readonly rest: (lines: number, characters: number) => string;
  readonly image?: PastedImage;
}

/** The most that a model gets of one result, or of one stream of a command: about 8,000 tokens. */
export const MAX_RESULT_LENGTH = 30_000;
/** Room for the note that says how to get the rest. */
const NOTE_LENGTH = 300;

/** Joins sections within the bound. Short ones are whole; long ones share what is left equally. */
export function fitSections(sections: readonly Section[]): string {
  const lengths = sections.map(({ lines }) =>
    lines.reduce((sum, line) => sum + line.length + 1, 0),
  );
  let room = MAX_RESULT_LENGTH;
  let share = room;
  for (const [index, length] of lengths.toSorted((a, b) => a - b).entries()) {
    share = Math.floor(room / (lengths.length - index));
    if (length > share) break;
    room -= length;
  }
  return sections
    .map((section, index) =>
      (lengths[index] ?? 0) <= share ? section.lines.join('\n') : cut(section, share - NOTE_LENGTH),
    )
    .join('\n');
}

function cut({ lines, rest }: Section, room: number): string {
  let whole = 0;
  for (const line of lines) {
    if (line.length + 1 > room) break;
    room -= line.length + 1;
    whole++;
  }
  // A line is split only when it could not be shown whole even by itself.
  const part = whole === 0 ? head(lines[0] ?? '', room) : '';
  return [
    ...lines.slice(0, whole),
    ...(part ? [part] : []),
    `[Capped. ${rest(whole, part.length)}]`,
  ].join('\n');
}

/** Never ends between the halves of a surrogate pair, which providers reject. */
function head(text: string, length: number): string {
  return text.slice(0, length).replace(/[\ud800-\udbff]$/, '');
}

/** Keeps the start and the end, where errors and summaries are. */
export function withoutMiddle(text: string, what: string, limit = MAX_RESULT_LENGTH): string {
  if (text.length <= limit) return text;
  const half = Math.floor((limit - NOTE_LENGTH) / 2);
  const tail = text.slice(-half).replace(/^[\udc00-\udfff]/, '');
  return `${head(text, half)}\n[Capped: the middle of ${what} was left out.]\n${tail}`;
}
