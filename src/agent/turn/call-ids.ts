import type { SessionEvent, ToolCall } from '../../session/events';
import { callsOf } from '../../session/views/results';

export function callIdsIn(events: readonly SessionEvent[]): Set<string> {
  return new Set(events.flatMap(callsOf).map(({ id }) => id));
}

/**
 * Names the calls of one growing reply. A model's own id is kept unless it is missing or already
 * `taken`, and a call's id never changes once it has been shown.
 */
export function callNamer(taken: Set<string>): (calls: readonly ToolCall[]) => ToolCall[] {
  const ids: string[] = [];

  function claim(wanted: string): string {
    // Nine letters and digits is the one form that every provider accepts.
    const id =
      wanted && !taken.has(wanted) ? wanted : crypto.randomUUID().replaceAll('-', '').slice(0, 9);
    taken.add(id);
    return id;
  }
  return (calls) => {
    // A retry starts the reply again, and its calls are other calls.
    ids.splice(calls.length);
    return calls.map((call, index) => ({ ...call, id: (ids[index] ??= claim(call.id)) }));
  };
}
