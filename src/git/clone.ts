import { importItems, type Incoming, type Skipped } from '../archive/import';
import { assertWithinTotal } from '../archive/limits';
import { isWithin } from '../fs/paths';
import type { NewProject } from '../store/catalog';
import { EMPTY_SNAPSHOT } from '../fs/snapshot';
import { parseAddress, type Address } from './remote/address';
import { Connection, RemoteError } from './remote/connection';
import { download, offered, offerOf, type Offer } from './remote/download';
import type { GitUser } from './remote/user';
import { Repository } from './repository';
import { BRANCHES, REMOTES, shortName } from './store/refs';
import { EXECUTABLE, SUBMODULE, SYMLINK, type Oid, type Versions } from './version';

export interface CloneRequest {
  /** As it was pasted. */
  readonly address: string;
  /** A whole commit id, to check out in place of what the address names. */
  readonly commit?: Oid;
  /** The one folder to take, in place of any that the address names. */
  readonly folder?: string;
  /** Every branch and tag with all its history, rather than one commit. */
  readonly isFull?: boolean;
}

export interface CloneOptions {
  readonly user: GitUser;
  readonly signal?: AbortSignal;
  readonly onProgress?: (done: number, total: number) => void;
}

const REMOTE = 'origin';
const COMMIT_ID = /^[\da-f]{40}$/;

/** Clones into memory. One folder of a repository comes without `.git`, whose paths would not fit. */
export async function clone(
  request: CloneRequest,
  { user, signal = new AbortController().signal, onProgress }: CloneOptions,
): Promise<NewProject & { readonly skipped: readonly Skipped[] }> {
  const address = parseAddress(request.address);
  const connection = new Connection(address, user, signal);
  const offer = await offerOf(connection);
  const place = request.commit ? { ref: request.commit, folder: '' } : placeOf(address, offer);
  const { ref } = place;
  const folder = request.folder ?? place.folder;
  const branch = ref?.startsWith(BRANCHES) ? shortName(ref) : undefined;

  const cache = { packs: {}, oids: new Map() };
  const repository = new Repository({ files: EMPTY_SNAPSHOT, repository: EMPTY_SNAPSHOT, cache });
  const { refs, objects, stage } = repository;
  repository.create(branch ?? 'main');
  repository.addRemote(REMOTE, address.url);
  if (ref) {
    const wanted = request.isFull && !folder ? { tags: true } : { only: ref, depth: 1 };
    await download(repository, connection, offer, { remote: REMOTE, ...wanted, onProgress });
    const { oid } = await objects.commit(offer.refs.get(ref) ?? ref).catch(() => {
      throw new RemoteError(`${address.url} did not send ${shortName(ref)}. It may be gone.`);
    });
    refs.set(branch ? BRANCHES + branch : 'HEAD', oid);
    if (branch) repository.setUpstream(branch, `${REMOTES}${REMOTE}/${branch}`);
  }

  const usual = offer.head && `${REMOTES}${REMOTE}/${shortName(offer.head)}`;
  if (usual && refs.get(usual)) refs.point(`${REMOTES}${REMOTE}/HEAD`, usual);

  const files = await repository.headFiles();
  await stage.reset(files);
  await repository.flush();
  const { items, submodules } = await itemsIn(files, folder, signal);
  if (folder && items.length === 0)
    throw new RemoteError(`${address.url} has no folder ${folder}.`);
  const imported = await importItems(items, { signal, onProgress, keepRoot: true });
  const project = {
    name: folder.split('/').at(-1) || address.name,
    tree: imported.tree,
    contents: imported.contents,
    skipped: [...submodules, ...imported.skipped],
    origin: refs.head
      ? { url: address.url, commit: refs.head, branch, folder: folder || undefined }
      : undefined,
  };
  if (folder) return project;
  const contents = new Map([...imported.contents, ...repository.folder.changeSet().contents]);
  return { ...project, contents, repository: repository.folder.tree };
}

/** The longest start of the address's place that is a branch, a tag or a commit, and the rest. */
function placeOf({ url, place, isFile }: Address, offer: Offer): { ref?: string; folder: string } {
  if (!place) return { ref: offer.head, folder: '' };
  const names = place.split('/');
  for (let count = names.length; count > 0; count--) {
    const name = names.slice(0, count).join('/');
    const ref = name === 'HEAD' ? offer.head : COMMIT_ID.test(name) ? name : offered(offer, name);
    if (ref) return { ref, folder: isFile ? '' : names.slice(count).join('/') };
  }
  throw new RemoteError(
    `${url} has no branch or tag ${names[0] ?? ''}. A commit needs all 40 digits of its id.`,
  );
}

async function itemsIn(
  files: Versions,
  folder: string,
  signal: AbortSignal,
): Promise<{ items: Incoming[]; submodules: Skipped[] }> {
  const items: Incoming[] = [];
  const submodules: Skipped[] = [];
  let total = 0;
  for (const [whole, { mode, read }] of files) {
    if (whole === folder || !isWithin(whole, folder)) continue;
    const path = folder ? whole.slice(folder.length + 1) : whole;
    if (mode === SUBMODULE) {
      submodules.push({ path, reason: 'Submodules are not cloned' });
      // Without its folder, real git would take it for deleted.
      items.push({
        path,
        kind: 'directory',
        size: 0,
        read: () => Promise.resolve(new Uint8Array()),
      });
      continue;
    }
    signal.throwIfAborted();
    const bytes = new Uint8Array(await read());
    assertWithinTotal((total += bytes.length));
    items.push({
      path,
      kind: mode === SYMLINK ? 'symlink' : 'file',
      size: bytes.length,
      mode: mode === EXECUTABLE ? 0o755 : 0o644,
      read: () => Promise.resolve(bytes),
    });
  }
  return { items, submodules };
}
