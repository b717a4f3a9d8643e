// The three ways in which a passphrase protects a key: PBES2, PKCS #12's and OpenSSL's own for PEM.
import { md5, sha1 } from '@noble/hashes/legacy.js';
import { pbkdf2 } from '@noble/hashes/pbkdf2.js';
import { sha256 } from '@noble/hashes/sha2.js';
import { bytesToHex, concatBytes, hexToBytes, type CHash } from '@noble/hashes/utils.js';
import { cipherNamed, CIPHERS, runCipher, type Cipher } from '../ciphers/catalog';
import { digestNamed } from '../digests';
import { randomBytes } from '../host';
import { opensslError } from '../openssl';
import { der, type Element, type PemBlock } from './asn1';
import { toBytes, toNumber } from './numbers';

const PBES2 = '1.2.840.113549.1.5.13';
const PBKDF2 = '1.2.840.113549.1.5.12';
const PKCS12_TRIPLE_DES = '1.2.840.113549.1.12.1.3';
const HMAC_SHA256 = '1.2.840.113549.2.9';
const HMACS = new Map([
  ['1.2.840.113549.2.7', 'sha1'],
  ['1.2.840.113549.2.8', 'sha224'],
  [HMAC_SHA256, 'sha256'],
  ['1.2.840.113549.2.10', 'sha384'],
  ['1.2.840.113549.2.11', 'sha512'],
]);
/** OpenSSL's defaults. */
const ITERATIONS = 2048;
const SALT_BYTES = 16;

/** Decrypts by the scheme that an `AlgorithmIdentifier` describes. Nothing for RC2, RC4 or DES. */
export function decrypt(
  scheme: Element,
  data: Uint8Array,
  passphrase: Uint8Array,
): Uint8Array | undefined {
  const { oid } = scheme.at(0);
  const parameters = scheme.at(1);
  if (oid === PKCS12_TRIPLE_DES) {
    const [salt, rounds] = [parameters.at(0).octets, Number(parameters.at(1).integer)];
    const derive = (purpose: Purpose, length: number): Uint8Array =>
      pkcs12Key(sha1, passphrase, salt, rounds, purpose).subarray(0, length);
    return runCipher(cipherNamed('des3'), false, derive('key', 24), derive('iv', 8), data);
  }
  if (oid !== PBES2 || parameters.at(0).at(0).oid !== PBKDF2) return undefined;
  const [derivation, encryption] = [parameters.at(0).at(1), parameters.at(1)];
  const mac = derivation.children.find((child) => child.isSequence);
  const hashName = mac ? HMACS.get(mac.at(0).oid) : 'sha1';
  const cipher = CIPHERS.find((one) => one.oid === encryption.at(0).oid);
  if (!cipher || !hashName) return undefined;
  const options = { c: Number(derivation.at(1).integer), dkLen: cipher.keyLength };
  const key = pbkdf2(digestNamed(hashName).hash, passphrase, derivation.at(0).octets, options);
  return runCipher(cipher, false, key, encryption.at(1).octets, data);
}

/** Makes an `EncryptedPrivateKeyInfo`. */
export function encryptPkcs8(info: Uint8Array, cipher: Cipher, passphrase: Uint8Array): Uint8Array {
  if (!cipher.oid) throw opensslError(0x0680006c, 'cipher has no object identifier');
  const [salt, iv] = [randomBytes(SALT_BYTES), randomBytes(cipher.ivLength)];
  const key = pbkdf2(sha256, passphrase, salt, { c: ITERATIONS, dkLen: cipher.keyLength });
  const mac = der.sequence(der.oid(HMAC_SHA256), der.null());
  const parameters = der.sequence(
    der.sequence(der.oid(PBKDF2), der.sequence(der.octets(salt), BigInt(ITERATIONS), mac)),
    der.sequence(der.oid(cipher.oid), der.octets(iv)),
  );
  const encrypted = runCipher(cipher, true, key, iv, info);
  return der.encode(der.sequence(der.sequence(der.oid(PBES2), parameters), der.octets(encrypted)));
}

/** OpenSSL's `EVP_BytesToKey`. Two rounds of MD5 fill the longest key. */
function pemKey({ keyLength }: Cipher, passphrase: Uint8Array, iv: Uint8Array): Uint8Array {
  const salted = concatBytes(passphrase, iv.subarray(0, 8));
  const first = md5(salted);
  return concatBytes(first, md5(concatBytes(first, salted))).subarray(0, keyLength);
}

export function decryptPem({ bytes, encryption }: PemBlock, passphrase: Uint8Array): Uint8Array {
  if (!encryption) return bytes;
  const [cipher, iv] = [cipherNamed(encryption[0]), hexToBytes(encryption[1])];
  return runCipher(cipher, false, pemKey(cipher, passphrase, iv), iv, bytes);
}

export function encryptPem(block: PemBlock, cipher: Cipher, passphrase: Uint8Array): PemBlock {
  if (cipher.ivLength < 8 || cipher.tagLengths)
    throw opensslError(0x04800071, 'unsupported cipher');
  const iv = randomBytes(cipher.ivLength);
  return {
    label: block.label,
    bytes: runCipher(cipher, true, pemKey(cipher, passphrase, iv), iv, block.bytes),
    encryption: [cipher.name.toUpperCase(), bytesToHex(iv).toUpperCase()],
  };
}

const PURPOSES = { key: 1, iv: 2, mac: 3 };
type Purpose = keyof typeof PURPOSES;

/** Two blocks of the key derivation in RFC 7292, appendix B, which are enough for any use here. */
export function pkcs12Key(
  hash: CHash,
  passphrase: Uint8Array,
  salt: Uint8Array,
  rounds: number,
  purpose: Purpose,
): Uint8Array {
  const size = hash.blockLen;
  const blocksOf = (bytes: Uint8Array): Uint8Array[] =>
    Array.from({ length: Math.ceil(bytes.length / size) }, (_, block) =>
      new Uint8Array(size).map((_zero, index) => bytes[(block * size + index) % bytes.length] ?? 0),
    );
  const derive = (blocks: Uint8Array[]): Uint8Array => {
    let result: Uint8Array = concatBytes(new Uint8Array(size).fill(PURPOSES[purpose]), ...blocks);
    for (let round = 0; round < rounds; round++) result = hash(result);
    return result;
  };
  const units = `${new TextDecoder().decode(passphrase)}\0`.split('');
  const utf16 = concatBytes(...units.map((unit) => toBytes(BigInt(unit.charCodeAt(0)), 2)));
  const input = [...blocksOf(salt), ...blocksOf(utf16)];
  const first = derive(input);
  const step = toNumber(concatBytes(...blocksOf(first))) + 1n;
  const next = input.map((block) =>
    toBytes(BigInt.asUintN(size * 8, toNumber(block) + step), size),
  );
  return concatBytes(first, derive(next));
}
