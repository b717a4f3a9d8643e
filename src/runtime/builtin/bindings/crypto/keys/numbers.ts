// Large unsigned integers: their bytes, random ones and primes.
import { pow } from '@noble/curves/abstract/modular.js';
import { bitLen, bytesToNumberBE, numberToBytesBE } from '@noble/curves/utils.js';
import { codedError } from '../../../process/values';
import { randomBytes } from '../host';
import { opensslError } from '../openssl';

export function byteLength(value: bigint): number {
  return Math.ceil(bitLen(value) / 8);
}

export function toBytes(value: bigint, length = byteLength(value)): Uint8Array {
  return length === 0 ? new Uint8Array() : numberToBytesBE(value, length);
}

export const toNumber: (bytes: Uint8Array) => bigint = bytesToNumberBE;

function randomBits(bits: number): bigint {
  return BigInt.asUintN(bits, toNumber(randomBytes(Math.ceil(bits / 8))));
}

/** From 1 to `limit - 1`. The 64 spare bits make the remainder's bias negligible. */
export function randomBelow(limit: bigint): bigint {
  return (randomBits(bitLen(limit) + 64) % (limit - 1n)) + 1n;
}

/** Dividing by the primes below this is cheaper than the rounds of Miller-Rabin that it saves. */
const TRIAL_LIMIT = 2 ** 14;
const SMALL_PRIMES = sieve(TRIAL_LIMIT);
/** OpenSSL's number, for a value that may have been chosen to deceive. */
const ROUNDS_FOR_ANY = 64;

function sieve(limit: number): bigint[] {
  const composite = new Uint8Array(limit);
  const primes = [];
  for (let value = 2; value < limit; value++) {
    if (composite[value]) continue;
    primes.push(BigInt(value));
    for (let multiple = value * value; multiple < limit; multiple += value) composite[multiple] = 1;
  }
  return primes;
}

function hasSmallFactor(value: bigint): boolean {
  return SMALL_PRIMES.some((prime) => prime < value && value % prime === 0n);
}

function passesMillerRabin(value: bigint, rounds: number): boolean {
  if (value < TRIAL_LIMIT ** 2) return value > 1n;
  const last = value - 1n;
  const twos = bitLen(last & -last) - 1;
  for (let round = 0; round < rounds; round++) {
    let power = pow(randomBelow(last), last >> BigInt(twos), value);
    if (power === 1n) continue;
    for (let step = 1; step < twos && power !== last; step++) power = (power * power) % value;
    if (power !== last) return false;
  }
  return true;
}

export function isPrime(value: bigint, rounds = ROUNDS_FOR_ANY): boolean {
  return !hasSmallFactor(value) && passesMillerRabin(value, rounds);
}

/** Enough for a number of that size that was drawn at random: FIPS 186-5, table B.1. */
function roundsForRandom(bits: number): number {
  return bits >= 1024 ? 5 : 40;
}

export interface PrimeOptions {
  /** Whether `(prime - 1) / 2` is prime too. */
  readonly safe?: boolean;
  /** The prime leaves `remainder` when it is divided by this. */
  readonly modulus?: bigint;
  readonly remainder?: bigint;
}

/** Without a modulus its two top bits are set, so that two such primes have a full product. */
export function randomPrime(bits: number, options: PrimeOptions = {}): bigint {
  const { safe = false, modulus = safe ? 4n : 2n, remainder = safe ? 3n : 1n } = options;
  // No safe prime of fewer bits has both top bits set, except 7.
  if (bits < 2 || (safe && options.modulus === undefined && bits < 6 && bits !== 3)) {
    throw opensslError(0x01800076, 'bits too small');
  }
  const top = (options.modulus === undefined ? 3n : 2n) << BigInt(bits - 2);
  for (;;) {
    const drawn = randomBits(bits) | top;
    const candidate = drawn - (drawn % modulus) + remainder;
    const parts = safe ? [candidate, candidate >> 1n] : [candidate];
    if (bitLen(candidate) !== bits || parts.some(hasSmallFactor)) continue;
    if (parts.every((part) => passesMillerRabin(part, roundsForRandom(bits)))) return candidate;
  }
}

// Groups of integers modulo a prime, for Diffie-Hellman and DSA.

export interface Group {
  readonly p: bigint;
  readonly g: bigint;
}

export const MIN_GROUP_BITS = 512;

/** RFC 2409 and RFC 3526 define each prime by its size and what is added to the digits of π. */
const MODP = new Map<string, readonly [bits: bigint, offset: bigint]>([
  ['modp1', [768n, 149686n]],
  ['modp2', [1024n, 129093n]],
  ['modp5', [1536n, 741804n]],
  ['modp14', [2048n, 124476n]],
  ['modp15', [3072n, 1690314n]],
  ['modp16', [4096n, 240904n]],
  ['modp17', [6144n, 929484n]],
  ['modp18', [8192n, 4743158n]],
]);

/** ⌊2^bits π⌋, by Machin's formula. */
function pi(bits: bigint): bigint {
  const guard = 64n;
  const arctanOfInverse = (x: bigint): bigint => {
    let sum = 0n;
    for (let term = (1n << (bits + guard)) / x, n = 1n; term; term /= -x * x, n += 2n)
      sum += term / n;
    return sum;
  };
  return (16n * arctanOfInverse(5n) - 4n * arctanOfInverse(239n)) >> guard;
}

export function namedGroup(name: string): Group {
  const definition = MODP.get(name.toLowerCase());
  if (!definition) throw codedError('ERR_CRYPTO_UNKNOWN_DH_GROUP', 'Unknown DH group');
  const [bits, offset] = definition;
  const middle = (pi(bits - 130n) + offset) << 64n;
  return { p: (1n << bits) - (1n << (bits - 64n)) - 1n + middle, g: 2n };
}

export function badGenerator(): Error {
  return opensslError(0x02800072, 'bad generator');
}

/** A safe prime, with the remainders that OpenSSL asks of it for the generator. */
export function generateGroup(bits: number, g: bigint): Group {
  if (bits < MIN_GROUP_BITS) throw opensslError(0x0280007e, 'modulus too small');
  if (g < 2n) throw badGenerator();
  const modulus = g === 2n ? 24n : g === 5n ? 60n : 12n;
  return { p: randomPrime(bits, { safe: true, modulus, remainder: modulus - 1n }), g };
}

export function generateDsaGroup(bits: number, divisorBits: number): Group & { q: bigint } {
  if (![160, 224, 256].includes(divisorBits) || bits < MIN_GROUP_BITS) {
    throw new Error('Key generation job failed');
  }
  const q = randomPrime(divisorBits);
  const p = randomPrime(bits, { modulus: 2n * q });
  return { p, q, g: pow(randomBelow(p), (p - 1n) / q, p) };
}
