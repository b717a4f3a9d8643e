import { Pencil } from 'lucide-react';
import { memo, useCallback, useState, type ReactNode } from 'react';
import type { Change } from '../../fs/change-set';
import { Fold } from '../controls/Fold';
import { IconButton } from '../controls/IconButton';
import { useStore } from '../page/context';
import { reveal } from '../page/wording';
import { ChangeDiff, useComparison } from './ChangeDiff';
import { ChangeRow, ChangeRows, summaryOf } from './ChangeList';
import { changesContent, type ShownChange } from './describe-change';
import { Review, type Edit } from './review';

/** The review of a list of changes. It starts afresh, unseen, when the list says something else. */
export function useReview(
  changes: readonly Change[],
  { folded = false } = {},
): { review: Review; isDrawn: boolean } {
  const [kept, setKept] = useState(() => new Review(changes, folded));
  const review = kept.isOf(changes) ? kept : new Review(changes, folded);
  if (review !== kept) setKept(review);
  return { review, isDrawn: useStore(review, () => review.isDrawn) };
}

interface Props {
  readonly review: Review;
}

/** Changes that have yet to land, with each file and hunk to accept, reject or edit. */
export function ChangeReview({ review }: Props): ReactNode {
  const { rows } = review;
  const left = useStore(review, (state) => state.left);
  const open = useStore(review, (state) => state.open);
  if (rows.length === 0) return null;
  const rejected = rows.filter(({ path }) => left.has(path)).length;
  return (
    <div key={review.id} className="change-list">
      {rows.length > 1 && (
        <p className="change-summary">
          <input
            type="checkbox"
            aria-label="Accept all"
            checked={rejected === 0}
            ref={(box) => {
              if (box) box.indeterminate = rejected > 0 && rejected < rows.length;
            }}
            onChange={({ target }) => review.acceptAll(target.checked)}
          />
          {summaryOf(rows)}
          {rejected > 0 && `. ${rejected.toLocaleString('en')} rejected`}
        </p>
      )}
      <ChangeRows rows={rows} open={open}>
        {(row) => <ReviewedChange review={review} row={row} />}
      </ChangeRows>
    </div>
  );
}

interface RowProps extends Props {
  readonly row: ShownChange;
}

/** A long list renders at each step of a scroll, when the rows that stay in view need not. */
const ReviewedChange = memo(function ReviewedChange({ review, row }: RowProps): ReactNode {
  const { path } = row;
  const isRejected = useStore(review, ({ left }) => left.has(path));
  const isOpen = useStore(review, ({ open }) => open.has(path));
  const edit = useStore(review, ({ edits }) => edits.get(path));
  const [isEditing, setEditing] = useState(false);
  const onEdit = useCallback(
    (made: Edit | undefined) => review.setEdit(path, made),
    [review, path],
  );
  const onDrawn = useCallback(() => review.markDrawn(path), [review, path]);
  const hasDiff = changesContent(row);
  const tag = isRejected ? 'Rejected' : edit && 'Amended';

  function toggleEditing(): void {
    review.setOpen(path, true);
    setEditing(!isEditing);
  }

  function fold(open: boolean): void {
    review.setOpen(path, open);
    setEditing(false);
  }

  const head = (
    <>
      <input
        type="checkbox"
        aria-label={`Accept ${reveal(path)}`}
        checked={!isRejected}
        onChange={({ target }) => review.accept(row, target.checked)}
      />
      <ChangeRow change={row} tag={tag} />
      {hasDiff && !isRejected && <EditButton row={row} isOn={isEditing} onClick={toggleEditing} />}
    </>
  );
  return (
    <Fold label="Show the diff" row={head} open={isOpen} onToggle={fold}>
      {hasDiff && (
        <div className="proposed" inert={isRejected}>
          <ChangeDiff change={row} amending={{ edit, isEditing, onEdit, onDrawn }} />
        </div>
      )}
    </Fold>
  );
});

interface EditProps {
  readonly row: ShownChange;
  readonly isOn: boolean;
  readonly onClick: () => void;
}

function EditButton({ row, isOn, onClick }: EditProps): ReactNode {
  const { value } = useComparison(row, 'counts');
  if (value?.kind !== 'text' || !value.spelling || [value.before, ''].includes(value.after))
    return null;
  return (
    <IconButton
      icon={Pencil}
      label={`Amend ${reveal(row.path)}`}
      className="quiet small"
      aria-pressed={isOn}
      onClick={onClick}
    />
  );
}
