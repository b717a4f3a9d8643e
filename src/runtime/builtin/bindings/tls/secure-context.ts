// The native half of a `SecureContext`: who an end is, whom it trusts and what it may negotiate.
import { bitLen } from '@noble/curves/utils.js';
import { codedError, noop } from '../../process/values';
import { bytesOf } from '../codecs';
import { toPem } from '../crypto/certificates/binding';
import { Certificate, noStartLine } from '../crypto/certificates/certificate';
import { buildChain, type Trust } from '../crypto/certificates/chain';
import { readPkcs12 } from '../crypto/certificates/pkcs12';
import { inputBytes, randomBytes, toBuffer, type Host } from '../crypto/host';
import type { AsymmetricKey, Binary } from '../crypto/key';
import { Element, readPem } from '../crypto/keys/asn1';
import { readPrivateKey } from '../crypto/keys/files';
import { sameKey } from '../crypto/keys/structures';
import { KeyFormat, opensslError } from '../crypto/openssl';
import { CLASSIC_SUITES, MODERN_SUITES, selectSuites, type Suite } from './suites';

const TLS_1_2 = 0x303;
export const TLS_1_3 = 0x304;

/** Newest first, each with the bit of `secureOptions` that turns it off. */
export const VERSIONS = [
  { number: TLS_1_3, name: 'TLSv1.3', off: 0x20000000 },
  { number: TLS_1_2, name: 'TLSv1.2', off: 0x08000000 },
  { number: 0x302, name: 'TLSv1.1', off: 0x10000000 },
  { number: 0x301, name: 'TLSv1', off: 0x04000000 },
];

const SERVER_PREFERENCE = 0x400000;
const DEFAULT_SECURITY_LEVEL = 2;
/** The smallest RSA key at each of OpenSSL's security levels. */
const MIN_RSA_BITS = [0, 1024, 2048, 3072, 7680, 15360];
const TICKET_KEY_BYTES = 48;

type Pem = string | Binary;

export interface Identity {
  readonly chain: readonly Certificate[];
  readonly key: AsymmetricKey;
}

export class SecureContext {
  readonly #host: Host;
  readonly #defaultRoots: () => readonly Certificate[];
  /** OpenSSL holds one certificate and one key of each type. */
  readonly #chains = new Map<string | undefined, Certificate[]>();
  readonly #keys = new Map<string | undefined, AsymmetricKey>();
  readonly #authorities: Certificate[] = [];
  readonly #revocationLists: Element[] = [];
  #allowsPartialChain = false;
  #minVersion = TLS_1_2;
  #maxVersion = TLS_1_3;
  #options = 0;
  #securityLevel = DEFAULT_SECURITY_LEVEL;
  #modernSuites = MODERN_SUITES;
  #classicSuites = CLASSIC_SUITES;
  #hasDhParameters = false;
  #ticketKeys = randomBytes(TICKET_KEY_BYTES);

  constructor(host: Host, defaultRoots: () => readonly Certificate[]) {
    this.#host = host;
    this.#defaultRoots = defaultRoots;
  }

  // What the handshake reads.

  get trust(): Trust {
    return {
      authorities: this.#authorities,
      revocationLists: this.#revocationLists,
      allowsPartialChain: this.#allowsPartialChain,
    };
  }

  /** A certificate that was given alone is sent with its issuers from `ca`. */
  get identities(): Identity[] {
    return [...this.#chains].flatMap(([type, given]) => {
      const key = this.#keys.get(type);
      const chain = given.length > 1 ? given : buildChain(given, this.#authorities);
      return key ? [{ chain, key }] : [];
    });
  }

  get versions(): number[] {
    const oldest = Math.max(this.#minVersion, this.#securityLevel > 0 ? TLS_1_2 : 0);
    const allowed = VERSIONS.filter(({ off }) => !(this.#options & off)).map(
      ({ number }) => number,
    );
    return allowed.filter((number) => number >= oldest && number <= this.#maxVersion);
  }

  get suites(): Suite[] {
    return [...this.#modernSuites, ...this.#classicSuites];
  }

  /** The suites that it can serve in a version, out of those offered, best first. */
  sharedSuites(offered: readonly string[], version: number): Suite[] {
    const shared = (version === TLS_1_3 ? this.#modernSuites : this.#classicSuites)
      .filter(
        ({ name }) => offered.includes(name) && (this.#hasDhParameters || !name.startsWith('DHE')),
      )
      .filter((suite) => version >= TLS_1_2 || suite.version !== 'TLSv1.2');
    if (this.#options & SERVER_PREFERENCE) return shared;
    return shared.sort((one, other) => offered.indexOf(one.name) - offered.indexOf(other.name));
  }

  // What Node's library calls.

  init(method: string | undefined, minVersion: number, maxVersion: number): void {
    [this.#minVersion, this.#maxVersion] = method
      ? versionsOfMethod(method, minVersion)
      : [minVersion, maxVersion];
  }

  setOptions(options: number): void {
    this.#options |= options;
  }

  getMinProto(): number {
    return this.#minVersion;
  }

  getMaxProto(): number {
    return this.#maxVersion;
  }

  setMinProto(version: number): void {
    this.#minVersion = version;
  }

  setCipherSuites(list: string): void {
    this.#modernSuites = selectSuites(list, MODERN_SUITES);
    if (this.#modernSuites.length === 0) throw noCipherMatch();
  }

  setCiphers(list: string): void {
    this.#classicSuites = selectSuites(list, CLASSIC_SUITES);
    if (list && this.#classicSuites.length === 0) throw noCipherMatch();
    this.#securityLevel = Number(/@SECLEVEL=(\d)/.exec(list)?.[1] ?? this.#securityLevel);
  }

  addRootCerts(): void {
    this.#authorities.push(...this.#defaultRoots());
  }

  addCACert(pem: Pem): void {
    this.#authorities.push(...Certificate.allInPem(inputBytes(pem)));
  }

  setAllowPartialTrustChain(): void {
    this.#allowsPartialChain = true;
  }

  addCRL(pem: Pem): void {
    const block = readPem(inputBytes(pem)).find(({ label }) => label === 'X509 CRL');
    if (!block) throw codedError('ERR_CRYPTO_OPERATION_FAILED', 'Failed to parse CRL');
    this.#revocationLists.push(Element.parse(block.bytes));
  }

  setCert(pem: Pem): void {
    this.#useChain(Certificate.allInPem(inputBytes(pem)));
  }

  setKey(pem: Pem, passphrase?: string | null): void {
    const [file, secret] = [inputBytes(pem), inputBytes(passphrase ?? '')];
    this.#useKey(readPrivateKey(file, KeyFormat.kKeyFormatPEM, undefined, secret));
  }

  loadPKCS12(file: Pem, passphrase: Binary = new Uint8Array()): void {
    const { key, certificates } = readPkcs12(inputBytes(file), bytesOf(passphrase));
    const own = certificates.find((one) => key && one.key && sameKey(key, one.key));
    if (!key || !own)
      throw codedError('ERR_CRYPTO_OPERATION_FAILED', 'Unable to load PFX certificate');
    const others = certificates.filter((one) => one !== own);
    this.#useChain([own, ...others]);
    this.#useKey(key);
    this.#authorities.push(...others);
  }

  getCertificate(): Buffer | null {
    return this.#inChain(0);
  }

  getIssuer(): Buffer | null {
    return this.#inChain(1);
  }

  setDHParam(): void {
    this.#hasDhParameters = true;
  }

  getTicketKeys(): Buffer {
    return toBuffer(this.#host, this.#ticketKeys);
  }

  setTicketKeys(keys: Binary): void {
    this.#ticketKeys = bytesOf(keys).slice();
  }

  // The key exchange is always X25519, no session is resumed, and nothing needs to be freed.
  readonly setECDHCurve = noop;
  readonly setSigalgs = noop;
  readonly setSessionIdContext = noop;
  readonly setSessionTimeout = noop;
  readonly close = noop;

  #useChain(chain: Certificate[]): void {
    if (!chain[0]) throw noStartLine();
    const { key } = chain[0];
    if (!key) throw opensslError(0x0a0000f7, 'unknown certificate type');
    if ('n' in key && bitLen(key.n) < (MIN_RSA_BITS[this.#securityLevel] ?? 0)) {
      throw opensslError(0x0a00018f, 'ee key too small');
    }
    this.#chains.set(key.type, chain);
  }

  #useKey(key: AsymmetricKey): void {
    const certified = this.#chains.get(key.type)?.[0]?.key;
    if (certified && !sameKey(certified, key))
      throw opensslError(0x05800074, 'key values mismatch');
    this.#keys.set(key.type, key);
  }

  #inChain(depth: number): Buffer | null {
    const certificate = this.identities.at(-1)?.chain[depth];
    return certificate ? toBuffer(this.#host, certificate.raw) : null;
  }
}

function noCipherMatch(): Error {
  return opensslError(0x0a0000b9, 'no cipher match');
}

/** The range that a `secureProtocol` such as `TLSv1_2_method` stands for. */
function versionsOfMethod(method: string, minVersion: number): [number, number] {
  const [, name] = /^(\w+?)(?:_client|_server)?_method$/.exec(method) ?? [];
  if (name === 'TLS') return [0, TLS_1_3];
  if (name === 'SSLv23') return [minVersion, TLS_1_2];
  const exact = VERSIONS.slice(1).find((version) => version.name.replace('.', '_') === name);
  if (exact) return [exact.number, exact.number];
  const isDisabled = name === 'SSLv2' || name === 'SSLv3';
  const message = isDisabled ? `${name} methods disabled` : `Unknown method: ${method}`;
  throw codedError('ERR_TLS_INVALID_PROTOCOL_METHOD', message, TypeError);
}

/** The part of the crypto binding that is for TLS: secure contexts, and the roots that they trust. */
export function contextBinding(host: Host): Record<string, object> {
  const extraRoots = Certificate.allInPem(host.readExtraRoots());
  let roots = extraRoots;

  return {
    SecureContext: class extends SecureContext {
      constructor() {
        super(host, () => roots);
      }
    },
    getSSLCiphers: () => [...MODERN_SUITES, ...CLASSIC_SUITES].map(({ name }) => name),
    getExtraCACertificates: () => extraRoots.map(toPem),
    getUserRootCertificates: () => [...new Set(roots.map(toPem))],
    resetRootCertStore(files: (string | Binary)[]) {
      const found = files.flatMap((file) => Certificate.allInPem(inputBytes(file)));
      if (files.length > 0 && found.length === 0) {
        const message = 'No valid certificates found in the provided array';
        throw codedError('ERR_CRYPTO_OPERATION_FAILED', message);
      }
      roots = found;
    },
  };
}
