// The files as just-bash asks for them, to test, enter, source and glob. It never writes.
import type { FsStat } from 'just-bash/browser';
import { resolve } from 'pathe';
import { toText } from '../../base/utf8';
import type { FileSystem, Status } from '../kernel/file-system';
import type { Listed } from '../interpreter/protocol';

/** just-bash's globber, of which only the options and the matching of one name are used. */
interface Globber {
  readonly dotglob: boolean;
  readonly globstar: boolean;
  readonly hasGlobignore: boolean;
  hasGlobChars(segment: string): boolean;
  matchPattern(name: string, segment: string): boolean;
}

type Kinds = Pick<FsStat, 'isFile' | 'isDirectory' | 'isSymbolicLink'>;

function kindsOf(kind: Status['kind']): Kinds {
  return {
    isFile: kind === 'file',
    isDirectory: kind === 'directory',
    isSymbolicLink: kind === 'symlink',
  };
}

function statOf({ path, kind, size, mode }: Status): FsStat {
  return { ...kindsOf(kind), size, mode, mtime: new Date(), identity: path };
}

export function interpreterFiles(fs: () => FileSystem, ignoresCase = () => false): object {
  return {
    /** A final slash stays, so that `[ -e file/ ]` fails. */
    resolvePath(base: string, path: string): string {
      const resolved = resolve(base, path.replaceAll('\\', '\0')).replaceAll('\0', '\\');
      if (path === '') return '';
      return path.endsWith('/') && resolved !== '/' ? `${resolved}/` : resolved;
    },
    exists: async (path: string) => (await exists(fs(), path, 'follow')) !== null,
    stat: async (path: string) => statOf(await fs().status(path)),
    lstat: async (path: string) => statOf(await fs().status(path, 'keep')),
    realpath: async (path: string) => (await fs().status(path)).path || '/',
    readlink: (path: string) => fs().readLink(path),
    readFileBuffer: (path: string) => fs().read(path),
    readFile: async (path: string) => toText(await fs().read(path)),
    readdir: async (path: string) => (await fs().list(path)).map(({ name }) => name),
    readdirWithFileTypes: async (path: string) =>
      (await fs().list(path)).map(({ name, kind }) => ({ name, ...kindsOf(kind) })),
    glob: (pattern: string, globber: Globber) => glob(fs(), pattern, globber, ignoresCase()),
  };
}

function exists(fs: FileSystem, path: string, last: 'follow' | 'keep'): Promise<Status | null> {
  return fs.find(path, last).catch(() => null);
}

/** just-bash cannot match `!(…)`, so every way of cutting the name around it is tried. */
function matches(name: string, pattern: string, globber: Globber): boolean {
  const negation = /^(.*?)(?<!\\)!(\((?:\\.|[^()]|\([^()]*\))*\))(.*)$/s.exec(pattern);
  if (!negation) return globber.matchPattern(name, pattern);
  const [, before = '', negated = '', after = ''] = negation;
  const cuts = [...Array(name.length + 1).keys()];
  return cuts.some(
    (start) =>
      globber.matchPattern(name.slice(0, start), before) &&
      cuts
        .slice(start)
        .some(
          (end) =>
            !globber.matchPattern(name.slice(start, end), `@${negated}`) &&
            matches(name.slice(end), after, globber),
        ),
  );
}

/** The paths that match a pattern, sorted. In the pattern a backslash quotes the next character. */
export async function glob(
  fs: FileSystem,
  pattern: string,
  globber: Globber,
  ignoresCase = false,
): Promise<string[]> {
  const folded = (text: string): string => (ignoresCase ? text.toLowerCase() : text);
  const showsHidden = globber.dotglob || globber.hasGlobignore;
  const list = (folder: string): Promise<Listed[]> => fs.list(folder || '.').catch(() => []);

  /** `prefix` is empty or ends with a slash. */
  async function expand(prefix: string, segments: readonly string[]): Promise<string[]> {
    const [segment = '', ...rest] = segments;
    if (!globber.hasGlobChars(segment.replace(/\\./gs, ''))) {
      const path = prefix + segment.replace(/\\(.)/gs, '$1');
      if (rest.length > 0) return expand(`${path}/`, rest);
      return (await exists(fs, path, 'keep')) ? [path] : [];
    }
    const isDeep = segment === '**' && globber.globstar;
    const found = isDeep ? await expand(prefix, rest.length > 0 ? rest : ['']) : [];
    for (const { name, kind } of await list(prefix)) {
      if (name.startsWith('.') && !showsHidden && !/^\\?\./.test(segment)) continue;
      const path = prefix + name;
      if (isDeep && kind === 'directory') {
        const below = await expand(`${path}/`, segments);
        found.push(...below.map((it) => (rest.length === 0 && it === `${path}/` ? path : it)));
      } else if (isDeep ? rest.length === 0 : matches(folded(name), folded(segment), globber)) {
        if (rest.length === 0) found.push(path);
        else if (kind !== 'file') found.push(...(await expand(`${path}/`, rest)));
      }
    }
    return found;
  }

  return (await expand('', pattern.split('/'))).sort();
}
