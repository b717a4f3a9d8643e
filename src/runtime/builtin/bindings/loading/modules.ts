// What Node's loaders ask of its native half: `package.json` files, and a module's export names.
import { statusOf } from '../../errno';
import type { System } from '../../process/system';
import { codedError, isObject, noop } from '../../process/values';

/** A manifest as the library takes it. The maps are left as JSON until they are needed. */
type Manifest = [
  name: unknown,
  main: unknown,
  type: string,
  imports: string | undefined,
  exports: string | undefined,
  path: string,
];

/** What is tried after a package's `main`, and then without it. The library has the same list. */
const AFTER_MAIN = ['', '.js', '.json', '.node', '/index.js', '/index.json', '/index.node'];
const WITHOUT_MAIN = ['index.js', 'index.json', 'index.node'];

export function modulesBinding({ kernel, lookups, node }: System): object {
  const manifests = new Map<string, Manifest | undefined>();
  const pathOf = (place: string): string =>
    place.startsWith('file:') ? node.require('internal/url').fileURLToPath(place) : place;

  function read(path: string, base?: string, specifier?: string): Manifest | undefined {
    const known = manifests.get(path);
    if (known) return known;
    let text: string | undefined;
    // One that is missing is looked for again: a program may be about to install it.
    if (lookups.probe(path) === 'file')
      statusOf(() => (text = new TextDecoder().decode(kernel.call('readFile', path, 0))));
    if (text === undefined) return undefined;
    const manifest = parseManifest(text, path);
    if (manifest) return manifests.set(path, manifest).get(path);
    const context = base && specifier ? ` while importing "${specifier}" from ${pathOf(base)}` : '';
    throw codedError('ERR_INVALID_PACKAGE_CONFIG', `Invalid package config ${path}${context}.`);
  }

  /** The manifest of the package that a path is in, or the last place where one was looked for. */
  function nearest(path: string): Manifest | string {
    let candidate = '/package.json';
    for (let end = path.lastIndexOf('/'); end >= 0; end = end && path.lastIndexOf('/', end - 1)) {
      candidate = `${path.slice(0, end)}/package.json`;
      if (candidate.endsWith('/node_modules/package.json')) break;
      const manifest = read(candidate);
      if (manifest) return manifest;
      if (end === 0) break;
    }
    return candidate;
  }

  function nearestManifest(place: string): Manifest | undefined {
    const found = nearest(pathOf(place));
    return typeof found === 'string' ? undefined : found;
  }

  function typeOf(place: string): string | undefined {
    const type = nearestManifest(place)?.[2];
    return type === 'none' ? undefined : type;
  }

  const DISABLED = 3;
  return {
    readPackageJSON: (path: string, _isModule: boolean, base?: string, specifier?: string) =>
      read(path, base, specifier),
    getNearestParentPackageJSON: nearestManifest,
    getNearestParentPackageJSONType: typeOf,
    getPackageScopeConfig: (url: string) => nearest(pathOf(url)),
    getPackageType: typeOf,
    setLazyPathHelpers(meta: object, url: string) {
      const filename = pathOf(url);
      Object.assign(meta, { dirname: node.require('path').dirname(filename), filename });
    },
    enableCompileCache: () => [DISABLED],
    getCompileCacheDir: noop,
    getCompileCacheEntry: noop,
    saveCompileCacheEntry: noop,
    flushCompileCache: noop,
  };
}

function parseManifest(text: string, path: string): Manifest | undefined {
  let parsed: unknown;
  try {
    parsed = JSON.parse(text);
  } catch {
    return undefined;
  }
  if (!isObject(parsed)) return undefined;
  const field = (name: string): unknown => Reflect.get(parsed, name);
  const string = (name: string): string | undefined => {
    const value = field(name);
    return typeof value === 'string' ? value : undefined;
  };
  const map = (name: string): string | undefined =>
    isObject(field(name)) ? JSON.stringify(field(name)) : string(name);
  const type = ['module', 'commonjs'].find((known) => known === field('type')) ?? 'none';
  return [string('name'), string('main'), type, map('imports'), map('exports'), path];
}

/** Finds the entry of a package that has no `exports`, and gives its place in the lists above. */
export function mainResolver({ lookups, node }: System) {
  return (folder: string, main: string | undefined, base: string | undefined): number => {
    const resolve = (...parts: string[]): string => node.require('path').resolve(...parts);
    const candidates = [
      ...AFTER_MAIN.map((ending) => main !== undefined && resolve(folder, main) + ending),
      ...WITHOUT_MAIN.map((name) => resolve(folder, name)),
    ];
    const found = candidates.findIndex((path) => path && lookups.probe(path) === 'file');
    if (found >= 0) return found;
    const from = base ? node.require('internal/url').fileURLToPath(base) : '<base unknown>';
    const message = `Cannot find package '${resolve(folder, main ?? 'index.js')}' imported from ${from}`;
    throw codedError('ERR_MODULE_NOT_FOUND', message);
  };
}

export function cjsLexerBinding({ scripts }: System): object {
  return {
    parse(source: string | undefined) {
      const { exports, reexports } = scripts.exportsOf(source ?? '');
      return [new Set(exports), reexports];
    },
  };
}
