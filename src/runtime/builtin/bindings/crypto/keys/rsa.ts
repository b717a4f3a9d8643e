// RSA as RFC 8017 gives it, on the language's own big integers.
import { equalBytes } from '@noble/ciphers/utils.js';
import { invert, mod, pow } from '@noble/curves/abstract/modular.js';
import { bitLen } from '@noble/curves/utils.js';
import { hmac } from '@noble/hashes/hmac.js';
import { sha256 } from '@noble/hashes/sha2.js';
import { concatBytes, utf8ToBytes, type CHash } from '@noble/hashes/utils.js';
import { xor } from '../ciphers/modes';
import { randomBytes } from '../host';
import { privatePart, type RsaKey } from '../key';
import { opensslError, Padding } from '../openssl';
import { der } from './asn1';
import { byteLength, randomPrime, toBytes, toNumber } from './numbers';
import { digestIdentifier } from './structures';

const MIN_MODULUS_BITS = 512;
/** PKCS #1 v1.5 pads with at least eight bytes and three markers. */
const PKCS1_OVERHEAD = 11;
const PSS_TRAILER = 0xbc;

export function generateRsaKey(bits: number, e: bigint): RsaKey {
  if (bits < MIN_MODULUS_BITS) throw opensslError(0x1c8000ab, 'key size too small');
  if (e < 3n || e % 2n === 0n) throw opensslError(0x020000b2, 'pub exponent out of range');
  const factor = (size: number): bigint => {
    const prime = randomPrime(size);
    return gcd(prime - 1n, e) === 1n ? prime : factor(size);
  };
  const [p, q] = [factor(bits - (bits >> 1)), factor(bits >> 1)];
  const d = invert(e, ((p - 1n) * (q - 1n)) / gcd(p - 1n, q - 1n));
  const secret = { d, p, q, dp: d % (p - 1n), dq: d % (q - 1n), qi: invert(q, p) };
  return { type: 'rsa', n: p * q, e, secret };
}

function gcd(a: bigint, b: bigint): bigint {
  while (b) [a, b] = [b, a % b];
  return a;
}

function inputOf({ n }: RsaKey, bytes: Uint8Array): bigint {
  if (bytes.length > byteLength(n)) throw opensslError(0x0200006c, 'data greater than mod len');
  const value = toNumber(bytes);
  if (value >= n) throw opensslError(0x02000084, 'data too large for modulus');
  return value;
}

function publicOperation(key: RsaKey, bytes: Uint8Array): Uint8Array {
  return toBytes(pow(inputOf(key, bytes), key.e, key.n), byteLength(key.n));
}

function privateOperation(key: RsaKey, bytes: Uint8Array): Uint8Array {
  const { d, p, q, dp, dq, qi } = privatePart(key);
  const input = inputOf(key, bytes);
  const [byP, byQ] = [pow(input % p, dp, p), pow(input % q, dq, q)];
  const quick = byQ + q * mod(qi * (byP - byQ), p);
  // The shortcut is wrong for a key of more than two primes, or with damaged factors.
  const result = pow(quick, key.e, key.n) === input ? quick : pow(input, d, key.n);
  return toBytes(result, byteLength(key.n));
}

/** `data`, masked by MGF1. */
function masked(hash: CHash, seed: Uint8Array, data: Uint8Array): Uint8Array {
  const blocks = Array.from({ length: Math.ceil(data.length / hash.outputLen) }, (_, counter) =>
    hash(concatBytes(seed, toBytes(BigInt(counter), 4))),
  );
  return xor(data, concatBytes(...blocks));
}

function tooLarge(): Error {
  return opensslError(0x0200006e, 'data too large for key size');
}

export function illegalPadding(): Error {
  return opensslError(0x1c8000a5, 'illegal or unsupported padding mode');
}

function unpadded(key: RsaKey, data: Uint8Array): Uint8Array {
  if (data.length > byteLength(key.n)) throw tooLarge();
  if (data.length < byteLength(key.n))
    throw opensslError(0x0200007a, 'data too small for key size');
  return data;
}

/** Block type 1 is for signatures, and type 2 for encryption. */
function padPkcs1(key: RsaKey, type: 1 | 2, data: Uint8Array): Uint8Array {
  if (data.length + PKCS1_OVERHEAD > byteLength(key.n)) throw tooLarge();
  const size = byteLength(key.n) - data.length - 3;
  const filler = randomBytes(size).map((byte) => (type === 1 ? 0xff : byte || 1));
  return concatBytes(Uint8Array.of(0, type), filler, Uint8Array.of(0), data);
}

function unpadPkcs1(type: 1 | 2, block: Uint8Array): Uint8Array | undefined {
  const end = block.indexOf(0, 2);
  if (block[0] !== 0 || block[1] !== type || end < PKCS1_OVERHEAD - 1) return undefined;
  if (type === 1 && block.subarray(2, end).some((byte) => byte !== 0xff)) return undefined;
  return block.subarray(end + 1);
}

export interface Encryption {
  readonly padding: number;
  /** For OAEP. */
  readonly hash: CHash;
  readonly label: Uint8Array;
}

function padOaep(key: RsaKey, data: Uint8Array, { hash, label }: Encryption): Uint8Array {
  const spare = byteLength(key.n) - data.length - 2 * hash.outputLen - 2;
  if (spare < 0) throw tooLarge();
  const seed = randomBytes(hash.outputLen);
  const plain = concatBytes(hash(label), new Uint8Array(spare), Uint8Array.of(1), data);
  const body = masked(hash, seed, plain);
  return concatBytes(Uint8Array.of(0), masked(hash, body, seed), body);
}

function unpadOaep(block: Uint8Array, { hash, label }: Encryption): Uint8Array {
  const size = hash.outputLen;
  const body = block.subarray(1 + size);
  const plain = masked(hash, masked(hash, body, block.subarray(1, 1 + size)), body);
  const marker = plain.findIndex((byte, index) => index >= size && byte !== 0);
  if (block[0] !== 0 || plain[marker] !== 1 || !equalBytes(plain.subarray(0, size), hash(label))) {
    throw opensslError(0x02000079, 'oaep decoding error');
  }
  return plain.subarray(marker + 1);
}

/** Where PKCS #1 v1.5 padding is wrong, OpenSSL gives this made-up message and no error. */
function implicitRejection(key: RsaKey, ciphertext: Uint8Array): Uint8Array {
  const size = byteLength(key.n);
  const exponent = sha256(toBytes(privatePart(key).d, size));
  const secret = hmac(sha256, exponent, toBytes(toNumber(ciphertext), size));
  const stream = (label: string, length: number): Uint8Array => {
    const suffix = concatBytes(utf8ToBytes(label), toBytes(BigInt(length * 8), 2));
    const blocks = Array.from({ length: Math.ceil(length / sha256.outputLen) }, (_, counter) =>
      hmac(sha256, secret, concatBytes(toBytes(BigInt(counter), 2), suffix)),
    );
    return concatBytes(...blocks).slice(0, length);
  };
  const limit = size - PKCS1_OVERHEAD + 1;
  const draws = new DataView(stream('length', 256).buffer);
  const mask = 2 ** bitLen(BigInt(limit)) - 1;
  const lengths = Array.from({ length: 128 }, (_, index) => draws.getUint16(2 * index) & mask);
  return stream('message', size).subarray(size - (lengths.findLast((one) => one < limit) ?? 0));
}

export function publicEncrypt(key: RsaKey, data: Uint8Array, how: Encryption): Uint8Array {
  if (how.padding === Padding.oaep) return publicOperation(key, padOaep(key, data, how));
  if (how.padding === Padding.pkcs1) return publicOperation(key, padPkcs1(key, 2, data));
  if (how.padding === Padding.none) return publicOperation(key, unpadded(key, data));
  throw illegalPadding();
}

export function privateDecrypt(key: RsaKey, data: Uint8Array, how: Encryption): Uint8Array {
  const block = privateOperation(key, data);
  if (how.padding === Padding.oaep) return unpadOaep(block, how);
  if (how.padding === Padding.pkcs1) return unpadPkcs1(2, block) ?? implicitRejection(key, data);
  if (how.padding === Padding.none) return block;
  throw illegalPadding();
}

export function privateEncrypt(key: RsaKey, data: Uint8Array, how: Encryption): Uint8Array {
  if (how.padding === Padding.pkcs1) return privateOperation(key, padPkcs1(key, 1, data));
  if (how.padding === Padding.none) return privateOperation(key, unpadded(key, data));
  throw illegalPadding();
}

export function publicDecrypt(key: RsaKey, data: Uint8Array, how: Encryption): Uint8Array {
  const block = publicOperation(key, data);
  if (how.padding === Padding.none) return block;
  if (how.padding !== Padding.pkcs1) throw illegalPadding();
  const plain = unpadPkcs1(1, block);
  if (!plain) throw opensslError(0x0200008a, 'invalid padding');
  return plain;
}

/** What a signature holds, or nothing if it cannot be one of this key. */
function opened(key: RsaKey, signature: Uint8Array): Uint8Array | undefined {
  const fits = signature.length === byteLength(key.n) && toNumber(signature) < key.n;
  return fits ? publicOperation(key, signature) : undefined;
}

function digestInfo(hashName: string, digest: Uint8Array): Uint8Array {
  return der.encode(der.sequence(digestIdentifier(hashName), der.octets(digest)));
}

export function signPkcs1(key: RsaKey, hashName: string, digest: Uint8Array): Uint8Array {
  const info = digestInfo(hashName, digest);
  if (info.length + PKCS1_OVERHEAD > byteLength(key.n)) {
    throw opensslError(0x02000070, 'digest too big for rsa key');
  }
  return privateOperation(key, padPkcs1(key, 1, info));
}

export function verifyPkcs1(
  key: RsaKey,
  hashName: string,
  digest: Uint8Array,
  signature: Uint8Array,
): boolean {
  const block = opened(key, signature);
  const info = block && unpadPkcs1(1, block);
  return info !== undefined && equalBytes(info, digestInfo(hashName, digest));
}

export interface Pss {
  readonly hash: CHash;
  readonly maskHash: CHash;
  /** Without it, a signature has the longest salt that fits, and any salt verifies. */
  readonly saltLength?: number;
}

export function longestSalt({ n }: RsaKey, hash: CHash): number {
  return Math.ceil((bitLen(n) - 1) / 8) - hash.outputLen - 2;
}

/** The encoded message, which has one bit less than the modulus. */
function encodePss(key: RsaKey, digest: Uint8Array, salt: Uint8Array, pss: Pss): Uint8Array {
  const seal = pss.hash(concatBytes(new Uint8Array(8), digest, salt));
  const spare = new Uint8Array(longestSalt(key, pss.hash) - salt.length);
  const body = masked(pss.maskHash, seal, concatBytes(spare, Uint8Array.of(1), salt));
  const message = toNumber(concatBytes(body, seal, Uint8Array.of(PSS_TRAILER)));
  return toBytes(BigInt.asUintN(bitLen(key.n) - 1, message), byteLength(key.n));
}

export function signPss(key: RsaKey, digest: Uint8Array, pss: Pss): Uint8Array {
  const longest = longestSalt(key, pss.hash);
  const { saltLength = longest } = pss;
  if (longest < 0 || saltLength > longest) throw tooLarge();
  return privateOperation(key, encodePss(key, digest, randomBytes(saltLength), pss));
}

/** Recovers the salt, and checks that encoding with it gives the same message. */
export function verifyPss(
  key: RsaKey,
  digest: Uint8Array,
  signature: Uint8Array,
  pss: Pss,
): boolean {
  const block = opened(key, signature);
  const longest = longestSalt(key, pss.hash);
  if (!block || longest < 0) return false;
  const sealStart = block.length - pss.hash.outputLen - 1;
  const body = block.subarray(sealStart - longest - 1, sealStart);
  const plain = toNumber(masked(pss.maskHash, block.subarray(sealStart, -1), body));
  const bodyBits = bitLen(key.n) - 1 - 8 * (pss.hash.outputLen + 1);
  const salt = toBytes(BigInt.asUintN(bodyBits, plain)).subarray(1);
  if (salt.length !== (pss.saltLength ?? salt.length)) return false;
  return equalBytes(block, encodePss(key, digest, salt, pss));
}
