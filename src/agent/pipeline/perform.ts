import { messageOf } from '../../base/errors';
import { StaleError } from '../../fs/errors';
import { withoutMiddle } from './bounds';
import type { Call, Step } from './call';
import { resultOf, type Result } from './result';

/** The gate's one door. A tool's action passes it, and so does what Sandlark does of its own accord. */
export async function performAction(
  call: Call,
  first: () => Promise<Step | Result>,
): Promise<Result> {
  const { gate, signal } = call.turn;
  try {
    if (gate.isExhausted) {
      return resultOf('stopped', 'The turn ended before this call, which did nothing.');
    }
    signal.throwIfAborted();
    let step = await first();
    while ('effects' in step) {
      const decision = await gate.decide(call.questionOf(step.effects));
      // The tool may have been switched off while its card was open.
      const refusal = decision.refusal ?? call.whyOff;
      if (!refusal) {
        signal.throwIfAborted();
        step = await step.carryOut(decision);
      } else step = step.refused?.(refusal) ?? resultOf('denied', refusal);
    }
    return step;
  } catch (error) {
    if (signal.aborted) {
      const fate = call.turn.stoppers.has(call.id)
        ? 'This call had started, and may have taken effect outside the project. No change to a file was kept.'
        : 'This call did nothing.';
      return resultOf('stopped', `The user stopped the turn. ${fate}`);
    }
    const advice = error instanceof StaleError ? ' Read it again before you change it.' : '';
    return resultOf('failed', withoutMiddle(messageOf(error) + advice, 'this error'));
  } finally {
    call.end();
  }
}
