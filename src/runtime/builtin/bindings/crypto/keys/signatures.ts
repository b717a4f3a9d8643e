// Signing and verifying with a key of any type.
import { equalBytes } from '@noble/ciphers/utils.js';
import { invert, pow } from '@noble/curves/abstract/modular.js';
import { bitLen } from '@noble/curves/utils.js';
import { concatBytes } from '@noble/hashes/utils.js';
import { codedError } from '../../../process/values';
import { digestNamed, type Digest } from '../digests';
import { randomBytes } from '../host';
import {
  privatePart,
  type AsymmetricKey,
  type DsaKey,
  type EcKey,
  type OctetKey,
  type RsaKey,
} from '../key';
import { opensslError, Padding, SignatureEncoding } from '../openssl';
import { der, Element, ifWellFormed } from './asn1';
import { curveNamed, OCTET_CURVES } from './curves';
import { byteLength, randomBelow, toBytes, toNumber } from './numbers';
import * as rsa from './rsa';

export interface SignatureOptions {
  /** SHA-256 by default, for a key that signs a digest. */
  readonly digest?: Digest;
  readonly padding?: number;
  readonly saltLength?: number;
  readonly encoding?: number;
  /** For Ed448. */
  readonly context?: Uint8Array;
}

/** One way to sign with one key. */
export interface Scheme {
  sign(input: Uint8Array): Uint8Array;
  verify(input: Uint8Array, signature: Uint8Array): boolean;
}

/** The salt lengths of `crypto.constants` that stand for a rule. Any other negative is the longest. */
const SALT_AS_DIGEST = -1;

export function isEdwards(key: AsymmetricKey): key is OctetKey {
  return key.type === 'ed25519' || key.type === 'ed448';
}

export function wrongKeyType(): Error {
  return opensslError(0x03000096, 'operation not supported for this keytype');
}

/** Signs whole messages. */
export function messageScheme(key: AsymmetricKey, options: SignatureOptions = {}): Scheme {
  if (isEdwards(key)) return edwardsScheme(key, options);
  if (options.context?.length) throw contextUnsupported();
  const limit = key.type === 'rsa-pss' ? key.limits?.hashAlgorithm : undefined;
  const digest = options.digest ?? digestNamed(limit ?? 'sha256');
  const scheme = digestScheme(key, digest, options);
  return {
    sign: (message) => scheme.sign(digest.hash(message)),
    verify: (message, signature) => scheme.verify(digest.hash(message), signature),
  };
}

/** Signs what `digest` made of a message. */
export function digestScheme(
  key: AsymmetricKey,
  digest: Digest,
  options: SignatureOptions,
): Scheme {
  if (digest.hash.canXOF || digest.name.startsWith('blake')) {
    throw opensslError(0x1c8000ae, 'digest not allowed');
  }
  if ('n' in key) return rsaScheme(key, digest, options);
  if (key.type !== 'ec' && key.type !== 'dsa') throw wrongKeyType();
  const scheme = key.type === 'ec' ? ecdsaScheme(key) : dsaScheme(key);
  const isPlain = options.encoding === SignatureEncoding.kSigEncP1363;
  return isPlain ? scheme : inDer(scheme, pairSize(key) / 2);
}

function contextUnsupported(): Error {
  return codedError('ERR_CRYPTO_OPERATION_FAILED', 'Context parameter is unsupported');
}

function edwardsScheme(key: OctetKey, { digest, context }: SignatureOptions): Scheme {
  if (digest) throw opensslError(0x1c80007a, 'invalid digest');
  if (context?.length && key.type !== 'ed448') throw contextUnsupported();
  if (context && context.length > 255) {
    throw codedError('ERR_OUT_OF_RANGE', 'context string must be at most 255 bytes', RangeError);
  }
  const { math, size } = OCTET_CURVES[key.type === 'ed448' ? 'ed448' : 'ed25519'];
  return {
    sign: (message) => math.sign(message, privatePart(key), { context }),
    verify: (message, signature) =>
      signature.length === 2 * size &&
      math.verify(signature, message, key.point, { context, zip215: false }),
  };
}

function rsaScheme(key: RsaKey, { name, hash }: Digest, options: SignatureOptions): Scheme {
  const { padding = key.type === 'rsa' ? Padding.pkcs1 : Padding.pss } = options;
  if (padding === Padding.pkcs1 && key.type === 'rsa') {
    return {
      sign: (digest) => rsa.signPkcs1(key, name, digest),
      verify: (digest, signature) => rsa.verifyPkcs1(key, name, digest, signature),
    };
  }
  if (padding !== Padding.pss) throw rsa.illegalPadding();
  const { limits } = key;
  const asked = options.saltLength ?? limits?.saltLength;
  const exact = asked === SALT_AS_DIGEST ? hash.outputLen : asked;
  const saltLength = exact !== undefined && exact >= 0 ? exact : undefined;
  if (limits && saltLength !== undefined && saltLength < limits.saltLength) {
    throw opensslError(0x1c8000ac, 'pss saltlen too small');
  }
  if (limits && limits.hashAlgorithm !== name) {
    throw opensslError(0x1c8000ae, 'digest not allowed');
  }
  const pss = { hash, maskHash: digestNamed(limits?.mgf1HashAlgorithm ?? name).hash, saltLength };
  const usual = { ...pss, saltLength: Math.min(hash.outputLen, rsa.longestSalt(key, hash)) };
  return {
    sign: (digest) => rsa.signPss(key, digest, asked === undefined ? usual : pss),
    verify: (digest, signature) => rsa.verifyPss(key, digest, signature, pss),
  };
}

/** The size of a signature that is the two numbers side by side, as in IEEE P1363. */
export function pairSize(key: EcKey | DsaKey): number {
  return 2 * (key.type === 'ec' ? curveNamed(key.curve).math.Point.Fn.BYTES : byteLength(key.q));
}

function ecdsaScheme(key: EcKey): Scheme {
  const { math } = curveNamed(key.curve);
  const options = { prehash: false, lowS: false };
  return {
    sign: (digest) =>
      math.sign(digest, privatePart(key), { ...options, extraEntropy: randomBytes(32) }),
    verify: (digest, signature) =>
      signature.length === pairSize(key) && math.verify(signature, digest, key.point, options),
  };
}

function dsaScheme(key: DsaKey): Scheme {
  const { p, q, g, y } = key;
  const size = byteLength(q);
  const truncated = (digest: Uint8Array): bigint =>
    toNumber(digest) >> BigInt(Math.max(0, digest.length * 8 - bitLen(q)));
  return {
    sign(digest) {
      const nonce = randomBelow(q);
      const r = pow(g, nonce, p) % q;
      const s = (invert(nonce, q) * (truncated(digest) + privatePart(key) * r)) % q;
      return concatBytes(toBytes(r, size), toBytes(s, size));
    },
    verify(digest, signature) {
      const [r, s] = halves(signature);
      if (signature.length !== 2 * size || !r || !s || r >= q || s >= q) return false;
      const w = invert(s, q);
      return ((pow(g, (truncated(digest) * w) % q, p) * pow(y, (r * w) % q, p)) % p) % q === r;
    },
  };
}

function halves(pair: Uint8Array): [bigint, bigint] {
  const middle = pair.length >> 1;
  return [toNumber(pair.subarray(0, middle)), toNumber(pair.subarray(middle))];
}

/** The same scheme with its two numbers in a DER sequence. Only the one right encoding verifies. */
function inDer(scheme: Scheme, size: number): Scheme {
  const encode = (pair: Uint8Array): Uint8Array => der.encode(der.sequence(...halves(pair)));
  const decode = (signature: Uint8Array): Uint8Array => {
    const numbers = Element.parse(signature).children.slice(0, 2);
    return concatBytes(
      ...numbers.map((one) => toBytes(BigInt.asUintN(size * 8, one.integer), size)),
    );
  };
  return {
    sign: (digest) => encode(scheme.sign(digest)),
    verify(digest, signature) {
      const pair = ifWellFormed(() => decode(signature));
      return (
        pair !== undefined && equalBytes(encode(pair), signature) && scheme.verify(digest, pair)
      );
    },
  };
}
