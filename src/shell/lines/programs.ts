import { messageOf } from '../../base/errors';
import { Listeners, type Unsubscribe } from '../../base/listeners';
import { Mirror } from '../../runtime/mirror';
import type { OwnedFiles } from '../files/project';
import type { RuntimeSource } from '../../runtime/remote';
import {
  KILLED,
  type OwnedEntry,
  type PortEvent,
  type ProcessHost,
  type RunningProcess,
  type Runtime,
  type ServerRequest,
  type ServerResponse,
  type SpawnRequest,
} from '../../runtime/port';
import { Tenancy, type Tenant } from './tenancy';
import { onAbort, unlessAborted } from '../../base/waiting';

/** Lets a burst of writes by a job land as one change. */
const WATCH_DELAY_MS = 200;

/** How long after its start a job is taken to be the one that opened a port. */
const START_UP_MS = 10_000;

/** The line that a program belongs to. */
export interface Owner extends Tenant {
  /** Whether it may run for long, so that its changes cannot wait for its exit. */
  readonly isLasting: boolean;
  /** It only waits for work, so no port and no stray change is put down to it. */
  readonly isService?: boolean;
  readonly ports: ReadonlySet<number>;
  onPort(port: number, state: PortEvent['state']): void;
  onConflicts(paths: readonly string[]): void;
}

interface Link {
  readonly runtime: Runtime;
  readonly mirror: Mirror;
  readonly subscriptions: readonly Unsubscribe[];
  /** Aborted, with the reason, when the runtime dies. */
  readonly lost: AbortSignal;
}

interface Running {
  readonly owner: Owner;
  readonly startedAt: number;
}

/** Runs one project's programs on the runtime, and keeps its files in step around them. */
export class Programs implements OwnedFiles {
  ownedStamp = '';
  readonly ownedChanges = new Listeners<string>();
  private link: Link | null = null;
  private isClosed = false;
  private readonly running = new Set<Running>();
  readonly tenancy = new Tenancy();
  private readonly portOwners = new Map<number, Owner>();
  private watchTimer: ReturnType<typeof setTimeout> | undefined;

  constructor(private readonly source: RuntimeSource) {}

  get isAnyRunning(): boolean {
    return this.running.size > 0;
  }

  /** Flushes, runs the program and reconciles. An abort kills it. */
  async run(...call: Parameters<Programs['runNow']>): Promise<number> {
    const [, , owner] = call;
    if (!owner.isService) return this.tenancy.host(owner, () => this.runNow(...call));
    // A service is a tenant only as it starts, and while it has work.
    await this.tenancy.host(owner, () => Promise.resolve());
    return this.runNow(...call);
  }

  private async runNow(
    request: SpawnRequest,
    host: ProcessHost & { onStart(process: RunningProcess): void },
    owner: Owner,
    signal: AbortSignal,
  ): Promise<number> {
    const { runtime, mirror, lost } = await unlessAborted(this.connect(), signal);
    owner.onConflicts(await unlessAborted(mirror.flush(owner.branch, owner.cause), signal));

    const running = { owner, startedAt: Date.now() };
    const process = runtime.spawn(request, host);
    const forget = onAbort(signal, () => process.kill());
    if (!owner.isService) this.running.add(running);
    host.onStart(process);
    try {
      const exitCode = await unlessAborted(process.exit, lost);
      owner.onConflicts(await unlessAborted(mirror.reconcile(owner.branch, owner.cause), lost));
      return exitCode;
    } catch (error) {
      if (!lost.aborted) throw error;
      const notice = `The sandbox died while this ran: ${String(lost.reason)} It restarts by itself, and the project's files are safe. Dependencies need installing again.\n`;
      host.onOutput('stderr', new TextEncoder().encode(notice));
      return KILLED;
    } finally {
      forget();
      this.running.delete(running);
      this.restamp();
    }
  }

  /** Brings the tree and the runtime into step, for the sake of an owner whose program runs. */
  async syncFor(owner: Owner): Promise<void> {
    if (!this.link || !this.tenancy.admits(owner)) return;
    owner.onConflicts(await this.link.mirror.flush(owner.branch, owner.cause));
  }

  /** Does nothing unless a job or a terminal runs a program. */
  async sync(): Promise<void> {
    const owners = [...this.running].map(({ owner }) => owner);
    // A runtime does not say who changed a file. The newest program is the likeliest.
    const newest = owners.at(-1);
    if (!newest || !owners.some((owner) => owner.isLasting)) return;
    await this.syncFor(newest).catch((error: unknown) => newest.onFailure(error));
  }

  /** Gives `null` if nothing listens on the port, and rejects if what does gives no answer. */
  async request(request: ServerRequest): Promise<ServerResponse | null> {
    const response = await this.link?.runtime.request?.(request);
    // The news that a port has closed can come later than its program's exit.
    const holder = this.portOwners.get(request.port);
    const isHeld = [...this.running].some(({ owner }) => owner === holder);
    if (response === null && isHeld) throw new Error('It closed the connection.');
    return response ?? null;
  }

  async readOwned(path: string): Promise<OwnedEntry | null> {
    return (await this.link?.runtime.readOwned(path)) ?? null;
  }

  async removeOwned(path: string): Promise<void> {
    await this.link?.runtime.removeOwned(path);
    this.restamp();
  }

  /** Leaves the runtime with nothing of this project, for the next one. */
  async close(): Promise<void> {
    const runtime = this.link?.runtime;
    this.isClosed = true;
    this.unlink();
    await runtime?.removeOwned('');
    await runtime?.takeChanges();
  }

  private async connect(): Promise<Link> {
    const runtime = await this.source().catch((cause: unknown) => {
      throw new Error(`The runtime did not start. ${messageOf(cause)}`, { cause });
    });
    if (this.isClosed) throw new Error('This project was closed.');
    if (this.link) return this.link;
    const loss = new AbortController();
    const subscriptions = [
      runtime.onChange(() => this.syncSoon()),
      runtime.onPort((event) => this.attribute(event)),
      runtime.onLost((reason) => {
        this.unlink();
        loss.abort(reason);
      }),
    ];
    this.link = { runtime, mirror: new Mirror(runtime), subscriptions, lost: loss.signal };
    return this.link;
  }

  private unlink(): void {
    for (const unsubscribe of this.link?.subscriptions ?? []) unsubscribe();
    for (const port of this.portOwners.keys()) this.attribute({ port, state: 'closed' });
    this.link = null;
    this.restamp();
  }

  private restamp(): void {
    this.ownedStamp = this.link ? crypto.randomUUID() : '';
    this.ownedChanges.emit(this.ownedStamp);
  }

  private syncSoon(): void {
    this.watchTimer ??= setTimeout(() => {
      this.watchTimer = undefined;
      void this.sync();
    }, WATCH_DELAY_MS);
  }

  /** A runtime does not say who opened a port: a job that is starting up, or else the newest program. */
  private attribute({ port, state }: PortEvent): void {
    const running = [...this.running];
    const starting = running.find(
      ({ owner, startedAt }) =>
        owner.isLasting && owner.ports.size === 0 && Date.now() - startedAt < START_UP_MS,
    );
    const owner = this.portOwners.get(port) ?? (starting ?? running.at(-1))?.owner;
    if (owner && state === 'open') this.portOwners.set(port, owner);
    else this.portOwners.delete(port);
    owner?.onPort(port, state);
  }
}
