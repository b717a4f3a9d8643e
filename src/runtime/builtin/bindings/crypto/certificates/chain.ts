// Whether a peer's certificate leads to a trusted one. The checks and their order are OpenSSL's.
import { toLatin1 } from '../../../../../base/bytes';
import { xor } from '../ciphers/modes';
import type { Element } from '../keys/asn1';
import { EXTENSIONS, isSignedBy, KeyUsage, sameName, type Certificate } from './certificate';
import { NameKind } from './names';

export interface Trust {
  readonly authorities: readonly Certificate[];
  /** If there is any, every certificate of a chain needs one from its issuer. */
  readonly revocationLists: readonly Element[];
  /** Whether a trusted certificate that is not a root may end a chain. */
  readonly allowsPartialChain: boolean;
}

const HINT = '; if the root CA is installed locally, try running Node.js with --use-system-ca';

const PROBLEMS = {
  UNABLE_TO_GET_ISSUER_CERT: `unable to get issuer certificate${HINT}`,
  UNABLE_TO_GET_ISSUER_CERT_LOCALLY: 'unable to get local issuer certificate',
  UNABLE_TO_VERIFY_LEAF_SIGNATURE: `unable to verify the first certificate${HINT}`,
  DEPTH_ZERO_SELF_SIGNED_CERT: `self-signed certificate${HINT}`,
  SELF_SIGNED_CERT_IN_CHAIN: 'self-signed certificate in certificate chain',
  INVALID_PURPOSE: 'unsuitable certificate purpose',
  PATH_LENGTH_EXCEEDED: 'path length constraint exceeded',
  UNABLE_TO_GET_CRL: 'unable to get certificate CRL',
  CRL_SIGNATURE_FAILURE: 'CRL signature failure',
  CRL_HAS_EXPIRED: 'CRL has expired',
  CERT_REVOKED: 'certificate revoked',
  CERT_SIGNATURE_FAILURE: 'certificate signature failure',
  CERT_NOT_YET_VALID: 'certificate is not yet valid',
  CERT_HAS_EXPIRED: 'certificate has expired',
};

export interface Problem {
  readonly code: string;
  readonly message: string;
}

function problem(code: keyof typeof PROBLEMS): Problem {
  return { code, message: PROBLEMS[code] };
}

/** One for which Node has no code. */
function unspecified(message: string): Problem {
  return { code: 'UNSPECIFIED', message };
}

const PURPOSES = { server: '1.3.6.1.5.5.7.3.1', client: '1.3.6.1.5.5.7.3.2' };
export type Role = keyof typeof PURPOSES;

/** From a certificate up through its issuers, as far as they are known. Trusted ones come first. */
export function buildChain(
  [leaf, ...offered]: readonly Certificate[],
  authorities: readonly Certificate[],
): Certificate[] {
  const chain: Certificate[] = [];
  const now = new Date();
  for (let next = leaf; next;) {
    const last = next;
    chain.push(last);
    if (last.isSelfSigned) break;
    const issuers = [...authorities, ...offered].filter(
      (one) => last.claimsIssuer(one) && !chain.some((seen) => seen.equals(one)),
    );
    next = issuers.find(({ validTo }) => validTo >= now) ?? issuers[0];
  }
  return chain;
}

/** Node lets OpenSSL go on after a problem, and so reports the last one. */
export function verifyChain(
  offered: readonly Certificate[],
  role: Role,
  trust: Trust,
): Problem | undefined {
  const whole = buildChain(offered, trust.authorities);
  const isTrusted = (one: Certificate): boolean =>
    trust.authorities.some((root) => root.equals(one));
  const anchor = whole.findIndex(
    (one) => isTrusted(one) && (one.isSelfSigned || trust.allowsPartialChain),
  );
  const chain = anchor === -1 ? whole : whole.slice(0, anchor + 1);
  const top = chain.at(-1);
  if (!top) return problem('UNABLE_TO_GET_ISSUER_CERT');
  return [
    ...(anchor === -1 ? [untrusted(top, chain.length, isTrusted(top))] : []),
    ...chain.flatMap((one, depth) => [...misuses(one, depth, role)]),
    ...chain.flatMap((one, depth) => [...revocations(one, chain[depth + 1] ?? one, trust)]),
    ...chain
      .map((one, depth) => [...invalidities(one, chain[depth + 1])])
      .reverse()
      .flat(),
    ...chain.flatMap((one, depth) => [...nameViolations(one, chain.slice(0, depth))]),
  ].at(-1);
}

function untrusted(top: Certificate, length: number, isListed: boolean): Problem {
  if (top.isSelfSigned) {
    return problem(length === 1 ? 'DEPTH_ZERO_SELF_SIGNED_CERT' : 'SELF_SIGNED_CERT_IN_CHAIN');
  }
  if (length === 1) return problem('UNABLE_TO_VERIFY_LEAF_SIGNATURE');
  return problem(isListed ? 'UNABLE_TO_GET_ISSUER_CERT' : 'UNABLE_TO_GET_ISSUER_CERT_LOCALLY');
}

function* misuses(certificate: Certificate, depth: number, role: Role): Generator<Problem> {
  if (certificate.criticalExtensions.some((oid) => !Object.values(EXTENSIONS).includes(oid))) {
    yield unspecified('unhandled critical extension');
  }
  const leafUsage =
    KeyUsage.signature | KeyUsage.agreement | (role === 'server' ? KeyUsage.encipherment : 0);
  const isOldRoot = certificate.isFirstVersion && certificate.isSelfSigned;
  const isFit = depth === 0 ? certificate.allows(leafUsage) : certificate.isAuthority || isOldRoot;
  if (!isFit || certificate.extendedKeyUsage?.includes(PURPOSES[role]) === false) {
    yield problem('INVALID_PURPOSE');
  }
  const limit = certificate.extension('basicConstraints')?.children.find((one) => one.isInteger);
  if (limit && depth - 1 > limit.integer) yield problem('PATH_LENGTH_EXCEEDED');
}

function* revocations(
  certificate: Certificate,
  issuer: Certificate,
  trust: Trust,
): Generator<Problem> {
  if (trust.revocationLists.length === 0) return;
  const issuerOf = (list: Element): Element => list.at(0).at(list.at(0).at(0).isInteger ? 2 : 1);
  const list = trust.revocationLists.find((one) => sameName(issuerOf(one), certificate.issuer));
  if (!list) {
    yield problem('UNABLE_TO_GET_CRL');
    return;
  }
  const fields = list.at(0).children;
  const [, nextUpdate] = fields.filter((field) => field.isTime);
  // The algorithm and the issuer are the first two sequences, and the revoked are the third.
  const revoked = fields.filter((field) => field.isSequence)[2]?.children ?? [];
  if (nextUpdate && nextUpdate.date < new Date()) yield problem('CRL_HAS_EXPIRED');
  if (!isSignedBy(list, issuer.key)) yield problem('CRL_SIGNATURE_FAILURE');
  if (revoked.some((entry) => entry.at(0).integer === certificate.serial))
    yield problem('CERT_REVOKED');
}

function* invalidities(certificate: Certificate, issuer?: Certificate): Generator<Problem> {
  if (issuer && !isSignedBy(certificate.element, issuer.key))
    yield problem('CERT_SIGNATURE_FAILURE');
  if (certificate.validFrom > new Date()) yield problem('CERT_NOT_YET_VALID');
  if (certificate.validTo < new Date()) yield problem('CERT_HAS_EXPIRED');
}

function* nameViolations(authority: Certificate, below: Certificate[]): Generator<Problem> {
  const constraints = authority.extension('nameConstraints');
  if (!constraints) return;
  for (const name of below.flatMap(({ altNames }) => altNames)) {
    const [permitted = [], excluded = []] = [0, 1].map((tag) =>
      (constraints.tagged(tag)?.children ?? [])
        .map((subtree) => subtree.at(0))
        .filter((base) => base.contextTag === name.contextTag),
    );
    if (permitted.length + excluded.length === 0) continue;
    if (name.contextTag !== NameKind.dns && name.contextTag !== NameKind.ip) {
      yield unspecified('unsupported name constraint type');
    } else if (permitted.length > 0 && !permitted.some((base) => isWithin(name, base))) {
      yield unspecified('permitted subtree violation');
    } else if (excluded.some((base) => isWithin(name, base))) {
      yield unspecified('excluded subtree violation');
    }
  }
}

/** A base is a domain, or an address and then its mask. */
function isWithin({ contextTag, content: name }: Element, { content: base }: Element): boolean {
  if (contextTag === NameKind.ip) {
    const mask = base.subarray(name.length);
    const differs = xor(name, base).some((bits, index) => bits & (mask[index] ?? 0));
    return mask.length === name.length && !differs;
  }
  const [host, domain] = [toLatin1(name).toLowerCase(), toLatin1(base).toLowerCase()];
  return host === domain || host.endsWith(domain.replace(/^(?!\.|$)/, '.'));
}
