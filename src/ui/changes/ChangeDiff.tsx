import { lazy, useCallback, useState, type ReactNode } from 'react';
import type { Change } from '../../fs/change-set';
import type { Hunk } from '../../fs/merge';
import { isSameEntry } from '../../fs/tree';
import { Alert } from '../controls/Alert';
import { Deferred, Loading } from '../controls/Deferred';
import { usePage } from '../page/context';
import { useLoaded, type Loaded } from '../page/use-loaded';
import { ChangedImage } from './ChangedImage';
import type { Comparison } from './compare';
import './changes.css';

const MergeView = lazy(async () => ({ default: (await import('./MergeView')).MergeView }));

interface Props {
  readonly change: Change;
}

function useComparison(change: Change): Loaded<Comparison> {
  const { commands } = usePage();
  // A list that is loaded again brings equal changes, whose diffs must stay as they are.
  const [compared, setCompared] = useState(change);
  if (!isSameEntry(compared.before, change.before) || !isSameEntry(compared.after, change.after)) {
    setCompared(change);
  }
  return useLoaded(
    useCallback(async () => {
      const { compare } = await import('./compare');
      return compare(compared, commands);
    }, [compared, commands]),
  );
}

/** `+added −removed`, for a change of text. */
export function ChangeCounts({ change }: Props): ReactNode {
  const { value } = useComparison(change);
  if (value?.kind === 'described') return <span className="counts hint">no diff</span>;
  if (!value?.counts) return null;
  return (
    <span className="counts">
      <span className="success-text">+{value.counts.added}</span>{' '}
      <span className="danger-text">−{value.counts.removed}</span>
    </span>
  );
}

export function ChangeDiff({
  change,
  onRevert,
}: Props & { readonly onRevert?: (hunk: Hunk) => void }): ReactNode {
  const { value: fresh, error } = useComparison(change);
  // The old diff holds the page's place until the new one is ready. Its hunks no longer apply.
  const [value, setValue] = useState(fresh);
  if (fresh && fresh !== value) setValue(fresh);
  const revert = onRevert && ((hunk: Hunk): void => fresh && onRevert(hunk));
  if (error !== undefined) return <Alert>The diff cannot be shown. {error}</Alert>;
  if (!value) return <Loading />;
  if (value.kind === 'described')
    return (
      <>
        <p className="change-note">{value.description}</p>
        <ChangedImage change={change} />
      </>
    );
  return (
    <>
      {value.notes.map((note) => (
        <p key={note} className="change-note">
          {note}
        </p>
      ))}
      {value.before !== value.after && (
        <Deferred>
          <MergeView
            path={change.path}
            before={value.before}
            after={value.after}
            onRevert={revert}
          />
        </Deferred>
      )}
    </>
  );
}
