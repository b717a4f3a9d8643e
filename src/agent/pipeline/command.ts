// A shell line as a step: its tier and its rehearsal go to the gate, and a guard holds it to both.
import { diffTrees, type ChangeSet } from '../../fs/change-set';
import { StaleError } from '../../fs/errors';
import type { Tree } from '../../fs/tree';
import type { Level } from '../../settings/custom-tools';
import { tierSchema, type Tier } from '../../settings/rules';
import type { Job, Line, LineGuard, Rehearsal } from '../../shell/sandbox';
import { describeArgv, describeCommand } from '../gate/classify/describe';
import type { Effects, Evidence, Question } from '../gate/gate';
import { grantForClass } from '../gate/grants';
import { guardedPaths } from '../gate/rules';
import { classifyArgv, classifyCommand } from '../gate/tiers';
import type { CommandAction } from '../tools/tool';
import { webForCurl } from '../web/curl';
import type { Call, Step } from './call';
import { forTheLog, OutputTape, reportOn, type FinishedLine } from './command-report';
import { DRY_RUN_NOTE, resultOf, type Result } from './result';
import { readStep } from './steps';

const DEFAULT_TIMEOUT_S = 60;
/** Also the default for a line that uses the network, as an install does. */
const MAX_TIMEOUT_S = 600;
/** The user is waiting for the card. */
const REHEARSAL_MS = 1000;

const DROPPED = '[This tool may only read, so what it changed in the project was dropped.]';

type Rehearsed = FinishedLine & { readonly changeSet: ChangeSet };

/** What is done about something that a running line has reached and a rule may bear on. */
type Enforce = (question: Question) => Promise<string | null>;

export function commandStep(action: CommandAction, call: Call): Step {
  return new CommandStep(action, call);
}

/** A tool of the user's own is asked about by its level, and granted by its name. */
function rowOf(
  level: Level,
  tool: string,
  isCritical: boolean,
): Pick<Effects, 'class' | 'tier' | 'grant'> {
  const tier = isCritical ? 'critical' : 'heavy';
  return {
    class: level,
    tier: level === 'shell' ? tier : undefined,
    grant: grantForClass({ class: 'custom', tool }),
  };
}

class CommandStep implements Step {
  readonly effects: Effects;
  readonly otherwise?: Step;
  private readonly question: Question;
  /** The most that the line may turn out to do. */
  private readonly limits: { readonly tier: Tier; readonly readOnly: boolean };
  private readonly timeoutMs: number;
  /** What the card showed, if it showed a rehearsal. */
  private shown: Rehearsed | null = null;

  constructor(
    private readonly action: CommandAction,
    private readonly call: Call,
    isRepeat = false,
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
    // A rule on a path is applied when the line reaches it.
    const isRuled = (path: string): boolean =>
      call.turn.gate.isRuled({ tool: call.tool, class: 'read', commands, paths: [path] });
    this.effects = {
      class: 'shell',
      tier,
      ...(level && rowOf(level, call.tool, isCritical)),
      commands,
      hosts,
      network: irreversible,
      secrets: call.secrets.readBy(line, cwd, commands).filter((path) => !isRuled(path)),
      targets: [standsFor ?? line],
      identity: JSON.stringify([cwd, line]),
      isRepeat,
      evidence: async () => ({ ...facts, ...(await this.rehearseForCard()) }),
    };
    this.otherwise = action.otherwise && readStep(action.otherwise, call);
    this.question = call.questionOf(this.effects);
    this.limits = level
      ? { tier: tier === 'light' ? 'heavy' : tier, readOnly: level === 'read' }
      : { tier, readOnly: tier === 'light' };
    const defaultS = irreversible ? MAX_TIMEOUT_S : DEFAULT_TIMEOUT_S;
    this.timeoutMs = Math.min(timeoutS ?? defaultS, MAX_TIMEOUT_S) * 1000;
  }

  async carryOut(): Promise<Result | Step> {
    const { shown, action, call } = this;
    const start = call.branch.tree;
    if (call.turn.options.dryRun) return this.withRemarks(await this.withhold());
    // Where a pre-image moved while the card was open, the line is rehearsed and shown again.
    if (shown && !(await this.land(shown.changeSet))) return new CommandStep(action, call, true);
    const result = shown ? reportOn(shown) : await this.run();
    const command = result.command && { ...result.command, tree: this.treeJudged(start, result) };
    return this.withRemarks({ ...result, command });
  }

  private withRemarks(result: Result): Result {
    if (result.outcome === 'withheld') return result;
    return { ...result, text: [result.text, ...(this.action.remarks ?? [])].join('\n') };
  }

  /** The tree that the exit code speaks for: none, if anyone else changed it meanwhile. */
  private treeJudged(start: Tree, { changes }: Result): string | undefined {
    const { project } = this.call.open;
    const own = new Set(changes.map(({ path }) => path));
    const isUndisturbed = diffTrees(start, project.main.tree).every(({ path }) => own.has(path));
    return isUndisturbed && this.call.branch === project.main ? project.record.tree : undefined;
  }

  private async rehearseForCard(): Promise<Partial<Evidence>> {
    if (this.action.background) return {};
    const { gate } = this.call.turn;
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
    signal = this.call.turn.signal,
  ): Promise<Rehearsed | Extract<Rehearsal, { complete: false }>> {
    const { open, branch, turn } = this.call;
    const started = performance.now();
    const rehearsal = await open.sandbox.rehearse(this.line(timeoutMs, enforce, signal), branch);
    turn.signal.throwIfAborted();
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
    const { open, branch, cause } = this.call;
    try {
      await open.sandbox.sync();
      await branch.commit(changeSet, cause);
      return true;
    } catch (error) {
      if (error instanceof StaleError) return false;
      throw error;
    }
  }

  private async withhold(): Promise<Result> {
    const { call } = this;
    const enforce: Enforce = (question) => call.turn.gate.enforce(question);
    const rehearsed = await this.rehearse(this.timeoutMs, enforce, call.start());
    if ('reason' in rehearsed) {
      return resultOf(
        'withheld',
        `Dry run: this line did not run, and its result is unknown. ${rehearsed.reason}`,
      );
    }
    await call.branch.commit(rehearsed.changeSet, call.cause);
    const report = reportOn(rehearsed);
    if (report.changes.length === 0) return report;
    return { ...report, outcome: 'withheld', text: `${report.text}\n${DRY_RUN_NOTE}` };
  }

  private async run(): Promise<Result> {
    const { call } = this;
    const { gate, settings, notices } = call.turn;
    // Even a light line can start a program that writes, such as a build.
    const isReadOnly = settings().profiles.includes('read-only') || this.action.level === 'read';
    const branch = isReadOnly ? call.branch.fork() : call.branch;
    const { sandbox } = call.open;
    const copy = isReadOnly ? sandbox.mount(branch, { sharesPorts: true }) : null;

    const tape = new OutputTape();
    const line = this.line(this.timeoutMs, (question) => gate.enforce(question), call.start());
    const started = performance.now();
    const result = await sandbox.run(line, branch, (_, text) => {
      tape.add(text);
      notices.output(call.id, text);
    });
    const durationMs = performance.now() - started;
    for (const job of result.jobs ?? []) this.follow(job);
    const jobsEnded = (result.jobs ?? []).map(({ pid }) => sandbox.jobs.exitCodeOf(pid));
    void Promise.all(jobsEnded).then(() => copy?.close());
    const report = reportOn({ result, output: String(tape), durationMs, changes: call.changes() });
    const hasDropped = isReadOnly && branch.journal.length > 0;
    return hasDropped && this.action.level
      ? { ...report, text: `${report.text}\n${DROPPED}` }
      : report;
  }

  /** Tells the call's card what its job changed, once that has ended. */
  private follow(job: Job): void {
    const { call } = this;
    // Only the main agent has a later turn to be woken in.
    if (this.action.background && call.caller.label === undefined) call.turn.awaitedJobs.push(job);
    async function report(): Promise<void> {
      await call.open.sandbox.jobs.exitCodeOf(job.pid);
      const changes = call.changes();
      if (changes.length === 0) return;
      await call.turn.log.append({ type: 'job-changes', callId: call.id, changes });
    }
    // It fails if the conversation has closed by then, and there is no card left to tell.
    report().catch(() => undefined);
  }

  private line(timeoutMs: number, enforce: Enforce, signal: AbortSignal): Line {
    const { line, cwd, background } = this.action;
    const { cause } = this.call;
    return { line, cwd, cause, background, timeoutMs, signal, guard: this.guard(enforce) };
  }

  /** Holds the running line to the verdict that it was given, and to the rules. */
  private guard(enforce: Enforce): LineGuard {
    const { question: line, limits } = this;
    const { secrets } = this.call;
    const { settings, gate } = this.call.turn;
    const about = (target: string, facts: Partial<Question>): Question => ({
      ...line,
      secrets: [],
      ...facts,
      targets: [target],
      identity: JSON.stringify([line.identity, target]),
      evidence: () => ({
        target,
        warnings: ['A command that is already running has reached this.'],
      }),
    });

    return {
      readOnly: limits.readOnly,
      guardedPaths: [
        ...guardedPaths(line.tool, settings(), true),
        ...secrets.guardedIn(this.action.line),
      ],
      web: webForCurl(settings, { line, gate }),

      async allow(argv, cwd, isInRecipe) {
        if (!isInRecipe) secrets.noteCommand(argv, cwd);
        const { tier, reason } = classifyArgv(argv, cwd);
        // A recipe runs within the approval of `make`, as an npm script does. But git reaches remotes.
        const isRated = !isInRecipe || argv[0] === 'git';
        if (isRated && tierSchema.options.indexOf(tier) > tierSchema.options.indexOf(limits.tier)) {
          return `this line was allowed as ${limits.tier}, but after expansion it runs a ${tier} command. ${reason} Write that command out, so that it can be reviewed.`;
        }
        return enforce(about(`$ ${argv.join(' ')}`, { commands: [argv], ...describeArgv(argv) }));
      },

      async allowPath(path, access) {
        const shown = access === 'read' ? secrets.reached(path) : [];
        const refusal = await enforce(
          about(`${access} ${path}`, { paths: [path], secrets: shown }),
        );
        if (refusal === null) secrets.allow(shown);
        return refusal;
      },
    };
  }
}
