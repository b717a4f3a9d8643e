import { normalize, relative } from 'pathe';
import picomatch from 'picomatch';
import { isWithin, parentOf, PROJECT_ROOT } from '../fs/paths';
import { fatal, refusal } from './errors';

interface Pattern {
  readonly written: string;
  /** From the root. */
  readonly path: string;
  readonly excludes: boolean;
  readonly matches: (path: string) => boolean;
}

const MAGIC = /^:(?:\(([a-z,]*)\)|([/!^]*):?)/;
const SHORT_MAGIC: Readonly<Record<string, string>> = {
  '/': 'top',
  '!': 'exclude',
  '^': 'exclude',
};
const SUPPORTED_MAGIC = ['top', 'exclude', 'glob', 'literal'];

/** The files that a command's path arguments choose. With no arguments, all of them. */
export class Pathspec {
  readonly includes: readonly Pattern[];
  private readonly excludes: readonly Pattern[];

  constructor(words: readonly string[], cwd: string) {
    const patterns = words.map((word) => patternOf(word, cwd));
    this.includes = patterns.filter((pattern) => !pattern.excludes);
    this.excludes = patterns.filter((pattern) => pattern.excludes);
  }

  get isEmpty(): boolean {
    return this.includes.length + this.excludes.length === 0;
  }

  readonly matches = (path: string): boolean =>
    (this.includes.length === 0 || this.includes.some(({ matches }) => matches(path))) &&
    !this.excludes.some(({ matches }) => matches(path));

  assertKnown(paths: readonly string[]): void {
    const written = this.unmatched(paths);
    if (written) throw refusal(`pathspec '${written}' did not match any file(s) known to git`);
  }

  /** The first argument that chooses none of `paths`. */
  unmatched(paths: readonly string[]): string | undefined {
    return this.includes.find(({ matches }) => !paths.some(matches))?.written;
  }
}

/** The path from the root for one that is written in `cwd`. */
export function rootedPath(written: string, cwd: string): string {
  const absolute = normalize(
    written.startsWith('/') ? written : `${PROJECT_ROOT}/${cwd}/${written}`,
  );
  if (!isWithin(absolute, PROJECT_ROOT)) {
    throw fatal(`'${written}' is outside repository at '${PROJECT_ROOT}'`);
  }
  return absolute.slice(PROJECT_ROOT.length + 1).replace(/\/$/, '');
}

export function relativePath(path: string, cwd: string): string {
  if (cwd === '') return path;
  return (relative(`/${cwd}`, `/${path}`) || '.') + (path.endsWith('/') ? '/' : '');
}

function patternOf(written: string, cwd: string): Pattern {
  if (written === '') throw fatal('empty string is not a valid pathspec');
  const [prefix = '', long, short = ''] = MAGIC.exec(written) ?? [];
  const magic = long?.split(',') ?? Array.from(short, (sign) => SHORT_MAGIC[sign] ?? sign);
  const unknown = magic.find((word) => !SUPPORTED_MAGIC.includes(word));
  if (unknown) throw fatal(`unsupported pathspec magic '${unknown}' in '${written}'`);

  const path = rootedPath(written.slice(prefix.length), magic.includes('top') ? '' : cwd);
  const isGlob = /[*?[]/.test(path) && !magic.includes('literal');
  const glob = isGlob ? wildcard(path, !magic.includes('glob')) : () => false;
  const covers = (candidate: string): boolean =>
    candidate !== '' && (glob(candidate) || covers(parentOf(candidate)));
  return {
    written,
    path,
    excludes: magic.includes('exclude'),
    matches: (candidate) => isWithin(candidate, path) || (isGlob && covers(candidate)),
  };
}

/** A matcher for git's wildcards, in which `*` mostly matches a slash as well. */
export function wildcard(pattern: string, crossesSlashes = true): (text: string) => boolean {
  const flat = (text: string): string => (crossesSlashes ? text.replaceAll('/', '\u2215') : text);
  const options = { dot: true, nonegate: true, nobrace: true, noextglob: true, windows: false };
  const matches = picomatch(flat(pattern).replace(/[()|]/g, '\\$&'), options);
  return (text) => matches(flat(text));
}
