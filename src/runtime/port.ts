// The port behind which programs run. Paths are absolute, as programs see them.
import type { Bytes } from '../base/hash';
import type { Unsubscribe } from '../base/listeners';
import { ownerOf, projectPathOf, TEMP_ROOT } from '../fs/paths';

export type RuntimeName = 'webcontainer' | 'builtin';

/** What stands at a path of a runtime's file system, with its content. */
export type RuntimeEntry =
  | {
      readonly kind: 'file';
      readonly bytes: Bytes;
      /** Absent where the runtime does not know it, and then the tree keeps its own. */
      readonly mode?: number;
    }
  | { readonly kind: 'symlink'; readonly target: string }
  | { readonly kind: 'directory' };

/** A path's new state. `null` removes it, with all below it. */
export interface FileUpdate {
  readonly path: string;
  readonly entry: RuntimeEntry | null;
}

/** Whether a path is kept alike on both sides of the port: it is in the tree, or in `/tmp`. */
export function isMirrored(path: string): boolean {
  const normal = projectPathOf(path);
  return normal ? ownerOf(normal) === 'tree' : path.startsWith(`${TEMP_ROOT}/`);
}

export interface FileChange extends FileUpdate {
  /** The file was written anew, not added to, so it owes nothing to what stood there. */
  readonly isRewrite?: boolean;
}

/** Says that a group's program read a file of the tree, as it was last synced or taken. */
export interface FileRead {
  readonly group: number;
  readonly path: string;
}

export interface Synced {
  /** The updates that were not applied, as they would have overwritten a change that is not yet taken. */
  readonly passedOver: readonly string[];
  /** Those since the last `sync` or `takeChanges`, on a runtime that sees reads. */
  readonly reads: readonly FileRead[];
}

export interface Taken extends Pick<Synced, 'reads'> {
  /** Each folder comes before its children. They may echo a `sync`. */
  readonly changes: readonly FileChange[];
}

export type StreamName = 'stdout' | 'stderr';
export type OutputListener = (stream: StreamName, bytes: Bytes) => void;

export interface TerminalSize {
  readonly columns: number;
  readonly rows: number;
}

/** Which of the standard streams lead to a user's terminal. */
export type TerminalStreams = Readonly<Record<'stdin' | StreamName, boolean>>;

export interface SpawnRequest {
  /** Names the programs whose changes are taken together: those of one line. It is never 0. */
  readonly group: number;
  /** It belongs to a job. A runtime that cannot tell who opened a port goes by this. */
  readonly isLasting?: boolean;
  /** It may not reach the network, and `onOutside` is told if it tries. Only a mount that forks can see to that. */
  readonly isSealed?: boolean;
  /** Globs (see `fs/glob`) for files of the tree that are absent for it. The same holds for these. */
  readonly hiddenPaths?: readonly string[];
  /** The program as it was named (`node`, a package's bin, `./cli.js`), then its arguments. */
  readonly argv: readonly string[];
  readonly cwd: string;
  readonly env: Readonly<Record<string, string>>;
  /** All of the standard input, which then ends unless `interactive` is set. */
  readonly stdin: Bytes;
  /** The standard input stays open for `RunningProcess.input`: it is a terminal, or a pipe. */
  readonly interactive?: boolean;
  /** It runs in a user's terminal. A runtime that has TTYs gives it one for these streams. */
  readonly terminal?: { readonly size: TerminalSize; readonly streams: TerminalStreams };
}

/** The exit code of a process that was killed outright. */
export const KILLED = 137;

/** What Ctrl-C sends. */
export const SIGINT = 2;

/** The exit code of a process that a signal ended. */
export function exitCodeAfter(signal: number): number {
  return 128 + signal;
}

export interface RunningProcess {
  /** The true exit code, after the last output. A program that is not found exits with 127. */
  readonly exit: Promise<number>;
  /** Ends the process and its children. Nothing that they do afterwards is reported. */
  kill(): void;
  /** More standard input for an `interactive` process. `null` ends it. */
  input?(bytes: Bytes | null): void;
  /** Sends a signal to the process and its children. Without this, any signal kills them. */
  interrupt?(signal: number): void;
  resize?(size: TerminalSize): void;
  /** Ends `isSealed`. */
  unseal?(): void;
}

/** A line that a program wants run by the shell: an npm script, or `child_process.exec`. */
export interface ShellRequest extends Pick<SpawnRequest, 'cwd' | 'env' | 'stdin' | 'interactive'> {
  readonly line: string;
  /** Those that it inherits from a program in a user's terminal. */
  readonly terminalStreams?: TerminalStreams;
}

export interface ProcessHost {
  readonly onOutput: OutputListener;
  /** Runs a line within this process's own approval. */
  readonly runShell: (request: ShellRequest, onOutput: OutputListener) => RunningProcess;
  readonly onRawMode?: (isRaw: boolean) => void;
  /** Just before a process in a terminal exits: the input that it left, if the runtime can tell. */
  readonly onUnread?: (bytes: Bytes) => void;
  /** Called soon after `takeChanges` has something new for its group. */
  readonly onChange?: () => void;
  /** Told of the ports of the process and its children. Its exit closes them all. */
  readonly onPort?: (event: PortEvent) => void;
  /** Told, in a sentence, that it tried to reach the network while sealed, or a port of `standsIn`'s. */
  readonly onOutside?: (reason: string) => void;
}

export interface PortEvent {
  readonly port: number;
  readonly state: 'open' | 'closed';
  /** Where a frame can load it, on a runtime that has such an address. */
  readonly url?: string;
}

/** A request to a server that a program runs. */
export interface ServerRequest {
  readonly port: number;
  readonly method: string;
  /** With its query, as in `/items?page=2`. */
  readonly path: string;
  readonly headers: Readonly<Record<string, string>>;
  readonly body: Bytes;
}

export interface ServerResponse {
  readonly status: number;
  readonly statusText: string;
  readonly headers: Readonly<Record<string, string>>;
  readonly body: Bytes;
}

/** A response as it arrives: a head, any data, and an end. An error can come in place of any. */
export type ResponsePart =
  | {
      readonly type: 'head';
      readonly status: number;
      readonly statusText: string;
      readonly headers: [name: string, value: string][];
    }
  | { readonly type: 'data'; readonly bytes: Bytes }
  | { readonly type: 'end' }
  | { readonly type: 'error'; readonly message: string };

/** A request whose response is still arriving. */
export interface Exchange {
  /** Sends more, as a WebSocket does once its connection is upgraded. */
  write(bytes: Bytes): void;
  close(): void;
}

export type OwnedEntry =
  | { readonly kind: 'file'; readonly bytes: Bytes }
  | { readonly kind: 'directory'; readonly children: readonly OwnedChild[] };

export interface OwnedChild {
  readonly name: string;
  readonly kind: 'file' | 'directory';
}

export interface ForkOptions {
  /** Its programs reach its parent's servers, and listen beside them. By default its ports are its own. */
  readonly sharesPorts?: boolean;
  /** Its ports are its own, but those that its parent serves count as taken. */
  readonly standsIn?: boolean;
}

/** A file system with the programs that run on it. */
export interface Mount {
  /** Applies updates in order, creating missing parents. */
  sync(updates: readonly FileUpdate[]): Promise<Synced>;

  spawn(request: SpawnRequest, host: ProcessHost): RunningProcess;

  /**
   * What a group's programs changed in the tree and in `/tmp` since the last call. Called after an
   * exit, it holds all that the process did.
   */
  takeChanges(group: number): Promise<Taken>;

  /** Resolves with the whole response, or with `null` if nothing listens on the port. */
  request(request: ServerRequest): Promise<ServerResponse | null>;

  /** Reads any path, following symlinks. It is how `node_modules` is seen. `null` if absent. */
  readOwned(path: string): Promise<OwnedEntry | null>;

  /** Removes a `node_modules` folder or something in one. */
  removeOwned(path: string): Promise<void>;

  /**
   * Gives a copy, `node_modules` included. What was not yet taken here is group 0's change there.
   *
   * Absent on a runtime that has one file system and a real network. Such a runtime cannot tell who
   * wrote a file either: `takeChanges` gives what any program changed, and groups must take turns.
   */
  readonly fork?: (options: ForkOptions) => Promise<Fork>;

  /** Takes over a group's running programs from another mount, with their open files and their ports. */
  adopt(group: number): Promise<void>;

  /** Makes its ports the runtime's, until it is closed or another mount is previewed. */
  preview(): Promise<void>;

  /** Kills its programs, and discards its files and its forks. */
  close(): Promise<void>;
}

export interface Fork extends Mount {
  /** Gives its parent what it changed in `node_modules`. */
  land(): Promise<void>;
}

/** Its ports and its servers are those that the preview shows: at first, the main mount's. */
export interface Runtime extends Pick<Mount, 'request'> {
  readonly name: RuntimeName;

  /**
   * Gives an empty main mount, and closes the one before.
   *
   * @param commands The shell's own, which programs look for on the `PATH` before they start one.
   */
  mount(commands: readonly string[]): Promise<Mount>;

  onPort(listener: (event: PortEvent) => void): Unsubscribe;

  /** How the preview reaches servers on a runtime that gives their ports no `url`. */
  stream?(request: ServerRequest, onPart: (part: ResponsePart) => void): Exchange;

  /** On a runtime that does give one: has every page that it serves from now on run this code. */
  setPreviewScript?(code: string): Promise<void>;

  /** Calls back if the runtime dies. By then its processes have exited and its files are gone. */
  onLost(listener: (reason: string) => void): Unsubscribe;

  dispose(): void;
}

export type RuntimeChoice = 'auto' | RuntimeName;

/** Which runtime commands go to, and why, in a sentence for the status bar. */
export type RuntimeStatus = {
  readonly reason: string;
  /** Offered while WebContainer boots, and once it has met something that it cannot run. */
  readonly switchToBuiltin?: () => void;
} & (
  | { readonly state: 'idle' | 'starting' | 'unavailable' }
  | { readonly state: 'ready'; readonly name: RuntimeName }
);
