// What the agent sees of the sandbox: shell lines, run on a branch.
import type { Bytes } from '../base/hash';
import type { Unsubscribe } from '../base/listeners';
import type { Branch, Head } from '../fs/branch';
import type { Cause } from '../fs/journal';
import type { ForkOptions, OwnedEntry, StreamName, TerminalSize } from '../runtime/port';
import type { WebRequest, WebResponse } from './interpreter/protocol';

/** `null` lets it go ahead. A string is the reason why not, which the line's output then shows. */
export type Refusal = string | null;

/** How `curl` reaches a host outside the sandbox. `waitFor` is that of its line's guard. */
export type WebAccess = (
  request: WebRequest,
  signal: AbortSignal,
  waitFor: (answer: Promise<void>) => Promise<void>,
) => Promise<WebResponse & { readonly remark?: string }>;

/** What the gate enforces while a line runs. */
export interface LineGuard {
  /**
   * Asked before each command but a builtin, with its expanded words and its folder: a normal path,
   * or `..` outside the project. A refusal ends the line. The timeout waits for the answer.
   *
   * @param isInRecipe It runs for a Makefile, within the approval of `make`.
   */
  readonly allow: (argv: readonly string[], cwd: string, isInRecipe?: boolean) => Promise<Refusal>;
  /** Whether the shell's own commands and redirects are kept from changing the project. */
  readonly readOnly: boolean;
  /** Globs (see `fs/glob`) for the paths that `allowPath` must be asked about. */
  readonly guardedPaths: readonly string[];
  /** Asked before the shell itself reads or changes a guarded path. A refusal is an `EACCES`. */
  readonly allowPath: (path: string, access: 'read' | 'write') => Promise<Refusal>;
  /** Globs for the files that are absent for its programs, on a runtime that `isolates`. None can be made. */
  readonly hiddenPaths?: readonly string[];
  /** In a line that a program asked for, the most that git may do. It never reaches a remote. */
  readonly git?: 'read' | 'change';
  /** Absent in a line that a program asked for, which reaches only the sandbox's own servers. */
  readonly web?: WebAccess;
  /** Keeps the timeout from running while the user is asked something, or a command's code loads. */
  readonly waitFor?: (answer: Promise<void>) => Promise<void>;
}

export interface Line {
  readonly line: string;
  /** A normal path: relative to the project's root. */
  readonly cwd: string;
  /** What its changes land under, and those of its jobs. */
  readonly cause: Cause;
  readonly guard: LineGuard;
  readonly timeoutMs: number;
  readonly signal: AbortSignal;
  /** Makes the whole line a job from its start. */
  readonly background?: boolean;
  /**
   * For a line on a fork of its own: it is given up before any effect that the fork does not hold.
   * So are its jobs, until they land on the main branch.
   */
  readonly isRehearsal?: boolean;
}

export interface LineResult {
  readonly ending: 'exited' | 'timed-out' | 'stopped' | 'refused';
  /** Why a rehearsal was ended, in a sentence. */
  readonly givenUp?: string;
  /** Never 0 unless the line ran to its end. */
  readonly exitCode: number;
  /** What was printed, however the line ended. A flood loses its middle, and says so. */
  readonly stdout: string;
  readonly stderr: string;
  /** The runtime's own lines (see `notices.ts`) from all its programs, wherever stderr went. */
  readonly notices?: readonly string[];
  /** Paths at which its change met another. The branch's text stayed, and the journal has the line's. */
  readonly conflicts: readonly string[];
  /**
   * The jobs that the line started or became, which `stdout` also names. A line that becomes a job
   * counts as exited with 0, as after `&`. Their changes go on landing on the line's branch.
   */
  readonly jobs?: readonly Job[];
}

/** A line that runs on by itself, until it exits, is killed or the project closes. */
export interface Job {
  readonly pid: number;
  readonly line: string;
  /** Where both of its streams go, such as `/tmp/jobs/101.log`. See `Mount.readTemp`. */
  readonly logPath: string;
  /** In milliseconds since the epoch. */
  readonly startedAt: number;
  readonly ports: readonly number[];
  /** Set once it has failed. */
  readonly exitCode?: number;
}

export interface JobReport {
  /** `null` if the job still runs, and has only gone quiet. */
  readonly exitCode: number | null;
  /** The last 8,000 characters of its log. */
  readonly log: string;
}

export interface Jobs {
  /** Those that run now, but for those of a rehearsal that has not landed. */
  list(): readonly Job[];
  /** Tells of those that run, and of the last few that failed by themselves. */
  onChange(listener: (jobs: readonly Job[]) => void): Unsubscribe;
  /** Resolves when the job has exited or printed nothing for 4 s. */
  settled(pid: number): Promise<JobReport>;
  /** Waits until the job has ended and its changes are committed. `null` if there never was one. */
  exitCodeOf(pid: number): Promise<number | null>;
  /** Resolves once the job has ended and its changes have landed. One that failed is forgotten. */
  kill(pid: number, signal?: number): Promise<void>;
}

/** The back end of a user's terminal: not gated, and with a folder and variables that last. */
export interface Terminal {
  /** Runs one line at a time, without a timeout. The next prompt gets the absolute `cwd`, and the input that no program read. */
  run(
    line: string,
  ): Promise<{ readonly exitCode: number; readonly cwd: string; readonly unread?: string }>;
  /** Standard input for the program in the foreground. `null` is Ctrl-D. */
  input(text: string | null): void;
  /** Ctrl-C: a signal, or in raw mode a key. The third in a row ends the line whatever it does. */
  interrupt(): void;
  resize(size: TerminalSize): void;
  /** In raw mode a program wants each key as it is pressed, and shows what it sees fit. */
  onRawMode(listener: (isRaw: boolean) => void): Unsubscribe;
  /** For the text before the cursor: each candidate replaces that text from index `from` on. */
  complete(text: string): Promise<{ readonly from: number; readonly candidates: string[] }>;
  close(): void;
}

export interface ServiceRequest {
  readonly argv: readonly string[];
  readonly env: Readonly<Record<string, string>>;
  /** As a guard's. The lines that it asks for can neither read nor change them. */
  readonly hiddenPaths?: readonly string[];
  /** What it sees while it has no work. What it changes meanwhile waits for its next work. */
  readonly branch: Branch;
  readonly onOutput: (stream: StreamName, text: string) => void;
  /** Kills it. */
  readonly signal: AbortSignal;
}

/** A program that waits on its standard input for work. It is no job, and a restore leaves it running. */
export interface Service {
  readonly exit: Promise<number>;
  input(text: string): void;
  /**
   * Until `work` is done, what it changes lands under `cause`, as does what it has changed since its
   * last work. Also gives the conflicts.
   *
   * @param branch A fork to which it moves for that time.
   */
  workingOn<T>(
    cause: Cause,
    work: () => Promise<T>,
    branch?: Branch,
  ): Promise<[T, conflicts: string[]]>;
}

/** The files that lines see beside a branch's tree. */
interface MountFiles {
  /** Reads in `node_modules`, which the runtime holds. `null` if absent. Starts no runtime. */
  readOwned(path: string): Promise<OwnedEntry | null>;

  /** Differs whenever `readOwned` may have come to give something else. */
  readonly ownedStamp: string;

  /** Reads a file under `/tmp` by its absolute path. `null` if absent. */
  readTemp(path: string): Bytes | null;
}

export interface MountOptions extends ForkOptions {
  /** The paths at which a line that has waited sees what jobs on the parent wrote meanwhile. */
  readonly followsJobs?: (path: string) => boolean;
}

/** A branch's own `/tmp`, `node_modules` and ports, and all that runs on it. It follows its branch. */
export interface Mount extends MountFiles {
  /** Ends every line and job on it, as a restore needs. Once this resolves, none of them lands anything. */
  stopAll(): Promise<void>;

  /**
   * For a fork whose tree has landed: gives the parent its changes to `/tmp` and `node_modules`, and
   * its running jobs. Then it is closed.
   *
   * @param landed Where the fork stood when its diff was taken. What its jobs did since is merged too.
   */
  land(landed?: Head): Promise<void>;

  readonly hasJobs: boolean;

  /** Whether a job on the parent has changed its tree, under `followsJobs`. */
  readonly hasFollowedJobs: boolean;

  /** Whether a job or a terminal's line may be about to open a port. */
  readonly isStarting: boolean;

  /** Has the preview show its servers, until it is closed or another mount is previewed. */
  preview(): Promise<void>;

  /** Ends all that runs on it and on its forks, and discards what they hold. */
  close(): Promise<void>;
}

/** As `MountFiles`, it is the main branch's mount. */
export interface Sandbox extends MountFiles {
  /**
   * A branch's mount, which is made on first use. A fork's starts as a copy of its parent's, and
   * stays until it is landed or closed.
   */
  mount(branch: Branch, options?: MountOptions): Mount;

  /** Runs a line, and lands on `branch` what it and its programs change. A stop resolves; it never rejects. */
  run(
    line: Line,
    branch: Branch,
    onOutput: (stream: StreamName, text: string) => void,
  ): Promise<LineResult>;

  /** False once the runtime is known to have one file system, as WebContainer has. No program is rehearsed there. */
  readonly isolates: boolean;

  onOwnedChange(listener: (stamp: string) => void): Unsubscribe;

  /** Lands now what jobs have written, which otherwise takes a fifth of a second. */
  sync(): Promise<void>;

  readonly jobs: Jobs;

  /** Output has `\n` line ends and may hold ANSI codes. */
  openTerminal(branch: Branch, onOutput: (text: string) => void, web?: WebAccess): Terminal;

  /** It runs until its signal is aborted or the project closes. */
  startService(request: ServiceRequest): Promise<Service>;

  /** Ends all that runs and empties the runtime. The project is closing. */
  dispose(): Promise<void>;
}
