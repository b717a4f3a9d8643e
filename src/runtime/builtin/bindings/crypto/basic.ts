// The entry of the script that every user of `crypto` loads: hashes, random bytes and secret keys.
import { codedError, isCallable, lazy, noop, type Callable } from '../../process/values';
import { bytesOf } from '../codecs';
import type * as FullScript from './full';
import { hashingBinding } from './hashing';
import { fillRandom, jobClass, type Host } from './host';
import type { Binary, Key } from './key';
import { keyObjects } from './key-object';
import { CONSTANTS } from './openssl';

/** Node's library takes each of these from the binding at once, so each has a stand-in here. */
const IN_FULL_SCRIPT = `CipherBase getCiphers getCipherInfo AESCipherJob ChaCha20Poly1305CipherJob
  Sign Verify SignJob RSACipherJob RSAKeyExportJob ECKeyExportJob
  publicEncrypt publicDecrypt privateEncrypt privateDecrypt
  RsaKeyPairGenJob DsaKeyPairGenJob DhKeyPairGenJob EcKeyPairGenJob NidKeyPairGenJob
  RandomPrimeJob CheckPrimeJob Argon2Job KmacJob
  DiffieHellman DiffieHellmanGroup DHBitsJob ECDH ECDHConvertKey ECDHBitsJob getCurves
  parseX509 certVerifySpkac certExportChallenge certExportPublicKey
  SecureContext getSSLCiphers getExtraCACertificates getUserRootCertificates resetRootCertStore`.split(
  /\s+/,
);

export interface CryptoBinding {
  readonly [member: string]: unknown;
  readonly openSession: FullScript.FullBinding['openSession'];
  /** Makes the `KeyObject` for a key that came in a message. */
  readonly keyObjectOf: (key: Key) => object;
}

export function basicBinding(host: Host, script: () => typeof FullScript): CryptoBinding {
  const { binding, handleOf, keyObjectOf } = keyObjects(host, () => script().keys);
  const full = lazy(() => script().fullBinding(host, handleOf));

  function standIn(name: string): object {
    const real = (): Callable => {
      const member = full().members[name];
      if (!isCallable(member)) throw new TypeError(`The crypto binding has no ${name}.`);
      return member;
    };
    return new Proxy(function () {}, {
      apply: (_target, self, args) => real().apply(self, args),
      construct: (_target, args) => Reflect.construct(real(), args) as object,
      get: (_target, property): unknown => Reflect.get(real(), property),
    });
  }

  return {
    ...CONSTANTS,
    ...hashingBinding(host),
    ...binding,
    ...Object.fromEntries(IN_FULL_SCRIPT.map((name) => [name, standIn(name)])),
    keyObjectOf,
    openSession: (...args) => full().openSession(...args),
    RandomBytesJob: jobClass(host, (target: Binary, offset: number, size: number) => () => {
      fillRandom(bytesOf(target).subarray(offset, offset + size));
    }),
    secureBuffer: (size: number) => new Uint8Array(size),
    secureHeapUsed: noop,
    // No public root is trusted, since no public server can be reached.
    getBundledRootCertificates: () => [],
    getSystemCACertificates: () => [],
    startLoadingCertificatesOffThread: noop,
    getFipsCrypto: () => 0,
    setFipsCrypto(isOn: boolean) {
      const message = 'Cannot set FIPS mode in a non-FIPS build.';
      if (isOn) throw codedError('ERR_CRYPTO_FIPS_UNAVAILABLE', message);
    },
  };
}
