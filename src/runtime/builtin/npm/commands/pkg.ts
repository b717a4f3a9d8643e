// `npm pkg`: reads and changes the fields of a `package.json`.
import { z } from 'zod';
import type { Command, Context } from '../context';
import { NpmError, unsupported } from '../errors';
import { readJson, writeJson } from '../files';
import { manifestPath } from '../manifest';
import { requireProject, selectPackages } from '../project';

export type Json = z.infer<ReturnType<typeof z.json>>;

const USAGE = 'Usage: npm pkg get [<key>…], set <key>=<value>…, or delete <key>…';

export const pkg: Command = (context, [action, ...words]) => {
  const { fs, print } = context.host;
  const project = requireProject(context);
  const packages = selectPackages(context, project);
  const read = (folder: string): Json => readJson(fs, manifestPath(folder), z.json());

  if (action === 'get') {
    const results = packages.map(({ name, folder }) => [name, query(read(folder), words)] as const);
    const byName = context.options.isOn('workspaces') || context.options.get('workspace');
    const result = byName ? Object.fromEntries(results) : results[0]?.[1];
    print('stdout', `${JSON.stringify(result, null, 2)}\n`);
    return 0;
  }
  if (action === 'fix') throw unsupported('`npm pkg fix`');
  if ((action !== 'set' && action !== 'delete') || words.length === 0) {
    throw new NpmError('EUSAGE', USAGE);
  }
  for (const { folder } of packages) {
    const change = (json: Json, word: string): Json =>
      action === 'set' ? assign(context, json, word) : without(json, keysOf(word));
    writeJson(fs, manifestPath(folder), words.reduce(change, read(folder)));
  }
  return 0;
};

/** `a.b[0][c.d]` gives `a`, `b`, `0` and `c.d`. Empty brackets give `''`, the end of a list. */
function keysOf(path: string): string[] {
  return [...path.matchAll(/\[([^\]]*)\]|[^.[]+/g)].map(([whole, inner]) => inner ?? whole);
}

function childOf(json: Json | undefined, key: string): Json | undefined {
  if (typeof json !== 'object' || json === null || !Object.hasOwn(json, key)) return undefined;
  return Array.isArray(json) ? json[Number(key)] : json[key];
}

/** One path gives its value. Several, or one that goes through a list, give an object by path. */
function query(json: Json, paths: readonly string[]): Json {
  if (paths.length === 0) return json;
  const found = paths.flatMap((path) => valuesOf(json, path));
  const [first] = found;
  return paths.length === 1 && first && first[0] === paths[0]
    ? first[1]
    : Object.fromEntries(found);
}

/** Each value that a path leads to, with a path that leads only to it. */
export function valuesOf(json: Json, path: string): [string, Json][] {
  return valuesAt(json, keysOf(path), '', path);
}

function valuesAt(
  json: Json | undefined,
  keys: string[],
  at: string,
  label: string,
): [string, Json][] {
  const [key, ...rest] = keys;
  if (json === undefined) return [];
  if (key === undefined) return [[label, json]];
  if (!Array.isArray(json) || /^\d+$/.test(key)) {
    return valuesAt(childOf(json, key), rest, at ? `${at}.${key}` : key, label);
  }
  return json.flatMap((item, index) =>
    valuesAt(item, keys, `${at}[${index}]`, `${at}[${index}].${keys.join('.')}`),
  );
}

function assign({ options }: Context, json: Json, word: string): Json {
  const [path, text] = word.split(/=(.*)/s);
  if (!path || !text) throw new NpmError('EUSAGE', USAGE);
  return withValue(json, keysOf(path), options.isOn('json') ? parse(text) : text, path);
}

function parse(text: string): Json {
  try {
    return z.json().parse(JSON.parse(text));
  } catch {
    throw new NpmError('EJSONPARSE', `${text} is not JSON. Drop --json to set it as a string.`);
  }
}

function withValue(json: Json | undefined, keys: string[], value: Json, path: string): Json {
  const [key, ...rest] = keys;
  if (key === undefined) return value;
  const isIndex = /^\d*$/.test(key);
  const parent = json ?? (isIndex ? [] : {});
  const child = withValue(childOf(parent, key), rest, value, path);
  if (Array.isArray(parent) && isIndex) {
    return parent.toSpliced(key === '' ? parent.length : Number(key), 1, child);
  }
  if (typeof parent === 'object' && !Array.isArray(parent)) return { ...parent, [key]: child };
  throw new NpmError('EOVERRIDEVALUE', `Cannot set ${path}: what would hold it is not an object.`);
}

function without(json: Json, [key = '', ...rest]: string[]): Json {
  const child = childOf(json, key);
  if (child === undefined || typeof json !== 'object' || json === null) return json;
  if (rest.length > 0) return withValue(json, [key], without(child, rest), key);
  if (Array.isArray(json)) return json.toSpliced(Number(key), 1);
  return Object.fromEntries(Object.entries(json).filter(([name]) => name !== key));
}
