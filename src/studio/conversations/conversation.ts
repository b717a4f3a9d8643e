import type { ChangeSet } from '../../fs/change-set';
import { messageOf } from '../../base/errors';
import type { Job } from '../../shell/sandbox';
import { opensTurn, type BodyOf, type SessionEvent } from '../../session/events';
import type { OutgoingMessage, TurnOptions } from '../../session/content/message';
import { tellOfActivity } from '../../agent/context/activity';
import { DryRuns } from '../../agent/turn/dry-run';
import { Approvals } from '../../agent/gate/approvals';
import { Grants } from '../../agent/gate/grants';
import { MessageQueue, type QueueStore } from './message-queue';
import type { Model } from '../../agent/models/model';
import { resultOf } from '../../agent/pipeline/result';
import type { Toolbox } from '../../agent/tools/toolbox';
import { answersInWords, Questions } from '../../agent/turn/questions';
import { compact, runTurn } from '../../agent/turn/run';
import { Turn, type ProjectScope } from '../../agent/turn/turn';
import { verifyAgain } from '../../agent/verification/verifier';
import type { SessionLog } from '../../session/log';
import { openQuestionOf } from '../../session/views/question';
import type { Notices } from '../notices';

const ORDINARY: TurnOptions = { plan: false, dryRun: false };

/** An open conversation. It runs one turn at a time, and its grants end with it. */
export class Conversation {
  readonly grants: Grants;
  readonly approvals: Approvals;
  readonly questions: Questions;
  readonly queue: MessageQueue;
  readonly dryRuns: DryRuns | null;
  /** The turn that is running. */
  turn: Turn | null = null;
  private idle: Promise<void> = Promise.resolve();
  /** The jobs whose reports will wake the model. */
  private readonly awaited = new Set<Job>();

  constructor(
    readonly scope: ProjectScope & { readonly toolbox: Toolbox },
    readonly log: SessionLog,
    queued: QueueStore,
    readonly notices: Notices,
    readonly model: () => Promise<Model>,
    readonly relatedLogs = (): Promise<(readonly SessionEvent[])[]> => Promise.resolve([]),
  ) {
    this.dryRuns = scope.open && new DryRuns(scope.open.project, scope.open.sandbox, log);
    this.grants = new Grants((grants) => notices.state({ grants }));
    this.approvals = new Approvals((approval) => notices.state({ approval }));
    this.questions = new Questions(log, (asking) => notices.state({ asking }));
    this.queue = new MessageQueue(
      queued,
      (message) => this.send(message),
      (queue) => notices.state({ queue }),
    );
  }

  /** Whether a turn runs, or a job or a queued message is to start one. */
  get isAtWork(): boolean {
    return this.turn !== null || this.awaited.size > 0 || !this.queue.isEmpty;
  }

  /**
   * Resolves once the message is in the log or, during a turn, in the queue. The turn runs on.
   *
   * @param steers Whether a running turn is to read it at its next step.
   */
  async send(message: OutgoingMessage, steers = false): Promise<void> {
    if (this.turn) {
      // A turn cannot change its mode, so a message that asks for another gets a turn of its own.
      const { plan, dryRun } = this.turn.options;
      const joins = steers && message.options.plan === plan && message.options.dryRun === dryRun;
      if (joins) this.questions.settle(null);
      return this.queue.add(message, joins);
    }
    this.queue.release();
    await this.start(() => this.scope.knowledge.eventFor(message), message.options, message.text);
  }

  /** Starts the turn for a message that is already the last in its log. */
  answerLast(options: TurnOptions, label: string): Promise<void> {
    return this.occupy(options, label, this.model, (turn, model) => this.finish(turn, model));
  }

  /** Answers the model's questions. If a reload has ended their turn, it goes on from them. */
  async answerQuestions(callId: string, answers: readonly string[]): Promise<void> {
    const events = this.log.branch();
    const asked = openQuestionOf(events);
    if (asked?.callId !== callId) throw new Error('Those questions are no longer open.');
    if (this.questions.isWaiting) {
      this.questions.settle(answers);
      return;
    }

    this.queue.release();
    const text = answersInWords(asked.questions, answers);
    const opening = events.findLast(opensTurn);
    const message = opening?.type === 'user-message' ? opening : { ...ORDINARY, text: 'Answers' };
    const open = async (): Promise<Model> => {
      const model = await this.model();
      const result = resultOf('done', await this.scope.knowledge.secrets.hide(text));
      await this.log.append({ type: 'tool-result', callId, ...result });
      return model;
    };
    const options = { plan: message.plan, dryRun: message.dryRun };
    await this.occupy(options, message.text, open, (turn, model) => this.finish(turn, model));
  }

  /** Also ends the wait for any job. Resolves when the turn's last event is stored. */
  async stop(): Promise<void> {
    this.awaited.clear();
    this.queue.hold();
    this.turn?.stop();
    await this.idle;
  }

  async close(): Promise<void> {
    await this.stop();
    await this.dryRuns?.close();
    await this.log.close();
  }

  async settleProposal(...settling: Parameters<DryRuns['settle']>): Promise<ChangeSet | null> {
    this.assertIdle();
    return (await this.dryRuns?.settle(...settling)) ?? null;
  }

  /** Resolves once the summary is under way. Like a turn, it can be stopped, and messages wait. */
  async compact(): Promise<void> {
    await this.occupy(ORDINARY, '', this.model, (turn, model) =>
      compact(turn, model, this.scope.toolbox).catch(this.report),
    );
  }

  /** Resolves once the check is under way. It needs no model. */
  async verifyAgain(): Promise<void> {
    const nothing = (): Promise<void> => Promise.resolve();
    await this.occupy(ORDINARY, 'Run the check again', nothing, (turn) =>
      verifyAgain(turn).catch(this.report),
    );
  }

  private assertIdle(): void {
    if (this.turn) throw new Error('A turn is still running. Wait for it, or stop it first.');
  }

  private async start(
    opening: () => Promise<BodyOf<'user-message'>> | BodyOf<'job-report'>,
    options: TurnOptions,
    label: string,
  ): Promise<void> {
    // With no usable model the message is not taken, so it stays in the message box.
    const open = async (): Promise<Model> => {
      const model = await this.model();
      const event = await opening();
      await tellOfActivity(this.scope, this.log);
      await this.log.append({ ...event, tree: this.scope.open?.project.cite() });
      return model;
    };
    await this.occupy(options, label, open, (turn, model) => this.finish(turn, model));
  }

  /** Resolves after `open`, and stays busy until `work` is done. */
  private async occupy<Opened>(
    options: TurnOptions,
    label: string,
    open: () => Promise<Opened>,
    work: (turn: Turn, opened: Opened) => Promise<void>,
  ): Promise<void> {
    this.assertIdle();
    const { notices } = this;
    const turn = new Turn(this, options, label);
    this.turn = turn;
    notices.state({ busy: true });

    const opened = open();
    this.idle = opened
      .then(
        (value) => work(turn, value),
        () => this.queue.hold(),
      )
      .finally(() => {
        this.turn = null;
        notices.state({ busy: false, reply: null, running: null });
        this.queue.advance().catch(this.report);
      });
    await opened;
  }

  private readonly report = (error: unknown): void =>
    this.notices.send({ type: 'problem', message: messageOf(error) });

  private async finish(turn: Turn, model: Model): Promise<void> {
    const ending = await runTurn(turn, model, this.scope.toolbox).catch(this.report);
    if (ending?.reason !== 'done') this.queue.hold();
    // A job wakes the model with every tool in hand, so only after an ordinary turn that ended well.
    if (ending?.reason !== 'done' || turn.isRestrained) this.awaited.clear();
    else for (const job of turn.awaitedJobs) this.wakeFor(job).catch(this.report);
  }

  private async wakeFor(job: Job): Promise<void> {
    this.awaited.add(job);
    const report = await this.scope.open?.sandbox.jobs.settled(job.pid);
    const log = await this.scope.knowledge.secrets.hide(report?.log ?? '');
    while (this.turn) await this.idle;
    if (!this.awaited.delete(job) || !report) return;
    await this.start(
      () => ({ type: 'job-report', pid: job.pid, line: job.line, ...report, log }),
      ORDINARY,
      this.log.branch().findLast((event) => event.type === 'user-message')?.text ?? job.line,
    );
  }
}
