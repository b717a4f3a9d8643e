// A shell line as a step. It always runs on a fork. If the user is to be asked, it runs while the card
// is open, sealed off, and approval lands that very run. Otherwise its diff passes the gate afterwards.
import { isAlike } from '../../base/alike';
import { onAbort } from '../../base/waiting';
import { diffTrees } from '../../fs/change-set';
import type { Level } from '../../settings/custom-tools';
import { describeRule, tierSchema, type Tier } from '../../settings/rules';
import type { Job, LineGuard, LineResult } from '../../shell/sandbox';
import { copiesOf } from '../gate/classify/copies';
import { describeArgv, describeCommand } from '../gate/classify/describe';
import type { Decision, Effects, Evidence, Question } from '../gate/gate';
import { grantForClass } from '../gate/grants';
import { deniedPaths, guardedPaths } from '../gate/rules';
import { classifyArgv, classifyCommand } from '../gate/tiers';
import type { CommandAction } from '../tools/tool';
import { webForCurl } from '../web/curl';
import type { Call, Step } from './call';
import { forTheLog, OutputTape, reportOn } from './command-report';
import { CallFork, type Diff, type Fate } from './landing';
import { DRY_RUN_NOTE, resultOf, type Result } from './result';
import { readStep } from './steps';

const DEFAULT_TIMEOUT_S = 60;
/** Also the default for a line that uses the network, as an install does. */
const MAX_TIMEOUT_S = 600;
/** Most lines end within this, and their card need not change under the user's hand. */
const FIRST_LOOK_MS = 250;
/** These mostly run a script or an installed tool. At a download, the rehearsal is given up. */
const RUNS_A_TOOL = /^(p?npx|pnpm|yarn|npm (exec|x)) /;

const DROPPED = '[This tool may only read, so what it changed in the project was dropped.]';
const STOPPED = 'Nothing that it changed was kept.';
const AFTERWARDS =
  'It will run on a copy of the project, and what it changes passes the gate before it lands.';
const AFTER_THE_CARD = 'So it waits until the call that it runs for has been allowed.';
const AS_A_JOB =
  'It runs on as a job, and from then on its changes land as it goes, deletions too.';

export function commandStep(action: CommandAction, call: Call): Step {
  return new CommandStep(action, call);
}

/** One run of the line, on a fork of its own. */
interface Run {
  readonly fork: CallFork;
  /** The deny rules that it started under, in words. */
  readonly denials: readonly string[];
  readonly tape: OutputTape;
  readonly stopper: AbortController;
  readonly done: Promise<Ended>;
  ended?: Ended;
  /** Where its output is shown: on the card, and once it is allowed, in the transcript. */
  onOutput: (text: string) => void;
}

interface Ended {
  readonly result: LineResult;
  readonly diff: Diff;
  readonly durationMs: number;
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
  private readonly question: Question;
  /** The most that the line may turn out to do. */
  private readonly limits: { readonly tier: Tier; readonly readOnly: boolean };
  private readonly timeoutMs: number;
  /** Whether what it changes is thrown away. Even a light line can start a program that writes. */
  private readonly isDropped: boolean;
  private rehearsal: Run | undefined;
  private isAllowed = false;
  private hasMetRule = false;

  /** @param again Set if its card must be shown anew, with why it cannot be rehearsed, if that is the cause. */
  constructor(
    private readonly action: CommandAction,
    private readonly call: Call,
    private readonly again?: { readonly givenUp?: string },
  ) {
    const { line, cwd, timeoutS, level, standsFor, hook } = action;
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
      ...(hook && { grant: hook.grant }),
      isSealedHook: hook && hook.how !== 'asked' && !again && call.open.sandbox.isolates,
      commands,
      hosts,
      network: irreversible,
      secrets: call.secrets.readBy(line, cwd, commands).filter((path) => !isRuled(path)),
      targets: [standsFor ?? line],
      identity: JSON.stringify([cwd, line]),
      isRepeat: again !== undefined,
      // A job is past asking about by the time that it would be given up.
      leavesTab: again?.givenUp !== undefined || (action.background && !call.open.sandbox.isolates),
      evidence: (update) => this.evidence(facts, update),
    };
    this.isDropped =
      level === 'read' ||
      (call.caller.branch !== undefined && !hook) ||
      call.turn.settings().profiles.includes('read-only');
    this.question = call.questionOf(this.effects);
    this.limits = level
      ? { tier: tier === 'light' ? 'heavy' : tier, readOnly: level === 'read' }
      : { tier, readOnly: tier === 'light' };
    const defaultS = irreversible ? MAX_TIMEOUT_S : DEFAULT_TIMEOUT_S;
    this.timeoutMs = Math.min(timeoutS ?? defaultS, MAX_TIMEOUT_S) * 1000;
  }

  refused(refusal: string): Step | Result {
    const { otherwise } = this.action;
    return otherwise ? readStep(otherwise, this.call) : resultOf('denied', refusal);
  }

  async carryOut({ amendments, isEarly, by }: Decision): Promise<Result | Step> {
    const { call, action } = this;
    this.isAllowed = true;
    // The card has said so, if the rehearsal was given up by then.
    let run = this.rehearsal?.ended?.result.givenUp && !isEarly ? undefined : this.rehearsal;
    const isShown = run !== undefined && !isEarly;
    if (!run) await this.rehearsal?.fork.mount.close();
    const isProvisional = action.hook?.how === 'provisional';
    run ??= this.start(by === 'dry-run' || by === 'hook' || isProvisional);

    const { stopper, fork, denials } = run;
    // A rehearsal has not been held to a deny rule that was added while its card was open.
    const escapedRule = this.denials().some((rule) => !denials.includes(rule));
    // A grant lets a hook run. What it changes is still asked about.
    fork.isGranted = by === 'grant' && !action.hook;
    fork.isProvisional = isProvisional;
    onAbort(call.start(), () => stopper.abort());
    run.onOutput = (text) => call.turn.conversation.notices.output(call.id, text);
    run.onOutput(forTheLog(String(run.tape)));
    const ended = await run.done;

    const { givenUp } = ended.result;
    const isStale = isShown && !this.isDropped && !fork.fits(ended.diff);
    if (givenUp !== undefined || isStale || escapedRule) {
      // It has reached nothing outside, so it can be thrown away and asked about anew.
      await fork.mount.close();
      if (isProvisional) return resultOf('withheld', `${givenUp ?? ''} ${AFTER_THE_CARD}`.trim());
      return new CommandStep(action, call, { givenUp });
    }

    const report = (fate: Fate): Result => this.report(run, ended, fate);
    if (call.turn.signal.aborted) {
      const note = ended.diff.changeSet.changes.length > 0 ? STOPPED : '';
      return report({ hasLanded: false, conflicts: [], note });
    }
    if (this.isDropped) {
      const jobs = ended.result.jobs ?? [];
      fork.keepUntil(Promise.all(jobs.map(({ pid }) => call.open.sandbox.jobs.exitCodeOf(pid))));
      const note = action.level && ended.diff.changeSet.changes.length > 0 ? DROPPED : '';
      return report({ hasLanded: true, conflicts: [], note });
    }
    const target = action.standsFor ?? `$ ${action.line}`;
    return fork.landing(ended.diff, target, report, isShown ? amendments : undefined);
  }

  private denials(): string[] {
    const { rules } = this.call.turn.settings();
    return rules.filter(({ effect }) => effect === 'deny').map(describeRule);
  }

  /** What the card shows. It is updated as the rehearsal goes on. */
  private async evidence(facts: Evidence, update: (evidence: Evidence) => void): Promise<Evidence> {
    const unrehearsed = (reason: string): Evidence => ({
      ...facts,
      status: `Not rehearsed. ${reason} ${AFTERWARDS}`,
    });
    if (this.action.background) return { ...facts, status: `Not rehearsed. ${AS_A_JOB}` };
    if (this.again?.givenUp) return unrehearsed(this.again.givenUp);
    const isWorthTrying = this.effects.commands?.some((words) => RUNS_A_TOOL.test(words.join(' ')));
    if (facts.irreversible && !isWorthTrying) return unrehearsed('It uses the network.');

    const run = (this.rehearsal = this.start(true));
    const now = (): Evidence => {
      const output = forTheLog(String(run.tape));
      if (!run.ended) return { ...facts, rehearsal: { output, exitCode: null } };
      const { result, diff } = run.ended;
      if (result.givenUp !== undefined) return unrehearsed(result.givenUp);
      const isGitChanged = Boolean(diff.changeSet.repository?.length) && !this.limits.readOnly;
      const { changeSet } = diff;
      const { changes } = changeSet;
      const landing = changes.length > 0 ? run.fork.subjectOf(changes) : undefined;
      return {
        ...facts,
        rehearsal: { output, exitCode: result.exitCode },
        ...(!this.isDropped && { changeSet, landing, irreversible: isGitChanged }),
        ...(result.jobs && { status: AS_A_JOB }),
      };
    };
    await Promise.race([run.done, new Promise((resolve) => setTimeout(resolve, FIRST_LOOK_MS))]);
    run.onOutput = () => update(now());
    void run.done.then(() => update(now()));
    return now();
  }

  private start(isRehearsal: boolean): Run {
    const { call, timeoutMs } = this;
    const { line, cwd, background, prelude } = this.action;
    // A dry run's servers are its own, so even its sealed lines may reach them.
    const fork = new CallFork(call, { sharesPorts: !isRehearsal || call.branch.parent !== null });
    const [tape, stopper] = [new OutputTape(), new AbortController()];
    const signal = AbortSignal.any([stopper.signal, call.turn.signal]);
    const guard = this.guard(fork);
    const started = performance.now();
    const runLine = (): Promise<LineResult> =>
      call.open.sandbox.run(
        { line, cwd, cause: call.cause, background, timeoutMs, signal, guard, isRehearsal },
        fork.branch,
        (_, text) => {
          tape.add(text);
          run.onOutput(text);
        },
      );
    const running = prelude ? fork.branch.merge(prelude, call.cause).then(runLine) : runLine();
    const run: Run = {
      fork,
      denials: this.denials(),
      tape,
      stopper,
      onOutput: () => undefined,
      done: running.then(async (ran) => {
        if (ran.jobs) await call.open.sandbox.sync();
        const result = this.hasMetRule ? { ...ran, givenUp: 'A rule asks about part of it.' } : ran;
        this.hasMetRule = false;
        return (run.ended = { result, diff: fork.diff(), durationMs: performance.now() - started });
      }),
    };
    return run;
  }

  private report({ tape, fork }: Run, ended: Ended, { hasLanded, conflicts, note }: Fate): Result {
    const { call, action } = this;
    const jobs = hasLanded ? ended.result.jobs : undefined;
    for (const job of jobs ?? []) this.follow(job);
    const changes = call.changes();
    const result = { ...ended.result, jobs, conflicts };
    const report = reportOn({ ...ended, result, output: String(tape), changes });
    const isWithheld = call.turn.options.dryRun && changes.length > 0;
    const remarks = [note, isWithheld && DRY_RUN_NOTE, ...(action.remarks ?? [])];
    return {
      ...report,
      ...(isWithheld && { outcome: 'withheld' }),
      text: [report.text, ...remarks].filter(Boolean).join('\n'),
      command: report.command && { ...report.command, tree: this.treeJudged(fork) },
    };
  }

  /** The tree that the exit code speaks for: none, unless only the line has changed the branch. */
  private treeJudged({ branch: { tree: left }, mount }: CallFork): string | undefined {
    const { open, branch } = this.call;
    const isAsLeft = !mount.hasFollowedJobs && diffTrees(left, branch.tree).length === 0;
    return isAsLeft ? open.project.hashOf(branch.tree) : undefined;
  }

  /** Tells the call's card what its job has changed: at each deletion, and when it ends. */
  private follow(job: Job): void {
    const { call } = this;
    if (call.branch.parent) return;
    // Only the main agent has a later turn to be woken in, and not in a dry run.
    if (this.action.background && call.caller.label === undefined) call.turn.awaitedJobs.push(job);
    let told = call.changes();
    function tell(): void {
      const changes = call.changes();
      if (isAlike(changes, told)) return;
      told = changes;
      // It fails if the conversation has closed by then, and there is no card left to tell.
      call.turn.log
        .append({ type: 'job-changes', callId: call.id, changes })
        .catch(() => undefined);
    }
    const unsubscribe = call.branch.onChange((changes) => {
      if (changes.some(({ after }) => !after)) tell();
    });
    void call.open.sandbox.jobs.exitCodeOf(job.pid).then(unsubscribe).then(tell);
  }

  /** Holds the running line to the verdict that it was given, and to the rules. */
  private guard(fork: CallFork): LineGuard {
    const { question: line, limits } = this;
    const { secrets } = this.call;
    const { settings, gate } = this.call.turn;
    const enforce = (question: Question): Promise<string | null> => {
      if (this.isAllowed) return gate.enforce(question);
      // Its own card is open, so a rule that the card does not cover ends the rehearsal.
      if (!gate.isRuled(question, line)) return Promise.resolve(null);
      this.hasMetRule = true;
      return Promise.resolve('a rule applies');
    };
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
      hiddenPaths: deniedPaths(line.tool, settings()),
      web: webForCurl(settings, { line, gate }),

      async allow(argv, cwd, isInRecipe) {
        if (!isInRecipe) secrets.noteCommand(argv, cwd);
        for (const path of copiesOf(argv, cwd, fork.branch.tree)) fork.copiedTo.add(path);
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
        const question = about(`${access} ${path}`, { paths: [path], secrets: shown });
        const isAsked = access === 'write' && gate.isRuled(question);
        const refusal = await enforce(question);
        if (refusal === null) secrets.allow(shown);
        if (refusal === null && isAsked) fork.allowedWrites.add(path);
        return refusal;
      },
    };
  }
}
