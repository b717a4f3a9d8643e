import type { Change } from '../../fs/change-set';
import type { Hash } from '../../base/hash';
import type { Project } from '../../store/project';
import { newCause } from '../../fs/journal';
import type { EventOf, RestoreScope } from '../events';
import type { SessionLog } from '../log';

/** Stands for the tree's hash in a conversation held with no project open. */
const NO_TREE = '';

interface Destination {
  readonly direction: EventOf<'restored'>['direction'];
  readonly label: string;
  readonly parent: string | null;
  /** `null` if it is not known. */
  readonly tree: Hash | null;
  /** The way back from a restore moves what that restore moved. */
  readonly scope?: RestoreScope;
}

function destinationOf(log: SessionLog, eventId: string): Destination {
  const event = log.branch().find(({ id }) => id === eventId);
  if (event?.type === 'restored') {
    const { left, scope = 'both' } = event;
    const isRedo = event.direction === 'restore';
    return {
      direction: isRedo ? 'redo' : 'restore',
      label: isRedo ? 'Redo' : 'Undo of a redo',
      parent: left.event,
      tree: left.tree,
      scope,
    };
  }
  if (event?.type === 'user-message') {
    return {
      direction: 'restore',
      label: `Restore to before “${event.text}”`,
      parent: event.parent,
      tree: event.tree ?? null,
    };
  }
  throw new Error('That message is no longer part of this conversation.');
}

/** What a restore will move. Throws if the event is not one to go back to. */
export function scopeOf(log: SessionLog, eventId: string, asked: RestoreScope): RestoreScope {
  return destinationOf(log, eventId).scope ?? asked;
}

/** What restoring the files would change now, or `null` if there is no undo point. */
export async function previewRestore(
  log: SessionLog,
  project: Project | null,
  eventId: string,
): Promise<Change[] | null> {
  if (!project) return [];
  const { tree } = destinationOf(log, eventId);
  return tree === null ? null : project.changesTo(tree);
}

/** Goes back to before a message, or to what a restore left. It records where it came from. */
export async function restore(
  log: SessionLog,
  project: Project | null,
  eventId: string,
  asked: RestoreScope,
): Promise<void> {
  const current = project?.cite() ?? NO_TREE;
  const { direction, label, parent, tree, scope = asked } = destinationOf(log, eventId);
  const event = log.events.at(-1)?.id ?? eventId;
  const jump = { type: 'restored', direction, ...(scope !== 'both' && { scope }) } as const;

  if (!project || scope === 'conversation') {
    await log.append({ ...jump, tree: current, left: { event, tree: current } }, parent);
    return;
  }
  if (tree === null) {
    throw new Error(
      'This message has no undo point. Restore the conversation alone, or revert files in Changes.',
    );
  }
  await project.restore(tree, newCause(label), (left, land) =>
    log.append(
      { ...jump, tree, left: { event, tree: left } },
      scope === 'files' ? event : parent,
      land,
    ),
  );
}
