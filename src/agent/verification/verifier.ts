import { diffTrees } from '../../fs/change-set';
import type { Hash } from '../../base/hash';
import { nameOf } from '../../fs/paths';
import type { Branch } from '../../fs/branch';
import { textAt, type Snapshot } from '../../fs/snapshot';
import type { SessionEvent } from '../../session/events';
import { changesFiles, workInHand } from '../turn/follow-up';
import type { Result } from '../pipeline/result';
import type { Caller } from '../pipeline/call';
import { performCall } from '../pipeline/pipeline';
import type { ProjectServices, Turn } from '../turn/turn';
import { declaredCheck, type Check } from './declared';
import { dependenciesOf, missingAmong } from './dependencies';
import { runsOf } from './runs';
import { stepsOf, type Step } from './steps';
import { unverified, verdictOn, withGaps, type Verdict } from './verdict';

const TIMEOUT_S = 300;

const WHY = "Verify this turn's changes";
const WHY_BEFORE = 'Compare with a copy of the files as they were before this turn';
const NO_CHECK = 'The project declares no check. Add a test script, or name a command in Settings.';
const ALREADY_FAILING = 'The same check was already failing before this turn.';

const SOURCE_FILE = /\.[cm]?[jt]sx?$/;
/** A runner then skips the other tests, and may not count them as skipped. */
const FOCUSED_TEST =
  /^[ \t]*(?:(?:it|test|describe|context|suite)(?:\.\w+)?\.only|fit|fdescribe)\(\s*['"`]/m;

type Run = Result & { readonly callId: string };

/** The files as they stood at `tree`. Nothing done to them reaches the project. */
interface Copy {
  readonly tree: Hash;
  readonly files: Branch;
}

/** Runs the project's check when the model says that it is done, and records the verdict. */
export class Verifier {
  constructor(
    private readonly turn: Turn,
    private readonly open: ProjectServices,
    private readonly caller: Caller,
  ) {}

  /** Whether a failure has gone back to the model, so that the next verdict is the last. */
  get isRepairing(): boolean {
    const work = workInHand(this.turn.log.branch());
    return work.findLast((event) => event.type === 'verification')?.repair ?? false;
  }

  /** Gives whether the model now has a failure to repair. */
  async verify(): Promise<boolean> {
    const { log, settings, signal, branch: files } = this.turn;
    const { verify = true, verifyCommand: command } = settings();
    if (!verify) return false;
    await this.open.sandbox.sync();
    const work = workInHand(log.branch());
    const start = work.find((event) => event.type === 'user-message')?.tree;
    if (!start || !this.isDue(work, start)) return false;

    const check = command ? { command } : await declaredCheck(files);
    const verdict = await this.judge(check, start);
    const repair = verdict.status === 'failing' && !this.isRepairing;
    await log.append({ type: 'verification', command: check?.command, ...verdict, repair });
    signal.throwIfAborted();
    return repair;
  }

  private isDue(work: readonly SessionEvent[], start: Hash): boolean {
    if (this.isRepairing) return true;
    const since = work.slice(work.findLastIndex(({ type }) => type === 'verification') + 1);
    return since.some(changesFiles) && this.open.project.hashOf(this.turn.branch.tree) !== start;
  }

  private async judge(check: Check | null, start: Hash): Promise<Verdict & { callId?: string }> {
    if (!check) return unverified(NO_CHECK);
    if (check.lacks)
      return unverified(`It is not runnable here: the sandbox has no ${check.lacks}.`);

    const { log, branch: files } = this.turn;
    const latest = runsOf(check.command, log.branch()).at(-1);
    const hasJustPassed =
      latest?.command?.exitCode === 0 &&
      !latest.command.jobs &&
      latest.command.tree === this.open.project.hashOf(this.turn.branch.tree);
    const run = hasJustPassed ? latest : await this.run(check.command);
    const wanted = run.command?.exitCode !== 0 ? await dependenciesOf(files) : [];
    const steps = await stepsOf(check.command, files);
    const missing = await missingAmong(wanted, this.open.sandbox.mount(files));
    const verdict = { ...verdictOn(run, { steps, missing }), callId: run.callId };
    if (verdict.status === 'unverified' && !verdict.passed) return verdict;

    const before = await this.copyAt(start);
    if (verdict.status === 'failing') {
      const isOld = await this.failedOn(before, check, run);
      return isOld ? { ...verdict, notes: [ALREADY_FAILING, ...verdict.notes] } : verdict;
    }
    const gaps = await narrowings(check, steps, before.files, files);
    return { ...withGaps(verdict, gaps), callId: run.callId };
  }

  private async run(command: string, copy?: Copy): Promise<Run> {
    const { log } = this.turn;
    const input = { why: copy ? WHY_BEFORE : WHY, command, timeout_s: TIMEOUT_S };
    const call = { id: crypto.randomUUID(), name: 'run_command', arguments: JSON.stringify(input) };
    await log.append({ type: 'check', call });
    const result = await performCall(call, { ...this.caller, branch: copy?.files }, this.turn);
    for (const pid of result.command?.jobs ?? []) await this.open.sandbox.jobs.kill(pid);

    const onCopy = copy && {
      changes: [],
      command: result.command && { ...result.command, tree: copy.tree },
    };
    const run = { ...result, ...onCopy, callId: call.id };
    await log.append({ type: 'tool-result', ...run });
    return run;
  }

  /** Whether the check fails on the earlier files: as the log shows, or else by running it on them. */
  private async failedOn(before: Copy, { command }: Check, failure: Run): Promise<boolean> {
    const { log, branch: files } = this.turn;
    const branch = log.branch();
    // A run that writes files began on the earlier ones, though it ended on others.
    const firstChange = workInHand(branch).find(changesFiles);
    const logged = runsOf(command, branch).findLast(
      (each) => each.command?.tree === before.tree || each === firstChange,
    );
    // A package that was missing then may be installed by now.
    const circumstances = {
      missing: await dependenciesOf(files),
      steps: await stepsOf(command, before.files),
    };
    const known = logged && verdictOn(logged, circumstances);
    if (known && (known.status !== 'unverified' || known.passed)) return known.status === 'failing';
    if (this.isRepairing || !this.mayRunOn(before, failure)) return false;
    const mount = this.open.sandbox.mount(before.files);
    const run = await this.run(command, before).finally(() => mount.close());
    return verdictOn(run, circumstances).status === 'failing';
  }

  /**
   * The answer is not worth another question, and it means nothing if the dependencies are no longer theirs.
   */
  private mayRunOn({ files }: Copy, { callId }: Run): boolean {
    const { log } = this.turn;
    const wouldAsk = log.events.some(
      (event) => event.type === 'decision' && event.callId === callId && event.scope === 'once',
    );
    const changed = diffTrees(files.tree, this.turn.branch.tree).map(({ path }) => nameOf(path));
    return !wouldAsk && !changed.includes('package.json');
  }

  private async copyAt(tree: Hash): Promise<Copy> {
    const files = this.turn.branch.fork();
    await files.restore(await this.open.project.treeAt(tree), this.turn.cause);
    return { tree, files };
  }
}

/** How the turn itself made the check smaller. To add to the check is no gap. */
async function narrowings(
  { command }: Check,
  steps: readonly Step[],
  before: Snapshot,
  after: Snapshot,
): Promise<string[]> {
  const kept = [...steps.map(({ line }) => line), command];
  const gaps = (await stepsOf(command, before))
    .filter(({ line }) => !kept.some((each) => ` ${each}`.endsWith(` ${line}`)))
    .map(({ line }) => `Not checked: ${line}, which this turn changed or took out of the check.`);
  for (const { path } of diffTrees(before.tree, after.tree)) {
    if (SOURCE_FILE.test(path) && FOCUSED_TEST.test((await textAt(after, path)) ?? '')) {
      gaps.push(`Not checked: the other tests, since ${path} marks some as the only ones to run.`);
    }
  }
  return [...new Set(gaps)];
}
