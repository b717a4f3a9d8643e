/** The most that `getRandomValues` fills at once. */
const MAX_RANDOM_BYTES = 2 ** 16;

export function fillRandom(target: Uint8Array): void {
  for (let start = 0; start < target.length; start += MAX_RANDOM_BYTES) {
    // Through a copy, because `getRandomValues` refuses shared memory.
    const size = Math.min(MAX_RANDOM_BYTES, target.length - start);
    target.set(crypto.getRandomValues(new Uint8Array(size)), start);
  }
}

export function randomBytes(length: number): Uint8Array {
  const bytes = new Uint8Array(length);
  fillRandom(bytes);
  return bytes;
}
