import { Check, FileCode, MessageSquarePlus, Undo2 } from 'lucide-react';
import { useMemo, useState, type ReactNode } from 'react';
import type { Hunk } from '../../fs/merge';
import { lookup } from '../../fs/tree';
import { lineIn, type Passage } from '../../session/content/comments';
import { Fold } from '../controls/Fold';
import { IconButton } from '../controls/IconButton';
import { useAgent, usePage, useStore } from '../page/context';
import { counted, reveal } from '../page/wording';
import { ChangeDiff, useComparison } from './ChangeDiff';
import { ChangeRow } from './ChangeList';
import type { Lines } from './comment-places';
import { CommentBox } from './Comments';
import { changesContent, type ShownChange } from './describe-change';
import type { Reviewing } from './MergeView';
import type { Notes } from './notes';
import { standingOf } from './rows';

interface Props {
  readonly change: ShownChange;
  readonly notes: Notes;
  readonly open: boolean;
  /** Whether its diff starts from a version that was kept. */
  readonly isSinceKept: boolean;
  /** With no hunk, the whole file. */
  readonly onRevert: (hunk?: Hunk) => void;
  /** Likewise. */
  readonly onKeep: (hunk?: Hunk) => void;
}

export function ChangedFile(props: Props): ReactNode {
  const { change, notes, open, isSinceKept, onRevert, onKeep } = props;
  const { actions } = usePage();
  const { path } = change;
  const standing = useAgent((agent) => standingOf(change, agent.tree));
  const exists = useAgent((agent) => lookup(agent.tree, path)?.kind === 'file');
  const readOnly = useAgent((agent) => agent.readOnly);
  const isReverted = standing === 'reverted';
  const canChoose = !readOnly && !isReverted;
  const { boxes, apart, onComment } = useComments(change, notes);
  const reviewing: Reviewing = {
    boxes,
    ...(!readOnly && { onComment }),
    ...(canChoose && { onRevert, onKeep }),
  };

  const row = (
    <>
      <ChangeRow change={change} />
      {boxes.length > 0 && <span className="tag">{counted(boxes.length, 'comment')}</span>}
      {isSinceKept && <span className="tag">Partly kept</span>}
      {standing !== 'current' && (
        <span className="tag">{isReverted ? 'Reverted' : 'Changed since'}</span>
      )}
      <IconButton
        icon={MessageSquarePlus}
        label={`Comment on ${reveal(path)}`}
        disabled={readOnly}
        onClick={() => notes.begin(path)}
      />
      <IconButton
        icon={FileCode}
        label={`Open ${reveal(path)}`}
        disabled={!exists}
        onClick={() => actions.openFile(path)}
      />
      <IconButton
        icon={Undo2}
        label={`Revert ${reveal(path)}`}
        disabled={!canChoose}
        onClick={() => onRevert()}
      />
      <IconButton
        icon={Check}
        label={`Keep ${reveal(path)}`}
        disabled={!canChoose}
        onClick={() => onKeep()}
      />
    </>
  );
  return (
    <li className="change-list">
      <Fold
        label="Show the diff"
        row={row}
        openByDefault={(open && !isReverted) || boxes.length > 0}
      >
        {changesContent(change) && <ChangeDiff change={change} reviewing={reviewing} />}
      </Fold>
      {apart}
    </li>
  );
}

interface FileComments extends Required<Pick<Reviewing, 'boxes' | 'onComment'>> {
  /** Those on the whole file, and those whose lines are not in this diff. */
  readonly apart: ReactNode;
}

function useComments(change: ShownChange, notes: Notes): FileComments {
  const all = useStore(notes, ({ comments }) => comments);
  const { value, error } = useComparison(change, 'counts');
  // While a newer diff is made the boxes stay in the old one, so that typing in them goes on.
  const [compared, setCompared] = useState({ change, comparison: value });
  if (value && value !== compared.comparison) setCompared({ change, comparison: value });
  const { comparison } = compared;
  const texts = useMemo(() => {
    if (comparison?.kind !== 'text' || comparison.before === comparison.after) return null;
    return { before: comparison.before.split('\n'), after: comparison.after.split('\n') };
  }, [comparison]);

  function versionOf(side: Passage['side']): { hash: string; lines: string[] } | null {
    const entry = compared.change[side];
    return texts && entry?.kind === 'file' && entry.size > 0
      ? { hash: entry.hash, lines: texts[side] }
      : null;
  }

  function onComment({ side, first, last }: Lines): void {
    const version = versionOf(side);
    if (!version) return;
    const quote = version.lines.slice(first - 1, last);
    notes.begin(change.path, { side, hash: version.hash, line: first, quote });
  }

  const boxes: Reviewing['boxes'][number][] = [];
  const apart: ReactNode[] = [];
  for (const comment of all.filter(({ path }) => path === change.path)) {
    const { id, passage } = comment;
    const version = passage && versionOf(passage.side);
    const line = (version && lineIn(passage, version)) ?? undefined;
    const box = <CommentBox key={id} notes={notes} comment={comment} line={line} />;
    if (passage && line !== undefined) {
      boxes.push({
        id,
        box,
        side: passage.side,
        first: line,
        last: line + passage.quote.length - 1,
      });
    } else if (!passage || comparison || error !== undefined) apart.push(box);
  }
  return { boxes, apart, onComment };
}
