import { TriangleAlert } from 'lucide-react';
import { useCallback, useState, useTransition, type ReactNode } from 'react';
import { firstOf } from '../../base/wording';
import type { Change } from '../../fs/change-set';
import type { RestoreScope } from '../../session/events';
import { ChangeList } from '../changes/ChangeList';
import { useFollowingTree } from '../changes/use-following-tree';
import { Alert } from '../controls/Alert';
import { Loading } from '../controls/Deferred';
import { Modal } from '../controls/Modal';
import { Segments } from '../controls/Segments';
import { useAgent, usePage } from '../page/context';
import { counted, reveal } from '../page/wording';
import { LeavingMessages } from './LeavingMessages';
import { useOtherTurns } from './turn-state';

const MAX_NAMED = 5;

const SCOPES: Record<RestoreScope, string> = {
  both: 'Files and conversation',
  files: 'Files only',
  conversation: 'Conversation only',
};

const EFFECTS: Record<RestoreScope, string> = {
  both: 'The files and the conversation return to how they stood then.',
  files: 'The files return to how they stood then. The conversation stays as it is.',
  conversation: 'The conversation returns to how it stood then. The files stay as they are.',
};

interface Props {
  /** A message, or a restore to take back. */
  readonly eventId: string;
  readonly title: string;
  /** The name of the button that confirms. */
  readonly verb: string;
  readonly scopes: readonly RestoreScope[];
  readonly onRestored?: () => Promise<void>;
  readonly onClose: () => void;
}

export function RestoreDialog({
  eventId,
  title,
  verb,
  scopes,
  onRestored,
  onClose,
}: Props): ReactNode {
  const { commands, documents, actions } = usePage();
  const hasProject = useAgent((agent) => agent.project !== null);
  const [chosen, choose] = useState(scopes[0] ?? 'both');
  const [restoring, startRestoring] = useTransition();
  const { value: changes, error } = useFollowingTree(
    useCallback(async () => {
      await documents.flush();
      return commands.previewRestore(eventId);
    }, [commands, documents, eventId]),
  );
  const canMoveFiles = hasProject && changes !== null;
  const scope = canMoveFiles ? chosen : 'conversation';
  const movesFiles = scope !== 'conversation';

  function restore(): void {
    startRestoring(async () => {
      if (await actions.restore(eventId, scope)) await onRestored?.();
      onClose();
    });
  }

  return (
    <Modal title={title} onDismiss={onClose}>
      <div className={hasProject ? 'modal-body steady' : 'modal-body'}>
        {canMoveFiles && scopes.length > 1 && (
          <Segments
            label="What to restore"
            options={scopes.map((each) => [each, SCOPES[each]])}
            value={scope}
            onChange={choose}
          />
        )}
        <p className="hint">{EFFECTS[scope]} Nothing is erased: you can come back.</p>
        {scope !== 'files' && <LeavingMessages messageId={eventId} />}
        {changes === null && (
          <p className="callout warning">
            The files as they stood here were not saved, so they have no undo point. The Changes tab
            can still revert them.
          </p>
        )}
        {movesFiles && (
          <>
            <WhatStops />
            {error !== undefined && <Alert>{error}</Alert>}
            {error === undefined && !changes && <Loading />}
            {changes?.length === 0 && <p>No file will change.</p>}
            {changes && changes.length > 0 && <OwnChanges eventId={eventId} />}
            {changes && changes.length > 0 && <OnDisk eventId={eventId} changes={changes} />}
            {changes && <ChangeList changes={changes} folded={changes.length > 1} />}
          </>
        )}
      </div>
      <footer className="modal-footer">
        <button className="button" onClick={onClose}>
          Cancel
        </button>
        <button
          className="button primary"
          disabled={(movesFiles && !changes) || restoring}
          onClick={restore}
        >
          {verb}
        </button>
      </footer>
    </Modal>
  );
}

/** The user's own work since, which is easy to forget among the agent's. */
function OwnChanges({ eventId }: Pick<Props, 'eventId'>): ReactNode {
  const { commands } = usePage();
  const since = useAgent(({ events }) => events.find(({ id }) => id === eventId)?.time ?? Infinity);
  const points = useFollowingTree(useCallback(() => commands.listUndoPoints(), [commands])).value;
  const own =
    points?.filter(({ isTurn, isOutside, time }) => !isTurn && !isOutside && time > since) ?? [];
  const labels = [...new Set(own.map(({ label }) => `“${reveal(label)}”`))];
  if (labels.length === 0) return null;
  return (
    <p className="callout warning">
      <TriangleAlert />
      Your own changes since then go too: {firstOf(labels, MAX_NAMED)}.
    </p>
  );
}

/** In a linked folder, the files that move are the user's real ones, and others' work is among them. */
function OnDisk({
  eventId,
  changes,
}: Pick<Props, 'eventId'> & { readonly changes: readonly Change[] }): ReactNode {
  const { commands } = usePage();
  const folder = useAgent((agent) => agent.project?.disk?.name);
  const since = useAgent(({ events }) => events.find(({ id }) => id === eventId)?.time ?? Infinity);
  const outside = useFollowingTree(
    useCallback(
      async () => new Set(folder === undefined ? [] : await commands.changedOutside(since)),
      [commands, folder, since],
    ),
  ).value;
  if (folder === undefined) return null;
  const undone = changes.flatMap(({ path }) => (outside?.has(path) ? reveal(path) : []));
  return (
    <p className="callout warning">
      This changes the files in {reveal(folder)} on disk too.
      {undone.length > 0 &&
        ` It takes back work done outside Sandlark, in ${firstOf(undone, MAX_NAMED)}.`}
    </p>
  );
}

/** Nothing may write while the files move. */
function WhatStops(): ReactNode {
  const turns = useOtherTurns();
  const jobs = useAgent((agent) => agent.jobs.filter((job) => !job.exitCode).length);
  const stopped = [
    ...turns.map(({ title }) => `the turn that is running in “${title}”`),
    ...(jobs > 0 ? [counted(jobs, 'running job')] : []),
  ];
  if (stopped.length === 0) return null;
  return <p className="callout warning">This stops {new Intl.ListFormat('en').format(stopped)}.</p>;
}
