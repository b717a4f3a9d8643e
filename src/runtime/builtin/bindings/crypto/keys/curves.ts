// The elliptic curves, and keys on them from their raw bytes.
import { equalBytes } from '@noble/ciphers/utils.js';
import type { ECDSA, WeierstrassPoint } from '@noble/curves/abstract/weierstrass.js';
import { ed25519, x25519 } from '@noble/curves/ed25519.js';
import { ed448, x448 } from '@noble/curves/ed448.js';
import { brainpoolP256r1, brainpoolP384r1, brainpoolP512r1 } from '@noble/curves/misc.js';
import { p256, p384, p521 } from '@noble/curves/nist.js';
import { secp256k1 } from '@noble/curves/secp256k1.js';
import { codedError } from '../../../process/values';
import { randomBytes } from '../host';
import type { AsymmetricKey, EcKey, OctetKey } from '../key';
import { PointForm } from '../openssl';
import { randomBelow, toBytes, toNumber } from './numbers';

export interface Curve {
  readonly name: string;
  readonly oid: string;
  readonly math: ECDSA;
  /** Its name in a JSON Web Key, if it has one. */
  readonly jwk?: string;
}

export const CURVES: readonly Curve[] = [
  { name: 'prime256v1', oid: '1.2.840.10045.3.1.7', math: p256, jwk: 'P-256' },
  { name: 'secp384r1', oid: '1.3.132.0.34', math: p384, jwk: 'P-384' },
  { name: 'secp521r1', oid: '1.3.132.0.35', math: p521, jwk: 'P-521' },
  { name: 'secp256k1', oid: '1.3.132.0.10', math: secp256k1, jwk: 'secp256k1' },
  { name: 'brainpoolP256r1', oid: '1.3.36.3.3.2.8.1.1.7', math: brainpoolP256r1 },
  { name: 'brainpoolP384r1', oid: '1.3.36.3.3.2.8.1.1.11', math: brainpoolP384r1 },
  { name: 'brainpoolP512r1', oid: '1.3.36.3.3.2.8.1.1.13', math: brainpoolP512r1 },
];

export const OCTET_CURVES = {
  ed25519: { oid: '1.3.101.112', jwk: 'Ed25519', size: 32, math: ed25519 },
  ed448: { oid: '1.3.101.113', jwk: 'Ed448', size: 57, math: ed448 },
  x25519: { oid: '1.3.101.110', jwk: 'X25519', size: 32, math: x25519 },
  x448: { oid: '1.3.101.111', jwk: 'X448', size: 56, math: x448 },
} as const;

export const OCTET_TYPES = ['ed25519', 'ed448', 'x25519', 'x448'] as const;

export function curveNamed(name: string, message = 'Invalid EC curve name'): Curve {
  const curve = CURVES.find((one) => one.name === name || one.jwk === name);
  if (!curve) throw codedError('ERR_CRYPTO_INVALID_CURVE', message, TypeError);
  return curve;
}

/** Nothing if the bytes are not a point of the curve. */
export function decodePoint(curve: Curve, bytes: Uint8Array): WeierstrassPoint<bigint> | undefined {
  const [form = 0] = bytes;
  const isHybrid = (form & ~1) === PointForm.hybrid && (form & 1) === ((bytes.at(-1) ?? 0) & 1);
  try {
    return curve.math.Point.fromBytes(isHybrid ? bytes.with(0, PointForm.uncompressed) : bytes);
  } catch {
    return undefined;
  }
}

export function encodePoint(point: WeierstrassPoint<bigint>, form: number): Uint8Array {
  const bytes = point.toBytes(form === PointForm.compressed);
  return form === PointForm.hybrid ? bytes.with(0, form + Number(point.y & 1n)) : bytes;
}

export function pointOf(key: EcKey): WeierstrassPoint<bigint> {
  return curveNamed(key.curve).math.Point.fromBytes(key.point);
}

/** A compressed point stays compressed, as it does in OpenSSL. */
export function ecPublicKey(name: string, bytes: Uint8Array): EcKey | undefined {
  const curve = curveNamed(name);
  const point = decodePoint(curve, bytes)?.toBytes(((bytes[0] ?? 0) & ~1) === PointForm.compressed);
  return point && { type: 'ec', curve: curve.name, point };
}

export function ecKeyOf(curve: Curve, scalar: bigint): EcKey | undefined {
  const { Fn } = curve.math.Point;
  if (scalar === 0n || scalar >= Fn.ORDER) return undefined;
  const secret = toBytes(scalar, Fn.BYTES);
  return { type: 'ec', curve: curve.name, point: curve.math.getPublicKey(secret, false), secret };
}

export function ecPrivateKey(name: string, secret: Uint8Array): EcKey | undefined {
  const curve = curveNamed(name);
  return secret.length === curve.math.Point.Fn.BYTES ? ecKeyOf(curve, toNumber(secret)) : undefined;
}

export function generateEcKey({ name, math }: Curve): EcKey {
  const secret = toBytes(randomBelow(math.Point.Fn.ORDER), math.Point.Fn.BYTES);
  return { type: 'ec', curve: name, point: math.getPublicKey(secret, false), secret };
}

export function octetKey(name: string, data: Uint8Array, isPrivate: boolean): OctetKey | undefined {
  const type = OCTET_TYPES.find((one) => one === name.toLowerCase());
  if (!type || data.length !== OCTET_CURVES[type].size) return undefined;
  return isPrivate ? octetKeyOf(type, data.slice()) : { type, point: data.slice() };
}

function octetKeyOf(type: OctetKey['type'], secret: Uint8Array): OctetKey {
  return { type, point: OCTET_CURVES[type].math.getPublicKey(secret), secret };
}

export function generateOctetKey(type: OctetKey['type']): OctetKey {
  return octetKeyOf(type, randomBytes(OCTET_CURVES[type].size));
}

/** Whether the public point of an EC key is the one that its secret gives. */
export function isConsistent(key: AsymmetricKey): boolean {
  if (key.type !== 'ec' || !key.secret) return true;
  const derived = ecKeyOf(curveNamed(key.curve), toNumber(key.secret));
  return derived !== undefined && equalBytes(derived.point, pointOf(key).toBytes(false));
}

export function noRawForm(): never {
  const message = 'The selected key encoding is not supported for this key type';
  throw codedError('ERR_CRYPTO_INCOMPATIBLE_KEY_OPTIONS', message);
}

export function withRawForm(key: AsymmetricKey): EcKey | OctetKey {
  return 'point' in key ? key : noRawForm();
}

export function rawPublicKey(key: AsymmetricKey, form: number): Uint8Array {
  return key.type === 'ec' ? encodePoint(pointOf(key), form) : withRawForm(key).point;
}
