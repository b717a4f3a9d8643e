// The entry of the script that is loaded when a program first needs more than hashes and random
// bytes: ciphers, asymmetric keys, certificates and TLS.
import { contextBinding } from '../tls/contexts';
import type { SecureContext } from '../tls/secure-context';
import { Session, type Owner } from '../tls/session';
import { certificates } from './certificates/binding';
import { cipherBinding } from './ciphers/binding';
import { jobClass, type Host } from './host';
import type { Key, KeyHandle } from './key';
import * as curves from './keys/curves';
import { keyExchange } from './keys/exchange';
import * as files from './keys/files';
import { generationJobs } from './keys/generation';
import * as jwk from './keys/jwk';
import { keyOperations } from './keys/operations';
import { details, sameKey } from './keys/structures';
import { argon2Job, kmacJob } from './rare-hashing';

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
