// A branch as lines meet it: its files, its `/tmp`, its `node_modules` and all that runs on it.
import { messageOf } from '../../base/errors';
import type { Bytes } from '../../base/hash';
import { Listeners, type Unsubscribe } from '../../base/listeners';
import { Queue } from '../../base/queue';
import { onAbort, unlessAborted } from '../../base/waiting';
import type { Branch, Head } from '../../fs/branch';
import { diffTrees, NO_CHANGES, sumChanges, type ChangeSet } from '../../fs/change-set';
import { newCause, type Cause } from '../../fs/journal';
import { absolutePathOf } from '../../fs/paths';
import { entryOf, isSameEntry, lookup, type Entry, type FileEntry, type Tree } from '../../fs/tree';
import {
  KILLED,
  type Fork,
  type ForkOptions,
  type OwnedEntry,
  type ProcessHost,
  type RunningProcess,
  type ServerRequest,
  type ServerResponse,
  type SpawnRequest,
} from '../../runtime/port';
import { reachedPort } from '../../runtime/notices';
import type { MountSource } from '../../runtime/remote';
import { tempEntryOf, TempVolume } from '../files/temp';
import type { Mount } from '../sandbox';
import { Mirror, type Writer } from './mirror';

/** Lets a burst of writes by a job land as one change. */
const WATCH_DELAY_MS = 200;

const SHARED_RUNTIME = 'It uses WebContainer, which has one set of files and a real network.';
const CLOSED = 'Its files were discarded.';

/** Gives the main mount of the runtime that is up. */
export type Connect = () => ReturnType<MountSource>;

export class BranchMount implements Mount {
  ownedStamp: string;
  readonly ownedChanges = new Listeners<string>();
  /** Like `branch`, it becomes the parent's as the mount lands. */
  temp: TempVolume;
  /** Settles once `branch` may be written: at once, but while the mount lands. */
  ready: Promise<unknown> = Promise.resolve();
  readonly groups = new Set<ProcessGroup>();
  readonly forks = new Map<Branch, BranchMount>();
  private readonly tempAtStart: Tree;
  private readonly subscriptions: Unsubscribe[];
  /** The runtime has a mount for it from its first program on. */
  private connecting: Promise<Mirror> | undefined;
  private mirror: Mirror | undefined;
  /** The same, unless it is the main mount or shares that one's mirror. */
  private forked: Mirror<Fork> | null = null;
  private isFollowDue = false;
  private closing: Promise<void> | undefined;

  constructor(
    public branch: Branch,
    private readonly connectMain: Connect,
    readonly parent: BranchMount | null = null,
    public options: ForkOptions = {},
  ) {
    this.ownedStamp = parent?.ownedStamp ?? '';
    this.temp = parent?.temp.fork() ?? new TempVolume();
    this.tempAtStart = this.temp.tree;
    const follow = (): void => this.followSoon();
    this.subscriptions = [branch.onChange(follow), this.temp.changes.add(follow)];
  }

  get isolates(): boolean {
    const mirror = this.nearestMirror();
    return !mirror || mirror.mount.fork !== undefined;
  }

  /** The mount whose ports it uses. */
  get network(): BranchMount {
    return this.options.sharesPorts && this.parent ? this.parent.network : this;
  }

  /** For a rehearsal with ports of its own: the mount that it stands in for. Nothing of it shows there yet. */
  get original(): BranchMount | null {
    return this.options.standsIn && !this.options.sharesPorts ? this.parent : null;
  }

  /** Writes a job's log wherever the job is listed. */
  writeLog(path: string, bytes: Bytes): void {
    if (this.parent && !this.original) this.parent.writeLog(path, bytes);
    else {
      const after = tempEntryOf({ kind: 'file', bytes });
      for (const { temp } of this.family()) temp.apply([{ path, after }]);
    }
  }

  /** Whether a line that uses the same ports listens on this one. */
  serves(port: number): boolean {
    const sharing = this.network.family().filter(({ network }) => network === this.network);
    return sharing.some(({ groups }) => [...groups].some(({ ports }) => ports.has(port)));
  }

  /** The mount of a fork of its branch. `options` count only the first time. */
  forkFor(branch: Branch, options?: ForkOptions): BranchMount {
    const fork = this.forks.get(branch) ?? new BranchMount(branch, this.connectMain, this, options);
    this.forks.set(branch, fork);
    return fork;
  }

  /** Itself, and every fork that stems from it. */
  family(): BranchMount[] {
    return [this, ...[...this.forks.values()].flatMap((fork) => fork.family())];
  }

  get hasJobs(): boolean {
    return [...this.groups].some((group) => group.isLasting);
  }

  get isStarting(): boolean {
    return [...this.groups].some((group) => group.isStarting);
  }

  readTemp(path: string): Bytes | null {
    return this.temp.bytesAt(path);
  }

  async readOwned(path: string): Promise<OwnedEntry | null> {
    return (await this.nearestMirror()?.mount.readOwned(absolutePathOf(path))) ?? null;
  }

  async programNames(): Promise<string[]> {
    // A runtime that was lost has none, and the program's own start will say why.
    const folder = await this.nearestMirror()
      ?.mount.readOwned('/usr/bin')
      .catch(() => null);
    return folder?.kind === 'directory' ? folder.children.map(({ name }) => name) : [];
  }

  async removeOwned(path: string): Promise<void> {
    if (!this.nearestMirror()) return;
    await (await this.connect()).mount.removeOwned(absolutePathOf(path));
    this.restamp();
  }

  async request(request: ServerRequest): Promise<ServerResponse | null> {
    if (!this.nearestMirror()) return null;
    return (await this.network.connect()).mount.request(request);
  }

  /** Lands what its jobs have written so far. */
  async sync(): Promise<void> {
    await Promise.all(this.lasting().map((group) => group.syncAside()));
  }

  async stopAll(): Promise<void> {
    // A job on a fork that shares its ports would go on serving the files of before.
    const sharing = [...this.forks.values()].filter(({ options }) => options.sharesPorts);
    await Promise.all(sharing.map((fork) => fork.stopAll()));
    await this.stop((group) => !group.outlastsRestore);
    // A service goes on, but what it wrote before must not land after.
    await this.sync();
    for (const group of this.groups) group.held &&= NO_CHANGES;
  }

  async preview(): Promise<void> {
    if (this.parent || this.mirror) await (await this.connect()).mount.preview();
  }

  async land(landed?: Head): Promise<void> {
    const { parent } = this;
    if (!parent) throw new Error('The main branch has nowhere to land.');
    if (this.closing) throw new Error(CLOSED);
    parent.temp.apply(diffTrees(this.tempAtStart, this.temp.tree));
    this.temp = parent.temp;
    const switched = this.ready.then(() => this.switchTo(parent.branch, landed));
    this.ready = switched.catch(() => undefined);
    try {
      await switched;
      const hasJobs = this.groups.size > 0;
      await this.landPackages(parent);
      if (hasJobs) {
        // A job's watchers must hear of what happened on the parent meanwhile.
        await this.forked?.follow(this);
        // A line may start a job as it is being moved.
        for (const group of this.groups) await group.moveTo(parent);
        await this.landPackages(parent);
      }
      parent.followSoon();
    } finally {
      await this.close();
    }
  }

  close(): Promise<void> {
    return (this.closing ??= this.discard());
  }

  connect(): Promise<Mirror> {
    if (this.closing) return Promise.reject(new Error(CLOSED));
    return (this.connecting ??= this.openMirror().catch((error: unknown) => {
      this.connecting = undefined;
      throw error;
    }));
  }

  noteRead(id: number, path: string, version: FileEntry): void {
    for (const group of this.groups) if (group.id === id) group.noteRead(path, version);
  }

  /** Says that `node_modules` may have changed. */
  restamp(): void {
    this.ownedStamp = this.mirror ? crypto.randomUUID() : '';
    this.ownedChanges.emit(this.ownedStamp);
    if (this.mirror && !this.forked) this.parent?.restamp();
  }

  private async landPackages(parent: BranchMount): Promise<void> {
    if (!this.forked) return;
    // They need the folders that have just landed.
    await parent.mirror?.follow(parent);
    await this.forked.mount.land();
    parent.restamp();
  }

  /** From now on its changes land on `next`, starting with those that came after `landed`. */
  private async switchTo(next: Branch, landed?: Head): Promise<void> {
    const { branch } = this;
    const cause = branch.journal.at(-1)?.cause ?? newCause('A job');
    // This waits for the commits that are under way.
    await branch.merge(NO_CHANGES, cause);
    const changes = landed ? diffTrees(landed.tree, branch.tree) : [];
    const repository = landed ? diffTrees(landed.repository, branch.repository) : [];
    const contents = new Map<string, Bytes>();
    for (const entry of [...changes, ...repository].flatMap(({ before, after }) => [
      before,
      after,
    ])) {
      if (entry?.kind === 'file') contents.set(entry.hash, await branch.read(entry.hash));
    }
    if (changes.length + repository.length > 0)
      await next.merge({ changes, repository, contents }, cause);
    this.branch = next;
  }

  private async openMirror(): Promise<Mirror> {
    let mirror: Mirror;
    if (this.parent) {
      const parents = await this.parent.connect();
      this.forked = await parents.fork(this, this.options);
      mirror = this.forked ?? parents;
    } else {
      const { mount, lost } = await this.connectMain().catch((cause: unknown) => {
        throw new Error(`The runtime did not start. ${messageOf(cause)}`, { cause });
      });
      mirror = new Mirror(mount, lost, this);
    }
    if (this.closing) {
      if (mirror !== this.parent?.mirror) await mirror.mount.close();
      throw new Error(CLOSED);
    }
    this.mirror = mirror;
    const forget = onAbort(mirror.lost, () => {
      this.connecting = this.mirror = undefined;
      this.forked = null;
      this.restamp();
    });
    this.subscriptions.push(forget);
    return mirror;
  }

  private nearestMirror(): Mirror | undefined {
    return this.mirror ?? this.parent?.nearestMirror();
  }

  private lasting(): ProcessGroup[] {
    return [...this.groups].filter((group) => group.isLasting && group.hasPrograms);
  }

  /** A running server must see an edit. A program that will end is left with the files that it began with. */
  private followSoon(): void {
    if (this.isFollowDue || this.lasting().length === 0) return;
    this.isFollowDue = true;
    setTimeout(() => {
      this.isFollowDue = false;
      this.mirror?.follow(this).catch((error: unknown) => this.lasting().at(-1)?.fail(error));
    });
  }

  private async stop(isToStop: (group: ProcessGroup) => boolean): Promise<void> {
    // A line may start a job as it is being stopped.
    for (let groups; (groups = [...this.groups].filter(isToStop)).length > 0;) {
      await Promise.all(groups.map((group) => group.stop()));
    }
  }

  private async discard(): Promise<void> {
    await Promise.all([
      ...[...this.forks.values()].map((fork) => fork.close()),
      this.stop(() => true),
    ]);
    for (const [branch, fork] of this.parent?.forks ?? [])
      if (fork === this) this.parent?.forks.delete(branch);
    for (const unsubscribe of this.subscriptions) unsubscribe();
    const own = this.parent ? this.forked : this.mirror;
    this.mirror = undefined;
    // A runtime that died meanwhile is as empty as it can be.
    await own?.whileStill(() => own.mount.close()).catch(() => undefined);
  }
}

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
export class ProcessGroup implements Writer {
  readonly id = ++lastGroup;
  readonly events = new Listeners<GroupEvent>();
  /** The paths at which its change could not be merged. */
  readonly conflicts = new Set<string>();
  readonly ports = new Set<number>();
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
    isRewrite: (path: string) => boolean = () => true,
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
    await this.mount.ready;
    const { branch } = this.mount;
    if (this.held) this.held = followedBy(this.held, { changes, contents });
    else await this.merge({ changes, contents });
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
      if (other !== this) for (const { path } of changeSet.changes) other.seen.delete(path);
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
    const { conflicts } = await this.mount.branch.merge(changeSet, this.cause);
    for (const path of conflicts) this.conflicts.add(path);
  }

  /** A file that it has never read, such as a build's output, is simply overwritten. */
  private noteWritten(path: string, entry: Entry | null): void {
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
