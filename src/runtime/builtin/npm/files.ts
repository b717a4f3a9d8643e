import { parseSyml } from '@yarnpkg/parsers';
import { dirname } from 'pathe';
import { z } from 'zod';
import { messageOf } from '../../../base/errors';
import { NpmError } from './errors';
import type { FileSystem } from './host';

/** The text of a file, without its byte-order mark. */
export function readText(fs: FileSystem, path: string): string {
  return new TextDecoder().decode(fs.readFileSync(path));
}

export function readJson<Value>(fs: FileSystem, path: string, schema: z.ZodType<Value>): Value {
  return readWith(JSON.parse, 'EJSONPARSE', fs, path, schema);
}

/**
 * Reads YAML, or the format of Yarn 1's lock file, with each scalar as a string. Of several
 * documents the last counts: pnpm puts what it needs for itself in one before it.
 */
export function readYaml<Value>(fs: FileSystem, path: string, schema: z.ZodType<Value>): Value {
  const parse = (text: string): unknown => parseSyml(text.split(/^---\s*$/m).at(-1) ?? '');
  return readWith(parse, 'EYAMLPARSE', fs, path, schema);
}

function readWith<Value>(
  parse: (text: string) => unknown,
  code: string,
  fs: FileSystem,
  path: string,
  schema: z.ZodType<Value>,
): Value {
  const text = readText(fs, path);
  try {
    return schema.parse(parse(text));
  } catch (error) {
    const cause = error instanceof z.ZodError ? z.prettifyError(error) : messageOf(error);
    throw new NpmError(code, `${path} is not valid. Correct it and try again.\n${cause}`);
  }
}

/** Writes JSON with the byte-order mark, indent and line endings of the file that it replaces. */
export function writeJson(fs: FileSystem, path: string, value: unknown): void {
  const decoder = new TextDecoder('utf-8', { ignoreBOM: true });
  const old = fs.existsSync(path) ? decoder.decode(fs.readFileSync(path)) : '';
  const mark = old.startsWith('\uFEFF') ? '\uFEFF' : '';
  const indent = /^[ \t]+(?=")/m.exec(old)?.[0] ?? '  ';
  const newline = old.includes('\r\n') ? '\r\n' : '\n';
  const text = mark + `${JSON.stringify(value, null, indent)}\n`.replaceAll('\n', newline);
  if (text !== old) fs.writeFileSync(path, text);
}

export function isFolder(fs: FileSystem, path: string): boolean {
  return fs.existsSync(path) && fs.statSync(path).isDirectory();
}

/** The names in a folder, in order. A folder that does not exist has none. */
export function namesIn(fs: FileSystem, folder: string): string[] {
  return isFolder(fs, folder) ? fs.readdirSync(folder).sort() : [];
}

export function makeFolder(fs: FileSystem, folder: string): void {
  fs.mkdirSync(folder, { recursive: true });
}

export function remove(fs: FileSystem, path: string): void {
  fs.rmSync(path, { recursive: true, force: true });
}

/** `folder`, then each folder above it. */
export function upwardsFrom(folder: string): string[] {
  const parent = dirname(folder);
  return parent === folder ? [folder] : [folder, ...upwardsFrom(parent)];
}

/** An object with its keys in the order in which npm writes them. */
export function sortedByKey<Value>(entries: Iterable<[string, Value]>): Record<string, Value> {
  return Object.fromEntries([...entries].sort(([a], [b]) => a.localeCompare(b, 'en')));
}
