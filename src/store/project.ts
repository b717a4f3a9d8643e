import { z } from 'zod';
import { changesSchema } from '../fs/records';
import type { Hash } from '../base/hash';
import { timestamp } from '../base/clock';
import { Listeners } from '../base/listeners';
import { Queue } from '../base/queue';
import { Branch, type Commit, type Head, type Storage } from '../fs/branch';
import { diffTrees, type Change, type ChangeSet } from '../fs/change-set';
import { withPreImages, type Cause, type JournalEntry } from '../fs/journal';
import { EMPTY_TREE, entryOf, isSameEntry, lookup, type Entry, type Tree } from '../fs/tree';
import { keyed, readProjectRecord, type ProjectRecord } from './catalog';
import type { Database, KeyValue } from './database';
import { journalRecord, readJournal } from './journal';
import { diskRecordOf, mergedRecord, type DiskState } from './disk';
import { PackStore } from './packs';
import { citedHashes } from './space';

/** The editor saves as the user types, and each save that joins an entry leaves content unused. */
const JOINS_BEFORE_TIDYING = 500;

const forkSchema = z.object({ changes: changesSchema, repository: changesSchema }).optional();

/** A stored project: its record, and the storage behind its main branch. */
export class Project {
  readonly main: Branch;
  /** Told when its files or its `.git` have moved, which its record then shows. */
  readonly moves = new Listeners<void>();
  private readonly writes = new Queue();
  private readonly openedAt = timestamp();

  private constructor(
    public record: ProjectRecord,
    head: Head,
    private readonly database: Database,
    private readonly packs: PackStore,
  ) {
    this.main = new Branch(
      head,
      this.storage((commit) => this.save(commit)),
    );
  }

  static async open(database: Database, id: string): Promise<Project> {
    const packs = new PackStore(database, id);
    const { record, head } = await readHead(database, id, packs);
    return new Project(record, head, database, packs);
  }

  /** A fork whose diff is stored under a conversation, in place of the one before. */
  lastingFork(conversationId: string): Branch {
    const { tree, repository } = this.main;
    const storage = this.storage((commit) => {
      const diff = {
        changes: diffTrees(tree, commit.tree),
        repository: diffTrees(repository, commit.repository),
      };
      const records = (): KeyValue[] => [[this.forkKey(conversationId), diff]];
      const { contents, changes } = commit.changeSet;
      return this.writes.run(() => this.packs.save(contents, records, changes));
    });
    return this.main.fork(storage);
  }

  async storedFork(conversationId: string): Promise<z.infer<typeof forkSchema>> {
    return forkSchema.parse(await this.database.get(this.forkKey(conversationId)));
  }

  /** The journal's entries that are later than a time. Storage is read only for those of earlier visits. */
  async journalAfter(time: number): Promise<JournalEntry[]> {
    const { database, record, main, openedAt } = this;
    const entries = time > openedAt ? main.journal : await readJournal(database, record.id);
    return entries.filter((entry) => entry.time > time);
  }

  /** What a tree's hash would be. It stores nothing. */
  hashOf(tree: Tree): Hash {
    return this.packs.hashOf(tree);
  }

  /** Makes content readable by hash without changing any file. */
  keep(contents: ChangeSet['contents']): Promise<void> {
    return this.writes.run(() => this.packs.save(contents));
  }

  /** The hash of the tree as it now stands, for a record to cite. Only a cited tree is kept. */
  cite(): Hash {
    this.packs.pin(this.record.tree);
    return this.record.tree;
  }

  /** A tree that was cited. */
  treeAt(hash: Hash): Promise<Tree> {
    return this.packs.tree(hash, this.main.tree);
  }

  /**
   * Goes back to a cited tree, once all the content needed is known to be there. `record` is given
   * the tree being left, and calls `land` with what must be stored in the same transaction.
   */
  async restore(
    tree: Hash,
    cause: Cause,
    record: (left: Hash, land: Database['put']) => Promise<unknown>,
  ): Promise<void> {
    const storage = this.storage(async (commit) => {
      await this.packs.assertStored(hashesAfter(commit.changeSet.changes));
      await record(this.cite(), (records) => this.save(commit, records));
    });
    await this.main.restore(await this.treeAt(tree), cause, storage);
  }

  /** What would turn the project into a tree that was cited. */
  async changesTo(tree: Hash): Promise<Change[]> {
    const wanted = await this.treeAt(tree);
    return diffTrees(this.main.tree, wanted);
  }

  rename(name: string): Promise<void> {
    return this.writes.run(async () => {
      const record = { ...this.record, name };
      await this.database.put([keyed(record)]);
      this.record = record;
    });
  }

  /** Its trees share with the main branch every folder in which they do not differ. */
  diskState(): Promise<DiskState> {
    return this.writes.run(async () => {
      const { disk } = this.record;
      if (!disk) throw new Error('This project is not linked to a folder.');
      const writing = disk.writing === undefined ? undefined : await this.treeAt(disk.writing);
      return { ...disk, known: await this.treeAt(disk.known), writing };
    });
  }

  /** `null` unlinks it. */
  saveDiskState(state: DiskState | null): Promise<void> {
    return this.writes.run(async () => {
      let { record } = this;
      await this.packs.save(new Map(), (keep) => {
        record = { ...record, disk: state ? diskRecordOf(state, keep) : undefined };
        return [keyed(record)];
      });
      this.record = record;
    });
  }

  /** Commits what was found in the linked folder, and stores with it what that now holds. */
  commitFromDisk(
    changeSet: ChangeSet,
    cause: Cause,
    conflicts: readonly Change[],
    state: DiskState,
  ): Promise<void> {
    const storage = this.storage(async (commit) => {
      const { known } = await this.diskState();
      const merged = diffTrees(known, state.known).filter(
        ({ path, after }) => after && !isSameEntry(after, entryOf(lookup(commit.tree, path))),
      );
      const records = merged.length > 0 ? [mergedRecord(this.record.id, merged)] : [];
      await this.save(commit, records, state);
    });
    return this.main.commit(changeSet, cause, conflicts, storage);
  }

  /**
   * Stores files from the disk as what the project's own, which seemed new, have replaced. Gives
   * the paths that a revert now brings back.
   */
  async keepReplaced(
    preImages: ReadonlyMap<string, Entry | null>,
    contents: ChangeSet['contents'],
  ): Promise<string[]> {
    const { id } = this.record;
    let kept: string[] = [];
    await this.main.correctJournal(async () => {
      const { entries, paths } = withPreImages(await readJournal(this.database, id), preImages);
      const records = entries.map((entry) => journalRecord(id, entry));
      await this.writes.run(() => this.packs.save(contents, () => records));
      kept = paths;
      return entries;
    });
    return kept;
  }

  /** Catches up with what another tab has stored. */
  follow(): Promise<void> {
    return this.writes.run(async () => {
      const { record, head } = await readHead(this.database, this.record.id, this.packs, this.main);
      this.record = record;
      this.main.follow(head);
      this.moves.emit();
    });
  }

  /** Frees all that no stored record cites. Nothing may be at work on the project meanwhile. */
  tidy(): Promise<void> {
    return this.writes.run(async () => {
      const record = { ...this.record, joins: 0 };
      const cited = await citedHashes(this.database, record.id);
      await this.packs.keepOnly(rootsOf(record), [record.imported, ...cited]);
      await this.database.put([keyed(record)], [this.untidyKey]);
      this.record = record;
    });
  }

  /** Leaves the tidying to the next `tidyIfDue`. */
  tidyLater(): Promise<void> {
    return this.database.put([[this.untidyKey, true]]);
  }

  async tidyIfDue(): Promise<void> {
    const { joins = 0 } = this.record;
    if (joins > JOINS_BEFORE_TIDYING || (await this.database.get(this.untidyKey))) {
      await this.tidy();
    }
  }

  private forkKey(conversationId: string): string {
    return `fork/${this.record.id}/${conversationId}`;
  }

  private get untidyKey(): string {
    return `untidy/${this.record.id}/due`;
  }

  private storage(save: Storage['save']): Storage {
    return { save, read: (hash) => this.packs.read(hash) };
  }

  private save(
    commit: Commit,
    alongside: readonly KeyValue[] = [],
    disk?: DiskState,
  ): Promise<void> {
    const { tree, repository, changeSet, entry } = commit;
    return this.writes.run(async () => {
      if (!entry && !changeSet.repository?.length && alongside.length === 0 && !disk) return;
      // What cannot be put in order now is at a later save.
      await this.packs.foldIfDue(rootsOf(this.record)).catch(() => undefined);
      let { record } = this;
      const records = (keep: (tree: Tree) => Hash): KeyValue[] => {
        record = {
          ...record,
          changedAt: timestamp(),
          tree: keep(tree),
          repository: repository.children.size > 0 ? keep(repository) : undefined,
          disk: disk ? diskRecordOf(disk, keep) : record.disk,
          // A linked `.git` leaves old versions of its index unused, as a join does of a file.
          joins: (record.joins ?? 0) + Number(this.isJoined(entry) || Boolean(disk && !entry)),
        };
        return [keyed(record), ...(entry ? [journalRecord(record.id, entry)] : []), ...alongside];
      };
      await this.packs.save(changeSet.contents, records, changeSet.changes);
      this.record = record;
      this.moves.emit();
    });
  }

  private isJoined(entry: JournalEntry | undefined): boolean {
    return entry !== undefined && entry.id === this.main.journal.at(-1)?.id;
  }
}

async function readHead(
  database: Database,
  id: string,
  packs: PackStore,
  like?: Head,
): Promise<{ record: ProjectRecord; head: Head }> {
  const record = await readProjectRecord(database, id);
  await packs.refresh();
  try {
    const tree = await packs.tree(record.tree, like?.tree);
    const repository = record.repository ? await packs.tree(record.repository) : EMPTY_TREE;
    return { record, head: { tree, repository } };
  } catch (error) {
    // The tab that holds the project may have moved on, and let go of that tree.
    if ((await readProjectRecord(database, id)).changedAt === record.changedAt) throw error;
    return readHead(database, id, packs, like);
  }
}

function rootsOf({ tree, repository, disk }: ProjectRecord): Hash[] {
  return [tree, repository, disk?.known, disk?.writing].filter((hash) => hash !== undefined);
}

function hashesAfter(changes: readonly Change[]): Hash[] {
  return changes.flatMap(({ after }) => (after?.kind === 'file' ? after.hash : []));
}
