import type { ChangeSet } from '../fs/change-set';
import type { Bytes } from '../base/hash';
import type { GitUser } from './remote/user';
import type { Sources } from './repository';

/** All that one run of `git` is given, and all that it can do beyond computing. */
export interface GitHost extends Sources {
  /** Absolute. */
  readonly cwd: string;
  readonly env: Readonly<Record<string, string>>;
  readonly stdin: Bytes;
  readonly signal: AbortSignal;
  readonly user: GitUser;
  print(stream: 'stdout' | 'stderr', bytes: Bytes): void;
  /** Reads a file that an argument names, such as a patch in `/tmp`, by its absolute path. */
  readFile(path: string): Promise<Bytes>;
  /** Writes a file that an argument names, at once, with the folders that it needs. */
  writeFile(path: string, bytes: Bytes): Promise<void>;
  /** Rejects unless what a path of the project holds, or once held, may be shown or copied. */
  beforeReading(path: string): Promise<void>;
  /** Rejects unless the repository may change. */
  beforeChanging(): void;
  /** Rejects unless the remote at this address may be reached. */
  beforeConnecting(url: string): Promise<void>;
  /** Changes nothing unless all of both may be changed. */
  save(files: ChangeSet, repository: ChangeSet): Promise<void>;
}
