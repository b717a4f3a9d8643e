// Node keeps a URL as its text and the places of its parts.
import { toUnicode } from 'punycode/punycode.js';
import type { System } from '../../process/system';
import { codedError } from '../../process/values';

/** By their places in the library's lists. */
const SETTERS = `protocol host hostname port username password pathname search hash href`.split(
  ' ',
);
const SCHEMES = ['http:', '', 'https:', 'ws:', 'ftp:', 'wss:', 'file:'];
const OMITTED = 2 ** 32 - 1;

/** What browsers parse just as the standard says. They differ on spaces, `|`, `^`, `*` and more. */
const PLAIN = /^[\w%./:@?=&#+~,;$!()-]*$/;

type Parsed = Pick<
  URL,
  | 'href'
  | 'origin'
  | 'protocol'
  | 'username'
  | 'password'
  | 'hostname'
  | 'port'
  | 'pathname'
  | 'search'
  | 'hash'
>;

/** The browser's parser is quick, and the standard's reference implementation is always right. */
function parseUrl(
  { library }: System,
  input: string,
  base?: string,
  isPlain = true,
): Parsed | null {
  if (isPlain && PLAIN.test(input + (base ?? ''))) {
    const url = URL.parse(input, base);
    if (!url?.hostname.includes('%')) return url;
  }
  return library.load('url').parse(input, base);
}

export function asciiDomain(system: System, domain: string): string {
  return parseUrl(system, `ws://${domain}`)?.hostname ?? '';
}

export function urlBinding(system: System): object {
  const urlComponents = new Uint32Array(9);

  function describe(url: Parsed): string {
    const { href, protocol, username, password, hostname, port } = url;
    const hasAuthority = href.startsWith('//', protocol.length);
    const usernameEnd = protocol.length + (hasAuthority ? 2 + username.length : 0);
    // With credentials, the host is said to start at their `@`.
    const hostStart = usernameEnd + (password ? password.length + 1 : 0);
    const hostEnd = hostStart + (username || password ? 1 : 0) + hostname.length;
    const hashStart = href.indexOf('#');
    const searchStart = (hashStart < 0 ? href : href.slice(0, hashStart)).indexOf('?');
    const pathEnd = [searchStart, hashStart, href.length].find((place) => place >= 0) ?? 0;
    urlComponents.set([
      protocol.length,
      usernameEnd,
      hostStart,
      hostEnd,
      port ? Number(port) : OMITTED,
      pathEnd - url.pathname.length,
      searchStart,
      hashStart,
      Math.abs(SCHEMES.indexOf(protocol)),
    ]);
    return href;
  }

  function parse(
    input: string,
    base: string | undefined,
    shouldThrow: boolean,
  ): string | undefined {
    const url = parseUrl(system, input, base);
    if (url) return describe(url);
    if (!shouldThrow) return undefined;
    const error = codedError('ERR_INVALID_URL', 'Invalid URL', TypeError);
    throw Object.assign(error, { input }, base !== undefined && { base });
  }

  const unicodeDomain = (domain: string): string =>
    domain.includes('xn--') ? toUnicode(domain) : domain;

  return {
    urlComponents,
    parse,
    canParse: (input: string, base?: string) => parseUrl(system, input, base) !== null,
    getOrigin: (input: string) => parseUrl(system, input)?.origin,
    domainToASCII: (domain: string) => asciiDomain(system, domain),
    domainToUnicode: (domain: string) => unicodeDomain(asciiDomain(system, domain)),

    update(href: string, setter: number, value: string) {
      if (SETTERS[setter] === 'href') return parse(value, undefined, false) ?? false;
      const url = parseUrl(system, href, undefined, PLAIN.test(value));
      if (!url) return false;
      Reflect.set(url, SETTERS[setter] ?? '', value);
      return describe(url);
    },

    pathToFileURL(path: string, isWindows: boolean, host = '') {
      const slashed = isWindows ? path.replaceAll('\\', '/') : path;
      const escaped = slashed.replace(/[\0\t\n\r "#%?[\\\]^|~]/g, (character) => {
        return `%${character.charCodeAt(0).toString(16).toUpperCase().padStart(2, '0')}`;
      });
      return parse(
        `file://${host}${escaped.startsWith('/') ? '' : '/'}${escaped}`,
        undefined,
        true,
      );
    },

    format(
      href: string,
      hasHash: boolean,
      isUnicode: boolean,
      hasSearch: boolean,
      hasAuth: boolean,
    ) {
      const url = parseUrl(system, href);
      if (!url) return href;
      if (!hasHash) url.hash = '';
      if (!hasSearch) url.search = '';
      if (!hasAuth) url.username = url.password = '';
      return isUnicode ? url.href.replace(url.hostname, unicodeDomain) : url.href;
    },
  };
}
