// A program's own functions and aggregates, called from SQL.
import type { Callable } from '../../process/values';
import { argument, invalidType, is, Options } from './arguments';
import type { Connection, SqlValue } from './connection';

const FLAGS = { utf8: 0x1, deterministic: 0x800, directOnly: 0x80000 };
const ANY_COUNT = -1;

interface Group {
  value: unknown;
  isWindow?: true;
}

/** What functions and aggregates share: their options, and the passing of values. */
class Definition {
  readonly flags: number;
  readonly takesAnyCount: boolean;
  private readonly takesBigInts: boolean;

  constructor(
    private readonly connection: Connection,
    options: Options,
  ) {
    const flag = (key: string): boolean => options.get(key, 'a boolean') ?? false;
    this.takesBigInts = flag('useBigIntArguments');
    this.takesAnyCount = flag('varargs');
    this.flags =
      FLAGS.utf8 |
      (flag('deterministic') ? FLAGS.deterministic : 0) |
      (flag('directOnly') ? FLAGS.directOnly : 0);
  }

  /** A callback of C's form `(context, count, values)`. */
  withArguments(run: (context: number, args: SqlValue[]) => void): number {
    const { connection } = this;
    return connection.callback(3, 'void', (context, length, values) =>
      this.guard(context, () => {
        const read = (_: unknown, index: number): SqlValue =>
          connection.read(connection.engine.int(values + 4 * index), this.takesBigInts);
        run(context, Array.from({ length }, read));
      }),
    );
  }

  withoutArguments(run: (context: number) => void): number {
    return this.connection.callback(1, 'void', (context) =>
      this.guard(context, () => run(context)),
    );
  }

  answer(context: number, value: unknown): void {
    const status = this.connection.write('result', [context], value ?? null);
    if (status === 'too big') this.fail(context, 'BigInt value is too large for SQLite');
    if (status !== 'unfit') return;
    const message =
      value instanceof Promise
        ? 'Asynchronous user-defined functions are not supported'
        : 'Returned JavaScript value cannot be converted to a SQLite value';
    this.fail(context, message);
  }

  private guard(context: number, run: () => void): void {
    this.connection.guard(run, () => this.fail(context, ''));
  }

  private fail(context: number, message: string): void {
    const { engine } = this.connection;
    engine.withText(message, (text) => engine.c.sqlite3_result_error(context, text, -1));
  }
}

export function defineFunction(connection: Connection, name: unknown, rest: unknown[]): void {
  const { engine, address } = connection;
  const sqlName = argument('name', name, 'a string');
  const definition = new Definition(connection, new Options(rest.length > 1 ? rest[0] : {}));
  const call = argument('function', rest[rest.length > 1 ? 1 : 0], 'a function');
  const count = definition.takesAnyCount ? ANY_COUNT : call.length;
  const body = definition.withArguments((context, args) =>
    definition.answer(context, call(...args)),
  );
  const status = engine.withText(sqlName, (text) =>
    engine.c.sqlite3_create_function_v2(address, text, count, definition.flags, 0, body, 0, 0, 0),
  );
  connection.check(status);
}

export function defineAggregate(connection: Connection, name: unknown, given: unknown): void {
  const { engine, address } = connection;
  const { c } = engine;
  const sqlName = argument('name', name, 'a string');
  const options = new Options(given);
  const start = options.raw('start');
  if (start === undefined) {
    throw invalidType('The "options.start" argument must be a function or a primitive value.');
  }
  const step = argument('options.step', options.raw('step'), 'a function');
  const result = options.raw('result');
  const definition = new Definition(connection, options);
  const inverse = options.get('inverse', 'a function');

  /** The value so far of each group, by the address that SQLite keeps for the group. */
  const groups = new Map<number, Group>();
  const keyOf = (context: number): number => c.sqlite3_aggregate_context(context, 1);

  function groupOf(context: number): Group {
    const key = keyOf(context);
    const group = groups.get(key) ?? { value: is(start, 'a function') ? start() : start };
    groups.set(key, group);
    return group;
  }

  function folding(fold: Callable): number {
    return definition.withArguments((context, args) => {
      const group = groupOf(context);
      group.value = fold(group.value, ...args);
    });
  }

  function answering(isFinal: boolean): number {
    return definition.withoutArguments((context) => {
      const group = groupOf(context);
      if (isFinal) groups.delete(keyOf(context));
      else group.isWindow = true;
      // A window has given each row its answer by the time that SQLite ends it.
      if (isFinal && group.isWindow) return;
      definition.answer(context, is(result, 'a function') ? result(group.value) : group.value);
    });
  }

  const count = definition.takesAnyCount
    ? ANY_COUNT
    : Math.max(step.length, inverse?.length ?? 0, 1) - 1;
  const windowed = inverse ? [answering(false), folding(inverse)] : [0, 0];
  const callbacks = [folding(step), answering(true), ...windowed];
  const status = engine.withText(sqlName, (text) =>
    c.sqlite3_create_window_function(address, text, count, definition.flags, 0, ...callbacks, 0),
  );
  connection.check(status);
}
