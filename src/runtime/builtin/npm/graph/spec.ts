import semver from 'semver';
import { NpmError } from '../errors';
import { isPackageName } from '../registry/protocol';
import type { Entry } from './entry';

/** Where a dependency comes from. */
export type Spec =
  /** `wanted` is a range or a tag. Under an alias, `name` is the package's real name. */
  | { readonly kind: 'registry'; readonly name: string; readonly wanted: string }
  | { readonly kind: 'folder'; readonly path: string }
  | { readonly kind: 'workspace'; readonly wanted: string }
  /** A git repository, a URL or a tarball. */
  | { readonly kind: 'elsewhere' };

export function parseSpec(name: string, text: string): Spec {
  if (text.startsWith('npm:')) {
    const rest = text.slice('npm:'.length);
    // Berry also writes the prefix before a plain range.
    const isOwn = /^([^a-z@]|latest$)/i.test(rest) && !/.@/.test(rest);
    const real = isOwn ? { name, spec: rest } : splitArgument(rest);
    return parseSpec(real.name ?? '', real.spec);
  }
  const patched = splitPatch(text);
  if (patched) return parseSpec(name, splitArgument(patched.descriptor).spec);
  if (text.startsWith('workspace:')) {
    return { kind: 'workspace', wanted: text.slice('workspace:'.length) };
  }
  if (/\.(tgz|tar|tar\.gz)$/.test(text)) return { kind: 'elsewhere' };
  if (/^(file:|link:|portal:|\.\.?(\/|$)|\/)/.test(text)) {
    return { kind: 'folder', path: text.replace(/^(file|link|portal):/, '') };
  }
  if (/[:/]/.test(text)) return { kind: 'elsewhere' };
  return { kind: 'registry', name: checkName(name), wanted: text.trim() || '*' };
}

/** Takes apart Berry's `patch:name@range#file`. The patches that Berry has built in are left out. */
export function splitPatch(text: string): { descriptor: string; paths: string[] } | undefined {
  const [, descriptor, paths = ''] = /^patch:([^#]+)#(.*?)(?:::.*)?$/.exec(text) ?? [];
  if (descriptor === undefined) return undefined;
  return {
    descriptor: decodeURIComponent(descriptor),
    paths: paths.split('&').filter((path) => !path.includes('builtin<')),
  };
}

/** Whether a version will do for a range or a tag. A tag moves, so whatever was locked for it stays good. */
export function fits(version: string, wanted: string): boolean {
  if (wanted === version || wanted === '*') return true;
  return semver.satisfies(version, wanted, true) || semver.validRange(wanted, true) === null;
}

/** Splits a word such as `@scope/name@^1`. A bare path or URL has no name. */
export function splitArgument(argument: string): { name?: string; spec: string } {
  const [, name, spec = ''] = /^((?:@[^@/]+\/)?[^@/:.][^@/:]*)(?:@(.*))?$/.exec(argument) ?? [];
  return name === undefined ? { spec: argument } : { name, spec };
}

export function checkName(name: string): string {
  if (isPackageName(name)) return name;
  throw new NpmError('EINVALIDPACKAGENAME', `${JSON.stringify(name)} is not a valid package name.`);
}

// What a lock file of Yarn's or pnpm's says. Unlike npm's, it names versions and no places for them.

/** The one package that will do for a dependency. */
export type Pin =
  | { readonly kind: 'folder'; readonly location: string }
  | {
      readonly kind: 'release';
      /** `name@version`, and more where pnpm keeps copies with different peers apart. */
      readonly id: string;
      readonly name: string;
      readonly version: string;
      readonly integrity?: string;
      /** Its dependencies and platforms. Without this, the registry is asked for them. */
      readonly describe?: () => Entry;
    };

/** A dependent is one of the project's folders, or a package that came by the pin with this id. */
export type Pins = (
  dependent: { readonly location: string; readonly pin?: string },
  name: string,
  spec: Spec,
) => Pin | undefined;
