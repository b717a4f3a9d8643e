// The entry of the script that is loaded when a program first needs more than hashes and random
// bytes: ciphers, asymmetric keys, certificates and TLS.
import { equalBytes } from '@noble/ciphers/utils.js';
import { argon2d, argon2i, argon2id } from '@noble/hashes/argon2.js';
import { kmac128, kmac256 } from '@noble/hashes/sha3-addons.js';
import { bytesOf } from '../codecs';
import { contextBinding, type SecureContext } from '../tls/secure-context';
import { Session, type Owner } from '../tls/session';
import { certificates } from './certificates/binding';
import { cipherBinding } from './ciphers/binding';
import { jobClass, type Host } from './host';
import { secretOf, type Binary, type Key, type KeyHandle } from './key';
import * as curves from './keys/curves';
import { keyExchange } from './keys/exchange';
import * as files from './keys/files';
import { generationJobs } from './keys/generation';
import * as jwk from './keys/jwk';
import { keyOperations } from './keys/operations';
import { details, sameKey } from './keys/structures';
import { SignMode } from './openssl';

export const keys = { ...curves, ...files, ...jwk, details, sameKey };
export type KeyFunctions = typeof keys;

export interface FullBinding {
  readonly members: Record<string, object>;
  /** Starts TLS for a handle, and gives the handle the methods that are about its session. */
  readonly openSession: (owner: Owner, isServer: boolean, context: SecureContext) => Session;
}

export function fullBinding(host: Host, handleOf: (key: Key) => KeyHandle): FullBinding {
  const { binding, chainHandle } = certificates(host, handleOf);
  return {
    members: {
      ...binding,
      ...cipherBinding(host),
      ...keyOperations(host),
      ...keyExchange(host),
      ...generationJobs(host, handleOf),
      ...contextBinding(host),
      Argon2Job: jobClass(host, argon2Job),
      KmacJob: jobClass(host, kmacJob),
    },
    openSession(owner, isServer, context) {
      const session = new Session(host, owner, isServer ? 'server' : 'client', context);
      Object.assign(owner, session.settings(), session.findings(chainHandle));
      return session;
    },
  };
}

// Hashing that few programs use, and that the others should not have to load.

/** In the order of `Argon2Type`. */
const ARGON2 = [argon2d, argon2i, argon2id] as const;

function argon2Job(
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

function kmacJob(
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
