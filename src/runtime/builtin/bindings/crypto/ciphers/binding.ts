// The native half of `Cipheriv` and `Decipheriv`, and Web Crypto's ciphers.
import { aeskw } from '@noble/ciphers/aes.js';
import { equalBytes } from '@noble/ciphers/utils.js';
import { concatBytes } from '@noble/hashes/utils.js';
import { codedError } from '../../../process/values';
import { bytesOf } from '../../codecs';
import { inputBytes, jobClass, toBuffer, type Host } from '../host';
import { secretOf, type Binary, type KeyHandle } from '../key';
import { CipherMode } from '../openssl';
import { aesGcm, chachaPoly, isAuthenticated, type AuthenticatedEngine } from './authenticated';
import { cipherNamed, CIPHERS, findCipher, namesOf, runCipher, type Cipher } from './catalog';
import { aesCtr, wrapEngine, type Engine } from './modes';

const FULL_TAG_BYTES = 16;
const MAX_GCM_IV_BYTES = 128;
const NOTHING = new Uint8Array();

function takesIv({ mode, ivLength }: Cipher, length: number): boolean {
  if (mode === 'ccm') return length >= 7 && length <= 13;
  return mode === 'gcm' ? length > 0 && length <= MAX_GCM_IV_BYTES : length === ivLength;
}

function invalidTagLength(length: number): Error {
  const message = `Invalid authentication tag length: ${length}`;
  return codedError('ERR_CRYPTO_INVALID_AUTH_TAG', message, TypeError);
}

export function cipherBinding(host: Host): Record<string, object> {
  class CipherBase {
    readonly #cipher: Cipher;
    readonly #encrypts: boolean;
    /** Unset where GCM is to decrypt with a tag of any valid length. */
    readonly #tagLength?: number;
    /** Unset after `final`. */
    #engine?: Engine;
    #tag?: Uint8Array;
    #pads = true;

    constructor(
      encrypts: boolean,
      name: string,
      key: KeyHandle | Binary,
      iv: Binary | null,
      tagLength: number,
    ) {
      const cipher = cipherNamed(name);
      if (!takesIv(cipher, iv?.byteLength ?? 0)) {
        throw codedError('ERR_CRYPTO_INVALID_IV', 'Invalid initialization vector', TypeError);
      }
      if (tagLength === -1 && cipher.mode === 'ccm') {
        const message = `authTagLength required for ${name}`;
        throw codedError('ERR_CRYPTO_INVALID_AUTH_TAG', message, TypeError);
      }
      if (tagLength !== -1 && cipher.tagLengths?.includes(tagLength) === false) {
        throw invalidTagLength(tagLength);
      }
      if (secretOf(key).length !== cipher.keyLength) {
        throw codedError('ERR_CRYPTO_INVALID_KEYLEN', 'Invalid key length', RangeError);
      }
      this.#cipher = cipher;
      this.#encrypts = encrypts;
      if (tagLength !== -1) this.#tagLength = tagLength;
      else if (cipher.mode !== 'gcm') this.#tagLength = FULL_TAG_BYTES;
      const [keyCopy, ivCopy] = [secretOf(key).slice(), bytesOf(iv ?? NOTHING).slice()];
      this.#engine = cipher.start(keyCopy, ivCopy, encrypts, () => this.#pads);
    }

    update(data: string | Binary, encoding?: string): Buffer {
      if (!this.#engine) throw new Error('Trying to add data in unsupported state');
      return toBuffer(host, this.#engine.update(inputBytes(data, encoding)));
    }

    final(): Buffer {
      const engine = this.#engine;
      if (!engine) throw codedError('ERR_CRYPTO_INVALID_STATE', 'Invalid state');
      this.#engine = undefined;
      if (isAuthenticated(engine)) {
        if (this.#encrypts) this.#tag = engine.tag(this.#tagLength ?? FULL_TAG_BYTES);
        else checkTag(engine, this.#tag);
      }
      return toBuffer(host, engine.final());
    }

    setAutoPadding(pads: boolean): boolean {
      this.#pads = pads;
      return this.#engine !== undefined;
    }

    getAuthTag(): Buffer | undefined {
      return this.#encrypts && this.#tag ? toBuffer(host, this.#tag) : undefined;
    }

    setAuthTag(tag: Binary): boolean {
      if (!isAuthenticated(this.#engine) || this.#encrypts || this.#tag) return false;
      const length = tag.byteLength;
      if (!this.#cipher.tagLengths?.includes(length) || length !== (this.#tagLength ?? length)) {
        throw invalidTagLength(length);
      }
      this.#tag = bytesOf(tag).slice();
      return true;
    }

    setAAD(data: Binary, messageLength: number): boolean {
      if (this.#cipher.mode === 'ccm' && messageLength === -1) {
        const message = 'options.plaintextLength required for CCM mode with AAD';
        throw codedError('ERR_MISSING_ARGS', message, TypeError);
      }
      return isAuthenticated(this.#engine) && this.#engine.associate(bytesOf(data));
    }
  }

  return {
    CipherBase,
    getCipherInfo,
    getCiphers: () => CIPHERS.flatMap(namesOf),
    AESCipherJob: jobClass(host, aesJob),
    ChaCha20Poly1305CipherJob: jobClass(host, chachaJob),
  };
}

function checkTag(engine: AuthenticatedEngine, tag?: Uint8Array): void {
  if (tag && equalBytes(tag, engine.tag(tag.length))) return;
  throw new Error('Unsupported state or unable to authenticate data');
}

function getCipherInfo(
  _target: object,
  nameOrNid: string | number,
  keyLength?: number,
  ivLength?: number,
): object | undefined {
  const cipher = findCipher(nameOrNid);
  if (!cipher || cipher.keyLength !== (keyLength ?? cipher.keyLength)) return undefined;
  if (ivLength !== undefined && !takesIv(cipher, ivLength)) return undefined;
  const { mode, name, nid, blockSize } = cipher;
  return {
    mode,
    name,
    nid,
    ...(mode !== 'stream' && { blockSize }),
    ...(cipher.ivLength > 0 && { ivLength: ivLength ?? cipher.ivLength }),
    keyLength: cipher.keyLength,
  };
}

/** Web Crypto keeps the tag at the end of the ciphertext. */
function runWithTag(
  engine: AuthenticatedEngine,
  encrypts: boolean,
  input: Uint8Array,
  tagLength: number,
  associated: Binary = NOTHING,
): Uint8Array {
  engine.associate(bytesOf(associated));
  if (encrypts) return concatBytes(engine.update(input), engine.tag(tagLength));
  const output = engine.update(input.subarray(0, -tagLength));
  checkTag(engine, input.length < tagLength ? undefined : input.subarray(-tagLength));
  return output;
}

/** `length` is that of CTR's counter in bits, or of GCM's tag in bytes. */
function aesJob(
  direction: number,
  handle: KeyHandle,
  data: Binary,
  mode: 'ctr' | 'cbc' | 'gcm' | 'wrap',
  nonce: Binary = NOTHING,
  length = 0,
  associated?: Binary,
): () => Uint8Array {
  const encrypts = direction === CipherMode.kWebCryptoCipherEncrypt;
  const [key, iv, input] = [secretOf(handle), bytesOf(nonce).slice(), bytesOf(data)];
  return () => {
    switch (mode) {
      case 'cbc':
        return runCipher(cipherNamed(`aes-${key.length * 8}-cbc`), encrypts, key, iv, input);
      case 'wrap':
        return wrapEngine(aeskw, key, encrypts).update(input);
      case 'ctr':
        if (input.length > 2 ** length * iv.length) throw new Error('Cipher job failed');
        return aesCtr(key, length).run(iv, input.slice());
      case 'gcm':
        if (iv.length < 12) throw new Error('Invalid initialization vector');
        return runWithTag(aesGcm(key, iv, encrypts), encrypts, input, length, associated);
    }
  };
}

function chachaJob(
  direction: number,
  handle: KeyHandle,
  data: Binary,
  iv: Binary,
  associated?: Binary,
): () => Uint8Array {
  const encrypts = direction === CipherMode.kWebCryptoCipherEncrypt;
  const engine = chachaPoly(secretOf(handle), bytesOf(iv), encrypts);
  return () => runWithTag(engine, encrypts, bytesOf(data), FULL_TAG_BYTES, associated);
}
