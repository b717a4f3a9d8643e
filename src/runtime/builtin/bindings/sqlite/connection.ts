// An open database in C: its errors, its values, and all that must be freed when it closes.
import { codedError } from '../../process/values';
import { invalidState } from './arguments';
import { OK, type Engine } from './engine';

export type SqlValue = null | number | bigint | string | Uint8Array;

export const OPEN = { readOnly: 0x1, readWrite: 0x2, create: 0x4, uri: 0x40 };

const [INTEGER, FLOAT, TEXT, BLOB] = [1, 2, 3, 4];
/** Has SQLite copy the bytes that it is given. */
const TRANSIENT = -1;

/** A statement or a session. Its address is 0 once it has been freed. */
export interface Resource {
  address: number;
  readonly kind: 'statement' | 'session';
}

export class Connection {
  private handle: number;
  private readonly resources = new Set<Resource>();
  private readonly collected = new FinalizationRegistry<Resource>((one) => this.free(one));
  private readonly callbacks: number[] = [];
  /** What a program's callback threw. It cannot pass through C, so it waits here. */
  private thrown: [unknown] | undefined;
  private callbackDepth = 0;

  constructor(
    readonly engine: Engine,
    location: string,
    flags: number,
  ) {
    const { c } = engine;
    const [status, handle] = engine.withText(location, (path) =>
      engine.withAnswers((answer) => c.sqlite3_open_v2(path, answer, flags | OPEN.uri, 0)),
    );
    this.handle = handle;
    if (status === OK) return;
    const error = this.lastError();
    this.close();
    throw error;
  }

  get isOpen(): boolean {
    return this.handle !== 0;
  }

  get address(): number {
    if (!this.isOpen) throw invalidState('database is not open');
    return this.handle;
  }

  close(): void {
    this.freeAll('statement');
    this.freeAll('session');
    this.engine.c.sqlite3_close_v2(this.address);
    this.handle = 0;
    for (const callback of this.callbacks.splice(0)) this.engine.release(callback);
  }

  /** Keeps something of C's until its owner is collected or the database closes. */
  keep(owner: object, kind: Resource['kind'], address: number): Resource {
    const resource = { kind, address };
    this.resources.add(resource);
    this.collected.register(owner, resource);
    return resource;
  }

  free(resource: Resource): void {
    if (!this.resources.delete(resource)) return;
    const { c } = this.engine;
    (resource.kind === 'session' ? c.sqlite3session_delete : c.sqlite3_finalize)(resource.address);
    resource.address = 0;
  }

  freeAll(kind: Resource['kind']): void {
    if (this.callbackDepth > 0) throw invalidState('database is in use by a running callback');
    for (const resource of this.resources) if (resource.kind === kind) this.free(resource);
  }

  /** Runs a program's code for C. If it throws, C gets what `onThrow` gives and `check` throws. */
  guard<T>(run: () => T, onThrow: () => T): T {
    this.callbackDepth++;
    try {
      return run();
    } catch (error) {
      this.thrown ??= [error];
      return onThrow();
    } finally {
      this.callbackDepth--;
    }
  }

  /** A callback that lasts as long as the connection. */
  callback(...args: Parameters<Engine['callback']>): number {
    const callback = this.engine.callback(...args);
    this.callbacks.push(callback);
    return callback;
  }

  check(status: number): void {
    const { thrown } = this;
    this.thrown = undefined;
    if (thrown) throw thrown[0];
    if (status !== OK) throw this.lastError();
  }

  lastError(): Error {
    const { c } = this.engine;
    const message = this.engine.text(c.sqlite3_errmsg(this.handle));
    return this.errorOf(c.sqlite3_extended_errcode(this.handle), message);
  }

  errorOf(errcode: number, message?: string): Error {
    const errstr = this.engine.text(this.engine.c.sqlite3_errstr(errcode));
    return Object.assign(codedError('ERR_SQLITE_ERROR', message ?? errstr), { errcode, errstr });
  }

  /** Reads a `sqlite3_value`. */
  read(value: number, asBigInt: boolean): SqlValue {
    const { engine } = this;
    const { c } = engine;
    switch (c.sqlite3_value_type(value)) {
      case INTEGER:
        return asBigInt ? c.sqlite3_value_int64(value) : safeNumber(c.sqlite3_value_int64(value));
      case FLOAT:
        return c.sqlite3_value_double(value);
      case TEXT:
        return engine.text(c.sqlite3_value_text(value), c.sqlite3_value_bytes(value));
      case BLOB:
        return engine.bytes(c.sqlite3_value_blob(value), c.sqlite3_value_bytes(value)).slice();
      default:
        return null;
    }
  }

  /** Binds a value to a statement's parameter, or makes it a function's result. */
  write(use: 'bind' | 'result', target: number[], value: unknown): number | 'too big' | 'unfit' {
    const { engine } = this;
    const { c } = engine;
    const copy = (kind: 'text' | 'blob', bytes: Uint8Array): number =>
      engine.withBytes(bytes, (...span) =>
        c[`sqlite3_${use}_${kind}`](...target, ...span, TRANSIENT),
      );

    if (value === null) return c[`sqlite3_${use}_null`](...target);
    if (typeof value === 'number') return c[`sqlite3_${use}_double`](...target, value);
    if (typeof value === 'string') return copy('text', engine.encode(value));
    if (typeof value === 'bigint') {
      const fits = BigInt.asIntN(64, value) === value;
      return fits ? c[`sqlite3_${use}_int64`](...target, value) : 'too big';
    }
    if (!ArrayBuffer.isView(value)) return 'unfit';
    return copy('blob', new Uint8Array(value.buffer, value.byteOffset, value.byteLength));
  }
}

function safeNumber(integer: bigint): number {
  if (Number.isSafeInteger(Number(integer))) return Number(integer);
  const message = `Value is too large to be represented as a JavaScript number: ${integer.toString()}`;
  throw codedError('ERR_OUT_OF_RANGE', message, RangeError);
}
