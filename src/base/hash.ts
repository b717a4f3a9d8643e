import { sha256 } from '@noble/hashes/sha2.js';
import { bytesToHex } from '@noble/hashes/utils.js';

/** The SHA-256 of some bytes, in hex. */
export type Hash = string;

/** Bytes that can go into a `Blob` or be transferred: never a view of shared memory. */
export type Bytes = Uint8Array<ArrayBuffer>;

export function hashOf(bytes: Uint8Array): Hash {
  return bytesToHex(sha256(bytes));
}
