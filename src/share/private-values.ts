// The values in private files that must not turn up anywhere else.
import type { Hash } from '../base/hash';
import { segmentsOf } from '../fs/paths';
import { decodeText } from '../fs/text';
import type { Snapshot } from '../fs/workspace';
import { likelySecrets, SECRET_NAME } from '../settings/private/likely-secrets';
import { Mask } from './mask';
import { isEnvFile, type PrivateFiles } from './private-files';
import type { Placing } from './timeline';

/** A larger file is data or a log. */
const MAX_FILE_BYTES = 256 * 1024;
/** They hold copies of the sources, which masking their words would spoil. */
const BUILD_FOLDERS = /^(dist|build|out|target|coverage|\.(next|nuxt|svelte-kit|turbo|cache))$/;

/** Masking these would hide nothing, and spoil every file that says them. */
const COMMONPLACE =
  /^(true|false|null|none|undefined|development|production|staging|testing|verbose|warning|default|(dis|en)abled|\d{1,5}|(https?:\/\/)?(localhost|127\.0\.0\.1|0\.0\.0\.0)(:\d+)?\/?|\$\{?\w+\}?)$/i;

/** `NAME=value`, commented out or not. A quoted value can run over several lines. */
const VARIABLE =
  /^[ \t#]*(?:export +)?([\w.-]+)[ \t]*(?:=|: )[ \t]*(?:"((?:\\.|[^"\\])*)"|'([^']*)'|`([^`]*)`|(.*))/gm;
/** A field of JSON, YAML, TOML, INI or code. */
const FIELD =
  /(?<![\w.-])([\w.-]+)["']?[ \t]*[:=][ \t]*(?:"([^"\n]*)"|'([^'\n]*)'|([^\s,;{["']+))/g;
const WORD = /[\w+/-]{12,}/g;

/** @param start The files before the conversation. What the shared ones say is no private value. */
export async function privateValues(
  hidden: PrivateFiles,
  start: readonly Placing[],
  files: Pick<Snapshot, 'read'>,
): Promise<string[]> {
  const certain = new Set<string>();
  const possible = new Set<string>();
  const seen = new Set<Hash>();
  for (const [path, entry] of hidden.versions) {
    if (entry?.kind !== 'file' || !hidden.has(path)) continue;
    const isEnv = isEnvFile(path);
    const isBulk =
      entry.size > MAX_FILE_BYTES || segmentsOf(path).some((name) => BUILD_FOLDERS.test(name));
    if (!isEnv && (isBulk || seen.has(entry.hash))) continue;
    seen.add(entry.hash);

    const text = decodeText(await files.read(entry.hash))?.text ?? '';
    for (const { value } of likelySecrets(text)) certain.add(value);
    if (isEnv) for (const value of variablesIn(text)) certain.add(value);
    for (const value of unusualIn(text)) possible.add(value);
  }

  for (const value of certain) possible.delete(value);
  const finder = new Mask(possible);
  for (const [path, entry] of start) {
    if (possible.size === 0) break;
    if (entry?.kind !== 'file' || hidden.has(path)) continue;
    const text = `${path}\n${decodeText(await files.read(entry.hash))?.text ?? ''}`;
    for (const [, value] of finder.matchesIn(text)) possible.delete(value);
  }
  return [...certain, ...possible].filter((value) => !COMMONPLACE.test(value));
}

function variablesIn(text: string): string[] {
  return [...text.matchAll(VARIABLE)].flatMap(([, name = '', double, single, backtick, bare]) => {
    const value = (double ?? single ?? backtick ?? bare?.replace(/\s+#.*/, '') ?? '').trim();
    // Readers differ on escapes, and on whether a `#` with no space before it starts a comment.
    const readings = [value, value.replace(/\\(["\\$])/g, '$1'), value.replace(/#.*/, '')];
    return readings.filter(({ length }) => length >= (SECRET_NAME.test(name) ? 4 : 6));
  });
}

/** What may be a secret in a file of any format: a named one, a random word, or a lone line. */
function unusualIn(text: string): string[] {
  const named = [...text.matchAll(FIELD)]
    .filter(([, name = '']) => SECRET_NAME.test(name))
    .map(([, , double, single, bare]) => double ?? single ?? bare ?? '');
  const random = (text.match(WORD) ?? []).filter(
    (word) => (/\d/.test(word) && /[a-z]{2}/i.test(word)) || /^[A-Z]+(-[A-Z]+)+$/.test(word),
  );
  const line = /^.{8,500}$/.exec(text.trim()) ?? [];
  return [...named, ...random, ...line].filter(({ length }) => length >= 6);
}
