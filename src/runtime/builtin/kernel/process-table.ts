import { messageOf } from '../../../base/errors';
import { isWithin, PROJECT_ROOT, TEMP_ROOT } from '../../../fs/paths';
import { RUNTIME_FAULT } from '../../notices';
import {
  SIGKILL,
  type Call,
  type Environment,
  type Launch,
  type Reply,
  type Signal,
  type Thread,
} from '../abi';
import { SystemError } from '../errno';
import type { PythonEngine } from '../python/engine';
import { writeReply } from '../reply-buffer';
import type { Handle } from './descriptors';
import type { PageLink } from './page-link';
import type { Booted, Pool } from './pool';
import { Process, type Job } from './process';

/** Each worker costs some 10 MB. A fork bomb gets `EAGAIN` instead of ending the frame. */
const MAX_PROCESSES = 64;

export interface Start {
  readonly job: Job;
  readonly parent?: Process;
  readonly cwd: string;
  readonly env: Environment;
  readonly streams: readonly Handle[];
  readonly thread?: Thread;
}

/** Gives a process the system calls that its program may make, by name. */
export type CallsFor = (process: Process, program: Launch['program']) => object;

export class ProcessTable {
  private readonly processes = new Map<number, Process>();
  /** Those that are neither threads nor shell lines. */
  private readonly programs = new WeakSet<Process>();
  private lastPid = 100;

  constructor(
    private readonly pool: Pool,
    private readonly python: PythonEngine,
    private readonly page: PageLink,
    private readonly callsFor: CallsFor,
  ) {}

  get(pid: number): Process | undefined {
    return this.processes.get(pid);
  }

  processesOf(job: Job): Process[] {
    return [...this.processes.values()].filter((process) => process.job === job);
  }

  killJob(job: Job): void {
    job.isKilled = true;
    for (const process of this.processesOf(job)) process.signal(SIGKILL);
  }

  /** As a terminal signals its foreground. The page itself tells the job's shell lines. */
  signalPrograms(job: Job, signal: Signal): void {
    for (const process of this.processesOf(job))
      if (this.programs.has(process)) process.signal(signal);
  }

  /** A parent could take a child's failure for the program's, or hide it. So the whole job ends. */
  fault({ job }: Process, message: string): void {
    const bytes = new TextEncoder().encode(`${RUNTIME_FAULT} ${message}\n`);
    this.page.tell({ type: 'output', job: job.id, stream: 'stderr', bytes });
    job.hasFaulted = true;
    this.killJob(job);
  }

  startProgram(program: Launch['program'], argv: readonly string[], start: Start): Process {
    const { cwd, env, thread, parent } = start;
    const process = this.register(start);
    if (thread) parent?.onEnd(() => process.signal(SIGKILL));
    else this.programs.add(process);

    const ids = { pid: process.family, ppid: parent?.family ?? 1 };
    const launch: Launch = { program, argv, cwd, env, thread, ...ids };
    if (program !== 'python') this.attach(process, this.pool.take(), launch);
    else {
      this.python.poolFor(process).then(
        (pool) => process.ended.aborted || this.attach(process, pool.take(), launch),
        (error: unknown) => this.fault(process, `Python did not load. ${messageOf(error)}`),
      );
    }
    return process;
  }

  private attach(process: Process, { worker, replies }: Booted, launch: Launch): void {
    const { job } = process;
    const calls = this.callsFor(process, launch.program);

    worker.port.onmessage = ({ data: [id, name, args] }: MessageEvent<Call>) => {
      function send(reply: Reply): void {
        if (process.ended.aborted || id === 'notice') return;
        if (id === 'sync') writeReply(replies, reply);
        else worker.port.postMessage([id, reply]);
      }
      job.mount.actFor(job, () => perform(calls, name, args, send));
    };
    worker.onError = (message) => this.fault(process, message);
    process.onEnd(() => worker.terminate());
    worker.port.postMessage(launch);
  }

  /** Has the page's shell run a line, once `inputReady` says that its standard input is written. */
  startShell(line: string, start: Start, inputReady: Promise<unknown>): Process {
    const process = this.register(start);
    if (start.cwd === '/' || [PROJECT_ROOT, TEMP_ROOT].some((root) => isWithin(start.cwd, root))) {
      void inputReady.then(() => this.runShell(process, line, start));
    } else {
      const message = `sh: the built-in runtime runs shell lines only within ${PROJECT_ROOT} and ${TEMP_ROOT}, not in ${start.cwd}.\n`;
      process.print(2, new TextEncoder().encode(message));
      process.end({ code: 126, signal: null });
    }
    return process;
  }

  private async runShell(process: Process, line: string, start: Start): Promise<void> {
    const { pid, job, ended } = process;
    if (ended.aborted) return;
    const input = process.descriptors.get(0);
    const stdin = input.read?.(Infinity, null) ?? new Uint8Array();
    const interactive = input.interactive ?? false;
    const isTerminal = (fd: number): boolean => start.streams[fd]?.terminal !== undefined;
    const terminalStreams = { stdin: isTerminal(0), stdout: isTerminal(1), stderr: isTerminal(2) };
    const request = { line, cwd: start.cwd, env: start.env, stdin, interactive, terminalStreams };
    this.page.tell({ type: 'shell', job: job.id, pid, request });
    process.onEnd(() => this.page.tell({ type: 'shell-kill', pid }));

    // The shell takes a pipe's input all at once. A later write fails, rather than get lost.
    if (!interactive && input.users === 1) input.incoming?.end();
    for (let open = interactive; open;) {
      const bytes = (await input.incoming?.take(ended)) ?? null;
      this.page.tell({ type: 'shell-input', pid, bytes });
      open = bytes !== null;
    }
  }

  private register({ job, streams, thread, parent }: Start): Process {
    if (this.processes.size >= MAX_PROCESSES) throw new SystemError('EAGAIN');
    const pid = ++this.lastPid;
    const process = new Process(pid, job, streams, thread && parent ? parent.family : pid);
    this.processes.set(process.pid, process);
    process.onEnd(() => this.processes.delete(process.pid));
    return process;
  }
}

function perform(calls: object, name: string, args: unknown[], send: (reply: Reply) => void): void {
  const succeed = (value: unknown): void => send({ value });
  const fail = (error: unknown): void =>
    send(error instanceof SystemError ? { failure: error.code } : { fault: String(error) });
  try {
    const call: unknown = Object.getOwnPropertyDescriptor(calls, name)?.value;
    if (typeof call !== 'function') throw new SystemError('EPERM');
    const result: unknown = Reflect.apply(call, calls, args);
    if (result instanceof Promise) result.then(succeed).catch(fail);
    else succeed(result);
  } catch (error) {
    fail(error);
  }
}
