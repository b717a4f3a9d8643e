import { FileCode, Undo2 } from 'lucide-react';
import type { ReactNode } from 'react';
import type { Hunk } from '../../fs/merge';
import { lookup } from '../../fs/tree';
import { Fold } from '../controls/Fold';
import { IconButton } from '../controls/IconButton';
import { useAgent, usePage } from '../page/context';
import { reveal } from '../page/wording';
import { ChangeDiff } from './ChangeDiff';
import { ChangeRow } from './ChangeList';
import { changesContent, type ShownChange } from './describe-change';
import { standingOf } from './rows';

interface Props {
  readonly change: ShownChange;
  readonly open: boolean;
  /** With no hunk, the whole file. */
  readonly onRevert: (hunk?: Hunk) => void;
}

export function ChangedFile({ change, open, onRevert }: Props): ReactNode {
  const { actions } = usePage();
  const { path } = change;
  const standing = useAgent((agent) => standingOf(change, agent.tree));
  const exists = useAgent((agent) => lookup(agent.tree, path)?.kind === 'file');
  const isReverted = standing === 'reverted';
  const canRevert = !useAgent((agent) => agent.readOnly) && !isReverted;
  const row = (
    <>
      <ChangeRow change={change} />
      {standing !== 'current' && (
        <span className="tag">{isReverted ? 'Reverted' : 'Changed since'}</span>
      )}
      <IconButton
        icon={FileCode}
        label={`Open ${reveal(path)}`}
        disabled={!exists}
        onClick={() => actions.openFile(path)}
      />
      <IconButton
        icon={Undo2}
        label={`Revert ${reveal(path)}`}
        disabled={!canRevert}
        onClick={() => onRevert()}
      />
    </>
  );
  return (
    <li className="change-list">
      <Fold label="Show the diff" row={row} openByDefault={open && !isReverted}>
        {changesContent(change) && (
          <ChangeDiff change={change} onRevert={canRevert ? onRevert : undefined} />
        )}
      </Fold>
    </li>
  );
}
