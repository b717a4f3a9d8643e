// An X.509 certificate, read into what Node shows of it and what verifying it needs.
import { equalBytes } from '@noble/ciphers/utils.js';
import { findDigest } from '../digests';
import type { AsymmetricKey } from '../key';
import { Element, ifWellFormed, readPem } from '../keys/asn1';
import { isEdwards, messageScheme } from '../keys/signatures';
import { readPssParameters, readSpki, RSA_PSS } from '../keys/structures';
import { opensslError, Padding } from '../openssl';

export const EXTENSIONS = {
  subjectKeyId: '2.5.29.14',
  keyUsage: '2.5.29.15',
  altNames: '2.5.29.17',
  basicConstraints: '2.5.29.19',
  nameConstraints: '2.5.29.30',
  crlPoints: '2.5.29.31',
  policies: '2.5.29.32',
  authorityKeyId: '2.5.29.35',
  extendedKeyUsage: '2.5.29.37',
  infoAccess: '1.3.6.1.5.5.7.1.1',
};

/** Bits in the first byte of the key usage extension. */
export const KeyUsage = {
  signature: 0x80,
  encipherment: 0x20,
  agreement: 0x08,
  certificates: 0x04,
};

/** Each signature algorithm's name in OpenSSL, and its digest. */
const SIGNATURES = new Map<string, readonly [name: string, digest?: string]>([
  ['1.2.840.113549.1.1.4', ['md5WithRSAEncryption', 'md5']],
  ['1.2.840.113549.1.1.5', ['sha1WithRSAEncryption', 'sha1']],
  [RSA_PSS, ['rsassaPss']],
  ['1.2.840.113549.1.1.11', ['sha256WithRSAEncryption', 'sha256']],
  ['1.2.840.113549.1.1.12', ['sha384WithRSAEncryption', 'sha384']],
  ['1.2.840.113549.1.1.13', ['sha512WithRSAEncryption', 'sha512']],
  ['1.2.840.113549.1.1.14', ['sha224WithRSAEncryption', 'sha224']],
  ['1.2.840.10045.4.1', ['ecdsa-with-SHA1', 'sha1']],
  ['1.2.840.10045.4.3.1', ['ecdsa-with-SHA224', 'sha224']],
  ['1.2.840.10045.4.3.2', ['ecdsa-with-SHA256', 'sha256']],
  ['1.2.840.10045.4.3.3', ['ecdsa-with-SHA384', 'sha384']],
  ['1.2.840.10045.4.3.4', ['ecdsa-with-SHA512', 'sha512']],
  ['1.2.840.10040.4.3', ['dsaWithSHA1', 'sha1']],
  ['2.16.840.1.101.3.4.3.2', ['dsa_with_SHA256', 'sha256']],
  ['1.3.101.112', ['ED25519']],
  ['1.3.101.113', ['ED448']],
]);

/** For a certificate, a revocation list or anything else that is a body, an algorithm and bits. */
export function isSignedBy(signed: Element, key?: AsymmetricKey): boolean {
  const algorithm = signed.at(1);
  const known = SIGNATURES.get(algorithm.at(0).oid);
  if (!key || !known || !known[0].toLowerCase().includes(familyOf(key))) return false;
  const isPss = algorithm.at(0).oid === RSA_PSS;
  const limits = isPss ? readPssParameters(algorithm.at(1)) : undefined;
  if (key.type === 'rsa-pss' && !isPss) return false;
  const scheme =
    limits && 'n' in key
      ? messageScheme({ ...key, type: 'rsa-pss', limits }, { padding: Padding.pss })
      : messageScheme(key, { digest: findDigest(known[1] ?? '') });
  return scheme.verify(signed.at(0).raw, signed.at(2).bits);
}

/** What the name of a signature algorithm for this key contains. */
function familyOf(key: AsymmetricKey): string {
  if (isEdwards(key)) return key.type;
  return key.type === 'ec' ? 'ecdsa' : key.type.replace('-pss', '');
}

/** Names are compared without regard to case, spacing or the type of string. */
export function sameName(one: Element, other: Element): boolean {
  const folded = (name: Element): string =>
    name.children
      .flatMap((part) => part.children)
      .map(
        (pair) => `${pair.at(0).oid}=${pair.at(1).text.trim().replace(/\s+/g, ' ').toLowerCase()}`,
      )
      .join('\n');
  return equalBytes(one.raw, other.raw) || folded(one) === folded(other);
}

export class Certificate {
  readonly raw: Uint8Array;
  readonly serial: bigint;
  readonly issuer: Element;
  readonly subject: Element;
  readonly validFrom: Date;
  readonly validTo: Date;
  readonly spki: Element;
  /** Unset if it is of a kind that this runtime lacks. */
  readonly key?: AsymmetricKey;
  readonly signatureOid: string;
  /** The first version had no extensions, and so no way to mark an authority. */
  readonly isFirstVersion: boolean;
  readonly #extensions: Element[];

  constructor(readonly element: Element) {
    const body = element.at(0);
    this.isFirstVersion = !body.tagged(0);
    const field = (index: number): Element => body.at(index + (this.isFirstVersion ? 0 : 1));
    this.raw = element.raw;
    this.serial = field(0).integer;
    this.issuer = field(2);
    this.validFrom = field(3).at(0).date;
    this.validTo = field(3).at(1).date;
    this.subject = field(4);
    this.spki = field(5);
    this.key = ifWellFormed(() => readSpki(this.spki));
    this.signatureOid = element.at(1).at(0).oid;
    this.#extensions = body.tagged(3)?.at(0).children ?? [];
  }

  static fromDer(bytes: Uint8Array): Certificate {
    const certificate = ifWellFormed(() => new Certificate(Element.parse(bytes)));
    if (!certificate) throw opensslError(0x068000a8, 'wrong tag');
    return certificate;
  }

  static allInPem(file: Uint8Array): Certificate[] {
    return readPem(file)
      .filter(({ label }) => /^(X509 |TRUSTED )?CERTIFICATE$/.test(label))
      .map(({ bytes }) => Certificate.fromDer(bytes));
  }

  extension(name: keyof typeof EXTENSIONS): Element | undefined {
    const found = this.#extensions.find((one) => one.at(0).oid === EXTENSIONS[name]);
    return found && ifWellFormed(() => Element.parse(found.at(-1).octets));
  }

  get criticalExtensions(): string[] {
    return this.#extensions.filter((one) => one.at(1).isTrue).map((one) => one.at(0).oid);
  }

  get signatureName(): string | undefined {
    return SIGNATURES.get(this.signatureOid)?.[0];
  }

  get altNames(): Element[] {
    return this.extension('altNames')?.children ?? [];
  }

  get extendedKeyUsage(): string[] | undefined {
    return this.extension('extendedKeyUsage')?.children.map((usage) => usage.oid);
  }

  get isAuthority(): boolean {
    const isMarked = this.extension('basicConstraints')?.children[0]?.isTrue ?? false;
    return isMarked && this.allows(KeyUsage.certificates);
  }

  /** As OpenSSL means it: by its names, and not by its signature. */
  get isSelfSigned(): boolean {
    return this.#names(this);
  }

  /** Whether its key may be used in any of these ways. */
  allows(usages: number): boolean {
    return ((this.extension('keyUsage')?.bits[0] ?? usages) & usages) !== 0;
  }

  equals(other: Certificate): boolean {
    return equalBytes(this.raw, other.raw);
  }

  /** Whether the other is the one that this names as its issuer. The signature is not checked. */
  claimsIssuer(other: Certificate): boolean {
    return this.#names(other) && other.allows(KeyUsage.certificates);
  }

  #names(other: Certificate): boolean {
    const wanted = this.extension('authorityKeyId')?.tagged(0)?.content;
    const offered = other.extension('subjectKeyId')?.octets;
    return (
      sameName(this.issuer, other.subject) && (!wanted || !offered || equalBytes(wanted, offered))
    );
  }
}

export function noStartLine(): Error {
  return opensslError(0x0480006c, 'no start line');
}
