// A page that comes over plain HTTP lacks the clipboard and most of Web Crypto. This stands in for
// what reading, editing and export need of them. A thread's entry imports it first.
import { sha256 } from '@noble/hashes/sha2.js';

function randomUUID(): string {
  const randomDigit = (): number => (crypto.getRandomValues(new Uint8Array(1))[0] ?? 0) % 16;
  return 'xxxxxxxx-xxxx-4xxx-yxxx-xxxxxxxxxxxx'.replace(/[xy]/g, (place) =>
    (place === 'x' ? randomDigit() : 8 + (randomDigit() % 4)).toString(16),
  );
}

async function digest(algorithm: string, data: Uint8Array | ArrayBuffer): Promise<ArrayBuffer> {
  const bytes = data instanceof Uint8Array ? data : new Uint8Array(data);
  if (algorithm === 'SHA-1') return (await import('@noble/hashes/legacy.js')).sha1(bytes).buffer;
  if (algorithm === 'SHA-256') return sha256(bytes).buffer;
  throw new Error(`${algorithm} needs a page that is served over HTTPS.`);
}

function writeText(): Promise<void> {
  return Promise.reject(
    new Error('A page on plain HTTP may not copy. Select the text, and copy that.'),
  );
}

if (!isSecureContext) {
  Object.assign(crypto, { randomUUID, subtle: { digest } });
  Object.assign(navigator, { clipboard: { writeText } });
}
