// What passes between a shell worker and the line that it runs. Paths here are absolute.
import type { Bytes } from '../../base/hash';
import type { ServerRequest, ServerResponse, StreamName } from '../../runtime/port';
import type { ShellState, Statement } from '../language/syntax';

/** The line's stream to which each of a program's goes. `null` hands it back to the shell. */
export type Route = Readonly<Record<StreamName, StreamName | null>>;

export interface FileStatus {
  /** With symlinks resolved, which is how a program tells that two paths are one file. */
  readonly path: string;
  readonly kind: 'file' | 'directory' | 'symlink';
  readonly size: number;
  readonly mode: number;
}

export interface Listed {
  readonly name: string;
  readonly kind: FileStatus['kind'];
  /** Given where it costs nothing, as a program that lists a folder mostly asks for it next. */
  readonly status?: FileStatus | null;
}

/** Every match of a search holds one of these texts. They are printable ASCII. */
export interface Sought {
  readonly texts: readonly string[];
  readonly ignoresCase: boolean;
}

/** What a search below one folder needs, in one answer. */
export interface Narrowed {
  /** The files and links that may hold a match, and the folders above them. */
  readonly kept: ReadonlySet<string>;
  /** Of those folders, whole, with the status of what is kept. */
  readonly listings: ReadonlyMap<string, Listed[]>;
  /** Of some of those files. */
  readonly contents: ReadonlyMap<string, Bytes>;
}

/** `/project` and `/tmp`. A failure's message starts with its code, as in `ENOENT: …`. */
export interface Files {
  status(path: string, last: 'follow' | 'keep'): Promise<FileStatus | null>;
  list(path: string): Promise<Listed[]>;
  read(path: string): Promise<Bytes>;
  readLink(path: string): Promise<string>;
  /** Rejects if a rule keeps anything at or below the path from being read. */
  assertReadable(path: string): Promise<void>;
  /** `null` if the index knows nothing of the folder. */
  narrow(folder: string, sought: Sought): Promise<Narrowed | null>;
  /** What the runtime has in `/usr/bin`, where pip puts the programs of packages. */
  programNames(): Promise<string[]>;
  write(path: string, bytes: Bytes, how: 'replace' | 'append'): Promise<void>;
  makeDirectory(path: string, recursive: boolean): Promise<void>;
  makeLink(path: string, target: string): Promise<void>;
  setMode(path: string, mode: number): Promise<void>;
  remove(path: string, recursive: boolean): Promise<void>;
  move(from: string, to: string): Promise<void>;
}

/** A line with the folder and the variables that it starts in. */
export interface Script {
  readonly line: string;
  /** Run in place of `line`: what another shell sent to the background, and all that it knew. */
  readonly fork?: { readonly statement: Statement; readonly state: ShellState };
  readonly cwd: string;
  readonly env: Readonly<Record<string, string>>;
  readonly stdin: Bytes;
  /** `stdin` is only the start of a pipe, and `takeInput` gives the rest. */
  readonly isPiped?: boolean;
}

export interface ScriptResult extends Pick<Script, 'cwd' | 'env'> {
  readonly exitCode: number;
}

/** A program or a job. */
export interface HostCall {
  /** Names this call for `feed`, `takeOutput`, `interrupt` and `cancel`. */
  readonly id: number;
  readonly route: Route;
}

/** A command that the shell does not hold. */
export interface ProgramCall extends HostCall, Pick<Script, 'cwd' | 'env' | 'stdin'> {
  readonly argv: readonly string[];
  /** What follows `stdin`: nothing, what the shell feeds it, or what the line is given. */
  readonly moreInput: 'none' | 'fed' | 'line';
}

export type Printed = readonly [stream: StreamName, bytes: Bytes];

/** Among a program's output, an empty chunk asks the shell to save its open files. */
export const SAVE_FILES: Printed = ['stdout', new Uint8Array()];

export interface WebRequest extends Omit<ServerRequest, 'port' | 'path'> {
  readonly url: string;
}

export interface WebResponse extends ServerResponse {
  /** Where the redirects ended. */
  readonly url: string;
}

/** All that a shell worker can do beyond computing. */
export interface ShellHost {
  readonly files: Files;
  /** A refused command gets no answer: its worker is ended. See `LineGuard.allow`. */
  allow(argv: readonly string[], cwd: string, isInRecipe: boolean): Promise<void>;
  /** Says that a command's code has begun or ceased to load, which is not the line's own time. */
  setLoading(isLoading: boolean): Promise<void>;
  /** Lands the line's changes so far, and looks at the files afresh, with all that jobs have written. */
  catchUp(): Promise<void>;
  print(stream: StreamName, bytes: Bytes): Promise<void>;
  /** Waits for more of a piped line's input. Nothing means that it has ended. */
  takeInput(): Promise<readonly Printed[]>;
  /** Resolves with the exit code, once all that its route hands back has been taken. */
  runProgram(call: ProgramCall): Promise<number>;
  /** `null` ends the program's input. */
  feed(id: number, bytes: Bytes | null): Promise<void>;
  /** Waits for what a program hands back. Nothing means that it has ended. See `SAVE_FILES`. */
  takeOutput(id: number): Promise<readonly Printed[]>;
  /** Sends a signal to a program, and to those of the lines that it has asked for. */
  interrupt(id: number, signal: number): Promise<void>;
  cancel(id: number): Promise<void>;
  /** Resolves with the job's process id. Its output takes the call's route for as long as the line lives. */
  startJob(script: Script, call: HostCall): Promise<number>;
  request(request: ServerRequest): Promise<ServerResponse | null>;
  fetch(request: WebRequest): Promise<WebResponse>;
}

export interface ShellWorker {
  /** Resolves with the names of its commands, once the worker has loaded. */
  ready(): Promise<readonly string[]>;
  /** `host` is the far end of an exposed `ShellHost`. */
  run(script: Script, host: MessagePort): Promise<ScriptResult>;
}
