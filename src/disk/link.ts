// Keeps a project's main branch and a folder on disk alike.
//
// One thing is stored for it: `known`, the tree that the disk is known to hold. Where the disk
// differs from that, another program has been at work, and that is merged into the main branch in
// the same transaction that moves `known`. Where the main branch differs from it, the disk has yet
// to be written. So there is no list of things to do that a crash could lose.
//
// The disk and the store cannot change together. Before any write, the tree that is about to be
// written is therefore stored as `writing`, by which the next scan knows this page's own work.
import type { Progress } from '../archive/pace';
import type { Skipped } from '../archive/selection';
import { messageOf } from '../base/errors';
import type { Unsubscribe } from '../base/listeners';
import { Queue } from '../base/queue';
import { firstOf } from '../base/wording';
import { diffTrees, withChanges, stalePaths, type Change, type ChangeSet } from '../fs/change-set';
import { StaleError } from '../fs/errors';
import { newCause, type Cause } from '../fs/journal';
import { mergeChanges } from '../fs/merge';
import { nameOf } from '../fs/paths';
import { snapshotOf } from '../fs/snapshot';
import { entryOf, isSameEntry, lookup, type Tree } from '../fs/tree';
import type { Database } from '../store/database';
import { forgetFolder, readHandle, readStamps, stampsRecord, type DiskState } from '../store/disk';
import type { Project } from '../store/project';
import { assertReachable, reasonOf, Unreachable, type Folder } from './handles';
import { readFolder, type Read } from './read';
import { OverLimit, type Stamps, type Unread } from './scan';
import { covers, scopeOf, type Scope } from './scope';
import { NOTHING_TRACKED, readTracked, type Tracked } from './tracked';
import { Watcher } from './watcher';
import {
  advanced,
  Inhabited,
  isExecutable,
  Moved,
  objectionTo,
  ownWorkAt,
  stepsOf,
  takeStep,
} from './write';

/** After this many steps, what they did is stored, and another tab may have its turn. */
const STEPS_AT_ONCE = 100;
/** Outside changes that begin this soon after the last were taken in are one undo point with them. */
const SAME_CHANGE_MS = 1000;
/** What failed is tried again after the first time, and then ever less often. */
const RETRY_MS = { first: 1000, longest: 60_000 };
const MAX_PATHS_NAMED = 3;

export interface DiskStatus {
  readonly folder: Folder;
  /** What it is doing. At rest, disk and project agree unless there is a fault or an unwritten path. */
  readonly activity: 'reading' | 'writing' | null;
  readonly fault: { readonly kind: Unreachable['kind'] | 'other'; readonly message: string } | null;
  /** Where the project is ahead of the disk. Those that only wait their turn have no reason. */
  readonly unwritten: readonly Skipped[];
  readonly unread: readonly Unread[];
  /** Files that should be executable, and that the page has made or could not mark. */
  readonly notExecutable: readonly string[];
  /** If not, outside changes are found only by a scan. */
  readonly isWatching: boolean;
}

export interface LinkListener {
  onStatus(status: DiskStatus): void;
  /** Something that the user should hear of once. */
  onNotice(message: string): void;
}

interface Request extends Progress {
  /** An ignored folder to read from now on. */
  readonly ask?: string;
}

export class Link {
  /** Whatever changes the state, the project or the disk waits its turn here. */
  private readonly work = new Queue();
  private readonly scans = new Queue();
  private readonly watcher: Watcher;
  private readonly closing = new AbortController();
  private readonly unsubscribe: Unsubscribe;
  /** The paths at which the disk may differ from `known`. */
  private readonly stale = new Set<string>();
  private staleSince?: number;
  /** By path. Such a step is not taken again until it is due, or has changed. */
  private readonly failures = new Map<string, { step: Change; error: unknown; isDue?: boolean }>();
  private readonly unread = new Map<string, Unread>();
  private activity: DiskStatus['activity'] = null;
  private scansUnderWay = 0;
  private nextScan?: Promise<void>;
  private fault: DiskStatus['fault'] = null;
  private nextPass?: Promise<void>;
  private retryMs = RETRY_MS.first;
  private retryTimer?: ReturnType<typeof setTimeout>;
  private lastOutside?: { readonly cause: Cause; readonly time: number };
  private areStampsStored = true;

  private constructor(
    private readonly root: Folder,
    private readonly project: Project,
    private readonly database: Database,
    private readonly listener: LinkListener,
    private state: DiskState,
    private readonly stamps: Stamps,
    private tracked: Tracked,
  ) {
    this.watcher = new Watcher(
      root,
      (path) =>
        lookup(withGit(this.state.known, project.main.repository), path)?.kind === 'directory',
      (paths, since) => void this.look(paths, since),
    );
    this.unsubscribe = project.main.onChange(() => {
      void this.sync();
      this.announce();
    });
  }

  /** It does nothing until `check` is called. Only the tab that holds the project may open it. */
  static async open(project: Project, database: Database, listener: LinkListener): Promise<Link> {
    const { main, record } = project;
    const [root, state, stamps, tracked] = await Promise.all([
      readHandle(database, record.id),
      project.diskState(),
      readStamps(database, record.id),
      readTracked(snapshotOf(main, main.repository), NOTHING_TRACKED),
    ]);
    return new Link(root, project, database, listener, state, stamps, tracked);
  }

  /** Scans the whole folder, and tries again all that has failed. What it finds dates from `since`. */
  check(since = Date.now()): Promise<void> {
    for (const failure of this.failures.values()) failure.isDue = true;
    if (this.nextScan) return this.nextScan;
    this.scansUnderWay++;
    this.announce();
    return (this.nextScan = this.scans.run(async () => {
      this.nextScan = undefined;
      await this.scan(since).catch((error: unknown) => this.fail(error));
      await this.sync();
      this.scansUnderWay--;
      this.announce();
    }));
  }

  /** Takes in what has changed at these paths, the first of which was heard of at `since`. */
  look(paths: readonly string[], since = Date.now()): Promise<void> {
    this.staleSince ??= since;
    for (const path of paths) if (path !== '') this.doubt(path);
    return paths.includes('') ? this.check(since) : this.sync();
  }

  /** Reads what is stale and writes what is unwritten. What fails is in the status. */
  sync(): Promise<void> {
    return (this.nextPass ??= this.work.run(() => {
      this.nextPass = undefined;
      return this.pass();
    }));
  }

  /** Reads an ignored folder, and follows it from now on. Rejects, having read none of it. */
  async include(path: string, progress: Progress): Promise<void> {
    try {
      await this.work.run(() => this.pull([path], { ...progress, ask: path }));
    } catch (error) {
      if (!(error instanceof OverLimit)) throw error;
      throw new Error(`${path} was not read. With it: ${error.message}.`, { cause: error });
    }
    await this.sync();
  }

  /** The user has seen to the executable bits. */
  forgetModes(): Promise<void> {
    return this.work.run(async () => {
      await this.store({ ...this.state, notExecutable: [] });
      this.announce();
    });
  }

  /** Stops scanning, and writes what has landed if it can. */
  async close(): Promise<void> {
    this.unsubscribe();
    this.closing.abort();
    await this.scans.run(() => this.sync());
    this.watcher.stop();
    clearTimeout(this.retryTimer);
  }

  /**
   * Finds the stale paths. In a large folder that takes many seconds, so it runs beside the passes,
   * and changes nothing itself: a pass looks at each path again.
   */
  private async scan(since: number): Promise<void> {
    const { signal } = this.closing;
    signal.throwIfAborted();
    await this.assertPresent();
    this.fault = null;
    await this.watcher.start();
    void this.sync();

    const { stamps } = this;
    const { known } = this.state;
    const { repository } = this.project.main;
    const stampCount = stamps.size;
    const read = await this.read([''], { signal });
    const changes = diffTrees(withGit(known, repository), withGit(read.tree, read.repository));
    for (const { path } of changes) this.stale.add(path);
    if (changes.length > 0) this.staleSince = Math.min(since, this.staleSince ?? since);
    this.noteUnread('all', read.unread);
    if (stamps.size !== stampCount) this.areStampsStored = false;
    // They are one record, so they are stored only by a scan, which has cost as much.
    if (!this.areStampsStored) await this.storeStamps(withGit(read.tree, read.repository));
  }

  private async pass(): Promise<void> {
    try {
      // Only a scan ends a fault, since changes may have been missed.
      while (!this.fault) {
        const paths = [...this.stale];
        this.stale.clear();
        if (paths.length > 0) this.announce('reading');
        // A write that was cut short must be accounted for before the next.
        if (paths.length > 0 || this.state.writing) await this.pull(paths);
        if (!(await this.push())) break;
      }
    } catch (error) {
      this.fail(error);
    }
    this.announce(null);
    this.planRetry();
  }

  /** Has the next pass read a path, even if its size and time are as they were. */
  private doubt(path: string): void {
    this.stale.add(path);
    this.stamps.delete(path);
  }

  private fail(error: unknown): void {
    if (error === this.closing.signal.reason) return;
    const kind = error instanceof Unreachable ? error.kind : 'other';
    this.fault = { kind, message: messageOf(error) };
    if (kind !== 'other') this.watcher.stop();
  }

  private planRetry(): void {
    if (!this.fault && this.failures.size === 0) {
      if (this.scansUnderWay === 0) this.retryMs = RETRY_MS.first;
    } else if (!this.closing.signal.aborted) {
      this.retryTimer ??= setTimeout(() => {
        this.retryTimer = undefined;
        this.retryMs = Math.min(2 * this.retryMs, RETRY_MS.longest);
        for (const failure of this.failures.values()) failure.isDue = true;
        void (this.fault ? this.check() : this.sync());
      }, this.retryMs);
    }
  }

  /** The folder on which a drive was mounted stays behind, empty, when the drive goes. */
  private async assertPresent(): Promise<void> {
    const { known, writing = known } = this.state;
    const hasGit = this.project.main.repository.children.size > 0;
    const kept = [...known.children.keys()].filter((name) => writing.children.has(name));
    await assertReachable(this.root, kept.length + Number(hasGit) > 1);
  }

  private async read(paths: readonly string[], { ask, ...progress }: Request): Promise<Read> {
    const { state, stamps, tracked } = this;
    const { main } = this.project;
    const read = await readFolder(this.root, {
      ...progress,
      project: { ...snapshotOf(main), repository: main.repository },
      known: state.known,
      asked: ask === undefined ? state.asked : [...state.asked, ask],
      overLimit: ask === undefined ? 'leave-out' : 'refuse',
      paths,
      tracked,
      stamps,
      // Had the folder gone meanwhile, its files would have seemed to.
    }).finally(() => this.assertPresent());
    if (read.contents.size > 0) this.areStampsStored = false;
    return read;
  }

  /** From the disk to the project. */
  private async pull(stale: readonly string[], request: Request = {}): Promise<void> {
    const { state } = this;
    const { main } = this.project;
    const { ask } = request;
    const since = this.staleSince ?? Date.now();
    this.staleSince = undefined;
    const unsure = state.writing ? diffTrees(state.known, state.writing) : [];
    const paths = [...stale, ...unsure.map(({ path }) => path)];
    const asked = ask === undefined ? state.asked : [...state.asked, ask];
    const read = await this.read(paths, request);

    const own = unsure.flatMap((change) => ownWorkAt(change, read.tree) ?? []);
    const settled = advanced(state, own);
    const known = withChanges(read.tree, own);
    const found = diffTrees(settled.known, known);
    const changes = await this.withoutReplaced(found, read);
    const repository = diffTrees(main.repository, read.repository);
    if (found.length + repository.length > 0 || state.writing || ask !== undefined) {
      const cause = this.causeOf(changes, since, ask);
      const outside = { changes, repository, contents: read.contents };
      await this.land(outside, cause, { ...settled, known, asked, writing: undefined });
      if (changes.length > 0) this.lastOutside = { cause, time: Date.now() };
    }

    // What stood in a step's way, such as the lack of its folder, may be what has just been found.
    if (found.length > 0) {
      for (const failure of this.failures.values())
        failure.isDue ||= failure.error instanceof Moved;
    }
    this.tracked = read.tracked;
    this.noteUnread(scopeOf(paths), read.unread);
  }

  /**
   * An unread file that stands where the project has put its own, as after a build, is no outside
   * change. It becomes the pre-image of the project's change, which may then replace it.
   */
  private async withoutReplaced(found: readonly Change[], read: Read): Promise<readonly Change[]> {
    const { tree } = this.project.main;
    const old = found.filter(({ path }) => read.firstRead.has(path) && lookup(tree, path));
    if (old.length === 0) return found;
    const preImages = new Map(old.map(({ path, after }) => [path, after]));
    const kept = await this.project.keepReplaced(preImages, read.contents);
    if (kept.length > 0) {
      this.listener.onNotice(
        `The disk already had ${firstOf(kept, MAX_PATHS_NAMED)}, which had not been read. To get that back, revert the change that replaced it.`,
      );
    }
    const replaced = new Set(kept);
    return found.filter(({ path }) => !replaced.has(path));
  }

  private noteUnread(scope: Scope, unread: readonly Unread[]): void {
    for (const path of this.unread.keys()) if (covers(scope, path)) this.unread.delete(path);
    for (const each of unread) {
      // A scan may have begun before the user asked.
      if (!each.isIgnored || !this.state.asked.includes(each.path))
        this.unread.set(each.path, each);
    }
  }

  /** Where both sides have changed the same lines, the disk's stay and the project's are set aside. */
  private async land(outside: ChangeSet, cause: Cause, state: DiskState): Promise<void> {
    const { conflicts, ...merged } = await mergeChanges(this.project.main, outside, 'overwrite');
    const setAside = conflicts.map(({ path, before, after }) => ({
      path,
      before: after,
      after: before,
    }));
    try {
      await this.project.commitFromDisk({ ...outside, ...merged }, cause, setAside, state);
    } catch (error) {
      if (error instanceof StaleError) return this.land(outside, cause, state);
      throw error;
    }
    this.state = await this.project.diskState();
  }

  private causeOf(changes: readonly Change[], since: number, ask?: string): Cause {
    if (ask !== undefined) return newCause(`Read ${ask} from disk`, { isOutside: true });
    const last = this.lastOutside;
    const goesOn =
      last &&
      last.cause.id === this.project.main.journal.at(-1)?.cause.id &&
      since - last.time < SAME_CHANGE_MS;
    const [first, ...others] = withoutFolders(changes);
    const subject = first && others.length === 0 ? nameOf(first.path) : 'files';
    const cause = newCause(`Change ${subject} on disk`, { isOutside: true });
    if (!goesOn) return cause;
    const isSameSubject = !first || cause.label === last.cause.label;
    return isSameSubject ? last.cause : { ...last.cause, label: 'Change files on disk' };
  }

  /** From the project to the disk. Gives whether it has tried anything. */
  private async push(): Promise<boolean> {
    const { tree } = this.project.main;
    const all = stepsOf(diffTrees(this.state.known, tree));
    const failed = new Set<string>();
    const steps = all.filter((step) => {
      const failure = this.failures.get(step.path);
      if (!failure || !isSameChange(step, failure.step)) return !objectionTo(step);
      failed.add(step.path);
      return failure.isDue;
    });
    for (const path of this.failures.keys()) if (!failed.has(path)) this.failures.delete(path);
    let hasTried = false;
    for (let at = 0; at < steps.length; at += STEPS_AT_ONCE) {
      const batch = steps.slice(at, at + STEPS_AT_ONCE);
      if (!batch.some((step) => this.isReady(step))) continue;
      hasTried = true;
      this.announce('writing');
      await navigator.locks.request('sandlark/disk', {}, () => this.write(batch, tree));
    }
    if (hasTried) await this.store({ ...this.state, writing: this.halfWritten() });
    return hasTried;
  }

  /** What the steps that have just failed may have left on disk. */
  private halfWritten(): Tree | undefined {
    const steps = [...this.failures.values()]
      .filter(({ step, error }) => this.stale.has(step.path) && !(error instanceof Moved))
      .map(({ step }) => step);
    return steps.length > 0 ? withChanges(this.state.known, steps) : undefined;
  }

  /** No two tabs are in here at once, even with two projects that are linked to one folder. */
  private async write(steps: readonly Change[], tree: Tree): Promise<void> {
    await this.assertPresent();
    // The store refuses this if another tab has taken the project over.
    await this.store({ ...this.state, writing: tree });
    for (const step of steps) {
      if (!this.isReady(step)) continue;
      this.failures.delete(step.path);
      try {
        await takeStep(this.root, step, this.project.main);
        this.state = advanced(this.state, [step]);
      } catch (error) {
        await assertReachable(this.root);
        this.doubt(step.path);
        if (error instanceof Inhabited) {
          this.state = advanced(this.state, [step]);
          this.listener.onNotice(
            `${step.path} stays on disk, since it holds files that the project did not have.`,
          );
        } else this.failures.set(step.path, { step, error });
      }
    }
  }

  /** Not if it needs a step that has failed, nor if it removes a file that could not be moved. */
  private isReady(step: Change): boolean {
    const { before, after } = step;
    if (stalePaths(this.state.known, [step]).length > 0) return false;
    if (after || before?.kind !== 'file') return true;
    return ![...this.failures.values()].some(
      ({ step: failed }) => !failed.before && isSameEntry(failed.after, before),
    );
  }

  private async store(state: DiskState): Promise<void> {
    await this.project.saveDiskState(state);
    this.state = await this.project.diskState();
  }

  private async storeStamps(onDisk: Tree): Promise<void> {
    for (const path of this.stamps.keys()) if (!lookup(onDisk, path)) this.stamps.delete(path);
    this.areStampsStored = true;
    await this.database.put([stampsRecord(this.project.record.id, this.stamps)]);
  }

  /** @param activity Of the pass that is under way. */
  private announce(activity = this.activity): void {
    this.activity = activity;
    const { tree } = this.project.main;
    const reasonFor = (change: Change): string => {
      const failure = this.failures.get(change.path);
      return objectionTo(change) ?? (failure ? reasonOf(failure.error) : '');
    };
    const changes = diffTrees(this.state.known, tree);
    const named = new Set(withoutFolders(changes));
    const willWrite = this.nextPass && !this.fault && changes.length > 0;
    this.listener.onStatus({
      folder: this.root,
      activity: activity ?? (willWrite ? 'writing' : this.scansUnderWay > 0 ? 'reading' : null),
      fault: this.fault,
      unwritten: changes
        .filter((change) => named.has(change) || this.failures.has(change.path))
        .map((change) => ({ path: change.path, reason: reasonFor(change) })),
      unread: [...this.unread.values()].sort((a, b) => (a.path < b.path ? -1 : 1)),
      notExecutable: this.state.notExecutable.filter((path) =>
        isExecutable(entryOf(lookup(tree, path))),
      ),
      isWatching: this.watcher.isWatching,
    });
  }
}

/** Makes a project a copy. It touches nothing on disk, and works even if its link cannot be opened. */
export async function unlink(project: Project, database: Database): Promise<void> {
  await project.saveDiskState(null);
  await forgetFolder(database, project.record.id);
}

function withGit(files: Tree, repository: Tree): Tree {
  return { kind: 'directory', children: new Map([...files.children, ['.git', repository]]) };
}

/** Folders are worth naming only where nothing else has changed. */
function withoutFolders(changes: readonly Change[]): readonly Change[] {
  const files = changes.filter(({ before, after }) =>
    [before, after].some((entry) => entry && entry.kind !== 'directory'),
  );
  return files.length > 0 ? files : changes;
}

function isSameChange(a: Change, b: Change): boolean {
  return isSameEntry(a.before, b.before) && isSameEntry(a.after, b.after);
}
