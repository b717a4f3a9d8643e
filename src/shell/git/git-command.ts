// Runs `git` within a line: this is where the gate's verdict is held to it.
import { stalePaths, type ChangeSet } from '../../fs/change-set';
import type { GitHost } from '../../git/host';
import { ABSENT_USER, type GitUser } from '../../git/remote/user';
import type { GitCache } from '../../git/store/cache';
import { absolutePathOf, parentOf } from '../../fs/paths';
import type { Branch } from '../../fs/branch';
import { snapshotOf } from '../../fs/snapshot';
import type { LineFiles } from '../files/line-files';
import { USES_NETWORK } from '../../runtime/notices';
import type { OutputListener } from '../../runtime/port';
import type { LineGuard } from '../sandbox';
import type { ProgramCall } from '../interpreter/protocol';

const LINKED =
  "this would write .git in a linked folder, and a page cannot take git's locks. Nothing was changed. The user must run it in their own terminal.";

/** What git needs of its line. */
export interface GitLine {
  readonly guard: LineGuard;
  readonly branch: Branch;
  readonly disk: LineFiles;
  /** Gives a rehearsal up, and then throws. */
  readonly beforeLeaving: (reason: string) => void;
  /** Puts a command to the rules. A refusal ends the line. */
  readonly allow: (argv: readonly string[]) => Promise<void>;
}

/** A project's git, which all of its lines share. */
export class GitCommand {
  readonly cache: GitCache = { packs: {}, oids: new Map() };

  /** @param isLinked Whether `.git` is a copy of one on disk, which only the user's own git changes. */
  constructor(
    private readonly user: GitUser = ABSENT_USER,
    private readonly isLinked: () => boolean = () => false,
  ) {}

  async run(
    call: ProgramCall,
    line: GitLine,
    print: OutputListener,
    signal: AbortSignal,
  ): Promise<number> {
    const { guard, disk } = line;
    const { isLinked } = this;
    const { runGit } = await import('../../git/run');

    function beforeChanging(): void {
      if (isLinked()) throw new Error(LINKED);
      if (guard.readOnly || guard.git === 'read') {
        throw new Error('this line was allowed only to read. Run git in a command of its own.');
      }
    }

    const host: GitHost = {
      ...call,
      signal,
      print,
      cache: this.cache,
      files: snapshotOf(line.branch),
      repository: snapshotOf(line.branch, line.branch.repository),
      user: {
        settings: () => this.user.settings(),
        offerPullRequest: (url) => this.user.offerPullRequest(url),
        ask: async (...asked) => {
          line.beforeLeaving('Git has a question for you.');
          await (guard.waitFor ?? ((answer) => answer))(this.user.ask(...asked));
        },
      },
      readFile: (path) => disk.files.read(path),
      async writeFile(path, bytes) {
        await disk.files.makeDirectory(parentOf(path) || '/', true);
        await disk.files.write(path, bytes, 'replace');
      },
      beforeReading: (path) => disk.check(absolutePathOf(path), 'read'),
      beforeChanging,
      async beforeConnecting(url) {
        line.beforeLeaving(USES_NETWORK);
        if (guard.git)
          throw new Error('a program may not reach a remote. Run git in a command of its own.');
        beforeChanging();
        // The line need not have named the host. This is what git does there first.
        await line.allow(['git', 'ls-remote', url]);
        signal.throwIfAborted();
      },
      save: async (files, repository) => {
        if (repository.changes.length > 0) beforeChanging();
        for (const { path } of files.changes) await disk.check(absolutePathOf(path), 'write');
        signal.throwIfAborted();
        await save(line, files, repository);
      },
    };
    return runGit(call.argv.slice(1), host);
  }
}

async function save(
  { branch, disk }: GitLine,
  files: ChangeSet,
  repository: ChangeSet,
): Promise<void> {
  if (stalePaths(branch.repository, repository.changes).length > 0) {
    throw new Error('another git command changed the repository meanwhile. Run this one again.');
  }
  const contents = new Map([...files.contents, ...repository.contents]);
  await disk.commit({ changes: files.changes, contents, repository: repository.changes });
}
