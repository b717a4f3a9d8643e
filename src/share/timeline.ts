// A shared session as plain data: a conversation, and the files at each point of it.
import type { Origin } from '../store/catalog';
import { EMPTY_TREE, withEntries, type Entry, type Tree } from '../fs/tree';
import type { SessionEvent } from '../session/events';

/** What stands at a path from here on. `null` is nothing. */
export type Placing = readonly [path: string, entry: Entry | null];

export interface Step {
  readonly event: SessionEvent;
  /** How the files moved with this event. */
  readonly files: readonly Placing[];
}

export interface Timeline {
  /** The files before the conversation. */
  readonly start: readonly Placing[];
  readonly steps: readonly Step[];
  /** What has changed in the project since the last step. */
  readonly later: readonly Placing[];
}

/** `changes` holds only the files that changed. */
export type ShareScope = 'full' | 'changes';

export interface SharedSession extends Timeline {
  readonly name: string;
  readonly scope: ShareScope;
  /** Whether the tour's script answered in place of a model. */
  readonly scripted: boolean;
  /** Where the files that a `changes` session lacks can be cloned from. */
  readonly origin?: Origin;
  /** The sender's files that it lacks. Those whose names are private too are only counted. */
  readonly leftOut?: { readonly count: number; readonly paths: readonly string[] };
}

/** The files after the first `count` steps, laid over `base`. */
export function treeAfter({ start, steps }: Timeline, count: number, base = EMPTY_TREE): Tree {
  return withEntries(base, [...start, ...steps.slice(0, count).flatMap((step) => step.files)]);
}

/** The files as they were when the session was shared. */
export function lastTree(timeline: Timeline, base = EMPTY_TREE): Tree {
  return withEntries(treeAfter(timeline, timeline.steps.length, base), timeline.later);
}

export function placingsOf({ start, steps, later }: Timeline): Placing[] {
  return [...start, ...steps.flatMap((step) => step.files), ...later];
}
