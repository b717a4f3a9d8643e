import type { OutgoingMessage, TurnOptions } from '../../session/content/message';
import { Queue } from '../../base/queue';
import { Branch } from '../../fs/branch';
import { newCause, type Cause } from '../../fs/journal';
import type { Browser } from '../../preview/browser';
import type { LiveState, PartialReply } from '../../protocol/protocol';
import type { Search } from '../../search/search';
import type { BodyOf, Question, SessionEvent } from '../../session/events';
import type { SessionLog } from '../../session/log';
import type { Settings } from '../../settings/settings';
import type { Job, Sandbox } from '../../shell/sandbox';
import type { Project } from '../../store/project';
import type { Approvals } from '../gate/approvals';
import { Gate } from '../gate/gate';
import type { Grants } from '../gate/grants';
import type { Knowledge } from '../knowledge/knowledge';
import { callIdsIn } from './call-ids';
import type { DryRuns } from './dry-run';
import { answersInWords, type Questions } from './questions';

export type Ending = Omit<BodyOf<'turn-ended'>, 'type'>;

/** The app and the open project, as far as the agent uses them. `studio` has the objects. */
export interface ProjectScope {
  readonly app: {
    readonly settings: () => Settings;
    readonly search: Search;
    readonly browser: Browser;
  };
  readonly open: { readonly project: Project; readonly sandbox: Sandbox } | null;
  readonly knowledge: Knowledge;
}

/** A conversation, as far as its turns use it. */
interface Conversation {
  readonly scope: ProjectScope;
  readonly log: SessionLog;
  /** Gives the logs of the conversations that are tied to it by attempts. */
  readonly relatedLogs: () => Promise<(readonly SessionEvent[])[]>;
  readonly grants: Grants;
  readonly approvals: Approvals;
  readonly questions: Questions;
  readonly dryRuns: DryRuns | null;
  /** How a turn shows what is not in the log yet. */
  readonly notices: {
    state(state: Partial<LiveState>): void;
    reply(reply: PartialReply, agent?: string): void;
    output(callId: string, text: string): void;
  };
  /** The messages that the user has written for the running turn. */
  readonly queue: {
    readonly hasSteering: boolean;
    /** Hands each to `deliver`, the oldest first. One that it rejects stays in line. */
    steer(deliver: (message: OutgoingMessage) => Promise<unknown>): Promise<void>;
  };
}

/** What lasts from one message to the model's last word: a gate, a branch, a cause and a Stop. */
export class Turn {
  readonly open: ProjectScope['open'];
  readonly knowledge: Knowledge;
  readonly settings: () => Settings;
  readonly log: SessionLog;
  readonly gate: Gate;
  /** The main branch, or a fork of it once a dry run has begun. */
  branch: Branch;
  readonly cause: Cause;
  readonly signal: AbortSignal;
  /** The jobs that the model ended its turn to wait for. */
  readonly awaitedJobs: Job[] = [];
  /** By call: what stops it alone. */
  readonly stoppers = new Map<string, AbortController>();
  /** Agents take turns to change things, so each prepares on what the last one left. */
  readonly changing = new Queue();
  /** The call ids that the conversation has used. */
  readonly callIds: Set<string>;
  private readonly stopper = new AbortController();

  /** @param label What the journal calls it. */
  constructor(
    readonly conversation: Conversation,
    readonly options: TurnOptions,
    label: string,
  ) {
    const { scope, log, grants, approvals } = conversation;
    this.open = scope.open;
    this.knowledge = scope.knowledge;
    this.settings = scope.app.settings;
    this.log = log;
    this.callIds = callIdsIn(log.events);
    this.signal = this.stopper.signal;
    this.gate = new Gate(options, this.settings, grants, approvals, log);
    this.cause = newCause(label, { conversationId: log.id });
    this.branch = this.open?.project.main ?? new Branch();
  }

  /** Whether the user has held this turn back: by Stop, Plan mode or a dry run. */
  get isRestrained(): boolean {
    return this.signal.aborted || this.options.plan || this.options.dryRun;
  }

  /** Gives the answers in words. A message that waits for the next step is not kept waiting for them. */
  async ask(callId: string, questions: readonly Question[]): Promise<string> {
    const { queue, questions: asking } = this.conversation;
    const answers = queue.hasSteering ? null : await asking.ask(callId, questions, this.signal);
    return answersInWords(questions, answers);
  }

  stop(): void {
    this.stopper.abort();
  }
}
