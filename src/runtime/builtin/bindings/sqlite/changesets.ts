// Sessions, which record a database's changes, and the applying of what they recorded.
import { argument, illegalConstructor, invalidState, is, Options } from './arguments';
import { Connection, type Resource } from './connection';
import { OK } from './engine';

/** The answer to a conflict that ends the work, and the status that SQLite then gives. */
const [ABORT, ABORTED] = [2, 4];

/** An answer to a conflict that SQLite rejects as a misuse. */
const NO_ANSWER = -1;

export class Session {
  readonly #connection: Connection;
  readonly #resource: Resource;

  constructor(connection: unknown, given: unknown) {
    if (!(connection instanceof Connection)) throw illegalConstructor();
    const { engine, address } = connection;
    const options = new Options(given);
    const table = options.get('table', 'a string');
    const [status, session] = engine.withText(options.get('db', 'a string') ?? 'main', (db) =>
      engine.withAnswers((answer) => engine.c.sqlite3session_create(address, db, answer)),
    );
    connection.check(status);
    this.#connection = connection;
    this.#resource = connection.keep(this, 'session', session);
    const attach = (name: number): number => engine.c.sqlite3session_attach(session, name);
    connection.check(table ? engine.withText(table, attach) : attach(0));
  }

  changeset(): Uint8Array {
    return this.#collect('changeset');
  }

  patchset(): Uint8Array {
    return this.#collect('patchset');
  }

  close(): void {
    if (this.#address) this.#connection.free(this.#resource);
  }

  [Symbol.dispose](): void {
    this.#connection.free(this.#resource);
  }

  get #address(): number {
    if (this.#connection.address && this.#resource.address) return this.#resource.address;
    throw invalidState('session is not open');
  }

  #collect(form: 'changeset' | 'patchset'): Uint8Array {
    const { engine } = this.#connection;
    const [status, length, address] = engine.withAnswers((...answers) =>
      engine.c[`sqlite3session_${form}`](this.#address, ...answers),
    );
    this.#connection.check(status);
    const bytes = engine.bytes(address, length).slice();
    engine.c.sqlite3_free(address);
    return bytes;
  }
}

/** False if a conflict made it give up. */
export function applyChangeset(
  connection: Connection,
  changeset: unknown,
  given: unknown,
): boolean {
  const { engine, address } = connection;
  const bytes = argument('changeset', changeset, 'a Uint8Array');
  const options = new Options(given);
  const onConflict = options.get('onConflict', 'a function');
  const filter = options.get('filter', 'a function');
  const giveUp = (): number => ABORT;

  const takesTable = engine.callback(2, 'int', (_, table) =>
    connection.guard(
      () => !filter || Boolean(filter(engine.text(table))),
      () => false,
    ),
  );
  const resolve = engine.callback(3, 'int', (_, conflict) =>
    connection.guard(() => {
      const answer = onConflict ? onConflict(conflict) : giveUp();
      return is(answer, 'an integer') ? answer : NO_ANSWER;
    }, giveUp),
  );
  const status = engine.withBytes(bytes, (start, length) =>
    engine.c.sqlite3changeset_apply(address, length, start, takesTable, resolve, 0),
  );
  engine.release(takesTable);
  engine.release(resolve);
  connection.check(OK);
  if (status !== OK && status !== ABORTED) throw connection.errorOf(status);
  return status === OK;
}
