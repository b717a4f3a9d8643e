// Reads a stranger's session, and keeps of it only what this build would itself have shared.
import { hashOf, type Bytes, type Hash } from '../base/hash';
import type { Origin } from '../store/catalog';
import type { FileEntry } from '../fs/tree';
import { carryTimeline } from './carry';
import { readSessionFile, UnreadableSession } from './format';
import { isSafePath } from './safe-paths';
import { placingsOf, type SharedSession, type Timeline } from './timeline';

const MAX_FILES = 50_000;
/** Many paths can cite one content. This is as much as a project may be. */
const MAX_TREE_BYTES = 1024 * 1024 * 1024;
const MAX_STEPS = 50_000;
const MAX_NAME_LENGTH = 100;

export interface OpenedSession {
  readonly session: SharedSession;
  readonly contents: ReadonlyMap<Hash, Bytes>;
}

export async function openSession(file: Blob): Promise<OpenedSession> {
  const unpacked = await readSessionFile(file);
  const contents = new Map<Hash, Bytes>();
  const files = new Map<string, Pick<FileEntry, 'hash' | 'size'>>();
  for (const [key, bytes] of unpacked.contents) {
    const hash = hashOf(bytes);
    contents.set(hash, bytes);
    files.set(key, { hash, size: bytes.length });
  }

  const timeline = carryTimeline(unpacked.session, {
    text: (text) => text,
    admits: () => true,
    withholds: () => undefined,
    file({ hash: key, mode }) {
      const found = files.get(key);
      if (!found) throw new UnreadableSession('corrupt');
      return { kind: 'file', ...found, mode };
    },
  });
  if (isOversized(timeline)) throw new UnreadableSession('oversized');

  const { name, scope, scripted, origin, leftOut } = unpacked.session;
  const session = {
    ...timeline,
    name: name.trim().slice(0, MAX_NAME_LENGTH) || 'session',
    scope,
    scripted,
    leftOut: leftOut && { ...leftOut, paths: leftOut.paths.filter(isSafePath) },
    origin: scope === 'changes' && origin ? plainOrigin(origin) : undefined,
  };
  return { session, contents };
}

export function isOversized(timeline: Timeline): boolean {
  const largest = new Map<string, number>();
  for (const [path, entry] of placingsOf(timeline)) {
    if (!entry || entry.kind === 'directory') continue;
    largest.set(path, Math.max(largest.get(path) ?? 0, entry.kind === 'file' ? entry.size : 0));
  }
  const bytes = [...largest.values()].reduce((sum, size) => sum + size, 0);
  return largest.size > MAX_FILES || bytes > MAX_TREE_BYTES || timeline.steps.length > MAX_STEPS;
}

/** A web address with no credentials in it, and a whole commit id; or nothing. */
export function plainOrigin({ url, commit, folder }: Origin): Origin | undefined {
  if (!URL.canParse(url) || !/^[\da-f]{40}$/.test(commit)) return undefined;
  const { protocol, origin, pathname } = new URL(url);
  if (!/^https?:$/.test(protocol) || (folder && !isSafePath(folder))) return undefined;
  return { url: origin + pathname, commit, folder };
}
