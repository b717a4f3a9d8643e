import { applyChanges, diffTrees, type Change, type ChangeSet } from '../fs/change-set';
import { timestamp } from '../base/clock';
import type { Bytes, Hash } from '../base/hash';
import { Queue } from '../base/queue';
import { EMPTY_TREE, type Tree } from '../fs/tree';
import type { Workspace } from '../fs/workspace';
import { keyed, readProjectRecord, type ProjectRecord } from './catalog';
import type { Database, KeyValue } from './database';
import { PackStore } from './packs';
import { citedHashes } from './space';

/** The editor saves as the user types. After this many saves, most of what they left is unused. */
const SAVES_BEFORE_TIDYING = 500;

/** The stored workspace. It keeps every tree that a record cites, so a checkpoint is just a hash. */
export class Project implements Workspace {
  tree: Tree;
  /** What `.git` holds, with paths relative to it. No checkpoint covers it, so no commit is undone. */
  readonly repository: Workspace & { tree: Tree };
  /** Called after each commit is stored. */
  onChange?: (changes: readonly Change[]) => void;
  private readonly writes = new Queue();

  private constructor(
    public record: ProjectRecord,
    private readonly database: Database,
    private readonly packs: PackStore,
  ) {
    this.tree = packs.tree(record.tree);
    this.repository = {
      tree: this.storedRepository(),
      read: (hash) => packs.read(hash),
      commit: ({ changes, contents }) =>
        this.writes.run(async () => {
          const tree = applyChanges(this.repository.tree, changes);
          await this.save(contents, (keep) => ({ repository: keep(tree) }));
          this.repository.tree = tree;
        }),
    };
  }

  static async open(database: Database, id: string): Promise<Project> {
    const record = await readProjectRecord(database, id);
    return new Project(record, database, await PackStore.open(database, id));
  }

  read(hash: Hash): Promise<Bytes> {
    return this.packs.read(hash);
  }

  /** @param alongside More records for the same transaction. */
  commit(changeSet: ChangeSet, alongside: readonly KeyValue[] = []): Promise<void> {
    return this.writes.run(() => this.land(changeSet, alongside));
  }

  /** Makes content readable by hash without changing any file. */
  async keep(contents: ChangeSet['contents']): Promise<void> {
    await this.writes.run(() => this.packs.save(contents));
  }

  rename(name: string): Promise<void> {
    const { changedAt } = this.record;
    return this.writes.run(() => this.save(new Map(), () => ({ name, changedAt })));
  }

  /** A tree that the project once was. */
  treeAt(hash: Hash): Tree {
    return this.packs.tree(hash, this.tree);
  }

  /** What would turn the project into a tree that it once was. */
  changesTo(tree: Hash): Change[] {
    return diffTrees(this.tree, this.treeAt(tree));
  }

  /**
   * Goes back to a kept tree, once all the content needed is known to be there. `record` is given
   * the tree being left, and calls `land` with what must be stored in the same transaction.
   */
  restore(
    tree: Hash,
    record: (left: Hash, land: Database['put']) => Promise<unknown>,
  ): Promise<void> {
    return this.writes.run(async () => {
      const changes = this.changesTo(tree);
      await this.packs.assertStored(
        changes.flatMap(({ after }) => (after?.kind === 'file' ? after.hash : [])),
      );
      await record(this.record.tree, (records) =>
        this.land({ changes, contents: new Map() }, records),
      );
    });
  }

  /** Catches up with what another tab has stored. */
  follow(): Promise<void> {
    return this.writes.run(async () => {
      const record = await readProjectRecord(this.database, this.record.id);
      await this.packs.refresh();
      const changes = this.changesTo(record.tree);
      this.record = record;
      this.tree = this.treeAt(record.tree);
      this.repository.tree = this.storedRepository();
      if (changes.length > 0) this.onChange?.(changes);
    });
  }

  /** Frees all that no stored record cites. Nothing may be at work on the project meanwhile. */
  tidy(): Promise<void> {
    return this.writes.run(async () => {
      const { id, tree, imported, repository } = this.record;
      const trees = [tree, imported, repository].filter((hash) => hash !== undefined);
      await this.packs.keepOnly([...trees, ...(await citedHashes(this.database, id))]);
      await this.database.put([], [this.untidyKey]);
    });
  }

  /** Leaves the tidying to the next `tidyIfDue`. */
  tidyLater(): Promise<void> {
    return this.database.put([[this.untidyKey, true]]);
  }

  async tidyIfDue(): Promise<void> {
    if (this.packs.saves > SAVES_BEFORE_TIDYING || (await this.database.get(this.untidyKey))) {
      await this.tidy();
    }
  }

  private get untidyKey(): string {
    return `untidy/${this.record.id}/due`;
  }

  private storedRepository(): Tree {
    const { repository } = this.record;
    return repository ? this.packs.tree(repository) : EMPTY_TREE;
  }

  private async land(
    { changes, contents }: ChangeSet,
    alongside: readonly KeyValue[],
  ): Promise<void> {
    if (changes.length === 0 && alongside.length === 0) return;
    const tree = applyChanges(this.tree, changes);
    await this.save(contents, (keep) => ({ tree: keep(tree) }), alongside);
    this.tree = tree;
    this.onChange?.(changes);
  }

  private async save(
    contents: ChangeSet['contents'],
    fields: (keep: (tree: Tree) => Hash) => Partial<ProjectRecord>,
    alongside: readonly KeyValue[] = [],
  ): Promise<void> {
    let { record } = this;
    await this.packs.save(contents, (keep) => {
      record = { ...record, changedAt: timestamp(), ...fields(keep) };
      return [keyed(record), ...alongside];
    });
    this.record = record;
  }
}
