// Makes a session file of a conversation, less all that must not leave this browser.
import type { Bytes, Hash } from '../base/hash';
import type { ProjectRecord } from '../store/catalog';
import { decodeText } from '../fs/text';
import type { Snapshot } from '../fs/workspace';
import type { SessionEvent } from '../session/events';
import { callsOf } from '../session/views/results';
import { carryTimeline } from './carry';
import { MAX_INFLATED_BYTES, tooLargeToShare, writeParcel, type Parcel } from './format';
import { likelySecrets } from '../settings/private/likely-secrets';
import { fragmentOf, MAX_LINK_LENGTH, SESSION_EXTENSION } from './link';
import { Mask } from './mask';
import { isOversized, plainOrigin } from './open';
import { PrivateFiles, type Background } from './private-files';
import { privateValues } from './private-values';
import { repeatedSecrets } from './repeated';
import { isSafeLink, isSafePath } from './safe-paths';
import { placingsOf, type ShareScope, type Timeline } from './timeline';
import { changedOnly, traceFiles, type KeptTrees } from './trace';
import { withheldCalls } from './withheld-calls';

export interface ShareOptions {
  readonly scope: ShareScope;
  /** Whether git-ignored and `.env` files go too. */
  readonly includePrivate: boolean;
  /** Whether what is flagged is also masked. */
  readonly maskFlagged: boolean;
}

/** A likely secret that is still in the session. */
export interface Flag {
  readonly kind: string;
  /** Its first characters. */
  readonly start: string;
  /** `path:line`, or `null` in the conversation. */
  readonly place: string | null;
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
  /** The files in which a value was masked. */
  readonly masked: readonly string[];
  readonly flags: readonly Flag[];
}

export interface Shareable extends Background {
  readonly branch: readonly SessionEvent[];
  readonly project: KeptTrees &
    Snapshot & { readonly record: Omit<ProjectRecord, 'id' | 'tree' | 'changedAt'> };
  /** The user's keys and tokens, to be masked wherever they were pasted. */
  readonly credentials: readonly string[];
}

const FLAG_START_LENGTH = 4;

export async function packSession(
  { branch, project, credentials, ...background }: Shareable,
  { scope, includePrivate, maskFlagged }: ShareOptions,
): Promise<PackedSession> {
  const { record } = project;
  const whole = traceFiles(branch, project);
  const origin = scope === 'changes' && record.origin ? plainOrigin(record.origin) : undefined;
  const cloned = origin && record.imported ? project.treeAt(record.imported) : undefined;
  const timeline = scope === 'full' ? whole : changedOnly(whole, cloned);

  const hidden = includePrivate ? null : await PrivateFiles.of(whole, project, background);
  const known = [
    ...credentials,
    ...repeatedSecrets(branch),
    ...(hidden ? await privateValues(hidden, whole.start, project) : []),
  ];
  const withheld = withheldCalls(branch, hidden);
  const admits = (path: string): boolean => !hidden?.has(path);
  const scrubWith = (values: readonly string[]): Promise<Scrubbed> =>
    scrub(timeline, project, { mask: new Mask(values), admits, withheld });

  const first = await scrubWith(known);
  // Masked by its value, a secret also goes from the places where nothing marks it as one.
  const scrubbed = maskFlagged ? await scrubWith([...known, ...first.flags.keys()]) : first;

  const name = new Mask(known).text(record.name);
  const blob = await writeParcel({
    session: { name, scope, scripted: record.isTour, origin, ...scrubbed.timeline },
    contents: scrubbed.contents,
  });
  const fitsLink = (blob.size * 4) / 3 < MAX_LINK_LENGTH;
  return {
    file: new File([blob], name + SESSION_EXTENSION, { type: 'application/octet-stream' }),
    fragment: fitsLink ? fragmentOf(new Uint8Array(await blob.arrayBuffer())) : null,
    messages: branch.filter((event) => event.type === 'user-message').length,
    files: filesIn(scrubbed.timeline, () => true).length,
    repository: origin?.url,
    leftOut: filesIn(
      timeline,
      (path, target) => !admits(path) || !isSafePath(path) || !isSafeLink(path, target ?? '.'),
    ),
    withheldCalls: branch.flatMap(callsOf).filter(({ id }) => withheld.has(id)).length,
    masked: scrubbed.masked,
    flags: [...first.flags.values()],
  };
}

interface Secrecy {
  readonly mask: Mask;
  readonly admits: (path: string) => boolean;
  readonly withheld: ReadonlyMap<string, string>;
}

interface Scrubbed extends Pick<Parcel, 'contents'> {
  readonly timeline: Timeline;
  readonly masked: readonly string[];
  /** By the secret itself. */
  readonly flags: ReadonlyMap<string, Flag>;
}

async function scrub(
  original: Timeline,
  files: Snapshot,
  { mask, admits, withheld }: Secrecy,
): Promise<Scrubbed> {
  const flags = new Map<string, Flag>();
  function flag(text: string, path?: string): void {
    for (const { kind, value, index } of likelySecrets(text)) {
      if (flags.get(value)?.place) continue;
      const place = path ? `${path}:${text.slice(0, index).split('\n').length}` : null;
      flags.set(value, { kind, start: value.trim().slice(0, FLAG_START_LENGTH), place });
    }
  }

  // A hash would let anyone test a guess at a masked value, so none is shared.
  const cited = new Map<Hash, { key: string; size: number; path: string }>();
  const timeline = carryTimeline(original, {
    admits,
    withholds: (id) => withheld.get(id),
    text(text) {
      const masked = mask.text(text);
      flag(masked);
      return masked;
    },
    file({ hash, size, mode }, path) {
      const content = cited.get(hash) ?? { key: cited.size.toString(36), size, path };
      cited.set(hash, content);
      return { kind: 'file', hash: content.key, size: 0, mode };
    },
  });
  const size = [...cited.values()].reduce((sum, content) => sum + content.size, 0);
  if (size > MAX_INFLATED_BYTES || isOversized(timeline)) throw tooLargeToShare();

  const contents = new Map<string, Bytes>();
  const masked = new Set<string>();
  // Side by side, the versions of a file compress to little more than one.
  for (const [hash, { key, path }] of [...cited].sort(([, a], [, b]) =>
    a.path < b.path ? -1 : 1,
  )) {
    const bytes = await files.read(hash);
    const shared = mask.bytes(bytes);
    if (shared !== bytes) masked.add(path);
    flag(decodeText(shared)?.text ?? '', path);
    contents.set(key, shared);
  }
  return { timeline, contents, masked: [...masked], flags };
}

/** The files and symlinks that ever stand in a timeline, and that `wanted` picks. */
function filesIn(timeline: Timeline, wanted: (path: string, target?: string) => boolean): string[] {
  const paths = placingsOf(timeline).flatMap(([path, entry]) => {
    if (!entry || entry.kind === 'directory') return [];
    return wanted(path, entry.kind === 'symlink' ? entry.target : undefined) ? path : [];
  });
  return [...new Set(paths)].sort();
}
