// Keys as programs store them: PEM or DER, with or without a passphrase.
import { codedError } from '../../../process/values';
import { bytesOf } from '../../codecs';
import { cipherNamed } from '../ciphers/catalog';
import {
  asymmetricOf,
  invalidKeyType,
  isHandle,
  type AsymmetricKey,
  type Binary,
  type KeyArguments,
} from '../key';
import { KeyEncoding, KeyFormat, opensslError, unsupportedAlgorithm } from '../openssl';
import { Element, ifWellFormed, readPem, writePem, type PemBlock } from './asn1';
import { decrypt, decryptPem, encryptPem, encryptPkcs8 } from './passphrases';
import * as structures from './structures';

type Reader = (element: Element) => AsymmetricKey;

const ENCRYPTED = 'ENCRYPTED PRIVATE KEY';
/** OpenSSL's buffer for a passphrase. */
const MAX_PASSPHRASE_BYTES = 1024;

const PRIVATE_READERS = new Map<string, Reader>([
  ['PRIVATE KEY', structures.readPkcs8],
  ['RSA PRIVATE KEY', structures.readRsaPrivateKey],
  ['EC PRIVATE KEY', structures.readSec1],
  ['DSA PRIVATE KEY', structures.readDsaPrivateKey],
]);

/** In the order in which Node looks for them. */
const PUBLIC_READERS = new Map<string, Reader>([
  ['PUBLIC KEY', structures.readSpki],
  ['RSA PUBLIC KEY', structures.readRsaPublicKey],
  ['CERTIFICATE', (certificate) => structures.readSpki(certificateKey(certificate))],
]);

function certificateKey(certificate: Element): Element {
  const body = certificate.at(0);
  return body.at(body.tagged(0) ? 6 : 5);
}

function undecodable(): never {
  throw opensslError(0x1e08010c, 'unsupported');
}

function read(bytes: Uint8Array, reader: Reader): AsymmetricKey | undefined {
  return ifWellFormed(() => reader(Element.parse(bytes)));
}

/** OpenSSL tells the structures apart by itself, whichever one the label or the program names. */
function readAnyPrivate(bytes: Uint8Array): AsymmetricKey | undefined {
  for (const reader of PRIVATE_READERS.values()) {
    const key = read(bytes, reader);
    if (key) return key;
  }
  return undefined;
}

function readEncryptedPkcs8(info: Element, passphrase: Uint8Array): AsymmetricKey {
  const plain = decrypt(info.at(0), info.at(1).octets, passphrase);
  if (!plain) throw unsupportedAlgorithm();
  return structures.readPkcs8(Element.parse(plain));
}

function readPrivatePem(blocks: PemBlock[], passphrase?: Uint8Array): AsymmetricKey {
  const block = blocks.find(({ label }) => label === ENCRYPTED || PRIVATE_READERS.has(label));
  if (!block) undecodable();
  const isTraditional = block.label !== ENCRYPTED;
  if (isTraditional && !block.encryption) return readAnyPrivate(block.bytes) ?? undecodable();
  if (!passphrase || passphrase.length > MAX_PASSPHRASE_BYTES) {
    throw opensslError(0x07880109, 'interrupted or cancelled');
  }
  const key = isTraditional
    ? readAnyPrivate(decryptPem(block, passphrase))
    : read(block.bytes, (info) => readEncryptedPkcs8(info, passphrase));
  // One wrong passphrase in 256 leaves a valid padding.
  if (!key) throw opensslError(0x1c800064, 'bad decrypt');
  return key;
}

function readPrivateDer(bytes: Uint8Array, passphrase?: Uint8Array): AsymmetricKey {
  const element = ifWellFormed(() => Element.parse(bytes));
  if (!element) throw opensslError(0x0680008e, 'not enough data');
  if (ifWellFormed(() => element.at(0).isSequence && element.at(1).octets)) {
    if (passphrase)
      return read(bytes, (info) => readEncryptedPkcs8(info, passphrase)) ?? undecodable();
    const message = 'Passphrase required for encrypted key';
    throw codedError('ERR_MISSING_PASSPHRASE', message, TypeError);
  }
  return readAnyPrivate(bytes) ?? undecodable();
}

export function readPrivateKey(...[data, format, , passphrase]: KeyArguments): AsymmetricKey {
  if (isHandle(data)) return asymmetricOf(data);
  const secret = passphrase && bytesOf(passphrase);
  if (format === KeyFormat.kKeyFormatDER) return readPrivateDer(bytesOf(data), secret);
  return readPrivatePem(readPem(bytesOf(data)), secret);
}

/** A public key, or a private one that stands for it. */
export function readKey(...source: KeyArguments): AsymmetricKey {
  const [data, format, encoding] = source;
  if (isHandle(data)) return asymmetricOf(data);
  if (format !== KeyFormat.kKeyFormatDER) {
    const blocks = readPem(bytesOf(data));
    for (const [label, reader] of PUBLIC_READERS) {
      const block = blocks.find((one) => one.label === label);
      if (block) return read(block.bytes, reader) ?? undecodable();
    }
  } else if (encoding === KeyEncoding.kKeyEncodingSPKI) {
    const key = read(bytesOf(data), structures.readSpki);
    if (!key) throw new Error('Failed to read asymmetric key');
    return key;
  } else if (encoding === KeyEncoding.kKeyEncodingPKCS1) {
    return read(bytesOf(data), structures.readRsaPublicKey) ?? readPrivateKey(...source);
  }
  return readPrivateKey(...source);
}

function encode(key: AsymmetricKey, encoding: number): PemBlock {
  if (encoding === KeyEncoding.kKeyEncodingSPKI) {
    return { label: 'PUBLIC KEY', bytes: structures.writeSpki(key) };
  }
  if (encoding === KeyEncoding.kKeyEncodingPKCS8) {
    return { label: 'PRIVATE KEY', bytes: structures.writePkcs8(key) };
  }
  if (key.type === 'ec') return { label: 'EC PRIVATE KEY', bytes: structures.writeSec1(key, true) };
  if (key.type !== 'rsa') throw invalidKeyType();
  return key.secret
    ? { label: 'RSA PRIVATE KEY', bytes: structures.writeRsaPrivateKey(key) }
    : { label: 'RSA PUBLIC KEY', bytes: structures.writeRsaPublicKey(key) };
}

export function writeKey(
  key: AsymmetricKey,
  format: number,
  encoding: number,
  cipherName?: string,
  passphrase?: Binary,
): Uint8Array | string {
  let block = encode(key, encoding);
  if (cipherName && passphrase) {
    const [cipher, secret] = [cipherNamed(cipherName), bytesOf(passphrase)];
    block =
      encoding === KeyEncoding.kKeyEncodingPKCS8
        ? { label: ENCRYPTED, bytes: encryptPkcs8(block.bytes, cipher, secret) }
        : encryptPem(block, cipher, secret);
  }
  return format === KeyFormat.kKeyFormatPEM ? writePem(block) : block.bytes;
}
