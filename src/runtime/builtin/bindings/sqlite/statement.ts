// Prepared statements, their iterators, and the cache of them behind tagged templates.
import { bare, codedError } from '../../process/values';
import {
  argument,
  illegalConstructor,
  invalidState,
  invalidType,
  is,
  type Options,
} from './arguments';
import { Connection, type Resource, type SqlValue } from './connection';
import type { CFunctions } from './engine';

export interface Style {
  readBigInts: boolean;
  returnArrays: boolean;
  allowBareNamedParameters: boolean;
  allowUnknownNamedParameters: boolean;
}

export const DEFAULT_STYLE: Readonly<Style> = {
  readBigInts: false,
  returnArrays: false,
  allowBareNamedParameters: true,
  allowUnknownNamedParameters: false,
};

export function styleOf(options: Options, base: Style): Style {
  const flag = (key: keyof Style): boolean => options.get(key, 'a boolean') ?? base[key];
  return {
    readBigInts: flag('readBigInts'),
    returnArrays: flag('returnArrays'),
    allowBareNamedParameters: flag('allowBareNamedParameters'),
    allowUnknownNamedParameters: flag('allowUnknownNamedParameters'),
  };
}

type Row = SqlValue[] | Record<string, SqlValue>;

const ROW = 100;

export class StatementSync {
  readonly #connection: Connection;
  readonly #c: CFunctions;
  readonly #resource: Resource;
  readonly #style: Style;
  /** How often it has been started. An iterator is good for one run. */
  #runs = 0;

  constructor(connection: unknown, sql: string, style: Style) {
    if (!(connection instanceof Connection)) throw illegalConstructor();
    const { engine } = connection;
    const [status, address] = engine.withText(sql, (text) =>
      engine.withAnswers((answer) =>
        engine.c.sqlite3_prepare_v2(connection.address, text, -1, answer, 0),
      ),
    );
    connection.check(status);
    this.#connection = connection;
    this.#c = engine.c;
    this.#resource = connection.keep(this, 'statement', address);
    this.#style = { ...style };
  }

  static isFinalized(statement: StatementSync): boolean {
    return statement.#resource.address === 0;
  }

  get sourceSQL(): string {
    return this.#connection.engine.text(this.#c.sqlite3_sql(this.#address));
  }

  get expandedSQL(): string {
    const address = this.#c.sqlite3_expanded_sql(this.#address);
    const sql = this.#connection.engine.text(address);
    this.#c.sqlite3_free(address);
    return sql;
  }

  run(...args: unknown[]): { changes: number | bigint; lastInsertRowid: number | bigint } {
    const c = this.#c;
    this.#start(args);
    c.sqlite3_step(this.#address);
    this.#finish();
    const convert = this.#style.readBigInts ? BigInt : Number;
    const { address } = this.#connection;
    return {
      changes: convert(c.sqlite3_changes64(address)),
      lastInsertRowid: convert(c.sqlite3_last_insert_rowid(address)),
    };
  }

  get(...args: unknown[]): Row | undefined {
    this.#start(args);
    const row = this.#nextRow();
    this.#finish();
    return row;
  }

  all(...args: unknown[]): Row[] {
    this.#start(args);
    const rows: Row[] = [];
    const names: string[] = [];
    for (let row; (row = this.#nextRow(names));) rows.push(row);
    return rows;
  }

  iterate(...args: unknown[]): StatementSyncIterator {
    this.#start(args);
    const run = this.#runs;
    const names: string[] = [];
    return new StatementSyncIterator(
      () => {
        if (this.#address && run !== this.#runs) throw invalidState('iterator was invalidated');
        return this.#nextRow(names);
      },
      () => run === this.#runs && this.#c.sqlite3_reset(this.#address),
    );
  }

  columns(): object[] {
    const c = this.#c;
    const statement = this.#address;
    return Array.from({ length: c.sqlite3_column_count(statement) }, (_, index) => {
      const text = (read: CFunctions['sqlite3_column_name']): string | null =>
        this.#connection.engine.textOrNull(read(statement, index));
      return bare({
        column: text(c.sqlite3_column_origin_name),
        database: text(c.sqlite3_column_database_name),
        name: text(c.sqlite3_column_name),
        table: text(c.sqlite3_column_table_name),
        type: text(c.sqlite3_column_decltype),
      });
    });
  }

  setAllowBareNamedParameters(enabled: unknown): void {
    this.#set('allowBareNamedParameters', enabled);
  }

  setAllowUnknownNamedParameters(enabled: unknown): void {
    this.#set('allowUnknownNamedParameters', enabled, 'enabled');
  }

  setReadBigInts(enabled: unknown): void {
    this.#set('readBigInts', enabled);
  }

  setReturnArrays(enabled: unknown): void {
    this.#set('returnArrays', enabled);
  }

  get #address(): number {
    if (this.#resource.address === 0) throw invalidState('statement has been finalized');
    return this.#resource.address;
  }

  #set(key: keyof Style, enabled: unknown, name: string = key): void {
    if (this.#address) this.#style[key] = argument(name, enabled, 'a boolean');
  }

  #start(args: unknown[]): void {
    const c = this.#c;
    const statement = this.#address;
    this.#runs++;
    c.sqlite3_reset(statement);
    c.sqlite3_clear_bindings(statement);
    const names = Array.from({ length: c.sqlite3_bind_parameter_count(statement) }, (_, index) =>
      this.#connection.engine.textOrNull(c.sqlite3_bind_parameter_name(statement, index + 1)),
    );

    const [first] = args;
    const hasNamed = is(first, 'an object') && !ArrayBuffer.isView(first);
    if (hasNamed) this.#bindNamed(first, names);
    let index = 0;
    for (const value of hasNamed ? args.slice(1) : args) {
      while (/^[^?]/.test(names[index] ?? '')) index++;
      this.#bind(++index, value);
    }
  }

  #bindNamed(values: object, names: (string | null)[]): void {
    const fullNames = new Map<string, string>();
    for (const name of this.#style.allowBareNamedParameters ? names : []) {
      if (name === null) continue;
      const other = fullNames.get(name.slice(1));
      if (other) {
        throw invalidState(
          `Cannot create bare named parameter '${name.slice(1)}' because of conflicting names '${other}' and '${name}'.`,
        );
      }
      fullNames.set(name.slice(1), name);
    }
    for (const [key, value] of Object.entries(values)) {
      const index = names.indexOf(names.includes(key) ? key : (fullNames.get(key) ?? key));
      if (index !== -1) this.#bind(index + 1, value);
      else if (!this.#style.allowUnknownNamedParameters) {
        throw invalidState(`Unknown named parameter '${key}'`);
      }
    }
  }

  #bind(index: number, value: unknown): void {
    const status = this.#connection.write('bind', [this.#address, index], value);
    if (status === 'unfit') {
      throw invalidType(`Provided value cannot be bound to SQLite parameter ${index}.`);
    }
    if (status === 'too big') {
      throw codedError('ERR_INVALID_ARG_VALUE', 'BigInt value is too large to bind.', TypeError);
    }
    this.#connection.check(status);
  }

  /** `names` is filled with the first row: a step may prepare the statement anew. */
  #nextRow(names: string[] = []): Row | undefined {
    const c = this.#c;
    const statement = this.#address;
    if (c.sqlite3_step(statement) !== ROW) {
      this.#finish();
      return undefined;
    }
    const { readBigInts, returnArrays } = this.#style;
    const values: SqlValue[] = [];
    try {
      for (let index = 0, count = c.sqlite3_column_count(statement); index < count; index++) {
        names[index] ??= this.#connection.engine.text(c.sqlite3_column_name(statement, index));
        values.push(this.#connection.read(c.sqlite3_column_value(statement, index), readBigInts));
      }
    } catch (error) {
      c.sqlite3_reset(statement);
      throw error;
    }
    if (returnArrays) return values;
    const row = bare<Record<string, SqlValue>>({});
    for (const [index, name] of names.entries()) row[name] = values[index] ?? null;
    return row;
  }

  /** Resetting gives up the statement's locks, and reports what its last step met. */
  #finish(): void {
    this.#connection.check(this.#c.sqlite3_reset(this.#address));
  }
}

class StatementSyncIterator {
  readonly #nextRow: () => Row | undefined;
  readonly #stop: () => unknown;
  #isDone = false;

  static {
    // `Iterator.prototype`, in browsers that have no name for it too.
    const arrayIterator = Reflect.getPrototypeOf([].values()) ?? {};
    Object.setPrototypeOf(this.prototype, Reflect.getPrototypeOf(arrayIterator));
  }

  constructor(nextRow: () => Row | undefined, stop: () => unknown) {
    this.#nextRow = nextRow;
    this.#stop = stop;
  }

  next(): { done: boolean; value: Row | null } {
    const row = this.#isDone ? undefined : this.#nextRow();
    this.#isDone = row === undefined;
    return bare({ done: this.#isDone, value: row ?? null });
  }

  return(): { done: boolean; value: Row | null } {
    this.#stop();
    this.#isDone = true;
    return this.next();
  }
}

export class SQLTagStore {
  readonly #db: { prepare(sql: string): StatementSync };
  readonly #capacity: number;
  /** From the least recently used. */
  readonly #statements = new Map<string, StatementSync>();

  constructor(db: { prepare(sql: string): StatementSync }, capacity: number) {
    this.#db = db;
    this.#capacity = capacity;
  }

  get db(): object {
    return this.#db;
  }

  get capacity(): number {
    return this.#capacity;
  }

  get size(): number {
    return this.#statements.size;
  }

  run(strings: unknown, ...values: unknown[]): object {
    return this.#statementOf(strings).run({}, ...values);
  }

  get(strings: unknown, ...values: unknown[]): Row | undefined {
    return this.#statementOf(strings).get({}, ...values);
  }

  all(strings: unknown, ...values: unknown[]): Row[] {
    return this.#statementOf(strings).all({}, ...values);
  }

  iterate(strings: unknown, ...values: unknown[]): object {
    return this.#statementOf(strings).iterate({}, ...values);
  }

  clear(): void {
    this.#statements.clear();
  }

  #statementOf(strings: unknown): StatementSync {
    if (!Array.isArray(strings)) {
      throw invalidType('First argument must be an array of strings (template literal).');
    }
    const sql = strings.join('?');
    const kept = this.#statements.get(sql);
    const statement = kept && !StatementSync.isFinalized(kept) ? kept : this.#db.prepare(sql);
    this.#statements.delete(sql);
    this.#statements.set(sql, statement);
    const [oldest] = this.#statements.keys();
    if (oldest !== undefined && this.size > this.#capacity) this.#statements.delete(oldest);
    return statement;
  }
}
