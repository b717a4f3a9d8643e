import { parentOf } from '../../fs/paths';
import { rulesIn, type Rule } from '../checkout/path-patterns';
import { fatal } from '../errors';
import { EMPTY_BLOB, FILE, isSameVersion, type Version, type Versions } from '../version';
import type { GitCache } from './cache';
import type { Config } from './config';
import type { GitFolder } from './folder';
import { decodeIndex, encodeIndex, formatOf, type IndexEntry } from './index-file';
import type { Objects } from './objects';
import { FOLDER } from './tree-file';

export type Conflict = readonly [base?: Version, ours?: Version, theirs?: Version];

const SPARSE_FILE = 'info/sparse-checkout';

/** The index: what the next commit will hold. A path is in at most one of its first three parts. */
export class Stage {
  readonly files = new Map<string, Version>();
  readonly conflicts = new Map<string, Conflict>();
  /** Marked by `git add -N`. */
  readonly intended = new Set<string>();
  /** Those of `files` that are marked `assume-unchanged`. */
  readonly assumed = new Set<string>();
  /** Those of `files` that are marked `skip-worktree`, by hand or by a sparse checkout. */
  readonly skipped = new Set<string>();
  /** The entries as they were when the command began. */
  loaded: readonly IndexEntry[] = [];
  private format = 2;
  private sparseRules: readonly Rule[] | undefined;
  private isChanged = false;
  /** Kept until a path comes or goes: a command asks for them several times. */
  private sortedPaths: readonly string[] | undefined;

  constructor(
    private readonly folder: GitFolder,
    private readonly objects: Objects,
    private readonly config: Config,
    private readonly cache: GitCache,
  ) {}

  async load(): Promise<void> {
    const { folder, cache, config, objects } = this;
    const sparse = config.flag('core.sparseCheckout') ? await folder.text(SPARSE_FILE) : undefined;
    if (sparse !== undefined) {
      this.sparseRules = rulesIn(sparse, SPARSE_FILE, '', config.ignoresCase);
    }

    const hash = folder.hashAt('index');
    if (!hash) return;
    let { index } = cache;
    if (index?.hash !== hash) {
      const bytes = await folder.read(hash);
      cache.index = index = { hash, format: formatOf(bytes), entries: decodeIndex(bytes) };
    }
    [this.format, this.loaded] = [index.format, index.entries];
    for (const { path, mode, oid, stage, stamp, isIntended, isAssumed, isSkipped } of this.loaded) {
      if (mode === FOLDER) {
        for (const [name, version] of (await objects.differing(undefined, oid))[1]) {
          this.files.set(path + name, version);
          this.skipped.add(path + name);
        }
        continue;
      }
      const version = objects.version(mode, oid, stamp);
      if (isIntended) this.intended.add(path);
      else if (stage === 0) this.files.set(path, version);
      else this.conflicts.set(path, withStage(this.conflicts.get(path) ?? [], stage, version));
      if (isAssumed) this.assumed.add(path);
      if (isSkipped) this.skipped.add(path);
    }
  }

  get isSparse(): boolean {
    return this.sparseRules !== undefined;
  }

  /** A tracked path that is not UTF-8, and so would be written back as another. */
  get misspelt(): string | undefined {
    return this.loaded.find(({ path }) => path.includes('\ufffd'))?.path;
  }

  /** Whether a sparse checkout leaves a path out. A path that no rule names goes by its folder. */
  isOutside(path: string): boolean {
    if (!this.sparseRules) return false;
    for (let at = path; at; at = parentOf(at)) {
      const rule = this.sparseRules.find(({ matches }) => matches(at, at !== path));
      if (rule) return rule.isNegated;
    }
    return true;
  }

  paths(): readonly string[] {
    this.sortedPaths ??= [...this.files.keys(), ...this.conflicts.keys(), ...this.intended].sort();
    return this.sortedPaths;
  }

  has(path: string): boolean {
    return this.files.has(path) || this.conflicts.has(path) || this.intended.has(path);
  }

  /** The staged version, or in a conflict ours. */
  get(path: string): Version | undefined {
    return this.files.get(path) ?? this.conflicts.get(path)?.[1];
  }

  async set(path: string, version: Version | undefined): Promise<void> {
    if (!version) this.remove(path);
    if (!version || isSameVersion(this.files.get(path), version)) return;
    const kept = await this.objects.keep(version);
    if (!this.files.has(path)) {
      this.sortedPaths = undefined;
      if (!this.has(path) && this.isOutside(path)) this.skipped.add(path);
      this.conflicts.delete(path);
      this.intended.delete(path);
      for (let at = parentOf(path); at; at = parentOf(at)) if (this.has(at)) this.remove(at);
    }
    this.files.set(path, kept);
    this.isChanged = true;
  }

  /** Notes which working file is the same as the staged one. */
  stamp(path: string, stamp: string | undefined): void {
    const staged = this.files.get(path);
    if (!staged || !stamp || staged.stamp === stamp) return;
    this.files.set(path, { ...staged, stamp });
    this.isChanged = true;
  }

  mark(path: string, mark: 'assumed' | 'skipped', isOn: boolean): void {
    if (this[mark].has(path) === isOn) return;
    if (isOn) this[mark].add(path);
    else this[mark].delete(path);
    this.isChanged = true;
  }

  /** Makes the chosen paths as they are in `source`. */
  async reset(source: Versions, isChosen: (path: string) => boolean = () => true): Promise<void> {
    for (const path of new Set([...this.paths(), ...source.keys()])) {
      if (isChosen(path)) await this.set(path, source.get(path));
    }
  }

  async setConflict(path: string, conflict: Conflict): Promise<void> {
    for (const version of conflict) if (version) await this.objects.keep(version);
    this.remove(path);
    this.conflicts.set(path, conflict);
    this.sortedPaths = undefined;
    this.isChanged = true;
  }

  intend(path: string): void {
    if (this.has(path)) return;
    this.intended.add(path);
    this.sortedPaths = undefined;
    this.isChanged = true;
  }

  assertResolved(verb: string): void {
    if (this.conflicts.size === 0) return;
    const paths = [...this.conflicts.keys()].join(', ');
    throw fatal(
      `${verb} is not possible because you have unmerged files: ${paths}\nFix them, then mark each with 'git add' or 'git rm'.`,
    );
  }

  entries(): IndexEntry[] {
    const entries: IndexEntry[] = [];
    for (const path of this.paths()) {
      const staged = this.files.get(path);
      if (staged) {
        const [isAssumed, isSkipped] = [this.assumed.has(path), this.skipped.has(path)];
        const { mode, oid, stamp } = staged;
        entries.push({ path, mode, oid, stage: 0, stamp, isAssumed, isSkipped });
      } else if (this.intended.has(path)) {
        entries.push({ path, mode: FILE, oid: EMPTY_BLOB, stage: 0, isIntended: true });
      } else {
        for (const [side, version] of (this.conflicts.get(path) ?? []).entries()) {
          if (version)
            entries.push({ path, mode: version.mode, oid: version.oid, stage: side + 1 });
        }
      }
    }
    return entries;
  }

  async flush(): Promise<void> {
    if (!this.isChanged) return;
    const [{ format }, entries] = [this, this.entries()];
    const hash = await this.folder.writeLarge('index', await encodeIndex(entries, format));
    this.cache.index = { hash, format, entries };
    this.isChanged = false;
  }

  private remove(path: string): void {
    if (this.files.delete(path) || this.conflicts.delete(path) || this.intended.delete(path)) {
      this.sortedPaths = undefined;
      this.isChanged = true;
    }
    this.assumed.delete(path);
    this.skipped.delete(path);
  }
}

function withStage([base, ours, theirs]: Conflict, stage: number, version: Version): Conflict {
  return [
    stage === 1 ? version : base,
    stage === 2 ? version : ours,
    stage === 3 ? version : theirs,
  ];
}
