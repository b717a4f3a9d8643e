// A tree that moves. The project is the main branch; a rehearsal, a dry run and a check of the
// earlier files are forks of it. Every change to any of them passes through `apply`.
import { timestamp } from '../base/clock';
import type { Bytes, Hash } from '../base/hash';
import { Listeners, type Unsubscribe } from '../base/listeners';
import { Queue } from '../base/queue';
import { applyChanges, diffTrees, fittingChanges, withChanges } from './change-set';
import type { Change, ChangeSet } from './change-set';
import { nextEntry, type Cause, type JournalEntry } from './journal';
import { EMPTY_SNAPSHOT, type Snapshot } from './snapshot';
import { EMPTY_TREE, type Tree } from './tree';

/** Where a branch stands. */
export interface Head {
  readonly tree: Tree;
  /** What `.git` holds, with paths relative to it. The journal leaves it out, so no undo drops a commit. */
  readonly repository: Tree;
}

/** One commit, to be stored whole before anyone sees it. */
export interface Commit extends Head {
  readonly changeSet: ChangeSet;
  /** Absent if no file changed. It may replace the entry before, whose id it then has. */
  readonly entry?: JournalEntry;
}

/** What holds a branch's contents. */
export interface Storage {
  read(hash: Hash): Promise<Bytes>;
  save(commit: Commit): Promise<void>;
}

export interface Landing {
  /** What changed, which after a merge is not what was asked for. */
  readonly changes: readonly Change[];
  /** The paths that kept their text. The journal has the other version of each. */
  readonly conflicts: readonly string[];
}

export class Branch implements Snapshot, Head {
  tree: Tree;
  repository: Tree;
  /** What has landed since it was forked or opened, the oldest first. */
  readonly journal: JournalEntry[] = [];
  private start: Head;
  private readonly written = new Map<Hash, Bytes>();
  private readonly changes = new Listeners<readonly Change[]>();
  private readonly conflicts = new Listeners<Pick<JournalEntry, 'cause' | 'conflicts'>>();
  private readonly writes = new Queue();
  /** No commit joins an entry from before this time. */
  private markedAt = 0;

  /** @param storage Without one it holds its contents in memory. */
  constructor(
    { tree, repository }: Head = { tree: EMPTY_TREE, repository: EMPTY_TREE },
    private readonly storage?: Storage,
    readonly parent: Branch | null = null,
  ) {
    this.start = { tree, repository };
    this.tree = tree;
    this.repository = repository;
  }

  async read(hash: Hash): Promise<Bytes> {
    return (
      this.written.get(hash) ?? (await (this.storage ?? this.parent ?? EMPTY_SNAPSHOT).read(hash))
    );
  }

  /** Calls back after each commit that changed a file. */
  onChange(listener: (changes: readonly Change[]) => void): Unsubscribe {
    return this.changes.add(listener);
  }

  /** Calls back after each merge that set a version aside. */
  onConflict(listener: (entry: Pick<JournalEntry, 'cause' | 'conflicts'>) => void): Unsubscribe {
    return this.conflicts.add(listener);
  }

  /**
   * Resolves once all of it is kept. Rejects with a `StaleError`, having changed nothing.
   *
   * @param conflicts What a merge set aside, which goes in the journal alone.
   * @param storage Can keep more in the same transaction.
   */
  commit(
    changeSet: ChangeSet,
    cause: Cause,
    conflicts?: readonly Change[],
    storage?: Storage,
  ): Promise<void> {
    return this.writes.run(() => this.apply(changeSet, cause, conflicts, storage));
  }

  /**
   * Commits changes that were made against an older tree. Where a file has moved on since, the two
   * are merged by lines. If they meet, the file stays as it is. Only `.git` can be stale.
   */
  merge(changeSet: ChangeSet, cause: Cause): Promise<Landing> {
    return this.writes.run(async () => {
      const { mergeChanges } = await import('./merge');
      const { changes, contents, conflicts } = await mergeChanges(this, changeSet, 'keep');
      await this.apply({ ...changeSet, changes, contents }, cause, conflicts);
      return { changes, conflicts: conflicts.map(({ path }) => path) };
    });
  }

  /** Goes back to a tree whose contents it has. `storage` can keep more in the same transaction. */
  restore(tree: Tree, cause: Cause, storage = this.storage): Promise<void> {
    return this.writes.run(() => {
      const changeSet = { changes: diffTrees(this.tree, tree), contents: new Map() };
      return this.apply(changeSet, cause, [], storage);
    });
  }

  /** Puts a cause in the journal although no file has changed, as when a terminal's line starts or ends. */
  note(cause: Cause): Promise<void> {
    return this.writes.run(async () => {
      const { tree, repository } = this;
      const entry = nextEntry(undefined, cause, [], []);
      const changeSet = { changes: [], contents: new Map() };
      await this.storage?.save({ tree, repository, changeSet, entry });
      this.journal.push(entry);
    });
  }

  /** Corrects past entries between two commits. `correct` stores them, and gives them. */
  correctJournal(correct: () => Promise<readonly JournalEntry[]>): Promise<void> {
    return this.writes.run(async () => {
      const byId = new Map((await correct()).map((entry) => [entry.id, entry]));
      for (const [at, entry] of this.journal.entries())
        this.journal[at] = byId.get(entry.id) ?? entry;
    });
  }

  /** Gives a time that divides the journal: all that lands from now on is in later entries. */
  mark(): Promise<number> {
    return this.writes.run(() => Promise.resolve((this.markedAt = timestamp())));
  }

  /** It starts as this branch is now. Nothing done to it reaches this one, but by `land`. */
  fork(storage?: Storage): Branch {
    return new Branch(this, storage, this);
  }

  /**
   * Takes changes that its parent has made since, as if it had forked after them. It passes over a
   * path that it has changed itself, or whose earlier change it lacks. Gives those that it took.
   */
  async inherit(changes: readonly Change[]): Promise<readonly Change[]> {
    if (!this.parent) throw new Error('The main branch has nothing to inherit.');
    return this.writes.run(() => {
      const { start, tree, repository } = this;
      const taken = fittingChanges(tree, fittingChanges(start.tree, changes));
      this.start = { ...start, tree: withChanges(start.tree, taken) };
      this.follow({ tree: withChanges(tree, taken), repository });
      return Promise.resolve(taken);
    });
  }

  /** Against where it forked. */
  diff(): ChangeSet {
    const changes = diffTrees(this.start.tree, this.tree);
    const repository = diffTrees(this.start.repository, this.repository);
    const used = new Set(
      [...changes, ...repository].map(({ after }) => after?.kind === 'file' && after.hash),
    );
    const contents = new Map([...this.written].filter(([hash]) => used.has(hash)));
    return { changes, contents, repository };
  }

  /** Merges its diff, or the part of it that was chosen, into the branch that it forked from. */
  async land(chosen: ChangeSet, cause: Cause): Promise<Landing> {
    if (!this.parent) throw new Error('The main branch has nowhere to land.');
    return this.parent.merge(chosen, cause);
  }

  /** Catches up with its storage, which another tab has moved on. */
  follow({ tree, repository }: Head): void {
    const changes = diffTrees(this.tree, tree);
    this.tree = tree;
    this.repository = repository;
    if (changes.length > 0) this.changes.emit(changes);
  }

  private async apply(
    changeSet: ChangeSet,
    cause: Cause,
    conflicts: readonly Change[] = [],
    storage = this.storage,
  ): Promise<void> {
    const { changes, contents } = changeSet;
    const tree = applyChanges(this.tree, changes);
    const repository = applyChanges(this.repository, changeSet.repository ?? []);
    const last = this.journal.at(-1);
    const isRecorded = changes.length + conflicts.length > 0;
    const open = last && last.time > this.markedAt ? last : undefined;
    const entry = isRecorded ? nextEntry(open, cause, changes, conflicts) : undefined;

    if (storage) await storage.save({ tree, repository, changeSet, entry });
    else for (const [hash, bytes] of contents) this.written.set(hash, bytes);

    this.tree = tree;
    this.repository = repository;
    if (entry && entry.id === last?.id) this.journal.pop();
    if (entry) this.journal.push(entry);
    if (changes.length > 0) this.changes.emit(changes);
    if (conflicts.length > 0) this.conflicts.emit({ cause, conflicts });
  }
}
