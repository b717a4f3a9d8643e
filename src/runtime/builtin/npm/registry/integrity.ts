import { toBase64 } from '../../../../base/bytes';
import type { Bytes } from '../../../../base/hash';

/** Strongest first. Packages from before 2017 have only SHA-1. */
const ALGORITHMS = ['512', '384', '256', '1'];

/** Whether bytes match the strongest hash in a Subresource Integrity string. */
export async function matchesIntegrity(bytes: Bytes, integrity: string): Promise<boolean> {
  const hashes = integrity.split(/\s+/);
  const bits = ALGORITHMS.find((size) => hashes.some((hash) => hash.startsWith(`sha${size}-`)));
  if (bits === undefined) return false;
  const digest = new Uint8Array(await crypto.subtle.digest(`SHA-${bits}`, bytes));
  return hashes.includes(`sha${bits}-${toBase64(digest)}`);
}
