// A key is plain data, so it means the same in both of the binding's scripts and in any thread.
import { codedError } from '../../process/values';
import { bytesOf } from '../codecs';

export type Binary = ArrayBufferLike | ArrayBufferView;

interface SecretKey {
  readonly type: 'secret';
  readonly bytes: Uint8Array;
}

/** What an RSA-PSS key may be used with. */
export interface PssLimits {
  readonly hashAlgorithm: string;
  readonly mgf1HashAlgorithm: string;
  readonly saltLength: number;
}

type RsaSecret = Readonly<Record<'d' | 'p' | 'q' | 'dp' | 'dq' | 'qi', bigint>>;

export interface RsaKey {
  readonly type: 'rsa' | 'rsa-pss';
  readonly n: bigint;
  readonly e: bigint;
  readonly limits?: PssLimits;
  readonly secret?: RsaSecret;
}

export interface DsaKey {
  readonly type: 'dsa';
  readonly p: bigint;
  readonly q: bigint;
  readonly g: bigint;
  readonly y: bigint;
  readonly secret?: bigint;
}

interface DhKey {
  readonly type: 'dh';
  readonly p: bigint;
  readonly g: bigint;
  readonly y: bigint;
  readonly secret?: bigint;
}

export interface EcKey {
  readonly type: 'ec';
  /** OpenSSL's name for it. */
  readonly curve: string;
  readonly point: Uint8Array;
  readonly secret?: Uint8Array;
}

/** An "octet key pair" of RFC 8037. */
export interface OctetKey {
  readonly type: 'ed25519' | 'ed448' | 'x25519' | 'x448';
  readonly point: Uint8Array;
  readonly secret?: Uint8Array;
}

/** It is a private key if it has a `secret`. */
export type AsymmetricKey = RsaKey | DsaKey | DhKey | EcKey | OctetKey;
export type Key = SecretKey | AsymmetricKey;

/** What a `KeyObject` holds. */
export interface KeyHandle {
  readonly key: Key;
}

/** The class that Node's `KeyObject` extends. */
export class NativeKeyObject {
  readonly #handle: KeyHandle;

  constructor(handle: KeyHandle) {
    this.#handle = handle;
  }

  static keyIn(value: object): Key | undefined {
    return #handle in value ? value.#handle.key : undefined;
  }
}

/** A key as Node's library passes it: a handle, or an encoded key and how to read it. */
export type KeyArguments = [
  data: KeyHandle | Binary,
  format: number | undefined,
  encoding: number | undefined,
  passphrase: Binary | undefined,
];

export function isHandle(data: KeyHandle | Binary): data is KeyHandle {
  return !('byteLength' in data);
}

export function secretOf(data: KeyHandle | Binary): Uint8Array {
  if (!isHandle(data)) return bytesOf(data);
  if (data.key.type !== 'secret') throw invalidKeyType();
  return data.key.bytes;
}

export function asymmetricOf({ key }: KeyHandle): AsymmetricKey {
  if (key.type === 'secret') throw invalidKeyType();
  return key;
}

export function publicPart<Kind extends AsymmetricKey>(key: Kind): Kind {
  return { ...key, secret: undefined };
}

/** Node's library lets no public key through to where this is needed. */
export function privatePart<Secret>({ secret }: { readonly secret?: Secret }): Secret {
  if (secret === undefined) throw invalidKeyType();
  return secret;
}

export function invalidKeyType(): Error {
  return codedError('ERR_CRYPTO_INVALID_KEYTYPE', 'Invalid key type', RangeError);
}
