// Packages with native code, which a browser cannot run, and the WebAssembly builds that serve for them.
import semver from 'semver';
import { NpmError } from '../errors';
import type { Entry } from '../graph/entry';
import { nameAt } from '../graph/graph';
import type { Catalogue, Release } from '../registry/catalogue';

interface Build {
  readonly name: string;
  /** The versions of the package that are native. The default is all. */
  readonly range?: string;
  /** A package by the same makers that is installed under this one's name. */
  readonly instead?: string;
  /** The version of `instead`. The default is that of the package. */
  readonly version?: string;
  /** A package by the same makers that this one loads when it finds no native build. */
  readonly fallback?: string;
}

/** The builds that do not follow napi-rs's convention. */
const BUILDS: readonly Build[] = [
  { name: 'esbuild', instead: 'esbuild-wasm' },
  { name: 'lightningcss', instead: 'lightningcss-wasm' },
  // Before version 4, Rollup was plain JavaScript.
  { name: 'rollup', range: '>=4', instead: '@rollup/wasm-node' },
  // TypeScript 7 is a native port of 6, which still runs here.
  { name: 'typescript', range: '>=7.0.0-0', instead: 'typescript', version: '6.0.3' },
  { name: '@swc/core', fallback: '@swc/wasm' },
  { name: 'next', range: '>=12.1', fallback: '@next/swc-wasm-nodejs' },
];

/** How the name of a package's build for the commonest platform ends. */
const LINUX_BUILD = /linux-(x64|64|amd64)(-\w+)?$/;

/** The machine that real Node would be on, and the one that a page is. */
export const LINUX = { os: 'linux', cpu: 'x64' };
export const BROWSER = { os: 'linux', cpu: 'wasm32' };

/** A package to unpack. The lock file never names a stand-in, so it stays right for real npm. */
export interface Wanted {
  readonly name: string;
  readonly version: string;
  readonly integrity?: string;
  readonly standsInFor?: string;
}

export function wantedAt(location: string, entry: Entry): Wanted {
  const { name = nameAt(location), version = '', integrity } = entry;
  const build = buildOf(name, version);
  if (build?.instead === undefined) return { name, version, integrity };
  return { name: build.instead, version: build.version ?? version, standsInFor: name };
}

function buildOf(name: string, version: string): Build | undefined {
  return BUILDS.find(
    (build) =>
      build.name === name &&
      semver.satisfies(version, build.range ?? '*', { includePrerelease: true }),
  );
}

/** The optional dependency that holds a package's native code on Linux, if it is made that way. */
export function nativePartOf({ optionalDependencies = {} }: Entry): string | undefined {
  return Object.keys(optionalDependencies).find((name) => LINUX_BUILD.test(name));
}

/**
 * The package that this one would load in place of its native part. By napi-rs's convention that is
 * `…-wasm32-wasi` at the native part's version, which newer releases no longer list as a dependency.
 */
export function fallbackOf(location: string, entry: Entry): Wanted | undefined {
  const { name = nameAt(location), version = '', optionalDependencies = {} } = entry;
  const listed = buildOf(name, version)?.fallback;
  if (listed) return { name: listed, version };

  const part = nativePartOf(entry);
  if (part === undefined || !/-linux-x64-(gnu|musl)$/.test(part)) return undefined;
  const wasm = part.replace(LINUX_BUILD, 'wasm32-wasi');
  // Outside a scope, a name that the package does not list could be anybody's.
  if (!wasm.startsWith('@') && !(wasm in optionalDependencies)) return undefined;
  return { name: wasm, version: semver.valid(optionalDependencies[part]) ?? version };
}

/** A WebAssembly build can lag behind its package. The nearest older compatible one then serves. */
export async function nearestRelease(catalogue: Catalogue, wanted: Wanted): Promise<Release> {
  const { name, version } = wanted;
  try {
    return await catalogue.exact(name, version);
  } catch (error) {
    if (!(error instanceof NpmError) || error.code !== 'ETARGET') throw error;
    const series = /^(0\.)?\d+/.exec(version)?.[0] ?? version;
    return catalogue.pick(name, `${series}.x <${version}`);
  }
}

export function runsOn(platform: typeof LINUX, { os, cpu }: Entry): boolean {
  return allows(os, platform.os) && allows(cpu, platform.cpu);
}

function allows(list: readonly string[] = [], value: string): boolean {
  if (list.includes(`!${value}`)) return false;
  return list.includes(value) || list.includes('any') || list.every((item) => item.startsWith('!'));
}
