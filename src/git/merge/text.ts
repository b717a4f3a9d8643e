import { editsBetween, type Edit } from '../patch/edits';

export interface MergeLabels {
  readonly ours: string;
  readonly theirs: string;
  /** The side that wins where both changed the same lines. Without one, that is a conflict. */
  readonly favour?: 'ours' | 'theirs';
  /** Set while merge bases are merged with each other. Each level makes the markers longer. */
  readonly depth?: number;
}

/** `union` keeps the lines of both. */
type Settling = Omit<MergeLabels, 'favour'> & { readonly favour?: MergeLabels['favour'] | 'union' };

const MARKER_LENGTH = 7;

type Lines = readonly string[];

/** Git makes one conflict of two that are no more than this many lines apart. */
const MAX_GAP = 3;

/** A stretch of the result. The two sides differ only in a conflict. */
interface Stretch {
  readonly ours: Lines;
  readonly theirs?: Lines;
  /** One side's change, which keeps the conflicts around it apart. */
  readonly isTaken?: true;
}

export function mergeText(
  base: Lines,
  ours: Lines,
  theirs: Lines,
  labels: Settling,
): { text: string; isClean: boolean } {
  const stretches = joined(stretchesOf(base, ours, theirs));
  const newline = ours[0]?.endsWith('\r\n') ? '\r\n' : '\n';
  const block = (lines: Lines): string => lines.join('').replace(/[^\n]$/, `$&${newline}`);
  const marker = (sign: string): string => sign.repeat(MARKER_LENGTH + 2 * (labels.depth ?? 0));
  const texts = stretches.map((stretch) => {
    if (!stretch.theirs) return stretch.ours.join('');
    if (labels.favour === 'union') return block(stretch.ours) + stretch.theirs.join('');
    if (labels.favour) return stretch[labels.favour]?.join('');
    return `${marker('<')} ${labels.ours}${newline}${block(stretch.ours)}${marker('=')}${newline}${block(stretch.theirs)}${marker('>')} ${labels.theirs}${newline}`;
  });
  const isClean = labels.favour !== undefined || stretches.every((stretch) => !stretch.theirs);
  return { text: texts.join(''), isClean };
}

function stretchesOf(base: Lines, ours: Lines, theirs: Lines): Stretch[] {
  const edits = [
    ...editsBetween(base, ours, 'merge').map((edit) => ({ ...edit, isOurs: true })),
    ...editsBetween(base, theirs, 'merge').map((edit) => ({ ...edit, isOurs: false })),
  ].sort((a, b) => a.from - b.from);

  // Edits that overlap or touch are settled together.
  const groups: { from: number; to: number; ours: Edit[]; theirs: Edit[] }[] = [];
  for (const edit of edits) {
    let group = groups.at(-1);
    if (!group || edit.from > group.to) groups.push((group = { ...edit, ours: [], theirs: [] }));
    group.to = Math.max(group.to, edit.to);
    (edit.isOurs ? group.ours : group.theirs).push(edit);
  }

  const stretches = groups.flatMap((group, index): Stretch[] => {
    const side = (lines: Lines, own: readonly Edit[]): Lines | undefined => {
      const [first, last] = [own[0], own.at(-1)];
      if (!first || !last) return undefined;
      return lines.slice(first.newFrom - first.from + group.from, last.newTo + group.to - last.to);
    };
    const before = { ours: base.slice(groups[index - 1]?.to ?? 0, group.from) };
    const [mine, yours] = [side(ours, group.ours), side(theirs, group.theirs)];
    if (mine && yours) return [before, ...narrowed(mine, yours)];
    return [before, { ours: mine ?? yours ?? [], isTaken: true }];
  });
  return [...stretches, { ours: base.slice(groups.at(-1)?.to ?? 0) }];
}

/** Lines on which both sides agree are no conflict. */
function narrowed(ours: Lines, theirs: Lines): Stretch[] {
  const edits = editsBetween(ours, theirs, 'merge');
  const stretches = edits.flatMap(({ from, to, newFrom, newTo }, index) => [
    { ours: ours.slice(edits[index - 1]?.to ?? 0, from) },
    { ours: ours.slice(from, to), theirs: theirs.slice(newFrom, newTo) },
  ]);
  return [...stretches, { ours: ours.slice(edits.at(-1)?.to ?? 0) }];
}

function joined(stretches: readonly Stretch[]): Stretch[] {
  const result: Stretch[] = [];
  for (const stretch of stretches) {
    const last = stretch.theirs
      ? result.findLastIndex(({ theirs, isTaken }) => theirs ?? isTaken)
      : -1;
    const earlier = result[last];
    const gap = earlier ? result.slice(last + 1).flatMap(({ ours }) => ours) : [];
    if (earlier?.theirs && stretch.theirs && gap.length <= MAX_GAP) {
      result.splice(last, Infinity, {
        ours: [...earlier.ours, ...gap, ...stretch.ours],
        theirs: [...earlier.theirs, ...gap, ...stretch.theirs],
      });
    } else result.push(stretch);
  }
  return result;
}
