// Large unsigned integers: their bytes, random ones and primes.
import { pow } from '@noble/curves/abstract/modular.js';
import { bitLen, bytesToNumberBE, numberToBytesBE } from '@noble/curves/utils.js';
import { opensslError } from '../errors';
import { randomBytes } from '../random';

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
