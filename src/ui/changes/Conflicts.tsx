import { TriangleAlert } from 'lucide-react';
import type { ReactNode } from 'react';
import { firstOf } from '../../base/wording';
import type { Change } from '../../fs/change-set';
import { entryOf, isSameEntry, lookup } from '../../fs/tree';
import type { UndoPointSummary } from '../../protocol/history';
import { Fold } from '../controls/Fold';
import { useAgent, usePage } from '../page/context';
import { reveal } from '../page/wording';
import { ChangeDiff } from './ChangeDiff';
import { ChangeRow } from './ChangeList';
import { changesContent } from './describe-change';

const MAX_PATHS_NAMED = 3;

interface HintProps {
  readonly points: readonly UndoPointSummary[];
  /** The changes that are shown, and not yet kept. */
  readonly fresh: readonly Change[];
}

/** Leads to the newest conflict that the user has not settled: by taking its version, or by editing or keeping the file. */
export function ConflictHint({ points, fresh }: HintProps): ReactNode {
  const { view } = usePage();
  const isOpen = ({ path, before }: Change): boolean =>
    fresh.some((change) => change.path === path && isSameEntry(change.after, before));
  const point = points.find(({ conflicts }) => conflicts.some(isOpen));
  if (!point) return null;
  const paths = point.conflicts.filter(isOpen).map(({ path }) => reveal(path));
  return (
    <div className="callout warning">
      <TriangleAlert />
      <p>Another version of {firstOf(paths, MAX_PATHS_NAMED)} was set aside.</p>
      <button className="button small" onClick={() => view.update({ changesShown: point.id })}>
        Show it
      </button>
    </div>
  );
}

/** The versions that an action wrote and that could not be merged, each against the file as it is now. */
export function Conflicts({ conflicts }: { readonly conflicts: readonly Change[] }): ReactNode {
  const { commands, documents, view } = usePage();
  const tree = useAgent((agent) => agent.tree);
  const readOnly = useAgent((agent) => agent.readOnly);
  const open = conflicts
    .map((conflict) => ({ ...conflict, before: entryOf(lookup(tree, conflict.path)) }))
    .filter(({ before, after }) => !isSameEntry(before, after));
  if (open.length === 0) return null;

  async function take(conflict: Change): Promise<void> {
    await documents.flush();
    await commands.takeOtherVersion(conflict);
  }

  return (
    <section aria-label="Set aside">
      <p className="callout warning">
        <TriangleAlert />
        These files had changed in the same place meanwhile, so this version was set aside. Red is
        the file as it is now. Green is this version, which would replace all of it.
      </p>
      <ul>
        {open.map((conflict) => (
          <li key={conflict.path} className="change-list">
            <Fold
              label="Show the diff"
              openByDefault
              row={
                <>
                  <ChangeRow change={conflict} tag="Set aside" />
                  <button
                    className="button small"
                    aria-label={`Use this version of ${reveal(conflict.path)}`}
                    disabled={readOnly}
                    onClick={() => void take(conflict).catch(view.report)}
                  >
                    Use this version
                  </button>
                </>
              }
            >
              {changesContent(conflict) && <ChangeDiff change={conflict} />}
            </Fold>
          </li>
        ))}
      </ul>
    </section>
  );
}
