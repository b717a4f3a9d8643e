import { EditorView } from '@codemirror/view';
import { use, useCallback, useEffect, useEffectEvent, useRef, type ReactNode } from 'react';
import type { Hunk } from '../../fs/merge';
import { languageOf } from '../editor/code-look';
import { useLoaded } from '../page/use-loaded';
import type { TextComparison } from './compare';
import { DiffLayout } from './diff-layout';
import { setEditable, showDiff, showProposal, undoAmendment } from './merge-editors';
import type { Amending, Edit } from './review';

interface Props {
  readonly path: string;
  readonly comparison: TextComparison;
  readonly onRevert?: (hunk: Hunk) => void;
  readonly amending?: Amending;
}

export function MergeView({ path, comparison, onRevert, amending }: Props): ReactNode {
  const host = useRef<HTMLDivElement>(null);
  const layout = use(DiffLayout);
  // Removed lines are highlighted once, when first drawn, so the language must be there by then.
  const language = useLoaded(useCallback(() => languageOf(path), [path])).value;
  const revert = useEffectEvent((hunk: Hunk) => onRevert?.(hunk));
  const canRevert = onRevert !== undefined;
  const { onEdit, onDrawn, isEditing = false } = amending ?? {};
  const editSoFar = useEffectEvent((): Edit | undefined => amending?.edit);
  const viewOf = (): EditorView | null => host.current && EditorView.findFromDOM(host.current);

  useEffect(() => {
    if (!host.current || !language) return;
    const diff = { ...comparison, parent: host.current, language };
    const { spelling, after } = comparison;
    const view =
      onEdit && spelling && after
        ? showProposal(diff, spelling, editSoFar(), onEdit)
        : showDiff(canRevert ? { ...diff, onRevert: (hunk) => revert(hunk) } : diff, layout);
    onDrawn?.();
    return () => view.destroy();
  }, [comparison, language, layout, canRevert, onEdit, onDrawn]);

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
