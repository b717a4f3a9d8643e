// The state of a repository in one line, for a reader that has no shell.
import { unlessAborted } from '../base/waiting';
import type { Branch } from '../fs/branch';
import { PROJECT_ROOT } from '../fs/paths';
import { snapshotOf } from '../fs/snapshot';
import { statusInBrief } from './commands/status';
import { Git } from './git';
import type { GitHost } from './host';
import { ABSENT_USER } from './remote/user';

function refuse(): never {
  throw new Error('A glance only reads.');
}

/** As in `main...origin/main [ahead 1]; 2 modified, 1 untracked`. It names no file. */
export async function glanceAt(branch: Branch, signal: AbortSignal): Promise<string> {
  const host: GitHost = {
    files: {
      tree: branch.tree,
      // A large project that git has never compared is not read on once the answer is too late.
      read(hash) {
        signal.throwIfAborted();
        return branch.read(hash);
      },
    },
    repository: snapshotOf(branch, branch.repository),
    cache: { packs: {}, oids: new Map() },
    cwd: PROJECT_ROOT,
    env: {},
    stdin: new Uint8Array(),
    signal,
    user: ABSENT_USER,
    print: refuse,
    readFile: refuse,
    writeFile: refuse,
    beforeReading: refuse,
    beforeChanging: refuse,
    beforeConnecting: refuse,
    save: refuse,
  };
  const git = new Git(host, []);
  return unlessAborted(
    git.load().then(() => statusInBrief(git)),
    signal,
  );
}
