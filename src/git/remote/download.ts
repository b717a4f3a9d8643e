import { fetch, listServerRefs } from 'isomorphic-git';
import type { Repository } from '../repository';
import { BRANCHES, isValidName, TAGS } from '../store/refs';
import type { Oid } from '../version';
import type { Connection } from './connection';

export interface Offer {
  /** By their full names. */
  readonly refs: ReadonlyMap<string, Oid>;
  /** The full name of its default branch. An empty remote has none. */
  readonly head: string | undefined;
}

export interface Wanted {
  readonly remote: string;
  /** A full name or a whole commit id. Without it, every branch. */
  readonly only?: string;
  /** A ref here that probably shares history with `only`, which then need not be sent. */
  readonly like?: string;
  readonly depth?: number;
  readonly tags?: boolean;
  readonly onProgress?: (done: number, total: number) => void;
}

export async function offerOf(connection: Connection): Promise<Offer> {
  const listed = await listServerRefs({ ...connection.options, protocolVersion: 1, symrefs: true });
  const refs = new Map(
    listed.filter(({ ref }) => isValidName(ref)).map(({ ref, oid }) => [ref, oid]),
  );
  const target = listed.find(({ ref }) => ref === 'HEAD')?.target;
  const candidates = [target, `${BRANCHES}main`, ...refs.keys()];
  return { refs, head: candidates.find((ref) => ref?.startsWith(BRANCHES) && refs.has(ref)) };
}

/** The full name of the remote's branch or tag of this name. */
export function offered({ refs }: Offer, name: string): string | undefined {
  return [name, BRANCHES + name, TAGS + name].find((ref) => refs.has(ref));
}

/** Brings objects in, and moves the refs that follow the remote's. */
export async function download(
  repository: Repository,
  connection: Connection,
  offer: Offer,
  { remote, only, like = 'HEAD', depth, tags, onProgress }: Wanted,
): Promise<void> {
  await fetch({
    ...repository.objects.store,
    ...connection.options,
    remote,
    depth,
    ref: like,
    remoteRef: only ?? offer.head ?? [...offer.refs.keys()][0],
    singleBranch: only !== undefined,
    tags: tags ?? only?.startsWith(TAGS),
    onProgress: ({ phase, loaded, total }) => {
      connection.signal.throwIfAborted();
      if (phase === 'Resolving deltas') onProgress?.(loaded, total);
    },
  });
  repository.objects.forgetCommits();
  await repository.refs.load();
}
