/** Stands for the project's own files, which are served with no server, where a port is expected. */
export const FILES = 0;

export interface Address {
  readonly port: number;
  /** With its query and fragment, as in `/items?page=2#top`. */
  readonly path: string;
}

const LOOPBACK = /^(localhost|127\.0\.0\.1|0\.0\.0\.0|\[::1?\])$/;
const HOST_AND_PORT = /^(localhost|[\d.]+|\[[:\d]+\])?:\d+(?=$|[/?#])/i;
const SCHEME = /^[a-z][\w+.-]*:|^[/\\]{2}/i;

export function pathOf(url: URL | Location): string {
  return url.pathname + url.search + url.hash;
}

/** What a URL names in the sandbox, whose servers are all on `localhost`. Otherwise `null`. */
export function addressOf(url: URL): Address | null {
  if (!/^(http|ws):$/.test(url.protocol) || !LOOPBACK.test(url.hostname)) return null;
  return { port: Number(url.port || 80), path: pathOf(url) };
}

/**
 * Reads `localhost:3000/a`, or `/a` on the port that is shown, or `docs/a.html` among the project's
 * files. Throws for any other host.
 */
export function parseAddress(written: string, shownPort: number): Address {
  const text = written.trim();
  const absolute = HOST_AND_PORT.test(text) ? `http://${text.replace(/^:/, 'localhost:')}` : text;
  if (!SCHEME.test(absolute)) {
    const url = urlOf(text, 'http://localhost');
    if (url?.host === 'localhost')
      return { port: /^([/?#]|$)/.test(text) ? shownPort : FILES, path: pathOf(url) };
  }
  const url = urlOf(absolute);
  const address = url && addressOf(url);
  if (address) return address;
  throw new Error(
    `The preview shows only this project, and ${text} is outside it. Give an address such as localhost:5173/ or index.html.`,
  );
}

/** As `parseAddress` reads it. */
export function formatAddress({ port, path }: Address): string {
  return port === FILES ? `.${path}` : `localhost:${port}${path}`;
}

export function urlOf(text: string, base?: string): URL | null {
  return URL.canParse(text, base) ? new URL(text, base) : null;
}
