import type { Hash } from '../../base/hash';
import type { Oid } from '../version';
import type { IndexEntry } from './index-file';

/** What is worth keeping from one command to the next. All of it is known by its content's hash. */
export interface GitCache {
  /** isomorphic-git's own. */
  readonly packs: object;
  /** So that a working file is read once, however often it is compared. */
  readonly oids: Map<Hash, Oid>;
  /** The index that was last read or written. */
  index?: { readonly hash: Hash; readonly format: number; readonly entries: readonly IndexEntry[] };
  /** The files of the commit that was last listed or made. */
  listing?: {
    readonly oid: Oid;
    readonly files: readonly Pick<IndexEntry, 'path' | 'mode' | 'oid'>[];
  };
}
