// Hashing that few programs use, and that the others should not have to load.
import { equalBytes } from '@noble/ciphers/utils.js';
import { argon2d, argon2i, argon2id } from '@noble/hashes/argon2.js';
import { kmac128, kmac256 } from '@noble/hashes/sha3-addons.js';
import { bytesOf } from '../codecs';
import { SignMode } from './constants';
import { secretOf, type Binary, type KeyHandle } from './key';

/** In the order of `Argon2Type`. */
const ARGON2 = [argon2d, argon2i, argon2id] as const;

export function argon2Job(
  message: Binary,
  nonce: Binary,
  p: number,
  dkLen: number,
  m: number,
  t: number,
  secret: Binary,
  associated: Binary,
  type: 0 | 1 | 2,
): () => Uint8Array {
  const options = { p, dkLen, m, t, key: bytesOf(secret), personalization: bytesOf(associated) };
  return () => ARGON2[type](bytesOf(message), bytesOf(nonce), options);
}

export function kmacJob(
  mode: number,
  key: KeyHandle,
  name: string,
  customization: Binary | undefined,
  dkLen: number,
  data: Binary,
  given: Binary,
): () => Uint8Array | boolean {
  const options = { dkLen, personalization: customization && bytesOf(customization) };
  return () => {
    const mac = (name === 'KMAC128' ? kmac128 : kmac256)(secretOf(key), bytesOf(data), options);
    return mode === SignMode.kSignJobModeSign ? mac : equalBytes(mac, bytesOf(given));
  };
}
