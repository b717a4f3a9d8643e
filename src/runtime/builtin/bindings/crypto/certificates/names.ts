// The names in a certificate: how Node prints them, and which hosts they cover.
import { toLatin1 } from '../../../../../base/bytes';
import type { Element } from '../keys/asn1';
import { HostCheck } from '../openssl';
import type { Certificate } from './certificate';

/** The tags of a `GeneralName`. */
export const NameKind = { other: 0, email: 1, dns: 2, directory: 4, uri: 6, ip: 7 } as const;

const ATTRIBUTES = new Map([
  ['2.5.4.3', 'CN'],
  ['2.5.4.4', 'SN'],
  ['2.5.4.5', 'serialNumber'],
  ['2.5.4.6', 'C'],
  ['2.5.4.7', 'L'],
  ['2.5.4.8', 'ST'],
  ['2.5.4.9', 'street'],
  ['2.5.4.10', 'O'],
  ['2.5.4.11', 'OU'],
  ['2.5.4.12', 'title'],
  ['2.5.4.13', 'description'],
  ['2.5.4.15', 'businessCategory'],
  ['2.5.4.17', 'postalCode'],
  ['2.5.4.41', 'name'],
  ['2.5.4.42', 'GN'],
  ['2.5.4.97', 'organizationIdentifier'],
  ['0.9.2342.19200300.100.1.1', 'UID'],
  ['0.9.2342.19200300.100.1.25', 'DC'],
  ['1.2.840.113549.1.9.1', 'emailAddress'],
]);

const ACCESS_METHODS = new Map([
  ['1.3.6.1.5.5.7.48.1', 'OCSP'],
  ['1.3.6.1.5.5.7.48.2', 'CA Issuers'],
]);

function attributeOf(pair: Element): [name: string, value: string] {
  const { oid } = pair.at(0);
  return [ATTRIBUTES.get(oid) ?? oid, pair.at(1).text];
}

export function attributesOf(name: Element): [name: string, value: string][] {
  return name.children.flatMap((part) => part.children.map(attributeOf));
}

function hex(character: string, digits: number): string {
  return character.charCodeAt(0).toString(16).padStart(digits, '0');
}

/** With the escapes of RFC 2253. */
function partsOf(name: Element, joiner: string): string[] {
  const print = ([key, value]: [string, string]): string =>
    `${key}=${value.replace(/[,+"\\<>;]|^[# ]| $/g, '\\$&')}`.replace(
      /[^ -~\x80-\uffff]/g,
      (control) => `\\${hex(control, 2).toUpperCase()}`,
    );
  return name.children.map((part) => part.children.map(attributeOf).map(print).join(joiner));
}

export function printName(name: Element): string | undefined {
  return partsOf(name, ' + ').join('\n') || undefined;
}

/** Node quotes a name that could otherwise pass for several. */
function quoted(text: string, unsafe = /[^ -~]|[,"'\\]/): string {
  if (!unsafe.test(text)) return text;
  const escaped = text.replace(new RegExp(unsafe, 'g'), (character) => {
    if (character === "'") return character;
    return '"\\'.includes(character) ? `\\${character}` : `\\u${hex(character, 4)}`;
  });
  return `"${escaped}"`;
}

function printAddress(bytes: Uint8Array): string {
  if (bytes.length === 4) return bytes.join('.');
  if (bytes.length !== 16) return `<invalid length=${bytes.length}>`;
  const groups = new DataView(bytes.buffer, bytes.byteOffset);
  const parts = Array.from({ length: 8 }, (_, index) => groups.getUint16(2 * index).toString(16));
  return parts.join(':').toUpperCase();
}

function printGeneralName(name: Element): string {
  switch (name.contextTag) {
    case NameKind.dns:
      return `DNS:${quoted(toLatin1(name.content))}`;
    case NameKind.email:
      return `email:${quoted(toLatin1(name.content))}`;
    case NameKind.uri:
      return `URI:${quoted(toLatin1(name.content))}`;
    case NameKind.ip:
      return `IP Address:${printAddress(name.content)}`;
    case NameKind.directory:
      return `DirName:${quoted(partsOf(name.at(0), '+').reverse().join(), /[,"'\\]/)}`;
    default:
      return 'othername:<unsupported>';
  }
}

export function printAltNames(certificate: Certificate): string | undefined {
  return certificate.extension('altNames')?.children.map(printGeneralName).join(', ');
}

export function printInfoAccess(certificate: Certificate): string | undefined {
  const print = (access: Element): string => {
    const { oid } = access.at(0);
    return `${ACCESS_METHODS.get(oid) ?? oid} - ${printGeneralName(access.at(1))}`;
  };
  return certificate.extension('infoAccess')?.children.map(print).join('\n');
}

/** The alternative names of a kind, and the subject's attribute where the flags let it count. */
function candidates(
  certificate: Certificate,
  kind: number,
  attribute: string,
  flags: number,
): string[] {
  const names = certificate.altNames.filter((name) => name.contextTag === kind);
  const isSubjectChecked =
    !(flags & HostCheck.X509_CHECK_FLAG_NEVER_CHECK_SUBJECT) &&
    (names.length === 0 || flags & HostCheck.X509_CHECK_FLAG_ALWAYS_CHECK_SUBJECT);
  const pairs = isSubjectChecked ? attributesOf(certificate.subject) : [];
  return [
    ...names.map((name) => toLatin1(name.content)),
    ...pairs.filter(([key]) => key === attribute).map(([, value]) => value),
  ];
}

function coversHost(pattern: string, host: string, flags: number): boolean {
  if (host.startsWith('.') && pattern.endsWith(host)) {
    const isOneLabel = !pattern.slice(0, -host.length).includes('.');
    return isOneLabel || !(flags & HostCheck.X509_CHECK_FLAG_SINGLE_LABEL_SUBDOMAINS);
  }
  // A wildcard is at one end of the first label, and at least two labels follow it.
  const [, before = '', after = '', domain] =
    /^([\w-]*)\*([\w-]*)((?:\.[\w-]+){2,})$/.exec(pattern) ?? [];
  if (!domain || (before && after) || flags & HostCheck.X509_CHECK_FLAG_NO_WILDCARDS) {
    return pattern === host;
  }
  if (!host.startsWith(before) || !host.endsWith(after + domain)) return false;
  const middle = host.slice(before.length, -(after + domain).length);
  if (before || after) {
    const isBarred =
      flags & HostCheck.X509_CHECK_FLAG_NO_PARTIAL_WILDCARDS || host.startsWith('xn--');
    return !isBarred && /^[a-z\d-]*$/.test(middle);
  }
  const isMultiLabel = flags & HostCheck.X509_CHECK_FLAG_MULTI_LABEL_WILDCARDS;
  return (isMultiLabel ? /^[a-z\d.-]+$/ : /^(\*|[a-z\d-]+)$/).test(middle);
}

/** The name in the certificate that covers the host. */
export function matchHost(
  certificate: Certificate,
  host: string,
  flags: number,
): string | undefined {
  return candidates(certificate, NameKind.dns, 'CN', flags).find((pattern) =>
    coversHost(pattern.toLowerCase(), host.toLowerCase(), flags),
  );
}

export function hasEmail(certificate: Certificate, email: string, flags: number): boolean {
  const folded = (address: string): string =>
    address.replace(/@[^@]*$/, (domain) => domain.toLowerCase());
  return candidates(certificate, NameKind.email, 'emailAddress', flags)
    .map(folded)
    .includes(folded(email));
}
