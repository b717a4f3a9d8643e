import { bytesToHex } from '@noble/hashes/utils.js';
import type { Bytes, Hash } from '../base/hash';

export interface Content {
  readonly data: Bytes;
  readonly hash: Hash;
}

/** The same hash as `hashOf` gives, several times as fast. */
export async function hashed(data: Bytes): Promise<Content> {
  return { data, hash: bytesToHex(new Uint8Array(await crypto.subtle.digest('SHA-256', data))) };
}
