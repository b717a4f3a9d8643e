// Knows a key again without keeping it, so that one which Settings no longer has is still masked.
import { z } from 'zod';
import { hashOf } from '../../base/hash';
import { bucketAt } from './mask';

export const fingerprintSchema = z.object({
  length: z.int(),
  /** Of its first characters. It spares hashing the text at every position. */
  bucket: z.int(),
  hash: z.string(),
});

export type Fingerprint = z.infer<typeof fingerprintSchema>;

export function fingerprintOf(value: string): Fingerprint {
  return {
    length: value.length,
    bucket: bucketAt(value, 0),
    hash: hashOf(new TextEncoder().encode(value)),
  };
}

/** Gives a function that finds, in a text, the values that have these fingerprints. */
export function recogniserOf(fingerprints: readonly Fingerprint[]): (text: string) => string[] {
  const byBucket = new Map<number, Fingerprint[]>();
  for (const each of fingerprints) {
    byBucket.set(each.bucket, [...(byBucket.get(each.bucket) ?? []), each]);
  }
  return (text) => {
    const found: string[] = [];
    for (let start = 0; byBucket.size > 0 && start < text.length; start++) {
      for (const { length, hash } of byBucket.get(bucketAt(text, start)) ?? []) {
        const value = text.slice(start, start + length);
        if (fingerprintOf(value).hash === hash) found.push(value);
      }
    }
    return found;
  };
}
