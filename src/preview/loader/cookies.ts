type Party = 'server' | 'script';

interface Cookie {
  readonly pair: string;
  readonly isHttpOnly: boolean;
  /** In milliseconds since the epoch. */
  readonly expires: number | null;
}

/** One jar for the sandbox's one host. It goes by name alone, and ignores `Path` and `Domain`. */
export class Cookies {
  constructor(private readonly jar: Storage) {}

  header(reader: Party): string {
    return Object.values<string>(this.jar)
      .map((json) => JSON.parse(json) as Cookie)
      .filter(({ expires }) => expires === null || expires > Date.now())
      .filter(({ isHttpOnly }) => reader === 'server' || !isHttpOnly)
      .map(({ pair }) => pair)
      .join('; ');
  }

  set(line: string, writer: Party): void {
    const [pair = '', ...attributes] = line.split(';').map((part) => part.trim());
    const attribute = (name: string): string | undefined =>
      attributes.find((each) => each.toLowerCase().split('=')[0] === name)?.slice(name.length + 1);
    const maxAge = parseInt(attribute('max-age') ?? '');
    const expires = isNaN(maxAge)
      ? Date.parse(attribute('expires') ?? '')
      : Date.now() + maxAge * 1000;
    const cookie: Cookie = {
      pair,
      isHttpOnly: writer === 'server' && attribute('httponly') !== undefined,
      expires: isNaN(expires) ? null : expires,
    };
    // The `=` stays, so that no name is that of a method of the jar.
    const key = pair.slice(0, pair.indexOf('=') + 1);
    if (expires <= Date.now()) this.jar.removeItem(key);
    else this.jar.setItem(key, JSON.stringify(cookie));
  }
}
