import type { Change } from '../../fs/change-set';
import type { Workspace } from '../../fs/workspace';
import type { Browser } from '../../preview/browser';
import type { Job, Sandbox } from '../../shell/sandbox';
import type { Search } from '../../search/search';
import type { BodyOf } from '../../session/events';
import type { Settings } from '../../settings/settings';
import type { Gate } from '../gate/gate';
import type { ToolSession } from '../tools/session';

/** What the pipeline has even with no project open. */
export interface SessionSurroundings {
  readonly gate: Gate;
  readonly session: ToolSession;
  /** The turn's Stop. */
  readonly signal: AbortSignal;
  readonly settings: () => Settings;
  readonly dryRun: boolean;
  /** Shows a call as running. The signal that it gives is the call's own Stop. */
  readonly onRunning: (callId: string) => AbortSignal;
}

/** What the pipeline acts on and through, for one turn. */
export interface Surroundings extends SessionSurroundings {
  /** Records the turn's checkpoint before its first commit. In a dry run it is a scratch tree. */
  readonly workspace: Workspace;
  readonly sandbox: Sandbox;
  readonly search: Search;
  readonly browser: Browser;
  readonly onOutput: (callId: string, text: string) => void;
  readonly onJob: (job: StartedJob) => Promise<void>;
}

export interface StartedJob extends Job {
  /** Whether the model yields its turn to wait for it. */
  readonly isAwaited: boolean;
  /** All that its line has changed so far. */
  readonly changes: () => readonly Change[];
}

/** A call that has been validated and prepared. */
export interface PreparedCall {
  readonly callId: string;
  readonly tool: string;
  readonly why: string;
  /** The paths that its arguments name, before and after symlinks. */
  readonly paths: readonly string[];
}

export type Result = Omit<BodyOf<'tool-result'>, 'type' | 'callId' | 'agent'>;

export function resultOf(
  outcome: Result['outcome'],
  text: string,
  changes: readonly Change[] = [],
): Result {
  return { outcome, text, changes };
}

export const DRY_RUN_NOTE = '[Dry run: this changed only a scratch copy of the project.]';
