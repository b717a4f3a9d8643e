import type { ChangeSet } from '../../fs/change-set';
import { StaleError } from '../../fs/errors';
import { NetChanges } from '../../fs/net-changes';
import { ProjectCopy } from '../../fs/workspace';
import type { Line, Rehearsal } from '../../shell/sandbox';
import type { Level } from '../../settings/custom-tools';
import { describeCommand } from '../gate/classify/describe';
import type { Evidence, Question } from '../gate/gate';
import { grantForClass } from '../gate/grants';
import { classifyCommand } from '../gate/tiers';
import type { CommandAction } from '../tools/tool';
import { DRY_RUN_NOTE, resultOf, type PreparedCall, type Result, type Surroundings } from './call';
import { forTheLog, OutputTape, reportOn, type FinishedLine } from './command-report';
import { guardFor, type Enforce, type Limits } from './line-guard';

const DEFAULT_TIMEOUT_S = 60;
/** Also the default for a line that uses the network, as an install does. */
const MAX_TIMEOUT_S = 600;
/** The user is waiting for the card. */
const REHEARSAL_MS = 1000;

const DROPPED = '[This tool may only read, so what it changed in the project was dropped.]';

type Rehearsed = FinishedLine & { readonly changeSet: ChangeSet };

export function performCommand(
  action: CommandAction,
  call: PreparedCall,
  around: Surroundings,
): Promise<Result> {
  return new CommandCall(action, call, around).perform();
}

/** A tool of the user's own is asked about by its level, and granted by its name. */
function rowOf(
  level: Level,
  tool: string,
  isCritical: boolean,
): Pick<Question, 'class' | 'tier' | 'grant'> {
  const tier = isCritical ? 'critical' : 'heavy';
  return {
    class: level,
    tier: level === 'shell' ? tier : undefined,
    grant: grantForClass({ class: 'custom', tool }),
  };
}

/** One shell line on its way through the gate. */
class CommandCall {
  private readonly question: Question;
  private readonly limits: Limits;
  private readonly timeoutMs: number;
  /** What the card showed, if it showed a rehearsal. */
  private shown: Rehearsed | null = null;

  constructor(
    private readonly action: CommandAction,
    call: PreparedCall,
    private readonly around: Surroundings,
  ) {
    const { line, cwd, timeoutS, level, standsFor } = action;
    const { tier, reason } = classifyCommand(line, cwd);
    const { commands, hosts, variables, irreversible } = describeCommand(line);
    // The `node -e` that carries a script is not held against it.
    const isCritical = tier === 'critical' && standsFor === undefined;
    const facts = {
      target: standsFor ?? `$ ${line}`,
      cwd: cwd || undefined,
      tierReason: !level || isCritical ? reason : undefined,
      variables,
      irreversible,
    };
    this.question = {
      ...call,
      class: 'shell',
      tier,
      ...(level && rowOf(level, call.tool, isCritical)),
      commands,
      hosts,
      network: irreversible,
      targets: [standsFor ?? line],
      identity: JSON.stringify([cwd, line]),
      evidence: async () => ({ ...facts, ...(await this.rehearseForCard()) }),
    };
    this.limits = level
      ? { tier: tier === 'light' ? 'heavy' : tier, readOnly: level === 'read' }
      : { tier, readOnly: tier === 'light' };
    const defaultS = irreversible ? MAX_TIMEOUT_S : DEFAULT_TIMEOUT_S;
    this.timeoutMs = Math.min(timeoutS ?? defaultS, MAX_TIMEOUT_S) * 1000;
  }

  async perform(): Promise<Result> {
    const { gate, dryRun, signal } = this.around;
    for (let isRepeat = false; ; isRepeat = true) {
      const refusal = await gate.decide(this.question, isRepeat);
      if (refusal) return resultOf('denied', refusal);
      signal.throwIfAborted();

      const shown = this.takeShown();
      if (dryRun) return this.withhold();
      if (!shown) return this.run();
      // Where a pre-image moved while the card was open, the line is rehearsed and shown again.
      if (await this.land(shown.changeSet)) return reportOn(shown);
    }
  }

  private takeShown(): Rehearsed | null {
    const { shown } = this;
    this.shown = null;
    return shown;
  }

  private async rehearseForCard(): Promise<Partial<Evidence>> {
    if (this.action.background) return {};
    const { gate } = this.around;
    // A rehearsal cannot stop to ask, so a rule that the card does not cover ends it.
    const rehearsed = await this.rehearse(REHEARSAL_MS, (question) =>
      Promise.resolve(gate.isRuled(question, this.question) ? 'a rule applies' : null),
    );
    if ('reason' in rehearsed) return rehearsed.irreversible ? { irreversible: true } : {};
    this.shown = rehearsed;
    const { changeSet, output, result } = rehearsed;
    return { changeSet, rehearsal: { output: forTheLog(output), exitCode: result.exitCode } };
  }

  /** The finished line, or why it could not be finished. */
  private async rehearse(
    timeoutMs: number,
    enforce: Enforce,
    signal = this.around.signal,
  ): Promise<Rehearsed | Extract<Rehearsal, { complete: false }>> {
    const { sandbox, workspace } = this.around;
    const started = performance.now();
    const rehearsal = await sandbox.rehearse(this.line(timeoutMs, enforce, signal), workspace);
    this.around.signal.throwIfAborted();
    if (!rehearsal.complete) return rehearsal;
    const { result, changeSet } = rehearsal;
    const durationMs = performance.now() - started;
    return {
      result,
      changeSet,
      changes: changeSet.changes,
      output: result.stdout + result.stderr,
      durationMs,
    };
  }

  private async land(changeSet: ChangeSet): Promise<boolean> {
    try {
      await this.around.sandbox.sync();
      await this.around.workspace.commit(changeSet);
      return true;
    } catch (error) {
      if (error instanceof StaleError) return false;
      throw error;
    }
  }

  private async withhold(): Promise<Result> {
    const { gate, workspace, onRunning } = this.around;
    const signal = onRunning(this.question.callId);
    const rehearsed = await this.rehearse(
      this.timeoutMs,
      (question) => gate.enforce(question),
      signal,
    );
    if ('reason' in rehearsed) {
      return resultOf(
        'withheld',
        `Dry run: this line did not run, and its result is unknown. ${rehearsed.reason}`,
      );
    }
    await workspace.commit(rehearsed.changeSet);
    const report = reportOn(rehearsed);
    if (report.changes.length === 0) return report;
    return { ...report, outcome: 'withheld', text: `${report.text}\n${DRY_RUN_NOTE}` };
  }

  private async run(): Promise<Result> {
    const { sandbox, gate, settings, onRunning, onOutput, onJob } = this.around;
    const { callId } = this.question;
    // Even a light line can start a program that writes, such as a build.
    const isReadOnly = settings().profiles.includes('read-only') || this.action.level === 'read';
    const landed = new NetChanges(this.around.workspace);
    const workspace = isReadOnly ? new ProjectCopy(landed) : landed;

    const start = workspace.tree;
    const tape = new OutputTape();
    const line = this.line(this.timeoutMs, (question) => gate.enforce(question), onRunning(callId));
    const started = performance.now();
    const result = await sandbox.run(line, workspace, (_, text) => {
      tape.add(text);
      onOutput(callId, text);
    });
    const durationMs = performance.now() - started;
    for (const job of result.jobs ?? []) {
      await onJob({ ...job, isAwaited: this.action.background, changes: () => landed.changes() });
    }
    const report = reportOn({
      result,
      output: String(tape),
      durationMs,
      changes: landed.changes(),
    });
    const hasDropped = isReadOnly && workspace.tree !== start;
    return hasDropped && this.action.level
      ? { ...report, text: `${report.text}\n${DROPPED}` }
      : report;
  }

  private line(timeoutMs: number, enforce: Enforce, signal: AbortSignal): Line {
    const { line, cwd, background } = this.action;
    return {
      line,
      cwd,
      background,
      timeoutMs,
      signal,
      guard: guardFor(this.question, this.limits, this.around, enforce),
    };
  }
}
