// Comments in a diff's editors: a click on a line's number begins one, and each has a slot below its lines.
import {
  getChunks,
  getOriginalDoc,
  mergeViewSiblings,
  uncollapseUnchanged,
} from '@codemirror/merge';
import { StateEffect, StateField, type Extension, type Range, type Text } from '@codemirror/state';
import {
  Decoration,
  EditorView,
  lineNumbers,
  WidgetType,
  type DecorationSet,
} from '@codemirror/view';
import type { Passage } from '../../session/content/comments';

type Side = Passage['side'];

/** Lines of one side of a diff, counted from 1. Both ends are among them. */
export interface Lines {
  readonly side: Side;
  readonly first: number;
  readonly last: number;
}

/** Where a comment's box goes. */
export interface Slot extends Lines {
  readonly element: HTMLElement;
}

/** The editor whose own document is each side. A unified diff draws its removed lines as widgets. */
export type Sides = Partial<Record<Side, EditorView>>;

const COMMENTED = Decoration.line({ class: 'commented' });
const setSlots = StateEffect.define<DecorationSet>();

const slots = StateField.define({
  create: () => Decoration.none,
  update: (shown, { effects }) => effects.find((effect) => effect.is(setSlots))?.value ?? shown,
  provide: (field) => EditorView.decorations.from(field),
});

class SlotWidget extends WidgetType {
  constructor(private readonly element: HTMLElement) {
    super();
  }

  override eq(other: SlotWidget): boolean {
    return other.element === this.element;
  }

  toDOM(): HTMLElement {
    return this.element;
  }
}

/** @param side The one that the editor's own document is. */
export function commenting(side: Side, onChoose?: (lines: Lines) => void): Extension {
  if (!onChoose) return slots;

  function lineAt(view: EditorView, y: number): Lines {
    const { state, contentDOM, documentTop } = view;
    const { from } = view.lineBlockAtHeight(y - documentTop);
    const removed = [...contentDOM.querySelectorAll('.cm-deletedChunk > .cm-deletedLine')].find(
      (row) => {
        const { top, bottom } = row.getBoundingClientRect();
        return top <= y && y < bottom;
      },
    );
    const chunk = removed && getChunks(state)?.chunks.find(({ endB }) => endB >= from);
    const rows = [...(removed?.parentElement?.querySelectorAll('.cm-deletedLine') ?? [])];
    const line = chunk
      ? getOriginalDoc(state).lineAt(chunk.fromA).number + rows.indexOf(removed)
      : state.doc.lineAt(from).number;
    return { side: chunk ? 'before' : side, first: line, last: line };
  }

  /** A drag over the numbers chooses several lines. */
  function press(view: EditorView, event: Event): boolean {
    if (!(event instanceof MouseEvent) || event.button !== 0) return false;
    const start = lineAt(view, event.clientY);
    function release({ clientY }: MouseEvent): void {
      const end = lineAt(view, clientY);
      const ends = [start.first, (end.side === start.side ? end : start).first];
      onChoose?.({ side: start.side, first: Math.min(...ends), last: Math.max(...ends) });
    }
    addEventListener('mouseup', release, { once: true });
    return true;
  }

  return [
    slots,
    lineNumbers({ domEventHandlers: { mousedown: (view, _, event) => press(view, event) } }),
    EditorView.editorAttributes.of({ class: 'takes-comments' }),
  ];
}

export function showSlots(sides: Sides, all: readonly Slot[]): void {
  for (const side of ['before', 'after'] as const) {
    const view = sides[side];
    if (!view) continue;
    const own = all.filter((slot) => slot.side === side);
    const removed = all.filter((slot) => !sides[slot.side]);
    const ranges = [
      ...own.flatMap((slot) => belowLines(view.state.doc, slot)),
      ...removed.map((slot) => belowRemoved(view, slot)),
    ];
    for (const { from } of ranges) uncollapse(view, from);
    view.dispatch({ effects: setSlots.of(Decoration.set(ranges, true)) });
  }
}

function belowLines(doc: Text, { first, last, element }: Slot): Range<Decoration>[] {
  const end = Math.min(last, doc.lines);
  const lines = Array.from({ length: end - first + 1 }, (_, offset) => doc.line(first + offset));
  return [...lines.map(({ from }) => COMMENTED.range(from)), boxAt(doc.line(end).to, element, 1)];
}

/** Below the hunk's removed lines, or where the other side has the line if it is not among them. */
function belowRemoved({ state }: EditorView, { last, element }: Slot): Range<Decoration> {
  const original = getOriginalDoc(state);
  const { from } = original.line(Math.min(last, original.lines));
  const chunk = getChunks(state)?.chunks.findLast(({ fromA }) => fromA <= from);
  if (chunk && from < chunk.toA) return boxAt(Math.min(chunk.fromB, state.doc.length), element, 0);
  const position = from + (chunk ? chunk.toB - chunk.toA : 0);
  return boxAt(state.doc.lineAt(Math.min(position, state.doc.length)).to, element, 1);
}

function boxAt(position: number, element: HTMLElement, side: number): Range<Decoration> {
  return Decoration.widget({ widget: new SlotWidget(element), block: true, side }).range(position);
}

/** Unfolds the unchanged lines around a position, on both sides, as a click on them would. */
function uncollapse(view: EditorView, position: number): void {
  const { from, to } = view.lineBlockAt(position);
  if (to <= view.state.doc.lineAt(from).to) return;
  view.dispatch({ effects: uncollapseUnchanged.of(from) });
  const { a, b } = mergeViewSiblings(view) ?? {};
  const chunk = getChunks(view.state)?.chunks.findLast(
    ({ toA, toB }) => (view === a ? toA : toB) <= from,
  );
  const shift = chunk ? chunk.toB - chunk.toA : 0;
  if (view === a) b?.dispatch({ effects: uncollapseUnchanged.of(from + shift) });
  else a?.dispatch({ effects: uncollapseUnchanged.of(from - shift) });
}
