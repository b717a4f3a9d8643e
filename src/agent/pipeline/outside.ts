import { messageOf } from '../../base/errors';
import { NetChanges } from '../../fs/net-changes';
import { grantForClass } from '../gate/grants';
import type { Question } from '../gate/gate';
import type { ChangeAction, OutsideAction, Reply } from '../tools/tool';
import { rulesFor } from '../web/permission';
import { fitSections, withoutMiddle } from './bounds';
import {
  resultOf,
  type PreparedCall,
  type Result,
  type SessionSurroundings,
  type Surroundings,
} from './call';
import { changesInWords } from './command-report';

const STOPPED = 'The user stopped this call after it was sent. It may have taken effect.';

/** Gives the call's result, or the change that it ends in, which has yet to pass the gate. */
export async function performOutside<Change extends ChangeAction>(
  action: OutsideAction<Reply | Change>,
  call: PreparedCall & Pick<Question, 'class'>,
  around: Surroundings | SessionSurroundings,
): Promise<Result | Change> {
  const { target, hosts, payload, warnings, runsIn } = action;
  const question: Question = {
    ...call,
    tier: call.class === 'shell' ? 'heavy' : undefined,
    hosts,
    network: hosts.length > 0,
    targets: [target],
    identity: JSON.stringify([call.tool, target, payload]),
    runsIn,
    // "All writes" is an answer about files, which can be restored.
    grant: action.grant ?? grantForClass({ class: 'custom', tool: call.tool }),
    evidence: () => ({ target, payload, warnings, irreversible: call.class !== 'read' }),
  };
  const refusal = await around.gate.decide(question);
  if (refusal) return resultOf('denied', refusal);
  around.signal.throwIfAborted();
  if (around.dryRun)
    return resultOf('withheld', 'Dry run: nothing was sent, so there is no reply.');

  const signal = around.onRunning(call.callId);
  const landed = 'workspace' in around ? new NetChanges(around.workspace) : null;
  const result = (outcome: Result['outcome'], text: Reply['text']): Result => {
    const changes = landed?.changes() ?? [];
    const bounded =
      typeof text === 'string' ? withoutMiddle(text, 'this result') : fitSections(text);
    const lines = [bounded, ...changesInWords(changes)];
    return resultOf(outcome, lines.filter(Boolean).join('\n'), changes);
  };
  try {
    const outcome = await action.send(signal, rulesFor(question, around.gate), landed);
    if ('kind' in outcome) return outcome;
    const { text, images = [], isError } = outcome;
    return { ...result(isError ? 'failed' : 'done', text), ...(images.length > 0 && { images }) };
  } catch (error) {
    return signal.aborted ? result('stopped', STOPPED) : result('failed', messageOf(error));
  }
}
