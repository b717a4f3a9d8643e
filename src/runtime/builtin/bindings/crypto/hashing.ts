// Hashes, HMAC and the key derivations that are built on them.
import { equalBytes } from '@noble/ciphers/utils.js';
import { hkdf } from '@noble/hashes/hkdf.js';
import { hmac } from '@noble/hashes/hmac.js';
import { pbkdf2 } from '@noble/hashes/pbkdf2.js';
import { scrypt } from '@noble/hashes/scrypt.js';
import { Keccak } from '@noble/hashes/sha3.js';
import type { CHash } from '@noble/hashes/utils.js';
import { codedError } from '../../process/values';
import { bytesOf } from '../codecs';
import { digestNamed, digestNames, findDigest } from './digests';
import { inputBytes, jobClass, toBuffer, type Host } from './host';
import { invalidKeyType, secretOf, type Binary, type KeyHandle } from './key';
import { opensslError, SignMode } from './openssl';

interface State {
  update(bytes: Uint8Array): unknown;
  digest(): Uint8Array;
  clone(): State;
}

export function hashingBinding(host: Host): object {
  function encode(bytes: Uint8Array, encoding = 'buffer'): Buffer | string {
    const buffer = toBuffer(host, bytes);
    return host.Buffer.isEncoding(encoding) ? buffer.toString(encoding) : buffer;
  }

  class Hash {
    readonly #hash: CHash;
    readonly #state: State;
    readonly #length: number;
    /** A stream's end and `digest()` may both ask for it. */
    #result?: Uint8Array;

    constructor(source: string | Hash, length?: number) {
      const hash = typeof source === 'string' ? findDigest(source)?.hash : source.#hash;
      if (!hash) throw new Error('Digest method not supported');
      if (!hasLength(hash, length)) throw opensslError(0x030000b2, 'not XOF or invalid length');
      this.#hash = hash;
      this.#state = typeof source === 'string' ? hash.create() : source.#state.clone();
      this.#length = length ?? hash.outputLen;
    }

    update(data: string | Binary, encoding?: string): boolean {
      if (this.#result) return false;
      this.#state.update(inputBytes(data, encoding));
      return true;
    }

    digest(encoding?: string): Buffer | string {
      this.#result ??= finish(this.#state, this.#length);
      return encode(this.#result, encoding);
    }
  }

  class Hmac {
    #state?: State;

    init(name: string, key: KeyHandle | Binary): void {
      this.#state = hmac.create(macHash(name), secretOf(key));
    }

    update(data: string | Binary, encoding?: string): boolean {
      this.#state?.update(inputBytes(data, encoding));
      return this.#state !== undefined;
    }

    digest(encoding?: string): Buffer | string {
      const result = this.#state?.digest() ?? new Uint8Array();
      this.#state = undefined;
      return encode(result, encoding);
    }
  }

  function oneShotDigest(
    name: string,
    _id: number,
    _cache: object,
    data: string | Binary,
    encoding: string,
    _encodingId: number,
    length?: number,
  ): Buffer | string {
    const hash = findDigest(name)?.hash;
    if (!hash) throw new Error(`Digest method ${name} is not supported`);
    if (!hasLength(hash, length)) {
      const problem = `Output length ${String(length)} is invalid for ${name}`;
      throw new Error(`${problem}, which does not support XOF`);
    }
    return encode(digestOf(hash, inputBytes(data), length), encoding);
  }

  return {
    Hash,
    Hmac,
    oneShotDigest,
    timingSafeEqual,
    getHashes: digestNames,
    getCachedAliases: () => ({ __proto__: null }),
    HashJob: jobClass(host, hashJob),
    HmacJob: jobClass(host, hmacJob),
    PBKDF2Job: jobClass(host, pbkdf2Job),
    HKDFJob: jobClass(
      host,
      (name: string, keyObject: object, ...rest: [Binary, Binary, number]) => {
        const key = host.NativeKeyObject.keyIn(keyObject);
        if (key?.type !== 'secret') throw invalidKeyType();
        return hkdfJob(name, key.bytes, ...rest);
      },
    ),
    ScryptJob: jobClass(host, scryptJob),
  };
}

function hasLength(hash: CHash, length = hash.outputLen): boolean {
  return hash.canXOF || length === hash.outputLen;
}

function finish(state: State, length: number): Uint8Array {
  return state instanceof Keccak && state.canXOF ? state.xof(length) : state.digest();
}

function digestOf(hash: CHash, data: Uint8Array, length = hash.outputLen): Uint8Array {
  const state: State = hash.create();
  state.update(data);
  return finish(state, length);
}

function macHash(name: string): CHash {
  const { hash } = digestNamed(name);
  if (hash.canXOF) throw opensslError(0x1c8000b7, 'xof digests not allowed');
  return hash;
}

function timingSafeEqual(one: unknown, other: unknown): boolean {
  const [left, right] = [comparable('buf1', one), comparable('buf2', other)];
  if (left.length === right.length) return equalBytes(left, right);
  const message = 'Input buffers must have the same byte length';
  throw codedError('ERR_CRYPTO_TIMING_SAFE_EQUAL_LENGTH', message, RangeError);
}

function comparable(name: string, value: unknown): Uint8Array {
  if (ArrayBuffer.isView(value) || value instanceof ArrayBuffer) return bytesOf(value);
  if (value instanceof SharedArrayBuffer) return bytesOf(value);
  const expected = 'an instance of ArrayBuffer, Buffer, TypedArray, or DataView';
  const message = `The "${name}" argument must be ${expected}.`;
  throw codedError('ERR_INVALID_ARG_TYPE', message, TypeError);
}

type Work = () => Uint8Array | boolean;

function hashJob(name: string, data: Binary, bits?: number): Work {
  const { hash } = digestNamed(name);
  return () => digestOf(hash, bytesOf(data), bits === undefined ? undefined : bits >>> 3);
}

function hmacJob(mode: number, name: string, key: KeyHandle, data: Binary, given: Binary): Work {
  const hash = macHash(name);
  return () => {
    const mac = hmac(hash, secretOf(key), bytesOf(data));
    return mode === SignMode.kSignJobModeSign ? mac : equalBytes(mac, bytesOf(given));
  };
}

/** OpenSSL derives no empty key. */
function deriving(length: number, derive: Work): Work {
  return () => {
    if (length === 0) throw new Error('Deriving bits failed');
    return derive();
  };
}

function pbkdf2Job(password: Binary, salt: Binary, c: number, dkLen: number, name: string): Work {
  const hash = macHash(name);
  return deriving(dkLen, () => pbkdf2(hash, bytesOf(password), bytesOf(salt), { c, dkLen }));
}

function hkdfJob(name: string, key: Uint8Array, salt: Binary, info: Binary, length: number): Work {
  const hash = macHash(name);
  if (length > 255 * hash.outputLen) {
    throw codedError('ERR_CRYPTO_INVALID_KEYLEN', 'Invalid key length', RangeError);
  }
  return deriving(length, () => hkdf(hash, key, bytesOf(salt), bytesOf(info), length));
}

function scryptJob(
  password: Binary,
  salt: Binary,
  N: number,
  r: number,
  p: number,
  maxmem: number,
  dkLen: number,
): Work {
  const invalid = (detail = ''): Error =>
    codedError('ERR_CRYPTO_INVALID_SCRYPT_PARAMS', `Invalid scrypt params${detail}`, RangeError);
  if (N < 2 || !Number.isInteger(Math.log2(N))) throw invalid();
  // The limits of RFC 7914, and the memory that OpenSSL counts.
  if (p * r >= 2 ** 30 || N >= 2 ** (16 * r) || 128 * r * (N + p + 2) > maxmem) {
    throw invalid(`: ${opensslError(0x030000ac, 'memory limit exceeded').message}`);
  }
  if (dkLen === 0) return () => new Uint8Array();
  return () => scrypt(bytesOf(password), bytesOf(salt), { N, r, p, dkLen, maxmem });
}
