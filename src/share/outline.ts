// What the summary and the scrubber say of a session.
import { diffTrees, type Change } from '../fs/change-set';
import type { BodyOf, EventOf, SessionEvent } from '../session/events';
import { lastWordsOf } from '../session/views/last-words';
import { lastTree, treeAfter, type SharedSession } from './timeline';

export interface Outline {
  readonly requests: readonly EventOf<'user-message'>[];
  /** The main agent's last words. */
  readonly answer: string;
  /** On the files as the conversation left them. */
  readonly verdict: BodyOf<'verification'>;
  readonly changes: readonly Change[];
  /** Those made after the conversation, by hand or in another one. */
  readonly later: readonly Change[];
}

export function outlineOf(session: SharedSession): Outline {
  const { steps } = session;
  const events = steps.map(({ event }) => event);
  const end = treeAfter(session, steps.length);
  return {
    requests: events.filter((event) => event.type === 'user-message'),
    answer: lastWordsOf(events),
    verdict: verdictOf(session),
    changes: diffTrees(treeAfter(session, 0), end),
    later: diffTrees(end, lastTree(session)),
  };
}

function verdictOf({ steps }: SharedSession): Outline['verdict'] {
  const last = steps.findLast(
    ({ event, files }) => event.type === 'verification' || files.length > 0,
  )?.event;
  // A failure that went back to the model stands, if no later check has the last word.
  if (last?.type === 'verification') return { ...last, repair: false };
  const notes = [last ? 'No check ran after the last change.' : 'There was no change to check.'];
  return { type: 'verification', status: 'unverified', notes, repair: false };
}

/** For each position of the scrubber, how many steps lie behind it. Each shows something new. */
export function stopsOf({ steps }: SharedSession): number[] {
  const starts = steps.flatMap(({ event }, index) => (index > 0 && isShown(event) ? index : []));
  return steps.length > 0 ? [0, ...starts, steps.length] : [0];
}

function isShown(event: SessionEvent): boolean {
  if (event.type === 'turn-ended') return event.reason !== 'done';
  return event.type !== 'decision' && event.type !== 'question';
}
