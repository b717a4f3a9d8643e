// The native half of `X509Certificate`, and the plain object that TLS sockets give for one.
import ipaddr from 'ipaddr.js';
import { equalBytes } from '@noble/ciphers/utils.js';
import { bitLen } from '@noble/curves/utils.js';
import { sha1 } from '@noble/hashes/legacy.js';
import { sha256, sha512 } from '@noble/hashes/sha2.js';
import { bytesToHex, type CHash } from '@noble/hashes/utils.js';
import { toLatin1 } from '../../../../../base/bytes';
import { codedError } from '../../../process/values';
import { bytesOf, encode } from '../../codecs';
import { toBuffer, type Host } from '../host';
import { asymmetricOf, type AsymmetricKey, type Binary, type Key, type KeyHandle } from '../key';
import { Element, ifWellFormed, writePem } from '../keys/asn1';
import { curveNamed } from '../keys/curves';
import { toBytes } from '../keys/numbers';
import { readSpki, sameKey } from '../keys/structures';
import { opensslError } from '../openssl';
import { Certificate, isSignedBy, noStartLine } from './certificate';
import * as names from './names';

export function toPem({ raw }: Certificate): string {
  return writePem({ label: 'CERTIFICATE', bytes: raw });
}

function upperHex(value: bigint): string {
  if (value < 0n) return `-${upperHex(-value)}`;
  return bytesToHex(toBytes(value)).toUpperCase() || '0';
}

function fingerprint(hash: CHash, { raw }: Certificate): string {
  return bytesToHex(hash(raw))
    .toUpperCase()
    .replace(/..(?!$)/g, '$&:');
}

/** As in `Sep  3 21:40:37 2022 GMT`. */
function printDate(date: Date): string {
  const [, day = '', month, year, time] = date.toUTCString().split(' ');
  return [month, day.replace(/^0/, ' '), time, year, 'GMT'].join(' ');
}

function nameObject(name: Element): object {
  const object: Record<string, string | string[]> = {};
  Reflect.setPrototypeOf(object, null);
  for (const [key, value] of names.attributesOf(name)) {
    const earlier = object[key];
    object[key] = earlier === undefined ? value : [earlier, value].flat();
  }
  return object;
}

function keyFields(host: Host, { key, spki }: Certificate): Record<string, unknown> {
  if (key?.type === 'rsa') {
    const exponent = `0x${key.e.toString(16).toUpperCase()}`;
    const pubkey = toBuffer(host, spki.raw);
    return { modulus: upperHex(key.n), bits: bitLen(key.n), exponent, pubkey };
  }
  if (key?.type !== 'ec') return {};
  const { name, jwk, math } = curveNamed(key.curve);
  const nistCurve = jwk?.startsWith('P-') ? jwk : undefined;
  return {
    bits: math.Point.Fn.BITS,
    pubkey: toBuffer(host, key.point),
    asn1Curve: name,
    nistCurve,
  };
}

export function legacyObject(host: Host, certificate: Certificate): Record<string, unknown> {
  const { modulus, exponent, pubkey, bits, asn1Curve, nistCurve } = keyFields(host, certificate);
  return {
    subject: nameObject(certificate.subject),
    issuer: nameObject(certificate.issuer),
    subjectaltname: names.printAltNames(certificate),
    infoAccess: names.printInfoAccess(certificate),
    ca: certificate.isAuthority,
    modulus,
    exponent,
    pubkey,
    bits,
    valid_from: printDate(certificate.validFrom),
    valid_to: printDate(certificate.validTo),
    fingerprint: fingerprint(sha1, certificate),
    fingerprint256: fingerprint(sha256, certificate),
    fingerprint512: fingerprint(sha512, certificate),
    ext_key_usage: certificate.extendedKeyUsage,
    serialNumber: upperHex(certificate.serial),
    raw: toBuffer(host, certificate.raw),
    asn1Curve,
    nistCurve,
  };
}

function checkedName(name: string, what: string): string {
  if (!name.includes('\0')) return name;
  throw codedError('ERR_INVALID_ARG_VALUE', `Invalid ${what}`, TypeError);
}

interface CertificateHandle {
  readonly certificate: Certificate;
}

export interface Certificates {
  readonly binding: Record<string, object>;
  /** What an `X509Certificate` holds, for the first of a chain. */
  readonly chainHandle: (chain: readonly Certificate[]) => CertificateHandle | undefined;
}

export function certificates(host: Host, keyHandleOf: (key: Key) => KeyHandle): Certificates {
  function chainHandle([certificate, ...issuers]: readonly Certificate[]):
    CertificateHandle | undefined {
    if (!certificate) return undefined;
    const { key } = certificate;
    const handle = {
      certificate,
      subject: () => names.printName(certificate.subject),
      issuer: () => names.printName(certificate.issuer),
      subjectAltName: () => names.printAltNames(certificate),
      infoAccess: () => names.printInfoAccess(certificate),
      getIssuerCert: () => chainHandle(issuers),
      validFrom: () => printDate(certificate.validFrom),
      validTo: () => printDate(certificate.validTo),
      validFromDate: () => new Date(certificate.validFrom),
      validToDate: () => new Date(certificate.validTo),
      fingerprint: () => fingerprint(sha1, certificate),
      fingerprint256: () => fingerprint(sha256, certificate),
      fingerprint512: () => fingerprint(sha512, certificate),
      keyUsage: () => certificate.extendedKeyUsage,
      serialNumber: () => upperHex(certificate.serial),
      signatureAlgorithm: () => certificate.signatureName,
      signatureAlgorithmOid: () => certificate.signatureOid,
      raw: () => toBuffer(host, certificate.raw),
      pem: () => toPem(certificate),
      toLegacy: () => legacyObject(host, certificate),
      publicKey() {
        if (!key) throw opensslError(0x03000072, 'decode error');
        return keyHandleOf(key);
      },
      checkCA: () => certificate.isAuthority,
      checkHost: (name: string, flags: number) =>
        names.matchHost(certificate, checkedName(name, 'name'), flags),
      checkEmail: (email: string, flags: number) =>
        names.hasEmail(certificate, checkedName(email, 'name'), flags) ? email : undefined,
      checkIP: (address: string) => (hasAddress(certificate, address) ? address : undefined),
      checkIssued: (other: CertificateHandle) => certificate.claimsIssuer(other.certificate),
      checkPrivateKey: (other: KeyHandle) => key !== undefined && sameKey(key, asymmetricOf(other)),
      verify: (signer: KeyHandle) => isSignedBy(certificate.element, asymmetricOf(signer)),
    };
    return handle;
  }

  function parseX509(file: Binary): CertificateHandle | undefined {
    const bytes = bytesOf(file);
    const certificate =
      Certificate.allInPem(bytes)[0] ?? ifWellFormed(() => new Certificate(Element.parse(bytes)));
    if (!certificate) throw noStartLine();
    return chainHandle([certificate]);
  }

  const bufferOf = (text?: string): Buffer | string => (text ? host.Buffer.from(text) : '');

  return {
    chainHandle,
    binding: {
      parseX509,
      certVerifySpkac: (data: Binary) =>
        readSpkac(data, (all) => isSignedBy(all, spkacKey(all))) ?? false,
      certExportChallenge: (data: Binary) =>
        bufferOf(readSpkac(data, (all) => all.at(0).at(1).text)),
      certExportPublicKey: (data: Binary) =>
        bufferOf(
          readSpkac(data, (all) => writePem({ label: 'PUBLIC KEY', bytes: all.at(0).at(0).raw })),
        ),
    },
  };
}

function hasAddress({ altNames }: Certificate, address: string): boolean {
  if (!ipaddr.IPv4.isValidFourPartDecimal(address) && !ipaddr.IPv6.isValid(address)) {
    throw codedError('ERR_INVALID_ARG_VALUE', 'Invalid IP', TypeError);
  }
  const bytes = Uint8Array.from(ipaddr.parse(address).toByteArray());
  return altNames.some(
    (name) => name.contextTag === names.NameKind.ip && equalBytes(name.content, bytes),
  );
}

/** A "signed public key and challenge", for `crypto.Certificate`. */
function readSpkac<Result>(data: Binary, read: (spkac: Element) => Result): Result | undefined {
  return ifWellFormed(() => read(Element.parse(encode(toLatin1(bytesOf(data)), 'base64'))));
}

function spkacKey(spkac: Element): AsymmetricKey {
  return readSpki(spkac.at(0).at(0));
}
