import type { Remote } from 'comlink';
import { KILLED, type ProcessHost, type RunningProcess, type SpawnRequest } from '../../port';
import { reachedPort, USES_NETWORK } from '../../notices';
import type { Kernel } from '../kernel/kernel';
import type { Registry } from '../npm/registry/client';
import type { KernelEvent } from './messages';
import type { PartLoader } from './parts';

/** A spawned program, with all that it starts. */
interface Job {
  readonly host: ProcessHost;
  isSealed: boolean;
  readonly ended: AbortController;
  readonly resolve: (code: number) => void;
}

/** The page's half of running programs: their output, their exits and what they ask of the page. */
export class Jobs {
  private readonly jobs = new Map<number, Job>();
  private readonly shells = new Map<number, RunningProcess>();
  private lastId = 0;
  private closedBecause: string | undefined;

  constructor(
    private readonly kernel: Remote<Kernel>,
    private readonly registry: Registry,
    private readonly fetchPart: PartLoader,
  ) {}

  spawn(mount: number, request: SpawnRequest, host: ProcessHost): RunningProcess {
    const id = ++this.lastId;
    const exit = new Promise<number>((resolve) => {
      this.jobs.set(id, {
        host,
        isSealed: request.isSealed ?? false,
        ended: new AbortController(),
        resolve,
      });
    });
    if (this.closedBecause) this.close(this.closedBecause);
    else void this.kernel.spawn(mount, id, request);
    return {
      exit,
      input: (bytes) => void this.kernel.input(id, bytes),
      interrupt: (signal) => void this.kernel.interrupt(id, signal),
      resize: (size) => void this.kernel.resize(id, size),
      unseal: () => {
        const job = this.jobs.get(id);
        if (job) job.isSealed = false;
      },
      kill: () => {
        void this.kernel.kill(id);
        this.end(id, KILLED);
      },
    };
  }

  /** Ends every job, now and from now on, telling each one why. */
  close(reason: string): void {
    this.closedBecause = reason;
    for (const [id, job] of this.jobs) {
      job.host.onOutput('stderr', new TextEncoder().encode(`${reason}\n`));
      this.end(id, KILLED);
    }
  }

  handle(event: KernelEvent): void {
    const job = 'job' in event && event.job ? this.jobs.get(event.job) : undefined;
    switch (event.type) {
      case 'output':
        return job?.host.onOutput(event.stream, event.bytes);
      case 'raw-mode':
        return job?.host.onRawMode?.(event.isRaw);
      case 'unread':
        return job?.host.onUnread?.(event.bytes);
      case 'change':
        return job?.host.onChange?.();
      case 'port':
        return job?.host.onPort?.({ port: event.port, state: event.state });
      case 'outside':
        return job?.host.onOutside?.(reachedPort(event.port));
      case 'exit': {
        this.end(event.job, event.code);
        return;
      }
      case 'flush':
        return void this.kernel.answer(event.question, null);
      case 'part':
        return void this.fetchPart(event.name).then((code) =>
          this.kernel.answer(event.question, code),
        );
      case 'registry':
        if (!job) return;
        return void this.registry
          .request(event.request, job.ended.signal, () => assertUnsealed(job))
          .then((reply) => this.kernel.answer(event.question, reply));
      case 'shell':
        if (job) void this.runShell(job, event);
        return;
      case 'shell-input':
        return this.shells.get(event.pid)?.input?.(event.bytes);
      case 'shell-kill':
        return this.shells.get(event.pid)?.kill();
    }
  }

  private async runShell(
    job: Job,
    { pid, request }: KernelEvent & { type: 'shell' },
  ): Promise<void> {
    const shell = job.host.runShell(request, (stream, bytes) => {
      void this.kernel.shellOutput(pid, stream, bytes);
    });
    const kill = (): void => shell.kill();
    this.shells.set(pid, shell);
    job.ended.signal.addEventListener('abort', kill);
    const code = await shell.exit;
    job.ended.signal.removeEventListener('abort', kill);
    this.shells.delete(pid);
    void this.kernel.shellExit(pid, code);
  }

  private end(id: number, code: number): void {
    const job = this.jobs.get(id);
    this.jobs.delete(id);
    job?.ended.abort();
    job?.resolve(code);
  }
}

function assertUnsealed({ isSealed, host }: Job): void {
  if (!isSealed) return;
  host.onOutside?.(USES_NETWORK);
  throw new Error(USES_NETWORK);
}
