// The native half of `KeyObject`. Secret keys are handled here, and the rest by the full script.
import { equalBytes } from '@noble/ciphers/utils.js';
import { codedError } from '../../process/values';
import { decode } from '../codecs';
import type { KeyFunctions } from './full';
import { inputBytes, jobClass, randomBytes, toBuffer, type Host } from './host';
import {
  asymmetricOf,
  invalidKeyType,
  privatePart,
  publicPart,
  secretOf,
  type Binary,
  type Key,
  type KeyArguments,
  type KeyHandle,
} from './key';
import { KeyType, PointForm } from './openssl';

export interface KeyObjects {
  readonly binding: object;
  readonly handleOf: (key: Key) => KeyHandle;
  readonly keyObjectOf: (key: Key) => object;
}

type KeyObjectClass = new (handle: KeyHandle) => object;
type KeyObjectClasses = [
  base: unknown,
  secretKey: KeyObjectClass,
  publicKey: KeyObjectClass,
  privateKey: KeyObjectClass,
];

export function keyObjects(host: Host, keys: () => KeyFunctions): KeyObjects {
  class KeyObjectHandle implements KeyHandle {
    #key?: Key;

    constructor(key?: Key) {
      this.#key = key;
    }

    get key(): Key {
      if (!this.#key) throw invalidKeyType();
      return this.#key;
    }

    init(type: number, ...source: KeyArguments): void {
      if (type === KeyType.kKeyTypePrivate) this.#key = keys().readPrivateKey(...source);
      else if (type === KeyType.kKeyTypePublic) this.#key = publicPart(keys().readKey(...source));
      else this.#key = { type: 'secret', bytes: secretOf(source[0]).slice() };
    }

    initJwk(jwk: JsonWebKey, curve?: string): number {
      if (jwk.kty !== 'oct') {
        this.#key = keys().fromJwk(jwk, curve);
        return this.#key.secret ? KeyType.kKeyTypePrivate : KeyType.kKeyTypePublic;
      }
      if (typeof jwk.k !== 'string') {
        throw codedError('ERR_CRYPTO_INVALID_JWK', 'Invalid JWK secret key format', TypeError);
      }
      this.#key = { type: 'secret', bytes: inputBytes(jwk.k, 'base64url') };
      return KeyType.kKeyTypeSecret;
    }

    initECRaw(curve: string, point: Binary): boolean {
      this.#key = keys().ecPublicKey(curve, secretOf(point));
      return this.#key !== undefined;
    }

    initECPrivateRaw(curve: string, secret: Binary): boolean {
      this.#key = keys().ecPrivateKey(curve, secretOf(secret));
      return this.#key !== undefined;
    }

    initEDRaw(name: string, data: Binary, type: number): boolean {
      this.#key = keys().octetKey(name, secretOf(data), type === KeyType.kKeyTypePrivate);
      return this.#key !== undefined;
    }

    /** There are no post-quantum keys, as in an OpenSSL before 3.5. */
    initPqcRaw(): boolean {
      throw codedError('ERR_INVALID_ARG_VALUE', 'Unsupported key type', TypeError);
    }

    getSymmetricKeySize(): number {
      return secretOf(this).length;
    }

    getAsymmetricKeyType(): string {
      return this.key.type;
    }

    keyDetail(target: object): object {
      const { key } = this;
      const details =
        key.type === 'secret' ? { length: key.bytes.length * 8 } : keys().details(key);
      return Object.assign(target, details);
    }

    checkEcKeyData(): boolean {
      return keys().isConsistent(asymmetricOf(this));
    }

    equals({ key: other }: KeyHandle): boolean {
      const { key } = this;
      if (key.type === 'secret')
        return other.type === 'secret' && equalBytes(key.bytes, other.bytes);
      return other.type !== 'secret' && keys().sameKey(key, other);
    }

    export(format: number, encoding: number, cipher?: string, pass?: Binary): Buffer | string {
      const { key } = this;
      if (key.type === 'secret') return toBuffer(host, key.bytes);
      const encoded = keys().writeKey(key, format, encoding, cipher, pass);
      return typeof encoded === 'string' ? encoded : toBuffer(host, encoded);
    }

    exportJwk(target: object, pssAsRsa: boolean): object {
      const { key } = this;
      if (key.type !== 'secret') return Object.assign(target, keys().toJwk(key, pssAsRsa));
      return Object.assign(target, { kty: 'oct', k: decode(key.bytes, 'base64url') });
    }

    rawPublicKey(form: number = PointForm.uncompressed): Buffer {
      return toBuffer(host, keys().rawPublicKey(asymmetricOf(this), form));
    }

    exportECPublicRaw(form: number): Buffer {
      return this.rawPublicKey(form);
    }

    rawPrivateKey(): Buffer {
      return toBuffer(host, privatePart(keys().withRawForm(asymmetricOf(this))));
    }

    exportECPrivateRaw(): Buffer {
      return this.rawPrivateKey();
    }

    rawSeed(): never {
      return keys().noRawForm();
    }
  }

  let classes: KeyObjectClasses | undefined;
  const handleOf = (key: Key): KeyHandle => new KeyObjectHandle(key);
  const generateSecret = (bits: number) => () =>
    handleOf({ type: 'secret', bytes: randomBytes(bits >>> 3) });

  return {
    handleOf,
    keyObjectOf(key) {
      if (!classes) throw new Error("Node's classes of keys are not loaded.");
      const [, Secret, Public, Private] = classes;
      if (key.type === 'secret') return new Secret(handleOf(key));
      return new (key.secret === undefined ? Public : Private)(handleOf(key));
    },
    binding: {
      KeyObjectHandle,
      createNativeKeyObjectClass: (derive: (Base: unknown) => KeyObjectClasses) =>
        (classes = derive(host.NativeKeyObject)),
      SecretKeyGenJob: jobClass(host, generateSecret),
    },
  };
}
