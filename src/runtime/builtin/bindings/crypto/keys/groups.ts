// Groups of integers modulo a prime, for Diffie-Hellman and DSA.
import { pow } from '@noble/curves/abstract/modular.js';
import { codedError } from '../../../process/errors';
import { opensslError } from '../errors';
import { randomBelow, randomPrime } from './numbers';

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
