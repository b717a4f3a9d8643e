// SQLite's own WebAssembly build, as C functions and memory. The JavaScript that comes with it
// starts only asynchronously and keeps files in the browser, so none of that is used.
import wasm from '@sqlite.org/sqlite-wasm/sqlite3.wasm';
import type { BlockingClient } from '../../process/kernel-client';
import { Guest } from '../../python/process/guest';
import { Memory } from '../../python/process/memory';
import { systemCalls } from './system-calls';

type Names<Prefix extends string, Name extends string> = `${Prefix}${Name}`;

// prettier-ignore
type GivesNumber =
  | Names<'sqlite3_', 'initialize' | 'vfs_find' | 'vfs_register' | 'malloc' | 'free' | 'open_v2'>
  | Names<'sqlite3_', 'close_v2' | 'exec' | 'errmsg' | 'errstr' | 'extended_errcode' | 'limit'>
  | Names<'sqlite3_', 'busy_timeout' | 'db_filename' | 'get_autocommit' | 'set_authorizer'>
  | Names<'sqlite3_', 'serialize' | 'deserialize' | '_wasm_db_config_ip' | 'aggregate_context'>
  | Names<'sqlite3_', 'create_function_v2' | 'create_window_function' | 'prepare_v2' | 'step'>
  | Names<'sqlite3_', 'reset' | 'finalize' | 'clear_bindings' | 'sql' | 'expanded_sql'>
  | Names<'sqlite3_bind_', 'null' | 'double' | 'int64' | 'text' | 'blob'>
  | Names<'sqlite3_bind_parameter_', 'count' | 'name' | 'index'>
  | Names<'sqlite3_column_', 'count' | 'value' | 'decltype' | 'name'>
  | Names<'sqlite3_column_', 'origin_name' | 'table_name' | 'database_name'>
  | Names<'sqlite3_value_', 'type' | 'double' | 'text' | 'blob' | 'bytes'>
  | Names<'sqlite3_result_', 'null' | 'double' | 'int64' | 'text' | 'blob' | 'error'>
  | Names<'sqlite3_backup_', 'init' | 'step' | 'finish' | 'remaining' | 'pagecount'>
  | Names<'sqlite3session_', 'create' | 'attach' | 'changeset' | 'patchset' | 'delete'>
  | 'sqlite3changeset_apply' | '__wasm_call_ctors' | 'emscripten_builtin_memalign';

type GivesBigInt = Names<'sqlite3_', 'value_int64' | 'changes64' | 'last_insert_rowid'>;

type CFunction<Result> = (...args: (number | bigint)[]) => Result;

export type CFunctions = Record<GivesNumber, CFunction<number>> &
  Record<GivesBigInt, CFunction<bigint>> & { __indirect_function_table: WebAssembly.Table };

/** What SQLite needs of the process. */
export interface Host {
  readonly kernel: BlockingClient;
  readonly loop: { enqueue(task: () => void): void };
  readonly cwd: string;
  readonly umask: number;
}

export const OK = 0;

/** The memory that the build asks for, in pages of 64 KB. */
const MEMORY_PAGES = { initial: 128, maximum: 32768 };
/** The offset in `struct sqlite3_vfs` of `xRandomness`, which `xSleep` follows. */
const VFS_RANDOMNESS = 56;

export class Engine extends Memory {
  readonly c: CFunctions;
  private readonly encoder = new TextEncoder();
  private readonly freeSlots: number[] = [];

  constructor(host: Host) {
    const heap = new WebAssembly.Memory(MEMORY_PAGES);
    super(() => new Uint8Array(heap.buffer));
    const module = new WebAssembly.Module(wasm);
    const imports = systemCalls(module, heap, new Guest(host.kernel, this, host), (...args) =>
      this.c.emscripten_builtin_memalign(...args),
    );
    const { exports } = new WebAssembly.Instance(module, imports);
    if (!isSqlite(exports)) throw new Error('The SQLite build lacks its functions.');
    const c = (this.c = exports);
    c.__wasm_call_ctors();
    c.sqlite3_initialize();

    // The build's default takes no locks. This one would also seed from the clock and sleep busily.
    const vfs = this.withText('unix', c.sqlite3_vfs_find);
    c.sqlite3_vfs_register(vfs, 1);
    const randomness = this.callback(3, 'int', (_vfs, length, address) => {
      crypto.getRandomValues(this.bytes(address, length));
      return length;
    });
    const neverSet = new Int32Array(new SharedArrayBuffer(4));
    const sleep = this.callback(2, 'int', (_vfs, microseconds) => {
      Atomics.wait(neverSet, 0, 0, microseconds / 1000);
      return microseconds;
    });
    this.setInts(vfs + VFS_RANDOMNESS, randomness, sleep);
  }

  textOrNull(address: number): string | null {
    return address === 0 ? null : this.text(address);
  }

  encode(text: string): Uint8Array {
    return this.encoder.encode(text);
  }

  /** Copies bytes into C's memory, with a zero after them. The caller frees them. */
  copyIn(bytes: Uint8Array): number {
    const address = this.c.sqlite3_malloc(bytes.length + 1);
    if (address === 0) throw new RangeError('SQLite is out of memory.');
    const copy = this.bytes(address, bytes.length + 1);
    copy.set(bytes);
    copy[bytes.length] = 0;
    return address;
  }

  withBytes<T>(bytes: Uint8Array, use: (address: number, length: number) => T): T {
    const address = this.copyIn(bytes);
    try {
      return use(address, bytes.length);
    } finally {
      this.c.sqlite3_free(address);
    }
  }

  withText<T>(text: string, use: (address: number) => T): T {
    return this.withBytes(this.encode(text), (address) => use(address));
  }

  /** For a function that answers through pointers: gives its result, then two 32-bit words. */
  withAnswers(call: (first: number, second: number) => number): [number, number, number] {
    return this.withBytes(new Uint8Array(8), (address) => [
      call(address, address + 4),
      this.int(address),
      this.int(address + 4),
    ]);
  }

  /** A pointer through which C can call the function, with that many 32-bit arguments. */
  callback(arity: number, result: 'int' | 'void', call: (...args: number[]) => unknown): number {
    const { exports } = new WebAssembly.Instance(forwarder(arity, result), { e: { f: call } });
    const table = this.c.__indirect_function_table;
    const slot = this.freeSlots.pop() ?? table.grow(1);
    table.set(slot, exports.f);
    return slot;
  }

  release(callback: number): void {
    this.c.__indirect_function_table.set(callback, null);
    this.freeSlots.push(callback);
  }
}

function isSqlite(exports: object): exports is CFunctions {
  return 'sqlite3_open_v2' in exports;
}

/** A module that exports its import `e.f`. A table takes only functions that came out of a module. */
function forwarder(arity: number, result: 'int' | 'void'): WebAssembly.Module {
  const [i32, e, f] = [0x7f, 0x65, 0x66];
  const list = (items: number[]): number[] => [items.length, ...items];
  const parameters = list(Array.from({ length: arity }, () => i32));
  const preamble = [0x00, 0x61, 0x73, 0x6d, 1, 0, 0, 0];
  const types = [1, ...list([1, 0x60, ...parameters, ...list(result === 'int' ? [i32] : [])])];
  const imports = [2, ...list([1, 1, e, 1, f, 0, 0])];
  const exports = [7, ...list([1, 1, f, 0, 0])];
  return new WebAssembly.Module(Uint8Array.of(...preamble, ...types, ...imports, ...exports));
}
