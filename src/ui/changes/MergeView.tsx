import { EditorView } from '@codemirror/view';
import {
  use,
  useCallback,
  useEffect,
  useEffectEvent,
  useRef,
  useState,
  type ReactNode,
} from 'react';
import { createPortal } from 'react-dom';
import type { Hunk } from '../../fs/merge';
import { languageOf } from '../editor/code-look';
import { useLoaded } from '../page/use-loaded';
import { useOwnTask } from '../page/use-own-task';
import { showSlots, type Lines, type Sides } from './comment-places';
import type { TextComparison } from './compare';
import { DiffLayout } from './diff-layout';
import { setEditable, showDiff, showProposal, undoAmendment } from './merge-editors';
import type { Amending, Edit } from './review';

/** What can be done with a change that has landed. */
export interface Reviewing {
  readonly onRevert?: (hunk: Hunk) => void;
  readonly onKeep?: (hunk: Hunk) => void;
  readonly onComment?: (lines: Lines) => void;
  /** Each comment's box, with the lines that it goes below. */
  readonly boxes: readonly (Lines & { readonly id: string; readonly box: ReactNode })[];
}

interface Props {
  readonly path: string;
  readonly comparison: TextComparison;
  /** Whether a newer comparison is on its way, so that these lines no longer apply. */
  readonly isStale: boolean;
  readonly reviewing?: Reviewing;
  readonly amending?: Amending;
}

export function MergeView({ path, comparison, isStale, reviewing, amending }: Props): ReactNode {
  const host = useRef<HTMLDivElement>(null);
  const sides = useRef<Sides>({});
  /** What had the focus in the editors that these replace. */
  const focused = useRef<Element>(null);
  const layout = use(DiffLayout);
  // Removed lines are highlighted once, when first drawn, so the language must be there by then.
  const loaded = useLoaded(useCallback(() => languageOf(path), [path])).value;
  // A diff that waits for the user's answer goes first.
  const language = useOwnTask(loaded !== undefined && !amending) ? loaded : undefined;
  const current = useEffectEvent(() => (isStale ? undefined : reviewing));
  const canChoose = reviewing?.onRevert !== undefined;
  const canComment = reviewing?.onComment !== undefined;
  const { onEdit, onDrawn, isEditing = false } = amending ?? {};
  const editSoFar = useEffectEvent((): Edit | undefined => amending?.edit);
  const viewOf = (): EditorView | null => host.current && EditorView.findFromDOM(host.current);

  // React draws each box into an element that outlasts the editors, which only give it its place.
  const [elements] = useState(() => new Map<string, HTMLElement>());
  const slots = (reviewing?.boxes ?? []).map((box) => {
    const element = elements.get(box.id) ?? document.createElement('div');
    elements.set(box.id, element);
    return { ...box, element };
  });
  const placeSlots = useEffectEvent(() => showSlots(sides.current, slots));
  const places = slots.map(({ id, first }) => `${id} ${first}`).join();

  useEffect(() => {
    if (!host.current || !language) return;
    const diff = { ...comparison, parent: host.current, language };
    const { spelling, after } = comparison;
    if (onEdit && spelling && after) {
      const view = showProposal(diff, spelling, editSoFar(), onEdit);
      onDrawn?.();
      return () => view.destroy();
    }
    const shown = showDiff(diff, layout, {
      ...(canComment && { onComment: (lines) => current()?.onComment?.(lines) }),
      ...(canChoose && {
        onRevert: (hunk) => current()?.onRevert?.(hunk),
        onKeep: (hunk) => current()?.onKeep?.(hunk),
      }),
    });
    sides.current = shown.sides;
    placeSlots();
    if (focused.current instanceof HTMLTextAreaElement)
      focused.current.focus({ preventScroll: true });
    onDrawn?.();
    return () => {
      focused.current = diff.parent.querySelector(':focus');
      sides.current = {};
      shown.destroy();
    };
  }, [comparison, language, layout, canChoose, canComment, onEdit, onDrawn]);

  useEffect(() => placeSlots(), [places]);

  useEffect(() => {
    const view = viewOf();
    if (view && onEdit) setEditable(view, isEditing);
  }, [isEditing, language, onEdit]);

  function undo(): void {
    const view = viewOf();
    if (view) undoAmendment(view);
  }

  return (
    <>
      <div ref={host} className="merge-view" />
      {slots.map(({ id, box, element }) => createPortal(box, element, id))}
      {amending?.edit && (
        <p className="change-note amended">
          The file will land as you have left it here.
          <button
            className="button quiet small"
            aria-label="Undo the last amendment"
            onClick={undo}
          >
            Undo
          </button>
        </p>
      )}
    </>
  );
}
