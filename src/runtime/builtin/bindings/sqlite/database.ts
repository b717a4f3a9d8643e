// A part: `node:sqlite`, which Node writes wholly in C++.
import { codedError, unsupportedError } from '../../process/values';
import { argument, invalidState, invalidType, is, locationOf, Options } from './arguments';
import { applyChangeset, Session } from './changesets';
import { Connection, OPEN } from './connection';
import { Engine, OK, type Host } from './engine';
import { defineAggregate, defineFunction } from './functions';
import { DEFAULT_STYLE, SQLTagStore, StatementSync, styleOf, type Style } from './statement';

// Each list is in the order of SQLite's numbers for its names, from 0.
// prettier-ignore
const LIMITS = [
  'length', 'sqlLength', 'column', 'exprDepth', 'compoundSelect', 'vdbeOp', 'functionArg', 'attach',
  'likePatternLength', 'variableNumber', 'triggerDepth',
];
const VERDICTS = ['OK', 'DENY', 'IGNORE'];

const SWITCHES = { foreignKeys: 1002, defensive: 1010, quotedInDml: 1013, quotedInDdl: 1014 };
const [BUSY, LOCKED, DONE] = [5, 6, 101];
const LARGEST_LIMIT = 2 ** 31 - 1;
/** SQLite frees the bytes with the database, and may grow them. */
const OWNED_AND_RESIZABLE = 3;
const DEFAULT_TAG_STORE_SIZE = 1000;
const DEFAULT_BACKUP_PAGES = 100;

interface Settings {
  readonly location: string;
  readonly flags: number;
  readonly timeoutMs: number;
  readonly switches: readonly (readonly [id: number, isOn: boolean])[];
  readonly limits: readonly (number | undefined)[];
  readonly allowsExtensions: boolean;
  readonly style: Style;
}

function settingsOf(location: string, options: Options): Settings {
  const flag = (key: string): boolean | undefined => options.get(key, 'a boolean');
  const takesQuotedStrings = flag('enableDoubleQuotedStringLiterals') ?? false;
  const limits = new Options(options.raw('limits'), 'options.limits');
  return {
    location,
    flags: flag('readOnly') ? OPEN.readOnly : OPEN.readWrite | OPEN.create,
    timeoutMs: options.get('timeout', 'an integer') ?? 0,
    switches: [
      [SWITCHES.foreignKeys, flag('enableForeignKeyConstraints') ?? true],
      [SWITCHES.defensive, flag('defensive') ?? true],
      [SWITCHES.quotedInDml, takesQuotedStrings],
      [SWITCHES.quotedInDdl, takesQuotedStrings],
    ],
    limits: LIMITS.map((name) => {
      const limit = limits.get(name, 'an integer');
      if (limit === undefined || limit >= 0) return limit;
      throw outOfRange(`The "options.limits.${name}" argument must be non-negative.`);
    }),
    allowsExtensions: flag('allowExtension') ?? false,
    style: styleOf(options, DEFAULT_STYLE),
  };
}

function outOfRange(message: string): Error {
  return codedError('ERR_OUT_OF_RANGE', message, RangeError);
}

class DatabaseSync {
  readonly #engine: Engine;
  readonly #settings: Settings;
  #current: Connection | undefined;

  constructor(engine: Engine, path: unknown, given?: unknown) {
    const location = locationOf(path);
    const options = new Options(given);
    this.#engine = engine;
    this.#settings = settingsOf(location, options);
    Object.assign(this, { [Symbol.for('sqlite-type')]: 'node:sqlite' });
    if (options.get('open', 'a boolean') ?? true) this.open();
  }

  static connectionOf(database: unknown): Connection {
    if (is(database, 'an object') && #current in database) return database.#connection;
    throw invalidType('The "sourceDb" argument must be an object.');
  }

  get isOpen(): boolean {
    return this.#current?.isOpen ?? false;
  }

  get isTransaction(): boolean {
    return this.#engine.c.sqlite3_get_autocommit(this.#connection.address) === 0;
  }

  get limits(): object {
    const limit = (id: number, value: number): number =>
      this.#engine.c.sqlite3_limit(this.#connection.address, id, value);
    const limits = {};
    for (const [id, name] of LIMITS.entries()) {
      Object.defineProperty(limits, name, {
        enumerable: true,
        get: () => limit(id, -1),
        set(given: unknown) {
          const value = given === Infinity ? LARGEST_LIMIT : given;
          if (!is(value, 'an integer')) {
            throw invalidType('Limit value must be a non-negative integer or Infinity.');
          }
          if (value < 0) throw outOfRange('Limit value must be non-negative.');
          limit(id, value);
        },
      });
    }
    return limits;
  }

  open(): void {
    if (this.isOpen) throw invalidState('database is already open');
    const { c } = this.#engine;
    const { location, flags, timeoutMs, switches, limits } = this.#settings;
    this.#current = new Connection(this.#engine, location, flags);
    const { address } = this.#current;
    c.sqlite3_busy_timeout(address, timeoutMs);
    for (const [id, isOn] of switches) this.#switch(id, isOn);
    for (const [id, limit] of limits.entries()) c.sqlite3_limit(address, id, limit ?? -1);
  }

  close(): void {
    this.#connection.close();
  }

  [Symbol.dispose](): void {
    if (this.isOpen) this.close();
  }

  exec(sql: unknown): void {
    const connection = this.#connection;
    const status = this.#engine.withText(argument('sql', sql, 'a string'), (text) =>
      this.#engine.c.sqlite3_exec(connection.address, text, 0, 0, 0),
    );
    connection.check(status);
  }

  prepare(sql: unknown, options?: unknown): StatementSync {
    const connection = this.#connection;
    const text = argument('sql', sql, 'a string');
    return new StatementSync(connection, text, styleOf(new Options(options), this.#settings.style));
  }

  createTagStore(size?: unknown): SQLTagStore {
    const capacity = this.#connection.isOpen && typeof size === 'number' ? size : undefined;
    return new SQLTagStore(this, capacity ?? DEFAULT_TAG_STORE_SIZE);
  }

  function(name: unknown, ...rest: unknown[]): void {
    defineFunction(this.#connection, name, rest);
  }

  aggregate(name: unknown, options: unknown): void {
    defineAggregate(this.#connection, name, options);
  }

  createSession(options?: unknown): Session {
    return new Session(this.#connection, options);
  }

  applyChangeset(changeset: unknown, options?: unknown): boolean {
    return applyChangeset(this.#connection, changeset, options);
  }

  location(dbName: unknown = 'main'): string | null {
    const engine = this.#engine;
    const { address } = this.#connection;
    const path = engine.withText(argument('dbName', dbName, 'a string'), (name) =>
      engine.textOrNull(engine.c.sqlite3_db_filename(address, name)),
    );
    return path === '' ? null : path;
  }

  serialize(dbName: unknown = 'main'): Uint8Array {
    const engine = this.#engine;
    const connection = this.#connection;
    const [address, length] = engine.withText(argument('dbName', dbName, 'a string'), (name) =>
      engine.withAnswers((size) => engine.c.sqlite3_serialize(connection.address, name, size, 0)),
    );
    if (address === 0 && length !== 0) throw connection.lastError();
    const bytes = engine.bytes(address, length).slice();
    engine.c.sqlite3_free(address);
    return bytes;
  }

  deserialize(buffer: unknown, options?: unknown): void {
    const engine = this.#engine;
    const connection = this.#connection;
    const bytes = argument('buffer', buffer, 'a Uint8Array');
    if (bytes.length === 0) {
      throw codedError(
        'ERR_INVALID_ARG_VALUE',
        'The "buffer" argument must not be empty.',
        TypeError,
      );
    }
    const dbName = new Options(options).get('dbName', 'a string') ?? 'main';
    connection.freeAll('statement');
    const content = [engine.copyIn(bytes), BigInt(bytes.length), BigInt(bytes.length)];
    const status = engine.withText(dbName, (name) =>
      engine.c.sqlite3_deserialize(connection.address, name, ...content, OWNED_AND_RESIZABLE),
    );
    connection.check(status);
  }

  setAuthorizer(callback: unknown): void {
    const engine = this.#engine;
    const connection = this.#connection;
    if (callback !== null && !is(callback, 'a function')) {
      throw invalidType('The "callback" argument must be a function or null.');
    }
    const authorize =
      callback &&
      connection.callback(6, 'int', (_, action, ...names) =>
        connection.guard(
          () => verdictOf(callback(action, ...names.map((name) => engine.textOrNull(name)))),
          () => VERDICTS.indexOf('DENY'),
        ),
      );
    connection.check(engine.c.sqlite3_set_authorizer(connection.address, authorize ?? 0, 0));
  }

  enableDefensive(active: unknown): void {
    this.#switch(SWITCHES.defensive, argument('active', active, 'a boolean'));
  }

  enableLoadExtension(allow: unknown): void {
    if (argument('allow', allow, 'a boolean') && !this.#settings.allowsExtensions) {
      throw invalidState(
        'Cannot enable extension loading because it was disabled at database creation.',
      );
    }
  }

  loadExtension(): never {
    if (!this.#settings.allowsExtensions) throw invalidState('extension loading is not allowed');
    throw unsupportedError('A native extension of SQLite');
  }

  get #connection(): Connection {
    if (!this.#current?.isOpen) throw invalidState('database is not open');
    return this.#current;
  }

  #switch(id: number, isOn: boolean): void {
    const connection = this.#connection;
    const { c } = this.#engine;
    connection.check(c.sqlite3__wasm_db_config_ip(connection.address, id, Number(isOn), 0));
  }
}

function verdictOf(answer: unknown): number {
  if (!is(answer, 'an integer')) {
    throw new TypeError('Authorizer callback must return an integer authorization code');
  }
  if (answer in VERDICTS) return answer;
  throw new RangeError('Authorizer callback returned a invalid authorization code');
}

/** Checks its arguments at once, then copies a few pages each turn. Gives the number of pages. */
function backUp(
  { loop }: Host,
  source: Connection,
  path: unknown,
  given: unknown,
): Promise<number> {
  const { engine } = source;
  const { c } = engine;
  const location = locationOf(path);
  const options = new Options(given);
  const rate = options.get('rate', 'an integer') ?? DEFAULT_BACKUP_PAGES;
  const sourceName = options.get('source', 'a string') ?? 'main';
  const targetName = options.get('target', 'a string') ?? 'main';
  const progress = options.get('progress', 'a function');

  async function copyPages(backup: number): Promise<number> {
    for (;;) {
      await new Promise<void>((resolve) => loop.enqueue(resolve));
      const status = source.address && c.sqlite3_backup_step(backup, rate);
      const totalPages = c.sqlite3_backup_pagecount(backup);
      const remainingPages = c.sqlite3_backup_remaining(backup);
      if (status === DONE) return totalPages;
      if (![OK, BUSY, LOCKED].includes(status)) throw source.errorOf(status);
      if (remainingPages > 0) progress?.({ totalPages, remainingPages });
    }
  }

  async function copy(): Promise<number> {
    const target = new Connection(engine, location, OPEN.readWrite | OPEN.create);
    const backup = engine.withText(targetName, (to) =>
      engine.withText(sourceName, (from) =>
        c.sqlite3_backup_init(target.address, to, source.address, from),
      ),
    );
    try {
      if (backup === 0) throw target.lastError();
      return await copyPages(backup);
    } finally {
      c.sqlite3_backup_finish(backup);
      target.close();
    }
  }

  return copy();
}

export function createSqlite(host: Host): object {
  let engine: Engine | undefined;

  return {
    DatabaseSync: new Proxy(DatabaseSync, {
      construct(target, [path, options]: unknown[], newTarget): object {
        engine ??= new Engine(host);
        const database: unknown = Reflect.construct(target, [engine, path, options], newTarget);
        return argument('database', database, 'an object');
      },
      apply() {
        const message = 'Cannot call constructor without `new`';
        throw codedError('ERR_CONSTRUCT_CALL_REQUIRED', message, TypeError);
      },
    }),
    StatementSync,
    Session,
    backup: (database: unknown, path: unknown, ...[options]: unknown[]) =>
      backUp(host, DatabaseSync.connectionOf(database), path, options),
  };
}
