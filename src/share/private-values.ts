// The values in private files that must not turn up anywhere else.
import type { Hash } from '../base/hash';
import { nameOf, segmentsOf } from '../fs/paths';
import { decodeText } from '../fs/text';
import type { Snapshot } from '../fs/snapshot';
import { Mask } from '../settings/private/mask';
import { readSettings } from '../settings/private/read-settings';
import { MAX_SETTINGS_BYTES } from '../settings/private/secret-files';
import {
  isSecretName,
  isStandIn,
  randomWords,
  type Secret,
} from '../settings/private/secret-values';
import type { PrivateFiles } from './private-files';
import type { Placing } from './timeline';

/** They hold copies of the sources, which masking their words would spoil. */
const BUILD_FOLDERS = /^(dist|build|out|target|coverage|\.(next|nuxt|svelte-kit|turbo|cache))$/;
/** A string that code gives a name. */
const NAMED_STRING = /(?<![\w.-])([\w.-]+)["']?[ \t]*[:=][ \t]*(["'`])(.{6,500}?)\2/g;

/**
 * Those of the files of secrets, and what may be one in a file that is only git-ignored.
 *
 * @param start The files before the conversation. What the shared ones say is no such guess.
 */
export async function privateValues(
  hidden: PrivateFiles,
  start: readonly Placing[],
  files: Pick<Snapshot, 'read'>,
): Promise<Secret[]> {
  const guesses = new Map<string, Secret>();
  const seen = new Set<Hash>();
  for (const [path, entry] of hidden.versions) {
    if (entry?.kind !== 'file' || !hidden.has(path) || hidden.secretFiles.has(path)) continue;
    const isBulk =
      entry.size > MAX_SETTINGS_BYTES || segmentsOf(path).some((name) => BUILD_FOLDERS.test(name));
    if (isBulk || seen.has(entry.hash)) continue;
    seen.add(entry.hash);

    const bytes = await files.read(entry.hash);
    const text = decodeText(bytes)?.text;
    if (text === undefined) continue;
    const unusual = unusualIn(text).map((value) => ({ name: `A value from ${path}`, value }));
    for (const guess of [...unusual, ...readSettings(nameOf(path), bytes).secrets]) {
      guesses.set(guess.value, guess);
    }
  }

  const finder = new Mask(guesses.values());
  for (const [path, entry] of start) {
    if (guesses.size === 0) break;
    if (entry?.kind !== 'file' || hidden.has(path)) continue;
    const text = `${path}\n${decodeText(await files.read(entry.hash))?.text ?? ''}`;
    for (const { secret } of finder.matchesIn(text)) guesses.delete(secret.value);
  }
  return [...hidden.secretFiles.secrets, ...guesses.values()];
}

/** What may be a secret in a file of any format: a named string, a random word, or a lone line. */
function unusualIn(text: string): string[] {
  const named = [...text.matchAll(NAMED_STRING)]
    .filter(([, name = '']) => isSecretName(name))
    .map(([, , , value = '']) => value);
  const codes = text.match(/(?<![\w-])(?=[A-Z-]{12})[A-Z]+(-[A-Z]+)+(?![\w-])/g) ?? [];
  const line = /^.{8,500}$/.exec(text.trim()) ?? [];
  return [...named, ...randomWords(text), ...codes, ...line].filter((value) => !isStandIn(value));
}
