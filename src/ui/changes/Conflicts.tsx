import type { ReactNode } from 'react';
import type { Change } from '../../fs/change-set';
import { entryOf, isSameEntry, lookup } from '../../fs/tree';
import { Fold } from '../controls/Fold';
import { useAgent, usePage } from '../page/context';
import { reveal } from '../page/wording';
import { ChangeDiff } from './ChangeDiff';
import { ChangeRow } from './ChangeList';
import { changesContent } from './describe-change';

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
        These files had changed in the same place meanwhile, so this version was set aside.
      </p>
      <ul>
        {open.map((conflict) => (
          <li key={conflict.path} className="change-list">
            <Fold
              label="Show the diff"
              openByDefault
              row={
                <>
                  <ChangeRow change={conflict} />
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
