// A repository's address, as people paste it.
import { segmentsOf } from '../../fs/paths';

export interface Address {
  /** Over HTTP or HTTPS, with no credentials. */
  readonly url: string;
  readonly name: string;
  /** Those that the address itself held: a token, or `user:token`. */
  readonly token?: string;
  /**
   * What followed `/tree/` or `#`: a branch, tag or commit, and then perhaps a path. A branch's name
   * can hold slashes, so only the remote can tell where it ends.
   */
  readonly place?: string;
  /** Whether `place` ends in a file rather than a folder. */
  readonly isFile?: boolean;
}

/** These send no CORS headers, so a page cannot reach them without a proxy. */
const FORGES: Readonly<Record<string, string>> = {
  github: 'github.com',
  gitlab: 'gitlab.com',
  bitbucket: 'bitbucket.org',
};

const CLONE_COMMAND = /^(?:\$ )?(?:git|gh repo) clone\s+(?:--depth[ =]\d+\s+)?(\S+).*$/s;
/** A space, or a disguised way up, by which a proxy might carry a token to another host. */
const UNFIT = /\s|(\.|%2e){2}%(2f|5c)/i;
const SSH_STYLE = /^(?:ssh:\/\/(?:[^@/]+@)?([^:/]+)(?::\d+)?\/|[\w.-]+@([\w.-]+):\/?)/;
/** Where the repository's own path ends in the address of one of its pages. */
const PAGE =
  /^(\/[^/]+\.git|\/[^/]+\/.+?)(?:\/-)?\/(tree|blob|commits?|src\/(?:branch|tag|commit)|releases\/tag)\/(.+)$/;

export function needsProxy(url: string): boolean {
  return Object.values(FORGES).includes(new URL(url).hostname);
}

export function parseAddress(pasted: string): Address {
  const written = withScheme(pasted);
  const url = URL.canParse(written) ? new URL(written) : null;
  const hostname = url?.hostname.replace(/^www\./, '') ?? '';
  const isForge = Object.values(FORGES).includes(hostname);
  const hasPath = segmentsOf(url?.pathname ?? '').length >= (isForge ? 2 : 1);
  if (!url || !/^https?:$/.test(url.protocol) || !hasPath || UNFIT.test(written)) {
    throw new Error(
      'That is not the address of a repository. Paste one such as owner/repo, or https://github.com/owner/repo.',
    );
  }
  const page = readPage(url.pathname.replace(/\/+$/, ''), hostname);
  const path = isForge ? page.path.replace(/(\.git)?$/, '.git') : page.path;
  const token = [url.username, url.password].filter(Boolean).map(decoded).join(':');
  // In the address of a page, what follows `#` is a heading. Elsewhere it is a branch, as for npm.
  const isOfPage = /^\s*https?:/.test(pasted) && !url.pathname.endsWith('.git');
  const place = page.place ?? (isOfPage ? '' : url.hash.slice(1));
  return {
    url: (isForge ? `https://${hostname}` : url.origin) + path,
    name: decoded(/([^/]*?)\/?(\.git)?$/.exec(path)?.[1] ?? ''),
    // A name alone, as Bitbucket and Azure put in their addresses, is not a token.
    ...((url.password || url.username.length >= 32) && { token }),
    ...(place && { place: decoded(place) }),
    ...(page.isFile && { isFile: true }),
  };
}

/** Text that is fit to show, although an address in it may hold credentials. */
export function withoutCredentials(text: string): string {
  return text.replace(/(https?:\/\/)[^/\s]*@/gi, '$1');
}

/** The page that opens a pull request for a branch, if the host is GitHub. */
export function pullRequestLink(url: string, branch: string): string | undefined {
  if (new URL(url).hostname !== FORGES.github) return undefined;
  return `${url.replace(/\.git$/, '')}/pull/new/${branch.split('/').map(encodeURIComponent).join('/')}`;
}

function withScheme(pasted: string): string {
  const text = pasted
    .trim()
    .replace(CLONE_COMMAND, '$1')
    .replace(/^["'<`]|["'>`]$/g, '')
    .replace(/^git\+/, '')
    .replace(/^git:\/\//, 'https://')
    .replace(SSH_STYLE, 'https://$1$2/')
    .replace(/^(github|gitlab|bitbucket):/, (_, forge: string) => `${FORGES[forge] ?? forge}/`);
  if (/^[a-z]+:\/\//i.test(text)) return text;
  if (/^(localhost|127\.0\.0\.1)[:/]/.test(text)) return `http://${text}`;
  if (/^[\w-]+\/[\w.-]+/.test(text)) return `https://github.com/${text}`;
  return /^[\w-]+\.[\w.-]+(:\d+)?\//.test(text) ? `https://${text}` : '';
}

function readPage(pathname: string, hostname: string): { path: string } & Partial<Address> {
  const standard = hostname === FORGES.bitbucket ? pathname.replace('/src/', '/tree/') : pathname;
  const [, path = standard, kind, place] = PAGE.exec(standard) ?? [];
  // On these a repository is always `owner/name`. What follows is some page about it.
  const isFlat = hostname === FORGES.github || hostname === FORGES.bitbucket;
  const repository = isFlat ? path.split('/').slice(0, 3).join('/') : path.replace(/\/-\/.*/, '');
  return repository === path ? { path, place, isFile: kind === 'blob' } : { path: repository };
}

function decoded(text: string): string {
  try {
    return decodeURIComponent(text);
  } catch {
    return text;
  }
}
