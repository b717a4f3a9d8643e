import { hashOf, type Bytes } from '../../base/hash';
import { Queue } from '../../base/queue';
import { diffTrees, withChanges, type Change, type ChangeSet } from '../../fs/change-set';
import { Draft } from '../../fs/draft';
import { parentOf, PROJECT_ROOT, projectPathOf, segmentsOf } from '../../fs/paths';
import { EMPTY_SNAPSHOT, type Snapshot } from '../../fs/snapshot';
import { DIRECTORY, EMPTY_TREE, lookup, walk, withEntries } from '../../fs/tree';
import type { Entry, FileEntry, Tree } from '../../fs/tree';
import {
  isMirrored,
  type FileRead,
  type FileUpdate,
  type Fork,
  type ForkOptions,
  type Mount,
} from '../../runtime/port';
import { bytesOf, EMPTY_TEMP, tempEntryOf, type TempVolume } from '../files/temp';
import { ReplacedVersions } from './replaced-versions';
import { Turns, type TurnTaker } from './turns';

const MEGABYTE = 2 ** 20;

/** A runtime keeps its files in memory, and past this the tab is likely to run out of it. */
export const MAX_MIRRORED_BYTES = 200 * MEGABYTE;

/** Bounds how much content is on its way to the runtime at once. */
const BATCH_BYTES = 8 * MEGABYTE;

/** What programs are shown. */
export interface Source {
  readonly branch: Snapshot;
  readonly temp: TempVolume;
  /** Told which version of a file a group's program has read. */
  noteRead(group: number, path: string, version: FileEntry): void;
}

/** The programs of one line. */
export interface Writer extends TurnTaker {
  readonly id: number;
  readonly mount: Source & TurnTaker['mount'];
  /** @param rewritten The files that were written anew, and not added to. */
  landTaken(changeSet: ChangeSet, rewritten: ReadonlySet<string>): Promise<void>;
}

/** Keeps a runtime's mount alike with a branch and its `/tmp`, by way of the trees that it last matched. */
export class Mirror<M extends Mount = Mount> {
  /** Set if the runtime has one file system, so that every branch must use this mirror. */
  private readonly turns: Turns<Writer> | null;
  /** With turns: the group that the files were last shown to. */
  private shownTo: Writer | undefined;
  /** With turns: what edits have replaced under the jobs. */
  private readonly replaced = new ReplacedVersions();
  private project = EMPTY_TREE;
  private temp = EMPTY_TEMP;
  private readonly queue = new Queue();

  /** @param lost Aborted, with the reason, when the runtime dies. */
  constructor(
    readonly mount: M,
    readonly lost: AbortSignal,
    private readonly source: Source,
  ) {
    this.turns = mount.fork ? null : new Turns();
  }

  /** Waits until the group may run a program, and gives what to call when that has ended. */
  async enter(group: Writer, signal: AbortSignal): Promise<() => void> {
    return (await this.turns?.enter(group, signal)) ?? (() => undefined);
  }

  /** Lands what a group changed, then brings the runtime up to date. */
  sync(group: Writer): Promise<void> {
    return this.queue.run(async () => {
      if (this.turns) return this.passTurn();
      await this.take(group);
      await this.show(this.source);
    });
  }

  /** Brings the runtime up to date, but for the files with changes that have not been taken. */
  follow(source: Source): Promise<void> {
    return this.queue.run(async () => {
      if (!this.turns) return this.show(source);
      const isBehind =
        this.temp !== source.temp.tree || diffTrees(this.project, source.branch.tree).length > 0;
      if (isBehind && this.shownTo?.mount === source) await this.passTurn();
    });
  }

  /** Runs `work` while nothing is taken or shown. */
  whileStill(work: () => Promise<void>): Promise<void> {
    return this.queue.run(work);
  }

  /** A copy of the mount for another source. `null` if the runtime cannot fork. */
  fork(source: Source, options: ForkOptions): Promise<Mirror<Fork> | null> {
    return this.queue.run(async () => {
      if (!this.mount.fork) return null;
      // What is sent now is sent once, and shared by every fork.
      await this.show(this.source);
      const fork = new Mirror(await this.mount.fork(options), this.lost, source);
      [fork.project, fork.temp] = [this.project, this.temp];
      await fork.take(undefined);
      return fork;
    });
  }

  private async passTurn(): Promise<void> {
    const last = this.shownTo;
    const next = (this.shownTo = this.turns?.current);
    const before = this.project;
    try {
      await this.take(last);
    } finally {
      const taken = this.project;
      if (next) await this.show(next.mount);
      // A version that a job wrote itself may never have reached the branch.
      const edits = diffTrees(taken, this.project).filter(
        ({ path }) => lookup(taken, path) === lookup(before, path),
      );
      if (next?.isLasting && next.mount === last?.mount) this.replaced.note(edits);
      else this.replaced.clear();
    }
  }

  /** What is nobody's lands nowhere, and the next `show` undoes it. */
  private async take(group: Writer | undefined): Promise<void> {
    const { changes, reads } = await this.mount.takeChanges(group?.id ?? 0);
    this.report(reads);
    const draft = new Draft({ ...EMPTY_SNAPSHOT, tree: this.project });
    const [rewritten, appended] = [new Set<string>(), new Set<string>()];
    const temp: [string, Entry | null][] = [];
    for (const { path: absolute, entry, isRewrite } of changes) {
      if (!isTrusted(absolute)) continue;
      const path = projectPathOf(absolute);
      if (path === null)
        temp.push([absolute, tempEntryOf(entry, lookup(this.temp, absolute), isRewrite === false)]);
      else apply(draft, { path, entry });
      if (path !== null && isRewrite) rewritten.add(path);
      if (path !== null && isRewrite === false && startsWith(entry, lookup(this.project, path)))
        appended.add(path);
    }
    // An echo leaves a tree as it was, so it is no change.
    const tempBefore = this.temp;
    this.project = draft.tree;
    if (temp.length > 0) this.temp = withEntries(tempBefore, temp);
    group?.mount.temp.merge(diffTrees(tempBefore, this.temp));
    if (!group) return;
    const changeSet = { ...draft.changeSet(), appended };
    for (const change of this.turns ? changeSet.changes : []) {
      const written = change.after?.kind === 'file' && changeSet.contents.get(change.after.hash);
      const base = written && (await this.replaced.baseOf(change, written, group.mount.branch));
      if (!base) continue;
      group.mount.noteRead(group.id, change.path, base);
      rewritten.add(change.path);
    }
    await group.landTaken(changeSet, rewritten);
  }

  private async show({ branch, temp }: Source): Promise<void> {
    const { tree } = branch;
    const changes = changesBetween(this.project, tree);
    if (changes.length > 0) assertFits(tree);
    const sent = await this.send(changes, PROJECT_ROOT, ({ hash }) => branch.read(hash));
    this.project = sent.length === changes.length ? tree : withChanges(this.project, sent);

    const { tree: tempTree } = temp;
    const tempChanges = changesBetween(this.temp, tempTree);
    const tempSent = await this.send(tempChanges, '', (file) => Promise.resolve(bytesOf(file)));
    this.temp =
      tempSent.length === tempChanges.length ? tempTree : withChanges(this.temp, tempSent);
  }

  /** Gives the changes that the runtime took. */
  private async send(changes: Change[], root: string, read: Reader): Promise<Change[]> {
    const passedOver = new Set<string>();
    for (const batch of batchesOf(changes)) {
      const updates = await Promise.all(batch.map((change) => updatesOf(change, root, read)));
      const synced = await this.mount.sync(updates.flat());
      this.report(synced.reads);
      for (const path of synced.passedOver) passedOver.add(path);
    }
    return changes.filter(({ path }) => !passedOver.has(`${root}/${path}`));
  }

  private report(reads: readonly FileRead[]): void {
    for (const read of reads) {
      const path = projectPathOf(read.path) ?? '';
      const version = lookup(this.project, path);
      if (version?.kind === 'file') this.source.noteRead(read.group, path, version);
    }
  }
}

type Reader = (file: FileEntry) => Promise<Bytes>;

/** Project code can reach the runtime's side of the port, so no path from it is taken on trust. */
function isTrusted(path: string): boolean {
  const names = segmentsOf(path);
  const isNormal = `/${names.join('/')}` === path && !names.some((name) => /^\.\.?$|\0/.test(name));
  return isNormal && isMirrored(path);
}

function startsWith(entry: FileUpdate['entry'], earlier: Entry | undefined): boolean {
  if (entry?.kind !== 'file' || earlier?.kind !== 'file') return false;
  return hashOf(entry.bytes.subarray(0, earlier.size)) === earlier.hash;
}

function apply(draft: Draft, { path, entry }: FileUpdate): void {
  const standing = lookup(draft.tree, path);
  if (standing && standing.kind !== entry?.kind) draft.remove(path);
  if (!entry) return;
  if (lookup(draft.tree, parentOf(path))?.kind !== 'directory') {
    apply(draft, { path: parentOf(path), entry: { kind: 'directory' } });
  }
  if (entry.kind === 'file') draft.writeFile(path, entry.bytes, entry.mode);
  else draft.put(path, entry.kind === 'directory' ? DIRECTORY : entry);
}

/** What went with its folder needs no removal of its own. */
function changesBetween(before: Tree, after: Tree): Change[] {
  return diffTrees(before, after).filter(
    ({ path }) => lookup(after, parentOf(path))?.kind === 'directory',
  );
}

function assertFits(tree: Tree): void {
  let bytes = 0;
  for (const [, node] of walk(tree)) if (node.kind === 'file') bytes += node.size;
  if (bytes <= MAX_MIRRORED_BYTES) return;
  throw new Error(
    `This project holds ${Math.ceil(bytes / MEGABYTE)} MB, and programs run only in one of up to ${MAX_MIRRORED_BYTES / MEGABYTE} MB. File tools and the shell's own commands still work. Remove large files to run programs.`,
  );
}

function* batchesOf(changes: readonly Change[]): Generator<Change[]> {
  let batch: Change[] = [];
  let bytes = 0;
  for (const change of changes) {
    if (bytes > BATCH_BYTES) {
      yield batch;
      [batch, bytes] = [[], 0];
    }
    batch.push(change);
    if (change.after?.kind === 'file') bytes += change.after.size;
  }
  if (batch.length > 0) yield batch;
}

async function updatesOf(change: Change, root: string, read: Reader): Promise<FileUpdate[]> {
  const { before, after } = change;
  const path = `${root}/${change.path}`;
  const removal = { path, entry: null };
  if (!after) return [removal];
  const entry =
    after.kind === 'file'
      ? { kind: after.kind, bytes: await read(after), mode: after.mode }
      : after;
  const isOverwritten = !before || (before.kind === 'file' && after.kind === 'file');
  return isOverwritten ? [{ path, entry }] : [removal, { path, entry }];
}
