// Makes a session file of a conversation, less all that must not leave this browser.
import type { Bytes, Hash } from '../base/hash';
import type { ProjectRecord } from '../store/catalog';
import type { Snapshot } from '../fs/snapshot';
import type { SessionEvent } from '../session/events';
import { callsOf } from '../session/views/results';
import { Mask } from '../settings/private/mask';
import { carryTimeline, type Filter } from './carry';
import {
  findSecrets,
  type Outgoing,
  type Credentials,
  type Flag,
  type FlaggedFile,
} from './find-secrets';
import { MAX_INFLATED_BYTES, tooLargeToShare, writeSessionFile, type SessionFile } from './format';
import { fragmentOf, MAX_LINK_LENGTH, SESSION_EXTENSION } from './link';
import { isOversized, plainOrigin } from './open';
import { PrivateFiles, type Background } from './private-files';
import { privateValues } from './private-values';
import { isSafeLink, isSafePath } from './safe-paths';
import { placingsOf, type ShareScope, type Timeline } from './timeline';
import { changedOnly, traceFiles, type KeptTrees } from './trace';
import { withheldCalls } from './withheld-calls';

export interface ShareOptions {
  readonly scope: ShareScope;
  /** Whether git-ignored files and the files of secrets go too. */
  readonly includePrivate: boolean;
  /** Whether what only looks like a secret stays readable in the conversation. */
  readonly showFlagged: boolean;
  /** The flagged files that go all the same, as they are. */
  readonly includeFlagged: readonly string[];
}

/** A session file, and all that its sender should know before sending it. */
export interface PackedSession {
  readonly file: File;
  /** `null` if no browser would open a link so long. */
  readonly fragment: string | null;
  readonly messages: number;
  readonly files: number;
  /** The repository that it names. */
  readonly repository?: string;
  /** The files that stay behind. */
  readonly leftOut: readonly string[];
  readonly withheldCalls: number;
  /** What looks like a secret in the conversation. */
  readonly flags: readonly Flag[];
  /** The files that hold a secret, whether or not the sender has chosen to include them. */
  readonly flaggedFiles: readonly FlaggedFile[];
}

export interface Shareable extends Background {
  readonly branch: readonly SessionEvent[];
  readonly project: KeptTrees &
    Snapshot & { readonly record: Omit<ProjectRecord, 'id' | 'tree' | 'changedAt'> };
  readonly credentials: Credentials;
}

export async function packSession(
  { branch, project, credentials, ...background }: Shareable,
  { scope, includePrivate, showFlagged, includeFlagged }: ShareOptions,
): Promise<PackedSession> {
  const { record } = project;
  const whole = traceFiles(branch, project);
  const origin = scope === 'changes' && record.origin ? plainOrigin(record.origin) : undefined;
  const cloned = origin ? project.treeAt(record.imported) : undefined;
  const timeline = scope === 'full' ? whole : changedOnly(whole, cloned);

  const hidden = includePrivate ? null : await PrivateFiles.of(whole, project, background);
  const withheld = withheldCalls(branch, hidden);
  const withholds = (id: string): string | undefined => withheld.get(id);
  const isPublic = (path: string): boolean => !hidden?.has(path);
  const known = hidden ? await privateValues(hidden, whole.start, project) : [];
  const outgoing = outgoingOf(timeline, { admits: isPublic, withholds });
  const found = await findSecrets(outgoing, project, known, credentials);

  const secrets = new Mask([...found.certain, ...found.likely]);
  const flagged = new Set(found.files.map(({ path }) => path));
  const admits = (path: string, target = ''): boolean =>
    isPublic(path) &&
    (includeFlagged.includes(path) ||
      (!flagged.has(path) && secrets.matchesIn(`${path}\n${target}`).length === 0));
  const mask = new Mask([
    ...found.certain,
    ...(showFlagged ? [] : found.likely),
    ...repeatedIn(branch).map((value) => ({ name: '', value })),
  ]);
  const text = (said: string): string => mask.text(said);
  const shared = await load(timeline, project, { text, admits, withholds });

  const leftOut = filesIn(
    timeline,
    (path, target) => !admits(path) || !isSafePath(path) || !isSafeLink(path, target ?? '.'),
  );
  const canBeNamed = (path: string): boolean =>
    (flagged.has(path) || (hidden?.secretFiles.has(path) ?? false)) && text(path) === path;
  const name = text(record.name);
  const blob = await writeSessionFile({
    session: {
      name,
      scope,
      scripted: record.isTour,
      origin,
      ...(leftOut.length > 0 && {
        leftOut: { count: leftOut.length, paths: leftOut.filter(canBeNamed) },
      }),
      ...shared.timeline,
    },
    contents: shared.contents,
  });
  const fitsLink = (blob.size * 4) / 3 < MAX_LINK_LENGTH;
  return {
    file: new File([blob], name + SESSION_EXTENSION, { type: 'application/octet-stream' }),
    fragment: fitsLink ? fragmentOf(new Uint8Array(await blob.arrayBuffer())) : null,
    messages: branch.filter((event) => event.type === 'user-message').length,
    files: filesIn(shared.timeline, () => true).length,
    repository: origin?.url,
    leftOut,
    withheldCalls: branch.flatMap(callsOf).filter(({ id }) => withheld.has(id)).length,
    flags: found.flags,
    flaggedFiles: found.files,
  };
}

/** What stays out of its own event, and that a result may repeat: rules, and providers' errors. */
function repeatedIn(events: readonly SessionEvent[]): string[] {
  return events.flatMap((event) => {
    if (event.type === 'subagent-ended' && event.reason === 'failed') return event.message ?? [];
    // As a refusal quotes it. Without the brackets, it might be a phrase of the project's own.
    return event.type === 'decision' && event.by === 'rule' ? `(${event.detail ?? ''})` : [];
  });
}

/** Copies the timeline only to note what would be shared. */
function outgoingOf(timeline: Timeline, filter: Pick<Filter, 'admits' | 'withholds'>): Outgoing {
  const texts: string[] = [];
  const files = new Map<string, Outgoing['files'][number]>();
  const sizes = new Map<Hash, number>();
  const copy = carryTimeline(timeline, {
    ...filter,
    text(text) {
      texts.push(text);
      return text;
    },
    file(entry, path) {
      files.set(entry.hash + path, { path, hash: entry.hash });
      sizes.set(entry.hash, entry.size);
      return entry;
    },
  });
  const size = [...sizes.values()].reduce((sum, each) => sum + each, 0);
  if (size > MAX_INFLATED_BYTES || isOversized(copy)) throw tooLargeToShare();
  const links = placingsOf(copy).flatMap(([path, entry]) =>
    entry?.kind === 'symlink' ? [{ path, target: entry.target }] : [],
  );
  return { texts, files: [...files.values(), ...links] };
}

async function load(
  original: Timeline,
  files: Snapshot,
  filter: Omit<Filter, 'file'>,
): Promise<Pick<SessionFile, 'contents'> & { readonly timeline: Timeline }> {
  // A short key in place of each hash keeps the link short.
  const cited = new Map<Hash, { key: string; path: string }>();
  const timeline = carryTimeline(original, {
    ...filter,
    file({ hash, mode }, path) {
      const content = cited.get(hash) ?? { key: cited.size.toString(36), path };
      cited.set(hash, content);
      return { kind: 'file', hash: content.key, size: 0, mode };
    },
  });
  const contents = new Map<string, Bytes>();
  // Side by side, the versions of a file compress to little more than one.
  for (const [hash, { key }] of [...cited].sort(([, a], [, b]) => (a.path < b.path ? -1 : 1))) {
    contents.set(key, await files.read(hash));
  }
  return { timeline, contents };
}

/** The files and symlinks that ever stand in a timeline, and that `wanted` picks. */
function filesIn(timeline: Timeline, wanted: (path: string, target?: string) => boolean): string[] {
  const paths = placingsOf(timeline).flatMap(([path, entry]) => {
    if (!entry || entry.kind === 'directory') return [];
    return wanted(path, entry.kind === 'symlink' ? entry.target : undefined) ? path : [];
  });
  return [...new Set(paths)].sort();
}
