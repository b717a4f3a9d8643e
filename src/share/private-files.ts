// Which files stay out of a shared session unless the user says otherwise.
import type { Ignore } from 'ignore';
import type { Change } from '../fs/change-set';
import type { Hash } from '../base/hash';
import { ignoreRules } from '../fs/ignore-rules';
import { nameOf, ownerOf, parentOf } from '../fs/paths';
import type { Snapshot } from '../fs/snapshot';
import { textAsMeant } from '../settings/private/appended-text';
import { SecretFiles } from '../settings/private/secret-files';
import { placingsOf, type Placing, type Timeline } from './timeline';

/** What bears on privacy, and is in neither the log nor the files. None of it is shared. */
export interface Background {
  /** All that changed during the conversation, whoever changed it. */
  readonly meanwhile?: readonly Change[];
  /** The text of `.git/info/exclude`. */
  readonly excluded?: string;
}

/** The files of secrets, all that any version of a `.gitignore` ignores, and copies made of either. */
export class PrivateFiles {
  /** Every version of every path that the session has known, in order. */
  readonly versions: readonly Placing[];
  readonly secretFiles = new SecretFiles();
  private readonly folders: ReadonlySet<string>;
  /** Each folder's `.gitignore`, in all its versions. */
  private readonly rules = new Map<string, Ignore[]>();
  private readonly verdicts = new Map<string, boolean>([['', false]]);

  private constructor(timeline: Timeline, meanwhile: readonly Change[]) {
    // A dry run's files are in its events alone.
    const cited = timeline.steps.flatMap(({ event }) => ('changes' in event ? event.changes : []));
    this.versions = [
      ...placingsOf(timeline),
      ...[...cited, ...meanwhile].flatMap(({ path, before, after }): Placing[] => [
        [path, before],
        [path, after],
      ]),
    ];
    this.folders = new Set(
      this.versions.filter(([, entry]) => entry?.kind === 'directory').map(([path]) => path),
    );
  }

  static async of(
    timeline: Timeline,
    files: Pick<Snapshot, 'read'>,
    { meanwhile = [], excluded = '' }: Background,
  ): Promise<PrivateFiles> {
    const found = new PrivateFiles(timeline, meanwhile);
    found.heed('', excluded);
    for (const [path, entry] of found.versions) {
      if (nameOf(path) !== '.gitignore' || entry?.kind !== 'file') continue;
      found.heed(parentOf(path), textAsMeant(await files.read(entry.hash)));
    }
    await found.secretFiles.learn(found.versions, (hash) => files.read(hash));
    found.followCopies(timeline.start.length);
    return found;
  }

  readonly has = (path: string): boolean => {
    const verdict =
      this.verdicts.get(path) ??
      (this.has(parentOf(path)) ||
        ownerOf(path) === 'git' ||
        this.secretFiles.has(path) ||
        this.isIgnored(path));
    this.verdicts.set(path, verdict);
    return verdict;
  };

  private heed(folder: string, gitignore: string): void {
    this.rules.set(folder, [...(this.rules.get(folder) ?? []), ignoreRules(gitignore)]);
  }

  /** The nearest `.gitignore` with something to say decides. */
  private isIgnored(path: string): boolean {
    const isFolder = this.folders.has(path) || nameOf(path) === 'node_modules';
    for (let folder = parentOf(path); ; folder = parentOf(folder)) {
      const below = path.slice(folder ? folder.length + 1 : 0) + (isFolder ? '/' : '');
      const said = (this.rules.get(folder) ?? []).map((rules) => rules.test(below));
      if (said.some(({ ignored }) => ignored)) return true;
      if (!folder || said.some(({ unignored }) => unignored)) return false;
    }
  }

  /** Content that was only ever private stays so under another name. */
  private followCopies(firstChange: number): void {
    const isPublic = new Map<Hash, boolean>();
    for (const [index, [path, entry]] of this.versions.entries()) {
      if (entry?.kind !== 'file' || entry.size === 0) continue;
      const known = isPublic.get(entry.hash);
      if (known === false && index >= firstChange) this.verdicts.set(path, true);
      else if (!known) isPublic.set(entry.hash, !this.has(path));
    }
  }
}
