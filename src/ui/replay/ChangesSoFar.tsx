import { FileDiff } from 'lucide-react';
import { useMemo, type ReactNode } from 'react';
import { diffTrees } from '../../fs/change-set';
import { treeAfter, type SharedSession } from '../../share/timeline';
import { ChangeList } from '../changes/ChangeList';
import { rowsOf } from '../changes/rows';
import { Empty } from '../controls/Empty';
import { useAgent } from '../page/context';

export function ChangesSoFar({ session }: { readonly session: SharedSession }): ReactNode {
  const tree = useAgent((agent) => agent.tree);
  const start = useMemo(() => treeAfter(session, 0), [session]);
  const changes = useMemo(() => rowsOf(diffTrees(start, tree)), [start, tree]);
  return (
    <div role="group" aria-label="Changes so far" tabIndex={0} className="replay-changes">
      <ChangeList changes={changes} />
      {changes.length === 0 && (
        <Empty icon={FileDiff} title="No changes yet">
          At this point the files are as they were at the start.
        </Empty>
      )}
    </div>
  );
}
