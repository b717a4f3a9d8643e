import type { SessionEvent, ToolCall } from '../../session/events';
import { changesFiles } from './follow-up';
import { parseArguments } from '../pipeline/arguments';
import type { Result } from '../pipeline/result';

/** A model that has seen the same failure this often is not going to try anything else. */
const MAX_REPEATS = 3;
const MAX_QUOTED_LENGTH = 200;

export interface Performed {
  readonly call: ToolCall;
  readonly result: Result;
}

/**
 * Notices a call that keeps failing. A change to the files, or a command that succeeds, gives every
 * other call a fresh start: running failing tests again after an edit is no repeat.
 */
export class Repeats {
  private readonly failures = new Map<string, number>();

  /**
   * Takes one reply's calls. Gives the explanation, if the turn must end.
   *
   * @param meanwhile What was logged during the step, which shows what other agents changed.
   */
  after(step: readonly Performed[], meanwhile: readonly SessionEvent[]): string | null {
    const own = new Set(step.map(({ call }) => call.id));
    if (meanwhile.filter(changesFiles).some(({ callId }) => !own.has(callId)))
      this.failures.clear();

    // Twins in one reply count once, as the model had seen neither fail.
    const counted = new Set<string>();
    for (const { call, result } of step) {
      const identity = identityOf(call);
      const failures = (this.failures.get(identity) ?? 0) + (counted.has(identity) ? 0 : 1);
      if (result.changes.length > 0 || result.command?.exitCode === 0) this.failures.clear();
      if (result.outcome === 'failed' || result.outcome === 'denied') {
        this.failures.set(identity, failures);
        counted.add(identity);
      } else {
        this.failures.delete(identity);
      }
    }
    const stuck = step.find(({ call }) => this.failures.get(identityOf(call)) === MAX_REPEATS);
    return stuck ? explain(stuck) : null;
  }
}

/** The same however the arguments are spaced or ordered, and whatever their `why`. */
function identityOf({ name, arguments: json }: ToolCall): string {
  try {
    const fields = Object.entries(parseArguments(json)).filter(([key]) => key !== 'why');
    return JSON.stringify([name, fields.sort(([a], [b]) => a.localeCompare(b))]);
  } catch {
    return JSON.stringify([name, json]);
  }
}

function explain({ call, result }: Performed): string {
  const [cause = ''] = result.text.slice(0, MAX_QUOTED_LENGTH).split('\n');
  return `The same ${call.name} call failed ${MAX_REPEATS} times (“${cause}”), so the turn ended. Say what to try instead.`;
}
