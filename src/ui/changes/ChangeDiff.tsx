import { lazy, useEffect, useState, type ReactNode } from 'react';
import { messageOf } from '../../base/errors';
import type { Change } from '../../fs/change-set';
import { isSameEntry } from '../../fs/tree';
import { Alert } from '../controls/Alert';
import { Deferred, Loading } from '../controls/Deferred';
import { usePage } from '../page/context';
import type { Loaded } from '../page/use-loaded';
import { ChangedImage } from './ChangedImage';
import type { Comparison } from './compare';
import type { Purpose } from './comparer';
import { LAST_BREAK_NOTE } from './describe-change';
import type { Reviewing } from './MergeView';
import type { Amending } from './review';
import './changes.css';

const MergeView = lazy(async () => ({ default: (await import('./MergeView')).MergeView }));

interface Props {
  readonly change: Change;
}

export function useComparison(change: Change, purpose: Purpose): Loaded<Comparison> {
  const { comparer } = usePage();
  // A list that is loaded again brings equal changes, whose diffs must stay as they are.
  const [loaded, setLoaded] = useState<Loaded<Comparison> & { readonly of: Change }>({
    of: change,
  });
  const { of } = loaded;
  const isSame = isSameEntry(of.before, change.before) && isSameEntry(of.after, change.after);
  if (!isSame) setLoaded({ of: change });

  useEffect(() => {
    const interest = new AbortController();
    const { signal } = interest;
    void comparer()
      .then((ready) => ready.compare(of, purpose, signal))
      .then(
        (value) => ({ value }),
        (error: unknown) => ({ error: messageOf(error) }),
      )
      .then((outcome) => {
        if (!signal.aborted) setLoaded({ of, ...outcome });
      });
    return () => interest.abort();
  }, [of, purpose, comparer]);
  return isSame ? loaded : {};
}

/** `+added −removed`, for a change of text. */
export function ChangeCounts({ change }: Props): ReactNode {
  const { value } = useComparison(change, 'counts');
  if (value?.kind === 'described') return <span className="counts hint">no diff</span>;
  if (!value?.counts) return null;
  return (
    <span className="counts">
      <span className="success-text">+{value.counts.added}</span>{' '}
      <span className="danger-text">−{value.counts.removed}</span>
    </span>
  );
}

interface DiffProps extends Props {
  readonly reviewing?: Reviewing;
  /** Given if the change is only proposed, and so can be amended. */
  readonly amending?: Amending;
}

export function ChangeDiff({ change, reviewing, amending }: DiffProps): ReactNode {
  const { value: fresh, error } = useComparison(change, 'diff');
  // The old diff holds the page's place until the new one is ready. Its hunks no longer apply.
  const [value, setValue] = useState(fresh);
  if (fresh && fresh !== value) setValue(fresh);

  const isInWords = value && (value.kind === 'described' || value.before === value.after);
  const onDrawn = amending?.onDrawn;
  useEffect(() => {
    if (isInWords) onDrawn?.();
  }, [isInWords, onDrawn]);

  if (error !== undefined) return <Alert>The diff cannot be shown. {error}</Alert>;
  if (!value) return <Loading />;
  if (value.kind === 'described')
    return (
      <>
        <p className="change-note">{value.description}</p>
        <ChangedImage change={change} />
      </>
    );
  // An amendment keeps the proposal's encoding and endings, but may move its last line break.
  const notes = value.notes.filter((note) => !(amending?.edit && note.startsWith(LAST_BREAK_NOTE)));
  return (
    <>
      {notes.map((note) => (
        <p key={note} className="change-note">
          {note}
        </p>
      ))}
      {!isInWords && (
        <Deferred>
          <MergeView
            path={change.path}
            comparison={value}
            isStale={!fresh}
            reviewing={reviewing}
            amending={amending}
          />
        </Deferred>
      )}
    </>
  );
}
