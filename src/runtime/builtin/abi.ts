// What passes between the kernel and a process.
import type { Bytes } from '../../base/hash';
import { exitCodeAfter } from '../port';
import type { ErrorCode } from './errno';

export const NODE_PATH = '/usr/bin/node';
export const HOME = '/home/user';

/** What stack traces call the runtime's own code. */
export const RUNTIME_URL = 'node:internal/builtin';

export const OPEN_FLAGS = {
  O_RDONLY: 0,
  O_WRONLY: 1,
  O_RDWR: 2,
  O_CREAT: 0o100,
  O_EXCL: 0o200,
  O_TRUNC: 0o1000,
  O_APPEND: 0o2000,
  O_DIRECTORY: 0o200000,
  O_NOFOLLOW: 0o400000,
} as const;

export const FILE_TYPES = {
  file: 0o100000,
  directory: 0o40000,
  symlink: 0o120000,
  pipe: 0o10000,
  device: 0o20000,
};
export type FileKind = keyof typeof FILE_TYPES;

/** A signal, by Linux's number. */
export type Signal = number;
export const [SIGABRT, SIGKILL, SIGTERM, SIGWINCH] = [6, 9, 15, 28];

export type Environment = Readonly<Record<string, string>>;

export interface Status {
  readonly kind: FileKind;
  readonly ino: number;
  /** Permission bits alone. */
  readonly mode: number;
  readonly size: number;
  readonly atimeMs: number;
  readonly mtimeMs: number;
  readonly ctimeMs: number;
  readonly birthtimeMs: number;
}

export interface NewFile {
  readonly path: string;
  readonly bytes: Bytes;
  readonly mode: number;
}

/** An advisory lock on a file's bytes, from `start` up to `end`. */
export interface FileLock {
  readonly kind: 'read' | 'write' | 'none';
  readonly start: number;
  readonly end: number;
}

export type Ending = { code: number; signal: null } | { code: null; signal: Signal };

/** An exit code as a shell reports it. */
export function exitCodeOf(ending: Ending): number {
  return ending.signal === null ? ending.code : exitCodeAfter(ending.signal);
}

/** The first message to a worker, with which it loads Node and waits. */
export interface Boot {
  readonly replies: SharedArrayBuffer;
  /** Node's modules and the runtime's own scripts, as UTF-8, and where each one lies. */
  readonly library: SharedArrayBuffer;
  readonly index: Readonly<Record<string, readonly [start: number, end: number]>>;
  /** In shared memory: one number, raised at each change of a path that `isInPackage`. */
  readonly packageVersion: Int32Array;
}

/** Folders such as `node_modules/.cache` hold no package, and change all the time. */
export function isInPackage(path: string): boolean {
  return path.includes('/node_modules/') && !path.includes('/node_modules/.');
}

/** The second message, which makes it a process. */
export interface Launch {
  readonly program: 'node' | 'python' | 'package-tool';
  readonly argv: readonly string[];
  readonly cwd: string;
  readonly env: Environment;
  readonly pid: number;
  readonly ppid: number;
  readonly thread?: Thread;
}

/** What makes a process a thread of its parent, with which it ends. */
export interface Thread {
  readonly id: number;
  readonly name: string;
  /** Whether Node started it for itself, to run loader hooks. */
  readonly isInternal: boolean;
  readonly port: number;
}

/** What passes through a message port: a serialized value, and what that refers to. */
export interface Message {
  readonly bytes: Bytes;
  readonly ports: readonly number[];
  /** Shared memory and compiled wasm, which only the browser can pass on. */
  readonly shared: readonly object[];
}

/** `id` is that of the message to reply with, or asks for the reply buffer or for no reply. */
export type Call = readonly [id: number | 'sync' | 'notice', name: string, args: unknown[]];

export type Reply =
  { readonly value?: unknown } | { readonly failure: ErrorCode } | { readonly fault: string };
