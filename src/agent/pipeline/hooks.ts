// A hook is a line that Sandlark runs of its own accord, and passes the gate as any line does.
// Around a call it runs first, sealed off on a scratch fork, so that the call's card shows what both
// would change. One that cannot run sealed, as none can on WebContainer, waits until that card has
// been allowed, and then has a diff of its own.
import { shellWord } from '../../base/quoting';
import type { Branch } from '../../fs/branch';
import { sumChanges, type Change, type ChangeSet } from '../../fs/change-set';
import { globMatcher } from '../../fs/glob';
import { snapshotOf } from '../../fs/snapshot';
import { decodeText } from '../../fs/text';
import { lookup } from '../../fs/tree';
import type { SessionEvent } from '../../session/events';
import { isFailure } from '../../session/views/results';
import type { Hook, HookMoment } from '../../settings/hooks';
import { projectHooks } from '../../settings/project-hooks';
import { fill, placeholdersIn } from '../custom/placeholders';
import { shellLine } from '../custom/shell';
import { runs } from '../gate/rules';
import type { ChangeAction, CommandAction, HookRun } from '../tools/tool';
import { changesFiles, workInHand } from '../turn/follow-up';
import type { Turn } from '../turn/turn';
import { hunksBetween } from './amendments';
import { withoutMiddle } from './bounds';
import { Call, type Step } from './call';
import { commandStep } from './command';
import { changesInWords } from './command-report';
import { performAction } from './perform';
import { resultOf, type Result } from './result';
import { changeStep } from './steps';

/** How often in a turn the failure of a hook at its end goes back to the model. */
const MAX_REPAIRS = 2;
/** It comes on top of the result of the call that it ran for. */
const MAX_TOLD_LENGTH = 6000;

const WITH_HOOKS = 'The diff includes what hooks made of the edit.';

const WHY: Readonly<Record<HookMoment, string>> = {
  'after-edit': 'Hook after an edit',
  'before-command': 'Hook before a command',
  'turn-end': "Hook at the turn's end",
};

/** A hook that is due, with what its placeholder stands for. */
interface Due extends Hook {
  readonly values: ReadonlyMap<string, readonly string[]>;
}

/** What came of running some hooks. */
interface Round {
  /** For the model, one for each that failed. */
  readonly failures: readonly string[];
  readonly changes: readonly Change[];
  /** Those that could not run sealed off, and the ones after them. */
  readonly waiting: readonly Due[];
}

/** An edit, with what the hooks that follow it make of it. */
export async function editStep(action: ChangeAction, call: Call): Promise<Step | Result> {
  const { turn } = call;
  const plain = changeStep(action, call);
  if (!('effects' in plain) || turn.gate.refuses(call.questionOf(plain.effects))) return plain;
  const { changes, contents } = action.changeSet;
  // A file that is only moved or copied has not been edited.
  const edits = changes.filter(({ after }) => after?.kind === 'file' && contents.has(after.hash));
  const scratch = call.branch.fork();
  await scratch.commit(action.changeSet, call.cause);
  // They are read from the edited files, so an edit of a hook cannot have it run unreviewed.
  const due = dueFor(edits, await hooksOn('after-edit', scratch, turn));
  if (due.length === 0) return plain;

  const early = await runSealed(due, scratch, call);
  const told = await toldOfEdit(early, edits, scratch);
  const hooked = changeStep(
    {
      ...action,
      class: early.changes.some(({ after }) => !after) ? 'delete' : action.class,
      changeSet: filesOf(scratch),
      warnings: [...(action.warnings ?? []), ...early.failures.map(headlineOf)],
    },
    call,
  );
  if (!('effects' in hooked)) return withNotes(hooked, told);
  return {
    effects: {
      ...hooked.effects,
      evidence: async (update) => ({
        ...(await hooked.effects.evidence(update)),
        status: early.changes.length > 0 ? WITH_HOOKS : undefined,
      }),
    },
    async carryOut(decision) {
      const result = await hooked.carryOut(decision);
      if ('effects' in result) return result;
      // The user may have rejected some of the edit.
      const landed = edits.filter(({ path }) => result.changes.some((each) => each.path === path));
      const late = await runAll(dueFor(landed, early.waiting), turn, 'asked');
      return withNotes(result, [...told, ...(await toldOfEdit(late, edits, call.branch))]);
    },
  };
}

/** A line, if the hooks before it let it run. It starts from the files as they leave them. */
export async function lineStep(action: CommandAction, call: Call): Promise<Step | Result> {
  const { turn } = call;
  const plain = commandStep(action, call);
  if (turn.gate.refuses(call.questionOf(plain.effects))) return plain;
  const { commands = [] } = plain.effects;
  const values = new Map([['command', [action.line]]]);
  const due = (await hooksOn('before-command', call.branch, turn))
    .filter(({ match }) => !match || commands.some((argv) => runs(argv, match)))
    .map((hook) => ({ ...hook, values }));
  if (due.length === 0) return plain;

  const heldBack = ({ failures }: Round): Result =>
    withNotes(resultOf('failed', 'The command was not run.'), failures);
  const scratch = call.branch.fork();
  const early = await runSealed(due, scratch, call);
  if (early.failures.length > 0) return heldBack(early);
  const hooked = commandStep({ ...action, prelude: filesOf(scratch) }, call);
  return {
    effects: hooked.effects,
    async carryOut(decision) {
      const late = await runAll(early.waiting, turn, 'asked');
      turn.signal.throwIfAborted();
      return late.failures.length > 0 ? heldBack(late) : hooked.carryOut(decision);
    },
  };
}

/**
 * Runs the hooks of a turn's end, if files have changed since they last ran. Gives whether the
 * model now has a failure to mend, which it reads from the log.
 */
export async function runAtEnd(turn: Turn): Promise<boolean> {
  const work = workInHand(turn.log.branch());
  const calls = work.flatMap((event) =>
    event.type === 'check' && event.hook === 'turn-end' ? [event.call.id] : [],
  );
  const own = work.filter((event) => event.type === 'tool-result' && calls.includes(event.callId));
  const last = own.at(-1);
  if (!work.slice(last ? work.indexOf(last) + 1 : 0).some(changesFiles)) return false;

  await turn.open?.sandbox.sync();
  const changes = sumChanges(work.filter(changesFiles).map((event) => event.changes));
  const written = changes.filter(({ path }) => lookup(turn.branch.tree, path)?.kind === 'file');
  const due = dueFor(written, await hooksOn('turn-end', turn.branch, turn), changes.length > 0);
  const logged = turn.log.events.length;
  await runAll(due, turn, 'sealed');
  turn.signal.throwIfAborted();
  // The hooks of one round all follow the same reply.
  const replyBefore = (event: SessionEvent): SessionEvent | undefined =>
    work.slice(0, work.indexOf(event)).findLast(({ type }) => type === 'reply');
  const repairs = new Set(own.filter(isFailure).map(replyBefore)).size;
  return repairs < MAX_REPAIRS && turn.log.events.slice(logged).some(isFailure);
}

/** The user's own, then the project's if they are just as the user approved them. */
async function hooksOn(moment: HookMoment, branch: Branch, turn: Turn): Promise<Hook[]> {
  const { hooks = [], approvedHooks = {} } = turn.settings();
  const found = await projectHooks(snapshotOf(branch));
  const isApproved =
    found && turn.open && approvedHooks[turn.open.project.record.id] === found.version;
  return [...hooks, ...(isApproved ? found.hooks : [])].filter(({ on }) => on === moment);
}

/** @param isAnyEnough Whether a hook that neither matches nor takes files runs though none was written. */
function dueFor(written: readonly Change[], hooks: readonly Hook[], isAnyEnough = false): Due[] {
  const paths = written.map(({ path }) => path);
  return hooks.flatMap((hook) => {
    const matched = hook.match ? paths.filter(globMatcher(hook.match)) : paths;
    const needsFiles = hook.match !== undefined || placeholdersIn(hook.run).length > 0;
    if (matched.length === 0 && (needsFiles || !isAnyEnough)) return [];
    // A name that starts with a dash would be read as an option.
    const files = matched.map((path) => (path.startsWith('-') ? `./${path}` : path));
    return [{ ...hook, values: new Map([['files', files]]) }];
  });
}

async function runSealed(due: readonly Due[], scratch: Branch, call: Call): Promise<Round> {
  const { sandbox } = call.open;
  if (!sandbox.isolates) return { failures: [], changes: [], waiting: due };
  const mount = sandbox.mount(scratch);
  const round = await runAll(due, call.turn, 'provisional', scratch).finally(() => mount.close());
  call.turn.signal.throwIfAborted();
  return round;
}

/** In order, each on the files as the one before left them. */
async function runAll(
  due: readonly Due[],
  turn: Turn,
  how: HookRun['how'],
  scratch?: Branch,
): Promise<Round> {
  const failures: string[] = [];
  let changes: readonly Change[] = [];
  for (const [index, hook] of due.entries()) {
    if (turn.signal.aborted) break;
    const result = await run(hook, turn, how, scratch);
    if (result.outcome === 'withheld' && !result.command) {
      return { failures, changes, waiting: due.slice(index) };
    }
    changes = sumChanges([changes, result.changes]);
    // One that was refused or ended has not said yes.
    if (result.command?.exitCode !== 0 || result.outcome === 'denied') {
      failures.push(`A hook failed: ${hook.run.replaceAll('\n', '; ')}\n${result.text}`);
      if (hook.on === 'before-command') break;
    }
  }
  return { failures, changes, waiting: [] };
}

/** It is logged as a call of its own, so the transcript and the audit show it as they show any line. */
async function run(hook: Due, turn: Turn, how: HookRun['how'], scratch?: Branch): Promise<Result> {
  const command = fill(hook.run, (name) => hook.values.get(name)?.map(shellWord).join(' ') ?? '');
  const call = new Call(crypto.randomUUID(), 'run_command', turn, {
    label: 'Hook',
    branch: scratch,
  });
  call.why = WHY[hook.on];
  const { id, tool: name, why } = call;
  const request = { id, name, arguments: JSON.stringify({ why, command }) };
  await turn.log.append({ type: 'check', hook: hook.on, call: request });

  const ran = await performAction(call, async () => {
    await call.secrets.project.learn(snapshotOf(call.branch));
    const line = shellLine(hook.run, hook.values, () => true);
    const grant = { id: `hook:${hook.run}`, label: `The hook ${hook.run}` };
    const about = { line, standsFor: `$ ${command}`, hook: { how, grant } };
    return commandStep({ kind: 'command', cwd: '', background: false, ...about }, call);
  });
  for (const pid of ran.command?.jobs ?? []) await call.open.sandbox.jobs.kill(pid);
  const result = await call.screen(ran);
  // What it changed on a scratch fork lands, if at all, with the call that it ran for.
  const changes = scratch ? [] : result.changes;
  await turn.log.append({ type: 'tool-result', callId: id, ...result, changes });
  return result;
}

/** What hooks did to `.git` and `node_modules` on a scratch fork goes with it. */
function filesOf(scratch: Branch): ChangeSet {
  const { changes, contents } = scratch.diff();
  return { changes, contents };
}

/** The model's next edit must match the text as the hooks left it. */
async function toldOfEdit(
  round: Round,
  edits: readonly Change[],
  files: Branch,
): Promise<string[]> {
  const textOf = async (entry: Change['after']): Promise<string | undefined> =>
    entry?.kind === 'file' ? decodeText(await files.read(entry.hash))?.text : undefined;
  const isEdited = ({ path }: Change): boolean => edits.some((each) => each.path === path);
  const patches = round.changes.filter(isEdited).map(async ({ path, before, after }) => {
    const [from, to] = [await textOf(before), await textOf(after)];
    const hunks = from !== undefined && to !== undefined && hunksBetween(from, to);
    return hunks ? `A hook then changed ${path}:\n${hunks}` : `A hook then changed ${path}.`;
  });
  const others = changesInWords(round.changes.filter((change) => !isEdited(change)))
    .filter(Boolean)
    .map((line) => `By a hook. ${line}`);
  return [...(await Promise.all(patches)), ...others, ...round.failures];
}

function headlineOf(failure: string): string {
  return failure.split('\n', 1).join();
}

function withNotes(result: Result, notes: readonly string[]): Result {
  const bounded = notes.map((note) => withoutMiddle(note, 'this', MAX_TOLD_LENGTH));
  return { ...result, text: [result.text, ...bounded].join('\n') };
}
