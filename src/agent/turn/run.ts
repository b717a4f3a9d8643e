// A turn from its message to its end: what comes before the main agent runs, and what after.
import { loadRootInstructions } from '../context/instructions';
import { sketchProject } from '../context/sketch';
import type { Model } from '../models/model';
import type { Toolbox } from '../tools/toolbox';
import { Agent, endingFor } from './loop';
import { savePlan } from './plan';
import type { Ending, Turn } from './turn';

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
