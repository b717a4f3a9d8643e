import { blake2b, blake2s } from '@noble/hashes/blake2.js';
import { md5, ripemd160, sha1 } from '@noble/hashes/legacy.js';
import { sha224, sha256, sha384, sha512, sha512_224, sha512_256 } from '@noble/hashes/sha2.js';
import { sha3_224, sha3_256, sha3_384, sha3_512, shake128, shake256 } from '@noble/hashes/sha3.js';
import type { CHash } from '@noble/hashes/utils.js';
import { codedError } from '../../process/values';
import { unsupportedAlgorithm } from './openssl';

export interface Digest {
  readonly name: string;
  readonly hash: CHash;
  readonly oid: string;
  /** Its other names in `getHashes()`. */
  readonly aliases: readonly string[];
}

const NIST = '2.16.840.1.101.3.4.2';

function digest(name: string, hash: CHash, oid: string, ...aliases: string[]): Digest {
  return { name, hash, oid, aliases };
}

function withRsa(name: string): string[] {
  return [`RSA-${name.toUpperCase().replace('-', '/')}`, `${name}WithRSAEncryption`];
}

function sha3(bits: number, hash: CHash, oid: string): Digest {
  const name = `sha3-${bits}`;
  return digest(name, hash, oid, `RSA-SHA3-${bits}`, `id-rsassa-pkcs1-v1_5-with-${name}`);
}

const RIPEMD_NAMES = ['RSA-RIPEMD160', 'ripemd', 'ripemd160WithRSA', 'rmd160'];

const DIGESTS = [
  digest('md5', md5, '1.2.840.113549.2.5', ...withRsa('md5'), 'ssl3-md5'),
  digest('ripemd160', ripemd160, '1.3.36.3.2.1', ...RIPEMD_NAMES),
  digest('sha1', sha1, '1.3.14.3.2.26', ...withRsa('sha1'), 'RSA-SHA1-2', 'ssl3-sha1'),
  digest('sha224', sha224, `${NIST}.4`, ...withRsa('sha224')),
  digest('sha256', sha256, `${NIST}.1`, ...withRsa('sha256')),
  digest('sha384', sha384, `${NIST}.2`, ...withRsa('sha384')),
  digest('sha512', sha512, `${NIST}.3`, ...withRsa('sha512')),
  digest('sha512-224', sha512_224, `${NIST}.5`, ...withRsa('sha512-224')),
  digest('sha512-256', sha512_256, `${NIST}.6`, ...withRsa('sha512-256')),
  sha3(224, sha3_224, `${NIST}.7`),
  sha3(256, sha3_256, `${NIST}.8`),
  sha3(384, sha3_384, `${NIST}.9`),
  sha3(512, sha3_512, `${NIST}.10`),
  digest('shake128', shake128, `${NIST}.11`),
  digest('shake256', shake256, `${NIST}.12`),
  digest('blake2b512', blake2b, '1.3.6.1.4.1.1722.12.2.1.16'),
  digest('blake2s256', blake2s, '1.3.6.1.4.1.1722.12.2.2.8'),
];

/** OpenSSL 3 knows these names and refuses them. Old versions of webpack are known by that error. */
const LEGACY = new Set(['md4', 'rsa-md4', 'mdc2', 'whirlpool']);

/** The spellings that OpenSSL takes without listing them, such as `SHA-256` and `SHA2-512/256`. */
function standardNames(name: string): string[] {
  const [, family, size = ''] = /^(sha(?!3-)|shake|ripemd|blake2.)(\d.*)/.exec(name) ?? [];
  if (!family) return [];
  const families = family === 'sha' && size !== '1' ? ['sha', 'sha2'] : [family];
  return families.map((one) => `${one}-${size.replace('-', '/')}`);
}

const BY_NAME = new Map(
  DIGESTS.flatMap((one) =>
    [one.name, one.oid, ...one.aliases, ...standardNames(one.name)].map(
      (name) => [name.toLowerCase(), one] as const,
    ),
  ),
);

export function digestNames(): string[] {
  return DIGESTS.flatMap(({ name, aliases }) => [name, ...aliases]);
}

/** By name or by object identifier. */
export function findDigest(name: string): Digest | undefined {
  if (LEGACY.has(name.toLowerCase())) throw unsupportedAlgorithm();
  return BY_NAME.get(name.toLowerCase());
}

export function digestNamed(name: string, message = `Invalid digest: ${name}`): Digest {
  const found = findDigest(name);
  if (!found) throw codedError('ERR_CRYPTO_INVALID_DIGEST', message, TypeError);
  return found;
}
