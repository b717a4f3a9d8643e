// A worker that becomes one Python process.
//
// It runs Pyodide's build of CPython as the program that it is on Unix, from the parsing of the
// command line to the exit code. Pyodide's JavaScript layer is never started, and Emscripten's files
// and sockets are replaced by the kernel's. A call that waits blocks the worker, so `asyncio` and
// `subprocess` are the standard library's own.
import { SIGINT } from '../../../port';
import { SIGABRT, type Launch } from '../../abi';
import { SystemError } from '../../errno';
import { BlockingClient } from '../../process/kernel-client';
import type { PythonBoot } from '../engine';
import { createPyodideModule, type Emscripten, type Imports } from './emscripten';
import { descriptorCalls, pathCalls } from './files';
import { Guest, type Calls } from './guest';
import { Memory } from './memory';
import { processCalls } from './processes';
import { socketCalls } from './sockets';
import { StackLimit } from './stack';

/** Room for a `PyConfig`, or a `PyStatus`. */
const STRUCT_BYTES = 1024;
const PAGE_BYTES = 65536;
/** The interpreter asks for signals every 50 steps. Asking the kernel once in so many costs 1%. */
const SIGNAL_CHECKS = 4000;
/** Added to an errno in the answer to a process call. `_sandlark.py` has the same number. */
const FAILED = 2 ** 30;
const EAI_NONAME = -2;

// The frame's only message brings the port that leads to the kernel.
self.onmessage = ({ ports: [port] }) => {
  if (!port) return;
  port.onmessage = ({ data: boot }: MessageEvent<PythonBoot>) => {
    const kernel = new BlockingClient(port.postMessage.bind(port), boot.replies);
    const launched = new Promise<Launch>((resolve) => {
      port.onmessage = ({ data }: MessageEvent<Launch>) => resolve(data);
    });
    run(kernel, boot.module, launched).catch((error: unknown) => kernel.fault(reasonOf(error)));
  };
};

function reasonOf(error: unknown): string {
  if (error instanceof RangeError && error.message.includes('stack'))
    return "Python's C code recursed deeper than a browser's stack allows.";
  return `Python crashed. ${String(error instanceof Error ? error.stack : error)}`;
}

async function run(
  kernel: BlockingClient,
  module: WebAssembly.Module,
  launched: Promise<Launch>,
): Promise<never> {
  const memory = new Memory(() => engine.HEAPU8);
  const guest = new Guest(kernel, memory);
  const stack = new StackLimit(memory, () => engine);
  const engine: Emscripten = await createPyodideModule({
    API: { config: {} },
    noInitialRun: true,
    preRun: [],
    instantiateWasm(imports, done) {
      replaceImports(imports.env, guest, stack, () => engine);
      done(new WebAssembly.Instance(module, imports), module);
    },
  });
  // A compiled package's libraries are read by Emscripten's loader, not by the C library.
  engine.FS.lookupPath = (path) => kernel.call('stat', path, true);
  engine.FS.readFile = (path) => kernel.call('readFile', path, 0);

  guest.start(await launched);
  kernel.notify('trap', SIGINT, true);
  memory.setInts(engine._Py_EMSCRIPTEN_SIGNAL_HANDLING, 1);
  const code = await interpret(engine, memory, stack, guest.launch);
  engine._fflush(0);
  return kernel.exit(code);
}

/** What `Py_BytesMain` does, with our module imported before the program runs. */
function interpret(
  engine: Emscripten,
  memory: Memory,
  stack: StackLimit,
  { argv, env }: Launch,
): Promise<number> | number {
  const text = engine.stringToNewUTF8;
  engine._clearenv();
  for (const [name, value] of Object.entries(env)) engine._setenv(text(name), text(value), 1);
  const [config, status] = [engine._malloc(STRUCT_BYTES), engine._malloc(STRUCT_BYTES)];
  const list = engine._malloc(4 * argv.length);
  memory.setInts(list, ...argv.map((argument) => text(argument)));

  engine._PyConfig_InitPythonConfig(config);
  engine._PyConfig_SetBytesArgv(status, config, argv.length, list);
  if (memory.int(status) === 0) engine._Py_InitializeFromConfig(status, config);
  // This is also how `--version` and a bad option end.
  if (memory.int(status) !== 0) engine._Py_ExitStatusException(status);
  stack.begin();
  if (engine._PyImport_ImportModule(text('_sandlark'))) return onLargerStack(engine._Py_RunMain)();
  engine._PyErr_Print();
  return 1;
}

/** A function that could suspend, though this one never does, gets twice the stack that a worker has. */
function onLargerStack(main: () => number): () => Promise<number> | number {
  const { promising } = WebAssembly as { promising?: (run: () => number) => () => Promise<number> };
  return promising?.(main) ?? main;
}

function replaceImports(
  imports: Imports,
  guest: Guest,
  stack: StackLimit,
  engine: () => Emscripten,
): void {
  const { kernel, memory } = guest;

  /** Gives the call's result, 0 if it has none, or what `failed` makes of its errno. */
  function perform(
    call: Calls[string],
    args: unknown[],
    failed: (errno: number) => number,
  ): unknown {
    try {
      return Reflect.apply(call, undefined, args) ?? 0;
    } catch (error) {
      if (!(error instanceof SystemError)) throw error;
      const errno = engine().ERRNO_CODES[error.code] ?? 1;
      // Emscripten's `select` does not pass on that of its `poll`.
      memory.setInts(engine().___errno_location(), errno);
      return failed(errno);
    }
  }

  const allocate = (size: number): number =>
    engine()._emscripten_builtin_memalign(PAGE_BYTES, size);
  const system = {
    ...pathCalls(guest),
    ...descriptorCalls(guest, allocate),
    ...socketCalls(guest),
  };
  for (const [name, call] of Object.entries(system)) {
    // WASI's calls give an errno, and Linux's its negative.
    const failed = (errno: number): number => (name.startsWith('fd_') ? errno : -errno);
    imports[name] = (...args: unknown[]) => perform(call, args, failed);
  }

  const processes = processCalls(guest);
  const { getaddrinfo } = imports;
  let checks = 0;
  Object.assign(imports, {
    _emscripten_system(command: number) {
      const [name, ...args] = JSON.parse(memory.text(command)) as [string, ...unknown[]];
      const call = processes[name];
      return call ? perform(call, args, (errno) => FAILED + errno) : -1;
    },
    _Py_CheckEmscriptenSignals_Helper() {
      stack.noteRunning();
      return guest.isInterrupted || ++checks % SIGNAL_CHECKS === 0 ? guest.takeSignal() : 0;
    },
    // Emscripten's own makes up an address for any name.
    getaddrinfo(host: number, ...rest: number[]) {
      const name = host ? memory.text(host) : '::';
      if (name === 'localhost')
        return getaddrinfo?.(engine().stringToNewUTF8('127.0.0.1'), ...rest);
      return /^[\d.]+$|:/.test(name) ? getaddrinfo?.(host, ...rest) : EAI_NONAME;
    },
    exit(code: number) {
      engine()._fflush(0);
      kernel.exit(code);
    },
    proc_exit: (code: number) => kernel.exit(code),
    _abort_js: () => kernel.call('kill', guest.launch.pid, SIGABRT),
    // What only Pyodide's JavaScript layer uses, and its hooks before the calls on sockets.
    Jsv_GetError_import: () => null,
    JsvError_Check: () => 0,
    _try_fcntl64: () => 0,
    _maybe_poll_async: () => null,
    _maybe_connect_async: () => null,
    _maybe_recvfrom_async: () => null,
    _maybe_sendto_async: () => null,
  });
}
