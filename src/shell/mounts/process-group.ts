// The processes of one line or service, and how what they change lands on their mount's branch.
import { messageOf } from '../../base/errors';
import type { Bytes } from '../../base/hash';
import { Listeners } from '../../base/listeners';
import { Queue } from '../../base/queue';
import { onAbort, unlessAborted } from '../../base/waiting';
import { sumChanges, type ChangeSet } from '../../fs/change-set';
import type { Cause } from '../../fs/journal';
import { entryOf, isSameEntry, lookup, type Entry, type FileEntry } from '../../fs/tree';
import {
  KILLED,
  type ProcessHost,
  type RunningProcess,
  type ServerRequest,
  type ServerResponse,
  type SpawnRequest,
} from '../../runtime/port';
import { reachedPort } from '../../runtime/notices';
import type { Mirror, Writer } from './mirror';
import type { BranchMount, MountedGroup } from './mount';

/** Lets a burst of writes by a job land as one change. */
const WATCH_DELAY_MS = 200;

const SHARED_RUNTIME = 'It uses WebContainer, which has one set of files and a real network.';

export type GroupEvent =
  | { readonly type: 'ports' | 'lasting' }
  | { readonly type: 'failure' | 'given-up'; readonly message: string };

export interface ProgramHost extends Omit<ProcessHost, 'onChange' | 'onPort' | 'onOutside'> {
  onStart(process: RunningProcess): void;
  /** Told of a wait for the runtime that is not the line's own time. */
  readonly waitFor?: (wait: Promise<void>) => unknown;
}

let lastGroup = 0;

/** How long a line may take to open its first port, an install included, and then another. */
const [FIRST_PORT_MS, NEXT_PORT_MS] = [120_000, 10_000];

/** The bytes of versions that a merge kept from their branch, for as long as one may be built on. */
const unlanded = new WeakMap<Entry, Bytes>();

/** All that one line runs, or one service. Whatever it changes lands under its cause. */
export class ProcessGroup implements Writer, MountedGroup {
  readonly id = ++lastGroup;
  readonly events = new Listeners<GroupEvent>();
  /** The paths at which its change could not be merged. */
  readonly conflicts = new Set<string>();
  readonly ports = new Set<number>();
  /** Those of its running programs. */
  readonly outputs = new Set<{ flush(): Promise<void> }>();
  /** Whether it may run for long, so that its changes cannot wait for its end. */
  isLasting = false;
  /** Whether it is a rehearsal, which may have no effect beyond its fork. */
  isSealed = false;
  /** Why it was ended before such an effect. */
  givenUp: string | undefined;
  /** While this is set, what it changes is undone on its mount and kept here, instead of landing. */
  held: ChangeSet | null = null;
  private readonly life = new AbortController();
  readonly stopped = this.life.signal;
  private readonly work = new Set<Promise<unknown>>();
  private programs = 0;
  /** When it began, or last opened or closed a port, as a server does that restarts. */
  private portsChangedAt = Date.now();
  private readonly processes = new Set<RunningProcess>();
  /** That of the mount on which its programs run. */
  private mirror: Mirror | undefined;
  /** The version of each file that it last read or wrote: what a rewrite of that file is made from. */
  private readonly seen = new Map<string, Entry>();
  /** A program must not start on a mount that its group is leaving. */
  private readonly starts = new Queue();
  private watchTimer: ReturnType<typeof setTimeout> | undefined;

  constructor(
    public mount: BranchMount,
    public cause: Cause,
    readonly outlastsRestore = false,
  ) {}

  get hasPrograms(): boolean {
    return this.programs > 0;
  }

  /** Whether it may be about to open a port. A service, which outlasts a restore, is no app's server. */
  get isStarting(): boolean {
    const patienceMs = this.ports.size === 0 ? FIRST_PORT_MS : NEXT_PORT_MS;
    return this.isLasting && !this.outlastsRestore && Date.now() - this.portsChangedAt < patienceMs;
  }

  /** Keeps it on its mount until `work` is done, for which `stop` waits. */
  track<T>(work: Promise<T>): Promise<T> {
    const settled = work
      .catch(() => undefined)
      .then(() => {
        this.work.delete(settled);
        if (this.work.size === 0) this.mount.groups.delete(this);
      });
    this.work.add(settled);
    this.mount.groups.add(this);
    return work;
  }

  /** Resolves once all of it has ended, and its last change has landed. */
  async stop(reason?: string): Promise<void> {
    if (reason && !this.stopped.aborted) this.fail(reason);
    this.life.abort();
    while (this.work.size > 0) await Promise.all(this.work);
  }

  fail(error: unknown): void {
    this.events.emit({ type: 'failure', message: messageOf(error) });
  }

  /** Makes it a rehearsal. Call it before it runs anything. */
  seal(): void {
    this.isSealed = true;
    this.mount.options = { ...this.mount.options, standsIn: true };
  }

  /** Gives a rehearsal up, and then throws. Its lines are ended: `a || b` must not go on to `b`. */
  beforeLeaving(reason: string): void {
    if (!this.isSealed) return;
    this.giveUp(reason);
    throw new Error(reason);
  }

  giveUp(reason: string): void {
    if (!this.isSealed || this.givenUp) return;
    this.givenUp = reason;
    this.events.emit({ type: 'given-up', message: reason });
  }

  /** Gives `null` if nothing listens on the port, and rejects if what does gives no answer. */
  async request(request: ServerRequest): Promise<ServerResponse | null> {
    const { mount } = this;
    if (!mount.isolates) this.beforeLeaving(SHARED_RUNTIME);
    if (mount.original?.serves(request.port)) this.beforeLeaving(reachedPort(request.port));
    return mount.request(request);
  }

  async removeOwned(path: string): Promise<void> {
    if (!this.mount.isolates) this.beforeLeaving(SHARED_RUNTIME);
    await this.mount.removeOwned(path);
  }

  /** From now on its changes land as it goes, as do those that it has made so far. */
  becomeLasting(): void {
    this.isLasting = true;
    this.events.emit({ type: 'lasting' });
    void this.syncAside();
  }

  /** Shows a program the branch, runs it, and lands what it changed. An abort kills it. */
  async run(
    request: Omit<SpawnRequest, 'group'>,
    host: ProgramHost,
    signal: AbortSignal,
  ): Promise<number> {
    const ports = new Set<number>();
    const setPort = (port: number, isOpen: boolean): void => {
      for (const list of [ports, this.ports]) list[isOpen ? 'add' : 'delete'](port);
      this.portsChangedAt = Date.now();
      this.events.emit({ type: 'ports' });
    };
    const { process, lost, leave } = await this.starts.run(async () => {
      const { mirror, leave } = await this.enter(signal, host.waitFor);
      const process = mirror.mount.spawn(
        {
          ...request,
          group: this.id,
          isSealed: this.isSealed,
          isLasting: this.isLasting && !this.outlastsRestore,
        },
        {
          ...host,
          onOutside: (reason) => this.giveUp(reason),
          onChange: () => this.syncSoon(),
          onPort: ({ port, state }) => setPort(port, state === 'open'),
        },
      );
      this.processes.add(process);
      return { process, leave, lost: mirror.lost };
    });
    const forget = onAbort(signal, () => process.kill());
    host.onStart(process);
    try {
      return await unlessAborted(process.exit, lost).finally(leave);
    } catch (error) {
      if (!lost.aborted) throw error;
      const notice = `The sandbox died while this ran: ${String(lost.reason)} It restarts by itself, and the project's files are safe. Dependencies need installing again.\n`;
      host.onOutput('stderr', new TextEncoder().encode(notice));
      return KILLED;
    } finally {
      forget();
      this.processes.delete(process);
      for (const port of ports) setPort(port, false);
      this.mount.restamp();
    }
  }

  /** Waits for its turn, and shows the runtime its branch. `leave` lands what it has changed by then. */
  async enter(
    signal: AbortSignal,
    waitFor?: ProgramHost['waitFor'],
  ): Promise<{ mirror: Mirror; leave: () => Promise<void> }> {
    const mirror = await unlessAborted(this.mount.connect(), signal);
    if (!mirror.mount.fork) this.beforeLeaving(SHARED_RUNTIME);
    const turn = mirror.enter(this, signal);
    waitFor?.(
      turn.then(
        () => undefined,
        () => undefined,
      ),
    );
    const endTurn = await turn;
    this.mirror = mirror;
    this.programs++;
    const leave = async (): Promise<void> => {
      endTurn();
      this.programs--;
      await this.mirror?.sync(this);
    };
    await unlessAborted(mirror.sync(this), signal).catch((error: unknown) => {
      leave().catch(() => undefined);
      throw error;
    });
    return { mirror, leave };
  }

  /** While it has programs: lands what they changed, and shows them the branch. */
  async sync(): Promise<void> {
    if (this.hasPrograms) await this.mirror?.sync(this);
  }

  /** The same, for a caller that a failure does not concern. */
  syncAside(): Promise<void> {
    return this.track(this.sync().catch((error: unknown) => this.fail(error)));
  }

  /** Also lands what its programs have printed to files. */
  async flush(): Promise<void> {
    await this.syncAside();
    await Promise.all([...this.outputs].map((output) => output.flush()));
  }

  /** From now on its programs see another mount, and its changes land there. */
  moveTo(mount: BranchMount): Promise<void> {
    return this.starts.run(async () => {
      const from = this.mirror;
      const to = this.hasPrograms ? await mount.connect() : from;
      const move = async (): Promise<void> => {
        if (to && to !== from) {
          await to.follow(mount);
          await to.mount.adopt(this.id);
        }
        if (this.mount.groups.delete(this)) mount.groups.add(this);
        [this.mount, this.mirror] = [mount, to];
      };
      await (from?.whileStill(move) ?? move());
      this.events.emit({ type: 'ports' });
      if (!mount.parent) {
        this.isSealed = false;
        for (const process of this.processes) process.unseal?.();
      }
      // Its program may have exited as it was moved, and left its changes to take.
      await (to === from ? this.sync() : to?.sync(this));
    });
  }

  noteRead(path: string, version: FileEntry): void {
    this.seen.set(path, version);
  }

  /** Merges what it changed into the branch. `isRewrite` says which files were written anew. */
  async land(
    changeSet: ChangeSet,
    isRewrite: (path: string) => boolean = (path) => !changeSet.appended?.has(path),
  ): Promise<void> {
    const contents = new Map(changeSet.contents);
    const changes = changeSet.changes.flatMap(({ path, before: current, after }) => {
      const isEdit = current?.kind === 'file' && after?.kind === 'file' && isRewrite(path);
      const before = (isEdit ? this.seen.get(path) : null) ?? current;
      const bytes = before && unlanded.get(before);
      if (bytes && before.kind === 'file') contents.set(before.hash, bytes);
      this.noteWritten(path, after);
      return isSameEntry(before, after) ? [] : [{ path, before, after }];
    });
    if (changes.length === 0) return;
    // The rest of a version that was kept out must not follow the one that stayed.
    const appended = new Set(
      [...(changeSet.appended ?? [])].filter((it) => !this.conflicts.has(it)),
    );
    await this.mount.ready;
    const { branch } = this.mount;
    if (this.held) this.held = followedBy(this.held, { changes, contents });
    else await this.merge({ changes, contents, appended });
    for (const { path, after } of changeSet.changes) {
      const bytes = after?.kind === 'file' && contents.get(after.hash);
      if (bytes && !isSameEntry(entryOf(lookup(branch.tree, path)), after))
        unlanded.set(after, bytes);
    }
  }

  /** Lands what was held back, and from now on all else. */
  async release(): Promise<void> {
    const { held } = this;
    this.held = null;
    if (held?.changes.length) await this.merge(held);
  }

  landTaken(changeSet: ChangeSet, rewritten: ReadonlySet<string>): Promise<void> {
    // Programs on one mount write over each other, as on any disk.
    for (const other of this.mount.groups) {
      if (other !== this) for (const { path } of changeSet.changes) other.noteWritten(path, null);
    }
    return this.land(changeSet, (path) => rewritten.has(path));
  }

  /** Commits all of it or nothing, as git needs. */
  async commit(changeSet: ChangeSet): Promise<void> {
    await this.mount.ready;
    if (this.held) throw new Error('a server may change the repository only during a call.');
    await this.mount.branch.commit(changeSet, this.cause);
    for (const { path, after } of changeSet.changes) this.noteWritten(path, after);
  }

  private async merge(changeSet: ChangeSet): Promise<void> {
    const { mount } = this;
    const { changes, conflicts } = await mount.branch.merge(changeSet, this.cause);
    // Unless it is a server, a terminal's line is the user's own edit, which is merged at landing.
    const isEdit = this.cause.line !== undefined && this.ports.size === 0;
    if (this.isLasting && !isEdit) mount.noteJobChanges(changes);
    for (const path of conflicts) this.conflicts.add(path);
  }

  /** A file that it has never read, such as a build's output, is simply overwritten. */
  noteWritten(path: string, entry: Entry | null): void {
    if (entry?.kind !== 'file') this.seen.delete(path);
    else if (this.seen.has(path)) this.seen.set(path, entry);
  }

  private syncSoon(): void {
    this.watchTimer ??= setTimeout(() => {
      this.watchTimer = undefined;
      if (this.isLasting) void this.syncAside();
    }, WATCH_DELAY_MS);
  }
}

/** Keeps no content but that of the net changes, however often a file is written. */
function followedBy(first: ChangeSet, second: ChangeSet): ChangeSet {
  const changes = sumChanges([first.changes, second.changes]);
  const entries = changes.flatMap(({ before, after }) => [before, after]);
  const used = new Set(entries.map((entry) => entry?.kind === 'file' && entry.hash));
  const contents = [...first.contents, ...second.contents].filter(([hash]) => used.has(hash));
  return { changes, contents: new Map(contents) };
}
