import { Errors, push } from 'isomorphic-git';
import { lfsPath, pointedAt } from '../checkout/lfs';
import { fatal } from '../errors';
import type { Git } from '../git';
import { ancestorsOf, newestFirst } from '../history/ancestry';
import { fileSystemOf, GitFolder } from '../store/folder';
import type { Commit } from '../store/objects';
import { REMOTES } from '../store/refs';
import type { Oid } from '../version';
import type { Connection } from './connection';

export interface Upload {
  readonly remote: string;
  /** Absent for a deletion. */
  readonly oid: Oid | undefined;
  /** The full name of the remote's ref. */
  readonly target: string;
  /** Told where the ref stands now. Nothing is sent unless it agrees. */
  readonly approve: (old: Oid) => Promise<boolean>;
}

interface Reply {
  readonly messages: readonly string[];
  /** Why the remote refused, if it did. */
  readonly reason?: string;
}

/** Moves one ref of a remote, and sends only the objects that it is not known to have. */
export async function upload(git: Git, connection: Connection, wanted: Upload): Promise<Reply> {
  const shared = wanted.oid ? await newestShared(git, wanted.remote, wanted.oid) : [];
  const reply = await send(git, connection, wanted, shared);
  // The remote may have dropped those commits since they were fetched, or be another repository now.
  const lacksThem = shared.length > 0 && /missing|unpack/i.test(reply.reason ?? '');
  return lacksThem ? send(git, connection, wanted, []) : reply;
}

/** The commits at which the history of `oid` joins what has been fetched from the remote. */
async function newestShared(git: Git, remote: string, oid: Oid): Promise<Oid[]> {
  const tips = git.refs.list(`${REMOTES}${remote}/`).map((tip) => tip.oid);
  const fetched = await ancestorsOf(git, tips);
  const shared: Oid[] = [];
  const walk = newestFirst(git, [oid], (commit) => (fetched.has(commit.oid) ? [] : commit.parent));
  const hasLfs = git.folder.filesIn('lfs/objects').length > 0;
  for await (const commit of walk) {
    if (fetched.has(commit.oid)) shared.push(commit.oid);
    else if (hasLfs) await assertNoLfs(git, commit);
  }
  return shared;
}

/** The remote would get a pointer, and nobody could fetch what it points to. */
async function assertNoLfs(git: Git, { oid, parent }: Commit): Promise<void> {
  for (const [path, { read }] of (await git.objects.differing(parent[0], oid))[1]) {
    const content = pointedAt(await read());
    if (!content || !git.folder.has(lfsPath(content))) continue;
    throw fatal(
      `${path} is kept in Git LFS, which this git cannot upload to. Export a zip with .git, and push from there.`,
    );
  }
}

async function send(
  git: Git,
  connection: Connection,
  { remote, oid, target, approve }: Upload,
  shared: readonly Oid[],
): Promise<Reply> {
  // Once the remote has moved on, isomorphic-git would send the whole repository. It stops at shallow
  // commits and leaves out what the remote's HEAD holds, so a scratch draft tells it that way.
  const scratch = new GitFolder(git.folder);
  if (shared[0]) {
    scratch.write('shallow', `${(await git.folder.text('shallow')) ?? ''}${shared.join('\n')}\n`);
    scratch.write(`${REMOTES}${remote}/HEAD`, `${shared[0]}\n`);
  }

  const messages: string[] = [];
  try {
    await push({
      ...git.objects.store,
      ...connection.options,
      fs: fileSystemOf(scratch),
      remote,
      ref: oid ?? 'HEAD',
      remoteRef: target,
      force: true,
      delete: !oid,
      onMessage: (line) => void messages.push(connection.masked(line.trimEnd())),
      onPrePush: ({ remoteRef }) => approve(remoteRef.oid),
    });
  } catch (error) {
    if (error instanceof Errors.GitPushError) {
      const reason = error.data.result.refs[target]?.error ?? error.message;
      return { messages, reason: connection.masked(reason) };
    }
    if (!(error instanceof Errors.UserCanceledError)) throw error;
  }
  return { messages };
}
