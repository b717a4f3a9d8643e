// A branch as lines meet it: its files, its `/tmp`, its `node_modules` and all that runs on it.
import { messageOf } from '../../base/errors';
import type { Bytes } from '../../base/hash';
import { Listeners, type Unsubscribe } from '../../base/listeners';
import { onAbort } from '../../base/waiting';
import type { Branch, Head } from '../../fs/branch';
import { diffTrees, fittingChanges, NO_CHANGES, withChanges } from '../../fs/change-set';
import type { Change, ChangeSet } from '../../fs/change-set';
import { newCause } from '../../fs/journal';
import { absolutePathOf } from '../../fs/paths';
import type { Entry, FileEntry, Tree } from '../../fs/tree';
import type { Fork, OwnedEntry, ServerRequest, ServerResponse } from '../../runtime/port';
import type { MountSource } from '../../runtime/remote';
import { tempEntryOf, TempVolume } from '../files/temp';
import type { Mount, MountOptions } from '../sandbox';
import { Mirror } from './mirror';

const CLOSED = 'Its files were discarded.';

/** Gives the main mount of the runtime that is up. */
export type Connect = () => ReturnType<MountSource>;

/** What a mount needs of the process groups that run on it. */
export interface MountedGroup {
  readonly id: number;
  readonly ports: ReadonlySet<number>;
  readonly isLasting: boolean;
  readonly isStarting: boolean;
  readonly hasPrograms: boolean;
  readonly outlastsRestore: boolean;
  held: ChangeSet | null;
  noteRead(path: string, version: FileEntry): void;
  noteWritten(path: string, entry: Entry | null): void;
  syncAside(): Promise<void>;
  flush(): Promise<void>;
  moveTo(mount: BranchMount): Promise<void>;
  fail(error: unknown): void;
  stop(): Promise<void>;
}

export class BranchMount implements Mount {
  ownedStamp: string;
  readonly ownedChanges = new Listeners<string>();
  /** Like `branch`, it becomes the parent's as the mount lands. */
  temp: TempVolume;
  /** Settles once `branch` may be written: at once, but while the mount lands. */
  ready: Promise<unknown> = Promise.resolve();
  readonly groups = new Set<MountedGroup>();
  readonly forks = new Map<Branch, BranchMount>();
  hasFollowedJobs = false;
  private tempAtStart: Tree;
  /** What jobs have landed on the parent since it last caught up, a list for each landing. */
  private readonly missed: (readonly Change[])[] = [];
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
    public options: MountOptions = {},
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
  forkFor(branch: Branch, options?: MountOptions): BranchMount {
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

  /** Brings its files up to date with all that jobs other than `group` have written or printed. */
  async catchUp(group: MountedGroup, lineEnded: AbortSignal): Promise<void> {
    const parent = this.options.followsJobs ? this.parent : null;
    const jobs = [...this.lasting(), ...(parent?.lasting() ?? [])];
    await Promise.all(jobs.filter((job) => job !== group).map((job) => job.flush()));
    // The fork's diff is taken as its line ends or becomes a job. From then on it must not move.
    if (!parent || lineEnded.aborted || group.isLasting) return;

    const temp = fittingChanges(this.temp.tree, diffTrees(this.tempAtStart, parent.temp.tree));
    this.tempAtStart = withChanges(this.tempAtStart, temp);
    this.temp.apply(temp);
    const landings = this.missed.splice(0).map((changes) => this.branch.inherit(changes));
    const taken = (await Promise.all(landings)).flat();
    this.hasFollowedJobs ||= taken.length > 0;
    this.forgetReads(taken);
  }

  /** Keeps a job's landing for the forks that follow jobs. */
  noteJobChanges(changes: readonly Change[]): void {
    this.forgetReads(changes);
    for (const { options, missed } of this.forks.values()) {
      const followed = changes.filter(({ path }) => options.followsJobs?.(path));
      if (followed.length > 0) missed.push(followed);
    }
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
    parent.temp.merge(diffTrees(this.tempAtStart, this.temp.tree));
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

  /** A line that overwrites what a job has changed does so as on any disk, with no merge. */
  private forgetReads(changes: readonly Change[]): void {
    for (const group of this.groups) {
      if (!group.isLasting) for (const { path } of changes) group.noteWritten(path, null);
    }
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
      const { sharesPorts, standsIn } = this.options;
      this.forked = await parents.fork(this, { sharesPorts, standsIn });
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

  private lasting(): MountedGroup[] {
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

  private async stop(isToStop: (group: MountedGroup) => boolean): Promise<void> {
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
