// Writes zips, for exports and for the shell.
import { Zip, type ZipInputFile } from 'fflate';
import type { Bytes } from '../base/hash';
import type { Entry } from '../fs/tree';
import type { Packed } from './deflate';

export const UNIX = {
  system: 3,
  typeMask: 0o170000,
  file: 0o100000,
  directory: 0o040000,
  symlink: 0o120000,
};

export interface ZipMember extends Packed {
  /** A folder's ends with a slash. */
  readonly name: string;
  readonly kind: Entry['kind'];
  readonly mode: number;
}

/** The bytes of a zip with no comment, in parts. */
export function zipOf(members: readonly ZipMember[]): Bytes[] {
  const parts: Bytes[] = [];
  const zip = new Zip((error, part) => {
    if (error) throw error;
    parts.push(part);
  });
  for (const { name, kind, mode, method, data, size, crc } of members) {
    const entry: ZipInputFile = {
      filename: name,
      compression: method,
      size,
      crc,
      os: UNIX.system,
      attrs: (UNIX[kind] | mode) << 16,
    };
    zip.add(entry);
    entry.ondata?.(null, data, true);
  }
  zip.end();
  return parts;
}
