import type { Snapshot } from '../fs/snapshot';
import { assertReadable } from './checkout/support';
import { fatal } from './errors';
import type { GitCache } from './store/cache';
import { Config, type Setting } from './store/config';
import { GitFolder } from './store/folder';
import { Objects } from './store/objects';
import { BRANCHES, REMOTES, Refs } from './store/refs';
import { Stage } from './store/stage';
import type { Versions } from './version';
import { Worktree } from './worktree';

export interface Sources {
  readonly files: Snapshot;
  /** What `.git` holds. */
  readonly repository: Snapshot;
  readonly cache: GitCache;
}

export interface Upstream {
  readonly remote: string;
  /** The branch's full name on the remote. */
  readonly merge: string;
  /** The full name of the ref that follows it here. */
  readonly ref: string;
}

/** A repository and its working files, as drafts: nothing done to them reaches their sources. */
export class Repository {
  readonly cache: GitCache;
  readonly folder: GitFolder;
  readonly objects: Objects;
  readonly refs: Refs;
  readonly config: Config;
  readonly stage: Stage;
  readonly worktree: Worktree;

  constructor({ files, repository, cache }: Sources, overrides: readonly Setting[] = []) {
    this.cache = cache;
    this.folder = new GitFolder(repository);
    this.objects = new Objects(this.folder, cache);
    this.refs = new Refs(this.folder);
    this.config = new Config(this.folder, overrides);
    this.stage = new Stage(this.folder, this.objects, this.config, cache);
    this.worktree = new Worktree(files, this);
  }

  get exists(): boolean {
    return this.folder.has('HEAD');
  }

  assertExists(): void {
    if (!this.exists) throw fatal('not a git repository (or any of the parent directories): .git');
  }

  async load(): Promise<void> {
    await this.config.load();
    assertReadable(this.config);
    for (const part of [this.refs, this.stage, this.worktree]) await part.load();
  }

  /** Brings the draft of `.git` up to date. */
  async flush(signal?: AbortSignal): Promise<void> {
    await this.objects.flush(signal);
    await this.stage.flush();
  }

  create(branch: string): void {
    for (const path of ['objects/pack', 'refs/heads', 'refs/tags']) this.folder.makeDirectory(path);
    this.refs.point('HEAD', BRANCHES + branch);
    this.config.set('core.repositoryformatversion', '0');
    this.config.set('core.filemode', 'true');
    this.config.set('core.bare', 'false');
    this.config.set('core.logallrefupdates', 'true');
  }

  headFiles(): Promise<Versions> {
    return this.objects.files(this.refs.head);
  }

  remotes(): string[] {
    return [
      ...new Set(this.config.all.flatMap(([key]) => /^remote\.(.+)\.url$/.exec(key)?.[1] ?? [])),
    ];
  }

  addRemote(name: string, url: string): void {
    this.config.set(`remote.${name}.url`, url);
    this.config.set(`remote.${name}.fetch`, `+${BRANCHES}*:${REMOTES}${name}/*`);
  }

  upstreamOf(branch: string | undefined): Upstream | undefined {
    if (branch === undefined) return undefined;
    const remote = this.config.get(`branch.${branch}.remote`);
    const merge = this.config.get(`branch.${branch}.merge`);
    if (!remote || !merge) return undefined;
    const ref = remote === '.' ? merge : `${REMOTES}${remote}/${merge.slice(BRANCHES.length)}`;
    return { remote, merge, ref };
  }

  /** `ref` is the full name of a remote-tracking branch, or of a local one. */
  setUpstream(branch: string, ref: string): void {
    const remote = this.remotes().find((name) => ref.startsWith(`${REMOTES}${name}/`));
    const merge = remote ? BRANCHES + ref.slice(`${REMOTES}${remote}/`.length) : ref;
    this.config.set(`branch.${branch}.remote`, remote ?? '.');
    this.config.set(`branch.${branch}.merge`, merge);
  }
}
