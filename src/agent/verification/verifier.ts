import { diffTrees } from '../../fs/change-set';
import type { Hash } from '../../base/hash';
import { firstOf } from '../../base/wording';
import { nameOf } from '../../fs/paths';
import type { Branch } from '../../fs/branch';
import { textAt, type Snapshot } from '../../fs/snapshot';
import type { BodyOf, CommandRecord, SessionEvent } from '../../session/events';
import { changesFiles, workInHand } from '../turn/follow-up';
import type { Result } from '../pipeline/result';
import { performCall } from '../pipeline/pipeline';
import { runCommand } from '../tools/run-command';
import type { Turn } from '../turn/turn';
import { declaredCheck, dependenciesOf, missingAmong, type Check } from './declared';
import { worseningOf, type Worsening } from './failures';
import { pythonNamesIn } from './python';
import { runsOf, standingRun } from './runs';
import { stepsOf, type Step } from './steps';
import { unverified, verdictOn, withGaps, type Verdict } from './verdict';

const TIMEOUT_S = 300;

const WHY = "Verify this turn's changes";
const WHY_BEFORE = 'Compare with a copy of the files as they were before this turn';
const NO_CHECK = 'The project declares no check. Add a test script, or name a command in Settings.';
const ALREADY_FAILING = 'The same check was already failing before this turn';
const MAX_FAILURES_NAMED = 5;

/** Runners that may wait for changes for ever, even with no terminal, unless `CI` is set. */
const WATCHER = /^(vitest(?!.* (--)?run\b)|(react-scripts|craco|react-app-rewired) test)\b/;
const SOURCE_FILE = /\.[cm]?[jt]sx?$/;
/** A runner then skips the other tests, and may not count them as skipped. */
const FOCUSED_TEST =
  /^[ \t]*(?:(?:it|test|describe|context|suite)(?:\.\w+)?\.only|fit|fdescribe)\(\s*['"`]/m;

type Run = Result & { readonly callId: string };

interface Judgement extends Verdict {
  readonly callId?: string;
  /** It fails, but no more than it did before the turn. */
  readonly isOld?: boolean;
}

/** The files as they stood at `tree`. Nothing done to them reaches the project. */
interface Copy {
  readonly tree: Hash;
  readonly files: Branch;
}

/** Runs the project's check for the user, in a turn that has no model. */
export async function verifyAgain(turn: Turn): Promise<void> {
  if (!turn.open) throw new Error('No project is open, so there is nothing to check.');
  await new Verifier(turn, turn.open).verifyAgain();
}

/** Runs the project's check when the model says that it is done, and records the verdict. */
export class Verifier {
  constructor(
    private readonly turn: Turn,
    private readonly open: NonNullable<Turn['open']>,
  ) {}

  /** Whether a failure has gone back to the model, so that the next verdict is the last. */
  get isRepairing(): boolean {
    const work = workInHand(this.turn.log.branch());
    return work.findLast((event) => event.type === 'verification')?.repair ?? false;
  }

  /** Gives whether the model now has a failure to repair. */
  async verify(): Promise<boolean> {
    const { log, settings, signal } = this.turn;
    const { verify = true } = settings();
    if (!verify) return false;
    await this.open.sandbox.sync();
    const work = workInHand(log.branch());
    const start = startOf(work);
    if (!start || !this.isDue(work, start)) return false;

    const check = await this.check();
    const { isOld, ...verdict } = await this.judge(check, start);
    const repair = verdict.status === 'failing' && !isOld && !this.isRepairing;
    await this.record({ command: check?.command, ...verdict, repair });
    signal.throwIfAborted();
    return repair;
  }

  /** Runs the check on the files as they are now, for the user. No model is asked to repair it. */
  async verifyAgain(): Promise<void> {
    const { log } = this.turn;
    await this.open.sandbox.sync();
    const branch = log.branch();
    const first = branch.findLastIndex((event) => event.type === 'verification' && !event.isRerun);
    const start = startOf(workInHand(branch.slice(0, first + 1))) ?? this.open.project.cite();
    const check = await this.check();
    const { status, notes, passed, callId } = await this.judge(check, start, true);
    const verdict = { command: check?.command, status, notes, passed, callId };
    await this.record({ ...verdict, repair: false, isRerun: true });
  }

  /** The notes go to the model, and may quote the output as the user sees it, which is not masked. */
  private async record(verdict: Omit<BodyOf<'verification'>, 'type'>): Promise<void> {
    const { log, knowledge } = this.turn;
    const notes = verdict.notes.map((note) => knowledge.secrets.mask(note));
    await log.append({ type: 'verification', ...verdict, notes });
  }

  private async check(): Promise<Check | null> {
    const { verifyCommand: command } = this.turn.settings();
    if (command) return { command };
    const check = await declaredCheck(this.turn.branch);
    const steps = check ? await stepsOf(check.command, this.turn.branch) : [];
    const wouldWatch = steps.some(({ argv }) => WATCHER.test(argv.join(' ')));
    return check && wouldWatch ? { command: `CI=true ${check.command}` } : check;
  }

  private isDue(work: readonly SessionEvent[], start: Hash): boolean {
    if (this.isRepairing) return true;
    const since = work.slice(work.findLastIndex(({ type }) => type === 'verification') + 1);
    return since.some(changesFiles) && this.open.project.hashOf(this.turn.branch.tree) !== start;
  }

  private async judge(check: Check | null, start: Hash, isRerun = false): Promise<Judgement> {
    if (!check) return unverified(NO_CHECK);
    if (check.lacks)
      return unverified(`It is not runnable here: the sandbox has no ${check.lacks}.`);

    const { log, branch: files } = this.turn;
    const tree = this.open.project.hashOf(files.tree);
    const known = isRerun ? undefined : standingRun(check.command, log.branch(), tree);
    const run = known ?? (await this.run(check.command));
    const wanted = run.command?.exitCode !== 0 ? await dependenciesOf(files) : [];
    const steps = await stepsOf(check.command, files);
    const missing = await missingAmong(wanted, this.open.sandbox.mount(files));
    const pythonNames = run.command?.exitCode !== 0 ? await pythonNamesIn(files) : undefined;
    const verdict = { ...verdictOn(run, { steps, missing, pythonNames }), callId: run.callId };
    if (verdict.status === 'unverified' && !verdict.passed) return verdict;
    if (verdict.status === 'failing' && isRerun) return verdict;

    const before = await this.copyAt(start);
    if (verdict.status === 'failing') {
      const earlier = await this.failureOn(before, check, run);
      if (!earlier || !run.command) return verdict;
      const worsening = worseningOf(earlier, run.command);
      return { ...verdict, notes: [comparison(worsening), ...verdict.notes], isOld: !worsening };
    }
    const gaps = await narrowings(check, steps, before.files, files);
    return { ...withGaps(verdict, gaps), callId: run.callId };
  }

  private async run(command: string, copy?: Copy): Promise<Run> {
    const { log } = this.turn;
    const input = { why: copy ? WHY_BEFORE : WHY, command, timeout_s: TIMEOUT_S };
    const call = { id: crypto.randomUUID(), name: 'run_command', arguments: JSON.stringify(input) };
    await log.append({ type: 'check', call });
    const checker = { label: 'Verification', tools: [runCommand], branch: copy?.files };
    const result = await performCall(call, checker, this.turn);
    for (const pid of result.command?.jobs ?? []) await this.open.sandbox.jobs.kill(pid);

    const onCopy = copy && {
      changes: [],
      // The model has not seen the copy, and its next write must not be held to it.
      seen: undefined,
      command: result.command && { ...result.command, tree: copy.tree },
    };
    const run = { ...result, ...onCopy, callId: call.id };
    await log.append({ type: 'tool-result', ...run });
    return run;
  }

  /** The check's run on the earlier files, if it fails: as the log shows, or else by running it on them. */
  private async failureOn(
    before: Copy,
    { command }: Check,
    failure: Run,
  ): Promise<CommandRecord | undefined> {
    const { log, branch: files } = this.turn;
    const branch = log.branch();
    // A run that writes files began on the earlier ones, though it ended on others.
    const firstChange = workInHand(branch).find(changesFiles);
    const logged = runsOf(command, branch).findLast(
      (each) =>
        each.callId !== failure.callId &&
        (each.command?.tree === before.tree || each === firstChange),
    );
    // A package that was missing then may be installed by now.
    const circumstances = {
      missing: await dependenciesOf(files),
      pythonNames: await pythonNamesIn(files),
      steps: await stepsOf(command, before.files),
    };
    const known = logged && verdictOn(logged, circumstances);
    if (known && (known.status !== 'unverified' || known.passed)) {
      return known.status === 'failing' ? logged.command : undefined;
    }
    if (this.isRepairing || !this.mayRunOn(before, failure)) return undefined;
    const mount = this.open.sandbox.mount(before.files);
    const run = await this.run(command, before).finally(() => mount.close());
    return verdictOn(run, circumstances).status === 'failing' ? run.command : undefined;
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

/** The tree on which the work began. */
function startOf(work: readonly SessionEvent[]): Hash | null | undefined {
  return work.find((event) => event.type === 'user-message')?.tree;
}

function comparison(worsening: Worsening | null): string {
  if (!worsening) return `${ALREADY_FAILING}, and its output shows no new failure.`;
  const { names } = worsening;
  if (names.length === 0) return `${ALREADY_FAILING}, but it is worse now.`;
  return `${ALREADY_FAILING}, but these failures are new: ${firstOf(names, MAX_FAILURES_NAMED)}.`;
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
