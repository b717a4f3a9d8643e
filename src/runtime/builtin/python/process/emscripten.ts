// What we use of the JavaScript that Emscripten wrote for Pyodide. Numbers are C's pointers and integers.
import type { Bytes } from '../../../../base/hash';

export type Imports = Record<string, (...args: number[]) => unknown>;

export interface Emscripten {
  readonly HEAPU8: Bytes;
  readonly ERRNO_CODES: Readonly<Record<string, number>>;
  readonly FS: { lookupPath(path: string): unknown; readFile(path: string): Bytes };
  readonly stringToNewUTF8: (text: string) => number;
  readonly _Py_EMSCRIPTEN_SIGNAL_HANDLING: number;
  ___errno_location(): number;
  _malloc(size: number): number;
  _emscripten_builtin_memalign(alignment: number, size: number): number;
  _fflush(stream: number): number;
  _clearenv(): number;
  _setenv(name: number, value: number, overwrite: number): number;
  _PyConfig_InitPythonConfig(config: number): void;
  _PyConfig_SetBytesArgv(status: number, config: number, count: number, list: number): void;
  _Py_InitializeFromConfig(status: number, config: number): void;
  _Py_ExitStatusException(status: number): never;
  _emscripten_stack_get_current(): number;
  addFunction(callback: (...args: number[]) => number, signature: string): number;
  _PySys_AddAuditHook(hook: number, data: number): number;
  _PyThreadState_Get(): number;
  _PyUnstable_ThreadState_SetStackProtection(thread: number, start: number, size: number): number;
  _PyImport_ImportModule(name: number): number;
  _PyErr_Print(): void;
  readonly _Py_RunMain: () => number;
}

interface Settings {
  readonly API: object;
  readonly noInitialRun: boolean;
  readonly preRun: unknown[];
  instantiateWasm(
    imports: { env: Imports },
    done: (instance: WebAssembly.Instance, module: WebAssembly.Module) => void,
  ): void;
}

/** `build/python-assets.ts` puts Pyodide's script, which defines it, before ours. */
declare const _createPyodideModule: (settings: Settings) => Promise<Emscripten>;

export const createPyodideModule = _createPyodideModule;
