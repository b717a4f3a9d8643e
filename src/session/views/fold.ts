import type { SessionEvent } from '../events';

type Log = readonly SessionEvent[];

/**
 * A view of a log that grows. It folds in only the events that are new since it was last read, so
 * that a step costs no more in a long conversation than in a short one. Another log starts it afresh.
 */
export function foldReader<Value>(
  start: Value,
  step: (value: Value, added: Log, all: Log) => Value,
): (events: Log) => Value {
  let known: { value: Value; count: number; last?: SessionEvent } = { value: start, count: 0 };
  return (events) => {
    const { value, count } =
      events[known.count - 1] === known.last ? known : { value: start, count: 0 };
    known = {
      value: step(value, events.slice(count), events),
      count: events.length,
      last: events.at(-1),
    };
    return known.value;
  };
}
