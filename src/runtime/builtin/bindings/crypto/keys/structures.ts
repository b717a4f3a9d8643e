// The ASN.1 structures of keys: SPKI and PKCS #8 for every type, and the older ones of each type.
import { equalBytes } from '@noble/ciphers/utils.js';
import { pow } from '@noble/curves/abstract/modular.js';
import { bitLen } from '@noble/curves/utils.js';
import { digestNamed, findDigest } from '../digests';
import { privatePart, type AsymmetricKey, type EcKey, type PssLimits, type RsaKey } from '../key';
import { PointForm } from '../openssl';
import { der, Element, MalformedError, type Value } from './asn1';
import {
  curveNamed,
  CURVES,
  ecKeyOf,
  ecPublicKey,
  OCTET_CURVES,
  OCTET_TYPES,
  octetKey,
  rawPublicKey,
  type Curve,
} from './curves';
import { toBytes, toNumber } from './numbers';

const RSA = '1.2.840.113549.1.1.1';
export const RSA_PSS = '1.2.840.113549.1.1.10';
const MGF1 = '1.2.840.113549.1.1.8';
const DSA = '1.2.840.10040.4.1';
const DH = '1.2.840.113549.1.3.1';
const EC = '1.2.840.10045.2.1';
const DEFAULT_PSS_SALT_LENGTH = 20;

function known<Found>(found: Found | undefined): Found {
  if (found === undefined) throw new MalformedError('The key is invalid or of an unknown kind.');
  return found;
}

export function readSpki(spki: Element): AsymmetricKey {
  const algorithm = spki.at(0);
  const { oid } = algorithm.at(0);
  const { bits } = spki.at(1);
  switch (oid) {
    case RSA:
    case RSA_PSS:
      return { ...readRsaPublicKey(Element.parse(bits)), ...rsaKind(algorithm) };
    case DSA:
      return { type: 'dsa', ...dsaGroup(algorithm.at(1)), y: Element.parse(bits).integer };
    case DH:
      return { type: 'dh', ...dhGroup(algorithm.at(1)), y: Element.parse(bits).integer };
    case EC:
      return known(ecPublicKey(readCurve(algorithm.at(1)).name, bits));
    default:
      return known(octetKey(octetType(oid), bits, false));
  }
}

export function readPkcs8(info: Element): AsymmetricKey {
  const algorithm = info.at(1);
  const { oid } = algorithm.at(0);
  const inner = Element.parse(info.at(2).octets);
  switch (oid) {
    case RSA:
    case RSA_PSS:
      return { ...readRsaPrivateKey(inner), ...rsaKind(algorithm) };
    case DSA:
      return { type: 'dsa', ...withSecret(dsaGroup(algorithm.at(1)), inner.integer) };
    case DH:
      return { type: 'dh', ...withSecret(dhGroup(algorithm.at(1)), inner.integer) };
    case EC:
      return readSec1(inner, algorithm.at(1));
    default:
      return known(octetKey(octetType(oid), inner.octets, true));
  }
}

export function readRsaPublicKey(key: Element): RsaKey {
  if (key.children.length !== 2) throw new MalformedError('This is no public key.');
  return { type: 'rsa', n: unsigned(key, 0), e: unsigned(key, 1) };
}

export function readRsaPrivateKey(key: Element): RsaKey {
  const at = (index: number): bigint => unsigned(key, index);
  const secret = { d: at(3), p: at(4), q: at(5), dp: at(6), dq: at(7), qi: at(8) };
  return { type: 'rsa', n: at(1), e: at(2), secret };
}

export function readDsaPrivateKey(key: Element): AsymmetricKey {
  const at = (index: number): bigint => unsigned(key, index);
  return { type: 'dsa', p: at(1), q: at(2), g: at(3), y: at(4), secret: at(5) };
}

export function readSec1(key: Element, parameters = key.tagged(0)?.at(0)): EcKey {
  const curve = readCurve(known(parameters));
  const derived = known(ecKeyOf(curve, toNumber(key.at(1).octets)));
  const point = key.tagged(1)?.at(0).bits;
  return point ? { ...known(ecPublicKey(curve.name, point)), secret: derived.secret } : derived;
}

/** OpenSSL reads a key's integers as unsigned, and some encoders rely on that. */
function unsigned(parent: Element, index: number): bigint {
  const element = parent.at(index);
  return toNumber(known(element.isInteger ? element.content : undefined));
}

function dsaGroup(group: Element): Record<'p' | 'q' | 'g', bigint> {
  return { p: unsigned(group, 0), q: unsigned(group, 1), g: unsigned(group, 2) };
}

function dhGroup(group: Element): Record<'p' | 'g', bigint> {
  return { p: unsigned(group, 0), g: unsigned(group, 1) };
}

export function withSecret<Group extends Record<'p' | 'g', bigint>>(
  group: Group,
  secret: bigint,
): Group & Record<'y' | 'secret', bigint> {
  return { ...group, y: pow(group.g, secret, group.p), secret };
}

function octetType(oid: string): string {
  return known(OCTET_TYPES.find((type) => OCTET_CURVES[type].oid === oid));
}

/** A curve is given by name, or spelt out. Then its generator and its order identify it. */
function readCurve(parameters: Element): Curve {
  if (!parameters.isSequence) return known(CURVES.find(({ oid }) => oid === parameters.oid));
  const [generator, order] = [parameters.at(3).octets, parameters.at(4).integer];
  const isIt = ({ math: { Point } }: Curve): boolean =>
    Point.Fn.ORDER === order && equalBytes(Point.BASE.toBytes(generator[0] !== 4), generator);
  return known(CURVES.find(isIt));
}

function rsaKind(algorithm: Element): Pick<RsaKey, 'type' | 'limits'> {
  if (algorithm.at(0).oid === RSA) return { type: 'rsa' };
  const [, parameters] = algorithm.children;
  return { type: 'rsa-pss', limits: parameters && readPssParameters(parameters) };
}

export function readPssParameters(parameters: Element): PssLimits {
  const nameOf = (hash?: Element): string =>
    hash ? known(findDigest(hash.at(0).oid)).name : 'sha1';
  return {
    hashAlgorithm: nameOf(parameters.tagged(0)?.at(0)),
    mgf1HashAlgorithm: nameOf(parameters.tagged(1)?.at(0).at(1)),
    saltLength: Number(parameters.tagged(2)?.at(0).integer ?? DEFAULT_PSS_SALT_LENGTH),
  };
}

export function digestIdentifier(name: string): Value {
  return der.sequence(der.oid(digestNamed(name).oid), der.null());
}

/** DER leaves out each value that is the default. */
function pssParameters({ hashAlgorithm, mgf1HashAlgorithm, saltLength }: PssLimits): Value {
  const mask = der.sequence(der.oid(MGF1), digestIdentifier(mgf1HashAlgorithm));
  return der.sequence(
    ...(hashAlgorithm === 'sha1' ? [] : [der.tagged(0, digestIdentifier(hashAlgorithm))]),
    ...(mgf1HashAlgorithm === 'sha1' ? [] : [der.tagged(1, mask)]),
    ...(saltLength === DEFAULT_PSS_SALT_LENGTH ? [] : [der.tagged(2, BigInt(saltLength))]),
  );
}

function algorithmOf(key: AsymmetricKey): Value {
  switch (key.type) {
    case 'rsa':
      return der.sequence(der.oid(RSA), der.null());
    case 'rsa-pss':
      return der.sequence(der.oid(RSA_PSS), ...(key.limits ? [pssParameters(key.limits)] : []));
    case 'dsa':
      return der.sequence(der.oid(DSA), der.sequence(key.p, key.q, key.g));
    case 'dh':
      return der.sequence(der.oid(DH), der.sequence(key.p, key.g));
    case 'ec':
      return der.sequence(der.oid(EC), der.oid(curveNamed(key.curve).oid));
    default:
      return der.sequence(der.oid(OCTET_CURVES[key.type].oid));
  }
}

function publicBits(key: AsymmetricKey): Uint8Array {
  if ('point' in key) return key.point;
  return 'y' in key ? der.encode(key.y) : writeRsaPublicKey(key);
}

function privateOctets(key: AsymmetricKey): Uint8Array {
  if (key.type === 'ec') return writeSec1(key, false);
  if ('point' in key) return der.encode(der.octets(privatePart(key)));
  return 'y' in key ? der.encode(privatePart(key)) : writeRsaPrivateKey(key);
}

export function writeSpki(key: AsymmetricKey): Uint8Array {
  return der.encode(der.sequence(algorithmOf(key), der.bits(publicBits(key))));
}

export function writePkcs8(key: AsymmetricKey): Uint8Array {
  return der.encode(der.sequence(0n, algorithmOf(key), der.octets(privateOctets(key))));
}

export function writeRsaPublicKey({ n, e }: RsaKey): Uint8Array {
  return der.encode(der.sequence(n, e));
}

export function writeRsaPrivateKey(key: RsaKey): Uint8Array {
  const { d, p, q, dp, dq, qi } = privatePart(key);
  return der.encode(der.sequence(0n, key.n, key.e, d, p, q, dp, dq, qi));
}

export function writeSec1(key: EcKey, withCurve: boolean): Uint8Array {
  const curve = withCurve ? [der.tagged(0, der.oid(curveNamed(key.curve).oid))] : [];
  const point = der.tagged(1, der.bits(key.point));
  return der.encode(der.sequence(1n, der.octets(privatePart(key)), ...curve, point));
}

/** Whether two keys have the same public part. */
export function sameKey(one: AsymmetricKey, other: AsymmetricKey): boolean {
  const canonical = (key: AsymmetricKey): Uint8Array =>
    writeSpki(key.type === 'ec' ? { ...key, point: rawPublicKey(key, PointForm.compressed) } : key);
  return equalBytes(canonical(one), canonical(other));
}

/** A key's `asymmetricKeyDetails`. */
export function details(key: AsymmetricKey): object {
  if (key.type === 'ec') return { namedCurve: key.curve };
  if (key.type === 'dsa') return { modulusLength: bitLen(key.p), divisorLength: bitLen(key.q) };
  if (!('n' in key)) return {};
  return { modulusLength: bitLen(key.n), publicExponent: toBytes(key.e).buffer, ...key.limits };
}
