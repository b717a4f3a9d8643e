import { toLatin1 } from '../base/bytes';

/* eslint-disable no-control-regex -- These are bytes. */
/** How each format starts. The first match wins. */
const SIGNATURES = [
  ['zip', /^PK[\x03\x05\x07]/],
  ['gzip', /^\x1f\x8b/],
  ['xz', /^\xfd7zXZ\0/],
  ['bzip2', /^BZh\d1AY&SY/],
  ['Zstandard', /^\x28\xb5\x2f\xfd/],
  ['7z', /^7z\xbc\xaf/],
  ['RAR', /^Rar!\x1a/],
  // The oldest tars name no format, but every header has a checksum in octal here.
  ['tar', /^[^]{148}(?<=\0[^]*) *[0-7]{3,7}[\0 ]/],
] as const;

export type Format = (typeof SIGNATURES)[number][0];

/** What a file's first bytes say that it is, whatever it is called. */
export async function formatOf(file: Blob): Promise<Format | undefined> {
  const head = toLatin1(new Uint8Array(await file.slice(0, 512).arrayBuffer()));
  return SIGNATURES.find(([, signature]) => signature.test(head))?.[0];
}
