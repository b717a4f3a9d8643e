// Searches all that a link would hold for secrets, before any of it is packed.
import type { Bytes } from '../base/hash';
import { decodeText } from '../fs/text';
import type { Snapshot } from '../fs/snapshot';
import { recogniserOf, type Fingerprint } from '../settings/private/fingerprints';
import { Mask } from '../settings/private/mask';
import { isSecretByName } from '../settings/private/secret-files';
import { likelySecrets, type Secret } from '../settings/private/secret-values';

/** The user's own keys and tokens. */
export interface Credentials {
  readonly current: readonly string[];
  /** Of all that Settings has ever had. */
  readonly former: readonly Fingerprint[];
}

/** All that would be shared, were no secret in it. */
export interface Outgoing {
  readonly texts: readonly string[];
  /** Every version of every path. A symlink's content is its target. */
  readonly files: readonly { path: string; hash?: string; target?: string }[];
}

/** A secret as its sender is shown it. */
export interface Flag {
  /** Its variable's name, or what it looks like. */
  readonly kind: string;
  /** The first characters of a long one. */
  readonly start: string;
}

export interface FlaggedFile extends Flag {
  readonly path: string;
  /** `null` if the secret is in its name. */
  readonly line: number | null;
}

export interface Findings {
  /** Known to be secrets. */
  readonly certain: readonly Secret[];
  /** Only their look speaks for these. */
  readonly likely: readonly Secret[];
  /** Those of `likely` that the conversation holds. */
  readonly flags: readonly Flag[];
  readonly files: readonly FlaggedFile[];
}

const OWN_KEY = 'A key from your Settings';
const FLAG_START_LENGTH = 4;

export async function findSecrets(
  outgoing: Outgoing,
  project: Pick<Snapshot, 'read'>,
  known: readonly Secret[],
  credentials: Credentials,
): Promise<Findings> {
  const textOf = async ({ hash, target = '' }: Outgoing['files'][number]): Promise<string> =>
    hash === undefined ? target : searchable(await project.read(hash));
  const keys = new Set(credentials.current);
  const looks = new Map<string, Secret>();
  const recognise = recogniserOf(credentials.former);
  function search(text: string): void {
    for (const key of recognise(text)) keys.add(key);
    for (const secret of likelySecrets(text)) looks.set(secret.value, secret);
  }
  const conversation = outgoing.texts.join('\n\0');
  search(conversation);
  for (const file of outgoing.files) search(await textOf(file));

  const certain = [...[...keys].map((value) => ({ name: OWN_KEY, value })), ...known];
  const certainMask = new Mask(certain);
  const likely = [...looks.values()].filter(({ value }) => certainMask.text(value) !== '[masked]');
  const said = new Set(new Mask(likely).matchesIn(conversation).map(({ secret }) => secret));

  // Found by its value, a secret is also found where nothing marks it as one.
  const mask = new Mask([...certain, ...likely]);
  const files = new Map<string, FlaggedFile>();
  for (const file of certain.length + likely.length > 0 ? outgoing.files : []) {
    const { path } = file;
    const text = `${path}\n${await textOf(file)}`;
    // A file of secrets is here only because its sender asked for that.
    const [match] = (isSecretByName(path) ? certainMask : mask).matchesIn(text);
    if (!match) continue;
    const line = text.slice(0, match.start).split('\n').length - 1;
    files.set(path, { ...flagOf(match.secret), path, line: line || null });
  }
  return { certain, likely, flags: [...said].map(flagOf), files: [...files.values()] };
}

function flagOf({ name, value }: Secret): Flag {
  const isLong = value.length >= FLAG_START_LENGTH * 3;
  return { kind: name, start: isLong ? value.slice(0, FLAG_START_LENGTH) : '' };
}

/** Without its zeros, a binary file shows the text that it holds in UTF-16 too. */
function searchable(bytes: Bytes): string {
  return decodeText(bytes)?.text ?? new TextDecoder('latin1').decode(bytes).replaceAll('\0', '');
}
