// All that npm needs of the process that it runs in. Paths are absolute.
import type { StreamName } from '../../port';
import type { NewFile } from '../abi';
import type { RegistryChannel } from './registry/protocol';

/** The part of Node's `fs` that npm uses. */
export interface FileSystem {
  readFileSync(path: string): Uint8Array;
  writeFileSync(path: string, data: string | Uint8Array): void;
  existsSync(path: string): boolean;
  statSync(path: string): { isDirectory(): boolean };
  readdirSync(path: string): string[];
  mkdirSync(path: string, options: { recursive: true }): unknown;
  rmSync(path: string, options: { recursive: true; force: true }): void;
  renameSync(from: string, to: string): void;
  symlinkSync(target: string, path: string): void;
  chmodSync(path: string, mode: number): void;
}

export type Environment = Readonly<Record<string, string>>;

export interface ChildOptions {
  readonly cwd: string;
  readonly env: Environment;
}

export interface NpmHost {
  readonly fs: FileSystem;
  /** Writes many files at once, and makes their folders. */
  readonly createFiles: (files: readonly NewFile[]) => void;
  readonly cwd: string;
  readonly env: Environment;
  /** As `process.version` gives it. It decides between versions whose `engines` differ. */
  readonly nodeVersion: string;
  readonly registry: RegistryChannel;
  readonly print: (stream: StreamName, text: string) => void;
  /** Runs a shell line on this process's streams, and gives its exit code. */
  readonly runShell: (line: string, options: ChildOptions) => Promise<number>;
  /** Runs a program from the `PATH` in `options` on this process's streams. */
  readonly spawn: (argv: readonly string[], options: ChildOptions) => Promise<number>;
}
