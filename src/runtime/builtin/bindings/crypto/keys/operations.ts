// The binding's classes and functions that sign, encrypt and export with an asymmetric key.
import { codedError } from '../../../process/values';
import { bytesOf } from '../../codecs';
import { digestNamed, findDigest, type Digest } from '../digests';
import { inputBytes, jobClass, toBuffer, type Host } from '../host';
import {
  asymmetricOf,
  type AsymmetricKey,
  type Binary,
  type KeyArguments,
  type KeyHandle,
} from '../key';
import {
  CipherMode,
  Padding,
  PointForm,
  SignatureEncoding,
  SignMode,
  WebKeyFormat,
} from '../openssl';
import { rawPublicKey } from './curves';
import { readKey, readPrivateKey } from './files';
import * as rsa from './rsa';
import {
  digestScheme,
  isEdwards,
  messageScheme,
  pairSize,
  wrongKeyType,
  type Scheme,
} from './signatures';
import { writePkcs8, writeSpki } from './structures';

type SchemeArguments = [padding?: number, saltLength?: number, encoding?: number];

export function keyOperations(host: Host): Record<string, object> {
  /** The digest of what a `Sign` or a `Verify` has been given so far. */
  class Signing {
    #open?: { digest: Digest; state: ReturnType<Digest['hash']['create']> };

    init(name: string): void {
      const digest = digestNamed(/^dss1$/i.test(name) ? 'sha1' : name, 'Invalid digest');
      this.#open = { digest, state: digest.hash.create() };
    }

    update(data: string | Binary, encoding?: string): void {
      if (!this.#open) throw codedError('ERR_CRYPTO_INVALID_STATE', 'Not initialised');
      this.#open.state.update(inputBytes(data, encoding));
    }

    protected finish(key: AsymmetricKey, ...options: SchemeArguments): [Scheme, Uint8Array] {
      if (isEdwards(key)) {
        throw codedError('ERR_CRYPTO_UNSUPPORTED_OPERATION', 'Unsupported crypto operation');
      }
      if (!this.#open) throw codedError('ERR_CRYPTO_INVALID_STATE', 'Not initialised');
      const { digest, state } = this.#open;
      const [padding, saltLength, encoding] = options;
      this.#open = undefined;
      return [digestScheme(key, digest, { padding, saltLength, encoding }), state.digest()];
    }
  }

  class Sign extends Signing {
    sign(
      ...[data, format, type, passphrase, ...options]: [...KeyArguments, ...SchemeArguments]
    ): Buffer {
      const key = readPrivateKey(data, format, type, passphrase);
      const [scheme, digest] = this.finish(key, ...options);
      return toBuffer(host, scheme.sign(digest));
    }
  }

  class Verify extends Signing {
    verify(...args: [...KeyArguments, Binary, ...SchemeArguments]): boolean {
      const [data, format, type, passphrase, signature, ...options] = args;
      const key = readKey(data, format, type, passphrase);
      const isPair = key.type === 'ec' || key.type === 'dsa';
      const isPlain = options[2] === SignatureEncoding.kSigEncP1363;
      if (isPair && isPlain && signature.byteLength !== pairSize(key)) {
        throw codedError('ERR_CRYPTO_OPERATION_FAILED', 'Malformed signature');
      }
      const [scheme, digest] = this.finish(key, ...options);
      return scheme.verify(digest, bytesOf(signature));
    }
  }

  const rsaFunction =
    (read: typeof readKey, operation: typeof rsa.publicEncrypt) =>
    (...args: [...KeyArguments, Binary, number, string?, Binary?]): Buffer => {
      const [data, format, type, passphrase, input, padding, hashName = 'sha1', label] = args;
      const hash = findDigest(hashName)?.hash;
      if (!hash) throw codedError('ERR_OSSL_EVP_INVALID_DIGEST', 'Invalid digest used');
      const key = read(data, format, type, passphrase);
      if (key.type !== 'rsa') throw wrongKeyType();
      const how = { padding, hash, label: bytesOf(label ?? new Uint8Array()) };
      return toBuffer(host, operation(key, bytesOf(input), how));
    };

  return {
    Sign,
    Verify,
    SignJob: jobClass(host, signJob),
    publicEncrypt: rsaFunction(readKey, rsa.publicEncrypt),
    publicDecrypt: rsaFunction(readKey, rsa.publicDecrypt),
    privateEncrypt: rsaFunction(readPrivateKey, rsa.privateEncrypt),
    privateDecrypt: rsaFunction(readPrivateKey, rsa.privateDecrypt),
    RSACipherJob: jobClass(host, oaepJob),
    RSAKeyExportJob: jobClass(host, exportJob),
    ECKeyExportJob: jobClass(host, exportJob),
  };
}

type SignJobArguments = [
  ...KeyArguments,
  message: Binary,
  hashName: string | null | undefined,
  saltLength: number | undefined,
  padding: number | undefined,
  encoding: number | undefined,
  context: Binary | undefined,
  signature: Binary,
];

function signJob(mode: number, ...args: SignJobArguments): () => Uint8Array | boolean {
  const [data, format, type, passphrase, message, hashName, ...rest] = args;
  const [saltLength, padding, encoding, context, signature] = rest;
  const isSigning = mode === SignMode.kSignJobModeSign;
  const key = (isSigning ? readPrivateKey : readKey)(data, format, type, passphrase);
  const digest = typeof hashName === 'string' ? digestNamed(hashName) : undefined;
  const options = { digest, saltLength, padding, encoding, context: context && bytesOf(context) };
  return () => {
    const scheme = messageScheme(key, options);
    return isSigning
      ? scheme.sign(bytesOf(message))
      : scheme.verify(bytesOf(message), bytesOf(signature));
  };
}

function oaepJob(
  mode: number,
  handle: KeyHandle,
  data: Binary,
  _variant: number,
  hashName: string,
  label: Binary = new Uint8Array(),
): () => Uint8Array {
  const key = asymmetricOf(handle);
  if (key.type !== 'rsa') throw wrongKeyType();
  const how = { padding: Padding.oaep, hash: digestNamed(hashName).hash, label: bytesOf(label) };
  const isEncrypting = mode === CipherMode.kWebCryptoCipherEncrypt;
  return () => (isEncrypting ? rsa.publicEncrypt : rsa.privateDecrypt)(key, bytesOf(data), how);
}

/** Web Crypto exports a point uncompressed, however it was imported. */
function exportJob(format: number, handle: KeyHandle): () => Uint8Array {
  const key = asymmetricOf(handle);
  return () => {
    if (format === WebKeyFormat.kWebCryptoKeyFormatPKCS8) return writePkcs8(key);
    if (!('point' in key)) return writeSpki(key);
    const point = rawPublicKey(key, PointForm.uncompressed);
    return format === WebKeyFormat.kWebCryptoKeyFormatRaw ? point : writeSpki({ ...key, point });
  };
}
