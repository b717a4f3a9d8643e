// What the agent sees of the sandbox: shell lines, run over a branch.
import type { Unsubscribe } from '../base/listeners';
import type { ChangeSet } from '../fs/change-set';
import type { Bytes } from '../base/hash';
import type { Branch } from '../fs/branch';
import type { Cause } from '../fs/journal';
import type { OwnedEntry, StreamName, TerminalSize } from '../runtime/port';
import type { WebRequest, WebResponse } from './interpreter/protocol';
import type { Service, ServiceRequest } from './jobs/service';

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
  /** Of all that it and its jobs change. */
  readonly cause: Cause;
  readonly guard: LineGuard;
  readonly timeoutMs: number;
  readonly signal: AbortSignal;
  /** Makes the whole line a job from its start. */
  readonly background?: boolean;
}

export interface LineResult {
  readonly ending: 'exited' | 'timed-out' | 'stopped' | 'refused';
  /** Never 0 unless the line ran to its end. */
  readonly exitCode: number;
  /** What was printed, however the line ended. A flood loses its middle, and says so. */
  readonly stdout: string;
  readonly stderr: string;
  /** The runtime's own lines (see `notices.ts`) from all its programs, wherever stderr went. */
  readonly notices?: readonly string[];
  /** Paths that changed in the tree while the line also changed them. The tree's version stayed. */
  readonly conflicts: readonly string[];
  /**
   * The jobs that the line started or became, which `stdout` also names. A line that becomes a job
   * counts as exited with 0, as after `&`. Jobs go on committing to the line's branch.
   */
  readonly jobs?: readonly Job[];
}

/** A line that runs on by itself, until it exits, is killed or the project closes. */
export interface Job {
  readonly pid: number;
  readonly line: string;
  /** Where both of its streams go, such as `/tmp/jobs/101.log`. See `Sandbox.readTemp`. */
  readonly logPath: string;
  /** In milliseconds since the epoch. */
  readonly startedAt: number;
  readonly ports: readonly number[];
}

export interface JobReport {
  /** `null` if the job still runs, and has only gone quiet. */
  readonly exitCode: number | null;
  /** The last 8,000 characters of its log. */
  readonly log: string;
}

export interface Jobs {
  /** Those that run now. */
  list(): readonly Job[];
  onChange(listener: (jobs: readonly Job[]) => void): Unsubscribe;
  /** Resolves when the job has exited or printed nothing for 4 s. */
  settled(pid: number): Promise<JobReport>;
  /** Waits until the job has ended and its changes are committed. `null` if there never was one. */
  exitCodeOf(pid: number): Promise<number | null>;
  /** Resolves once the job has ended and its changes are committed. */
  kill(pid: number): Promise<void>;
  /** Ends every job and whatever runs in a terminal, so that nothing writes after a restore. */
  stopAll(): Promise<void>;
}

/** The back end of a user's terminal: not gated, and with a folder and variables that last. */
export interface Terminal {
  /** Runs one line at a time, without a timeout. `cwd` is absolute, for the next prompt. */
  run(line: string): Promise<{ readonly exitCode: number; readonly cwd: string }>;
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

/** A line that ran to its end on a fork, or the reason why it could not. */
export type Rehearsal =
  | { readonly complete: true; readonly result: LineResult; readonly changeSet: ChangeSet }
  | {
      readonly complete: false;
      readonly reason: string;
      /** It was about to change a part of the project that no checkpoint holds. */
      readonly irreversible?: true;
    };

export interface Sandbox {
  /** Runs a line, committing what it and its programs change. A stop resolves; it never rejects. */
  run(
    line: Line,
    branch: Branch,
    onOutput: (stream: StreamName, text: string) => void,
  ): Promise<LineResult>;

  /**
   * Runs a line without any effect. It is given up on reaching a program, the network, a write
   * outside the tree, a refusal, or its timeout.
   */
  rehearse(line: Line, branch: Branch): Promise<Rehearsal>;

  /** Reads in `node_modules`, which the runtime holds. `null` if absent. Starts no runtime. */
  readOwned(path: string): Promise<OwnedEntry | null>;

  /** Differs whenever `readOwned` may have come to give something else. */
  readonly ownedStamp: string;
  onOwnedChange(listener: (stamp: string) => void): Unsubscribe;

  /** Reads a file under `/tmp` by its absolute path. `null` if absent. */
  readTemp(path: string): Bytes | null;

  /**
   * While programs run, commits what they changed and shows them what changed in the tree.
   * Otherwise it does nothing, so call it before each checkpoint and after each commit.
   */
  sync(): Promise<void>;

  readonly jobs: Jobs;

  /** Whether any line, job or terminal has a program on the runtime. */
  readonly isRunningPrograms: boolean;

  /** Output has `\n` line ends and may hold ANSI codes. */
  openTerminal(branch: Branch, onOutput: (text: string) => void, web?: WebAccess): Terminal;

  /** It runs until its signal is aborted or the project closes. */
  startService(request: ServiceRequest): Promise<Service>;

  /** Ends all that runs and empties the runtime. The project is closing. */
  dispose(): Promise<void>;
}
