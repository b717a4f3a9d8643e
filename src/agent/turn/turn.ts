import type { OutgoingMessage, TurnOptions } from '../../session/content/message';
import { Queue } from '../../base/queue';
import { Branch } from '../../fs/branch';
import { newCause, type Cause } from '../../fs/journal';
import type { Browser } from '../../preview/browser';
import type { LiveState, PartialReply } from '../../protocol/protocol';
import type { Search } from '../../search/search';
import type { Question, SessionEvent } from '../../session/events';
import type { SessionLog } from '../../session/log';
import type { Settings } from '../../settings/settings';
import type { Job, Sandbox } from '../../shell/sandbox';
import type { Project } from '../../store/project';
import type { Approvals } from '../gate/approvals';
import { Gate } from '../gate/gate';
import type { Grants } from '../gate/grants';
import type { Knowledge } from '../knowledge/knowledge';
import type { Toolbox } from '../tools/toolbox';
import type { DryRuns } from './dry-run';
import { answersInWords, type Questions } from './questions';

/** An open project, as far as a turn uses it. */
export interface ProjectServices {
  readonly project: Project;
  readonly sandbox: Sandbox;
  readonly search: Search;
  readonly browser: Browser;
}

/** What lasts as long as a project is open, or as long as none is. */
export interface ProjectScope {
  readonly open: ProjectServices | null;
  readonly knowledge: Knowledge;
  readonly toolbox: Toolbox;
  readonly settings: () => Settings;
}

/** How a turn shows what is not in the log yet. */
export interface TurnNotices {
  state(state: Partial<LiveState>): void;
  reply(reply: PartialReply, agent?: string): void;
  output(callId: string, text: string): void;
}

/** Gives the logs of the conversations that are tied to one by attempts. */
export type RelatedLogs = () => Promise<(readonly SessionEvent[])[]>;

/** The messages that the user has written for the running turn. */
export interface Inbox {
  readonly hasSteering: boolean;
  /** Hands each to `deliver`, the oldest first. One that it rejects stays in line. */
  steer(deliver: (message: OutgoingMessage) => Promise<unknown>): Promise<void>;
}

/** What lasts from one message to the model's last word: a gate, a branch, a cause and a Stop. */
export class Turn {
  readonly open: ProjectServices | null;
  readonly settings: () => Settings;
  readonly log: SessionLog;
  readonly relatedLogs: RelatedLogs;
  readonly notices: TurnNotices;
  readonly gate: Gate;
  readonly inbox: Inbox;
  /** The main branch, or a fork of it once a dry run has begun. */
  branch: Branch;
  /** Set if it is a dry run. */
  readonly dryRuns: DryRuns | null;
  readonly cause: Cause;
  readonly signal: AbortSignal;
  /** The jobs that the model ended its turn to wait for. */
  readonly awaitedJobs: Job[] = [];
  /** By call: what stops it alone. */
  readonly stoppers = new Map<string, AbortController>();
  /** Agents take turns to change things, so each prepares on what the last one left. */
  readonly changing = new Queue();
  private readonly questions: Questions;
  private readonly stopper = new AbortController();

  /** @param label What the journal calls it. */
  constructor(
    readonly scope: ProjectScope,
    conversation: {
      log: SessionLog;
      relatedLogs: RelatedLogs;
      notices: TurnNotices;
      grants: Grants;
      approvals: Approvals;
      questions: Questions;
      queue: Inbox;
      dryRuns: DryRuns | null;
    },
    readonly options: TurnOptions,
    label: string,
  ) {
    const { open, settings } = scope;
    const { log, notices, grants, approvals } = conversation;
    this.open = open;
    this.settings = settings;
    this.log = log;
    this.relatedLogs = conversation.relatedLogs;
    this.notices = notices;
    this.inbox = conversation.queue;
    this.questions = conversation.questions;
    this.signal = this.stopper.signal;
    this.gate = new Gate(options, settings, grants, approvals, log);
    this.cause = newCause(label, { conversationId: log.id });
    this.branch = open?.project.main ?? new Branch();
    this.dryRuns = options.dryRun ? conversation.dryRuns : null;
  }

  /** Whether the user has held this turn back: by Stop, Plan mode or a dry run. */
  get isRestrained(): boolean {
    return this.signal.aborted || this.options.plan || this.options.dryRun;
  }

  /** Gives the answers in words. A message that waits for the next step is not kept waiting for them. */
  async ask(callId: string, questions: readonly Question[]): Promise<string> {
    const { inbox, signal } = this;
    const answers = inbox.hasSteering ? null : await this.questions.ask(callId, questions, signal);
    return answersInWords(questions, answers);
  }

  stop(): void {
    this.stopper.abort();
  }
}
