// A turn from its message to its end: what comes before the main agent runs, and what after.
import { Draft } from '../../fs/draft';
import { encodeText } from '../../fs/text';
import { lookup, type Tree } from '../../fs/tree';
import { modeSchema } from '../../settings/rules';
import { loadRootInstructions } from '../context/instructions';
import { sketchProject } from '../context/sketch';
import type { Model } from '../models/model';
import { Call } from '../pipeline/call';
import { performAction } from '../pipeline/perform';
import { changeStep } from '../pipeline/steps';
import type { Toolbox } from '../tools/toolbox';
import { Agent, endingFor } from './loop';
import type { Ending, Turn } from './turn';

const PLANS_FOLDER = '.sandlark/plans';
const MAX_SLUG_WORDS = 8;

/** Rejects only if the log cannot be written. */
export async function runTurn(turn: Turn, model: Model, toolbox: Toolbox): Promise<Ending> {
  const { log, options, signal } = turn;
  const dryRuns = options.dryRun ? turn.conversation.dryRuns : null;
  const logged = log.events.length;
  let ending: Ending;
  try {
    if (dryRuns) turn.branch = await dryRuns.begin(turn.cause);
    await sketchProject(turn);
    await loadRootInstructions(turn);
    const agent = await Agent.start(turn, model, await toolbox.forTurn(signal));
    ending = await agent.run();
    if (ending.reason === 'done' && options.plan) await savePlan(turn);
  } catch (error) {
    ending = endingFor(error, signal);
  }
  if (dryRuns && turn.branch.parent) {
    const diff = turn.branch.diff();
    const hasWithheld = log.events
      .slice(logged)
      .some((event) => event.type === 'tool-result' && event.outcome === 'withheld');
    if (hasWithheld || diff.changes.length > 0 || diff.repository?.length)
      await dryRuns.propose(diff);
    else await dryRuns.close();
  }
  await log.append({ type: 'turn-ended', ...ending });
  return ending;
}

/** Has the conversation summarised, in place of a run. */
export async function compact(turn: Turn, model: Model, toolbox: Toolbox): Promise<void> {
  try {
    const agent = await Agent.start(turn, model, await toolbox.forTurn(turn.signal));
    if (await agent.window.compactNow()) return;
  } catch (error) {
    if (turn.signal.aborted) return;
    throw error;
  }
  throw new Error('There is nothing to compact yet.');
}

/** Logs a Plan mode turn's last reply as its plan, and keeps it as a file if the gate allows. */
async function savePlan(turn: Turn): Promise<void> {
  const { log, settings, open, options, branch } = turn;
  const text = log.events.findLast((event) => event.type === 'reply')?.text ?? '';
  if (!open || options.dryRun || settings().planLocation !== 'project') {
    await log.append({ type: 'plan', text });
    return;
  }

  const path = planPath(branch.tree, text, new Date());
  const call = new Call(crypto.randomUUID(), 'write_file', turn);
  call.why = 'Keep the plan in the project';
  const { outcome } = await performAction(call, () => {
    const draft = new Draft(branch);
    draft.writeFile(path, encodeText(`${text.trim()}\n`));
    const write = { kind: 'change', class: 'write', target: path, summary: '' } as const;
    const step = changeStep({ ...write, changeSet: draft.changeSet() }, call);
    if (!('effects' in step)) return Promise.resolve(step);
    // The user chose in Settings to have it written, so only a rule holds it back.
    const effects = { ...step.effects, isPlan: true, runsIn: modeSchema.options };
    return Promise.resolve({ ...step, effects });
  });
  await log.append({ type: 'plan', text, callId: call.id, ...(outcome === 'done' && { path }) });
}

/** A free path for a plan, from the date and the plan's first line. */
function planPath(tree: Tree, plan: string, now: Date): string {
  const title = /^#+ (.+)$/m.exec(plan)?.[1] ?? plan;
  const words = title.toLowerCase().match(/[\p{L}\p{N}]{1,20}/gu) ?? ['plan'];
  const stem = `${PLANS_FOLDER}/${now.toISOString().slice(0, 10)}-${words.slice(0, MAX_SLUG_WORDS).join('-')}`;
  for (let copy = 1; ; copy++) {
    const path = copy === 1 ? `${stem}.md` : `${stem}-${copy}.md`;
    if (!lookup(tree, path)) return path;
  }
}
