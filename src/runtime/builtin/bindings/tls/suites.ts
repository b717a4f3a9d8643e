// The cipher suites by name. Two ends must agree on one, as in TLS, and both report it; what
// protects the records is the same whichever it is.

export interface Suite {
  readonly name: string;
  readonly standardName: string;
  /** The type of key that the server needs. Any serves in TLS 1.3. */
  readonly needs?: 'rsa' | 'ec';
  /** The protocol that brought it in. */
  readonly version: string;
  /** The words that select it in a cipher list. */
  readonly words: readonly string[];
}

const BULK_CIPHERS = [
  ['AES256-GCM-SHA384', 'AES_256_GCM_SHA384', 'AES AES256 AESGCM'],
  ['CHACHA20-POLY1305', 'CHACHA20_POLY1305_SHA256', 'CHACHA20'],
  ['AES128-GCM-SHA256', 'AES_128_GCM_SHA256', 'AES AES128 AESGCM'],
  ['AES256-SHA384', 'AES_256_CBC_SHA384', 'AES AES256 SHA384'],
  ['AES256-SHA256', 'AES_256_CBC_SHA256', 'AES AES256 SHA256'],
  ['AES128-SHA256', 'AES_128_CBC_SHA256', 'AES AES128 SHA256'],
  ['AES256-SHA', 'AES_256_CBC_SHA', 'AES AES256 SHA SHA1'],
  ['AES128-SHA', 'AES_128_CBC_SHA', 'AES AES128 SHA SHA1'],
] as const;

const EXCHANGES = [
  ['ECDHE-ECDSA-', 'ec', 'ECDHE EECDH kEECDH kECDHE ECDH ECDSA aECDSA', /AES256-SHA256/],
  ['ECDHE-RSA-', 'rsa', 'ECDHE EECDH kEECDH kECDHE ECDH aRSA', /AES256-SHA256/],
  ['DHE-RSA-', 'rsa', 'DHE EDH kEDH kDHE DH aRSA', /AES256-SHA384/],
  ['', 'rsa', 'RSA kRSA aRSA', /AES256-SHA384|CHACHA/],
] as const;

export const MODERN_SUITES: readonly Suite[] = BULK_CIPHERS.slice(0, 3).map(([, standard]) => {
  const name = `TLS_${standard}`;
  return { name, standardName: name, version: 'TLSv1.3', words: [name] };
});

export const CLASSIC_SUITES: readonly Suite[] = EXCHANGES.flatMap(
  ([prefix, needs, words, absent]) =>
    BULK_CIPHERS.filter(([bulk]) => !absent.test(bulk)).map(([bulk, standard, bulkWords]) => {
      const name = prefix + bulk;
      const oldest = prefix.startsWith('EC') ? 'TLSv1.0' : 'SSLv3';
      const version = bulk.endsWith('SHA') ? oldest : 'TLSv1.2';
      return {
        name,
        standardName: `TLS_${prefix.replaceAll('-', '_') || 'RSA_'}WITH_${standard}`,
        needs,
        version,
        words: `${name} ${version} ALL DEFAULT HIGH ${words} ${bulkWords}`.split(' '),
      };
    }),
);

/** Reads OpenSSL's cipher list: `A+B` selects by both, `-` removes, `!` bans, `+` moves to the end. */
export function selectSuites(list: string, all: readonly Suite[]): Suite[] {
  let chosen: Suite[] = [];
  let allowed = all;
  for (const [, sign, rule = ''] of list.matchAll(/([-!+]?)([^:, @]+)/g)) {
    const matches = ({ words }: Suite): boolean =>
      rule.split('+').every((one) => words.includes(one));
    const others = chosen.filter((suite) => !matches(suite));
    if (sign === '!') allowed = allowed.filter((suite) => !matches(suite));
    if (sign === '+') chosen = [...others, ...chosen.filter(matches)];
    else chosen = sign ? others : [...new Set([...chosen, ...allowed.filter(matches)])];
  }
  return chosen;
}
