// JSON Web Keys. Node's library itself reads those of the octet key pairs.
import { concatBytes } from '@noble/hashes/utils.js';
import { toBase64Url } from '../../../../../base/bytes';
import { codedError } from '../../../process/values';
import { encode } from '../../codecs';
import type { AsymmetricKey, EcKey, RsaKey } from '../key';
import { PointForm } from '../openssl';
import { curveNamed, ecPublicKey, OCTET_CURVES, pointOf } from './curves';
import { byteLength, toBytes, toNumber } from './numbers';

function invalid(what: string): never {
  throw codedError('ERR_CRYPTO_INVALID_JWK', `Invalid JWK ${what}`, TypeError);
}

export function fromJwk(jwk: JsonWebKey, curve = ''): AsymmetricKey {
  if (jwk.kty === 'RSA') return rsaFromJwk(jwk);
  return jwk.kty === 'EC' ? ecFromJwk(jwk, curve) : invalid(`key type: ${String(jwk.kty)}`);
}

function rsaFromJwk({ n, e, d, p, q, dp, dq, qi }: JsonWebKey): RsaKey {
  const read = (text: unknown): bigint =>
    typeof text === 'string' ? toNumber(encode(text, 'base64')) : invalid('RSA key');
  const key = { type: 'rsa', n: read(n), e: read(e) } as const;
  if (d === undefined) return key;
  const secret = { d: read(d), p: read(p), q: read(q), dp: read(dp), dq: read(dq), qi: read(qi) };
  return { ...key, secret };
}

function ecFromJwk({ x, y, d }: JsonWebKey, name: string): EcKey {
  const { Fp, Fn } = curveNamed(name).math.Point;
  const read = (text: unknown, size: number): Uint8Array => {
    const value = typeof text === 'string' ? toNumber(encode(text, 'base64')) : invalid('EC key');
    return byteLength(value) <= size ? toBytes(value, size) : invalid('EC key');
  };
  const form = Uint8Array.of(PointForm.uncompressed);
  const point = concatBytes(form, read(x, Fp.BYTES), read(y, Fp.BYTES));
  const key = ecPublicKey(name, point) ?? invalid('EC key');
  return d === undefined ? key : { ...key, secret: read(d, Fn.BYTES) };
}

function members(values: Record<string, Uint8Array | bigint | undefined>): JsonWebKey {
  return Object.fromEntries(
    Object.entries(values).flatMap(([name, value]) =>
      value === undefined
        ? []
        : [[name, toBase64Url(typeof value === 'bigint' ? toBytes(value) : value)]],
    ),
  );
}

/** The members are in Node's order, which shows when a key is printed or hashed. */
export function toJwk(key: AsymmetricKey, pssAsRsa: boolean): JsonWebKey {
  if (key.type === 'ec') return ecToJwk(key);
  if ('point' in key) {
    const crv = OCTET_CURVES[key.type].jwk;
    return { crv, ...members({ d: key.secret, x: key.point }), kty: 'OKP' };
  }
  if (key.type === 'rsa' || (key.type === 'rsa-pss' && pssAsRsa)) {
    return { kty: 'RSA', ...members({ n: key.n, e: key.e, ...key.secret }) };
  }
  throw codedError('ERR_CRYPTO_JWK_UNSUPPORTED_KEY_TYPE', 'Unsupported JWK Key Type.');
}

function ecToJwk(key: EcKey): JsonWebKey {
  const { jwk: crv, math } = curveNamed(key.curve);
  if (!crv) {
    const message = `Unsupported JWK EC curve: ${key.curve}.`;
    throw codedError('ERR_CRYPTO_JWK_UNSUPPORTED_CURVE', message);
  }
  const point = pointOf(key);
  const [x, y] = [point.x, point.y].map((value) => toBytes(value, math.Point.Fp.BYTES));
  return { kty: 'EC', ...members({ x, y }), crv, ...members({ d: key.secret }) };
}
