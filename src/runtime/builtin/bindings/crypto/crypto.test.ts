// Each part against the OpenSSL of the Node that runs the tests.
import * as crypto from 'node:crypto';
import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { isAuthenticated } from './ciphers/authenticated';
import { CIPHERS } from './ciphers/catalog';
import { digestNamed, digestNames } from './digests';
import { publicPart } from './key';
import { readKey, readPrivateKey, writeKey } from './keys/files';
import { toJwk } from './keys/jwk';
import { isPrime, namedGroup, randomPrime, toBytes } from './keys/numbers';
import * as rsa from './keys/rsa';
import { messageScheme } from './keys/signatures';
import { KeyEncoding, KeyFormat, Padding, SignatureEncoding } from './openssl';

const { kKeyFormatPEM: PEM, kKeyFormatDER: DER } = KeyFormat;
const { kKeyEncodingPKCS8: PKCS8, kKeyEncodingSPKI: SPKI } = KeyEncoding;
const MESSAGE = Buffer.from('a message');
const SEEDED = { seed: 12, numRuns: 12 };

const hex = (bytes) => Buffer.from(bytes).toString('hex');
const bytesOf = (length) => fc.uint8Array({ minLength: length, maxLength: length });
const pieces = fc.array(fc.uint8Array({ maxLength: 150, size: 'max' }), { maxLength: 5 });
const pemOf = (key) => key.export({ format: 'pem', type: 'pkcs8' });
const ours = (key) => readPrivateKey(Buffer.from(pemOf(key)), PEM);
const generate = (type, options) => crypto.generateKeyPairSync(type, options).privateKey;

const KEYS = {
  rsa: generate('rsa', { modulusLength: 1024 }),
  'rsa of an odd size': generate('rsa', { modulusLength: 1025 }),
  'rsa-pss': generate('rsa-pss', { modulusLength: 1024, hashAlgorithm: 'sha256', saltLength: 16 }),
  dsa: generate('dsa', { modulusLength: 1024, divisorLength: 160 }),
  'P-256': generate('ec', { namedCurve: 'P-256' }),
  'P-521': generate('ec', { namedCurve: 'P-521' }),
  secp256k1: generate('ec', { namedCurve: 'secp256k1' }),
  ed25519: generate('ed25519'),
  ed448: generate('ed448'),
};

test('every name of a digest means what it means in OpenSSL', () => {
  for (const name of [...digestNames(), 'SHA-1', 'SHA-256', 'sha2-512/256']) {
    const { hash } = digestNamed(name);
    const theirs = crypto.createHash(name, { outputLength: hash.outputLen }).update(MESSAGE);
    expect(hex(hash(MESSAGE)), name).toBe(theirs.digest('hex'));
  }
});

describe('a cipher gives what OpenSSL gives for each piece, however the message is cut', () => {
  const inPieces = CIPHERS.filter(({ mode }) => mode !== 'wrap');
  test.each(inPieces.map((cipher) => [cipher.name, cipher]))('%s', (name, cipher) => {
    const ivs = { gcm: [1, 12, 16, 60], ccm: [7, 13] }[cipher.mode] ?? [cipher.ivLength];
    const anyIv = fc.oneof(...ivs.map(bytesOf));
    const agrees = (key, iv, cut, associated) => {
      const message = Buffer.concat(cut);
      const parts = cipher.mode === 'ccm' ? [message] : cut;
      const theirs = crypto.createCipheriv(name, key, iv, { authTagLength: 12 });
      const [forth, back] = [true, false].map((way) => cipher.start(key, iv, way, () => true));
      if (isAuthenticated(forth)) {
        theirs.setAAD(associated, { plaintextLength: message.length });
        for (const engine of [forth, back]) engine.associate(associated);
      }
      const sealed = [...parts.map((part) => forth.update(part)), forth.final()];
      const expected = [...parts.map((part) => theirs.update(part)), theirs.final()];
      expect(sealed.map(hex)).toEqual(expected.map(hex));
      const opened = [...sealed.map((part) => back.update(part)), back.final()];
      expect(Buffer.concat(opened)).toEqual(message);
      if (!isAuthenticated(forth) || message.length === 0) return;
      for (const engine of [forth, back])
        expect(hex(engine.tag(12))).toBe(hex(theirs.getAuthTag()));
    };
    fc.assert(
      fc.property(bytesOf(cipher.keyLength), anyIv, pieces, fc.uint8Array(), agrees),
      SEEDED,
    );
  });
});

describe.each(Object.entries(KEYS))('a key of %s', (_name, theirs) => {
  const key = ours(theirs);

  test('is written as OpenSSL writes it', () => {
    expect(writeKey(key, PEM, PKCS8)).toBe(pemOf(theirs));
    const spki = crypto.createPublicKey(theirs).export({ format: 'der', type: 'spki' });
    expect(hex(writeKey(publicPart(key), DER, SPKI))).toBe(hex(spki));
    expect(hex(writeKey(readKey(spki, DER, SPKI), DER, SPKI))).toBe(hex(spki));
    if (key.type === 'dsa' || key.type === 'rsa-pss') return;
    expect(JSON.stringify(toJwk(key, false))).toBe(
      JSON.stringify(theirs.export({ format: 'jwk' })),
    );
  });

  const ways = {
    rsa: [{}, { padding: Padding.pss }, { padding: Padding.pss, saltLength: 0 }],
    ec: [{}, { encoding: SignatureEncoding.kSigEncP1363, dsaEncoding: 'ieee-p1363' }],
  };
  test.each(ways[key.type] ?? [{}])('signs and verifies with OpenSSL, given %j', (options) => {
    const name = key.type.startsWith('ed') ? undefined : 'sha256';
    const scheme = messageScheme(key, { ...options, digest: name && digestNamed(name) });
    const theirKey = {
      dsaEncoding: options.dsaEncoding,
      ...options,
      encoding: undefined,
      key: theirs,
    };
    expect(crypto.verify(name, MESSAGE, theirKey, scheme.sign(MESSAGE))).toBe(true);
    const signature = new Uint8Array(crypto.sign(name, MESSAGE, theirKey));
    expect(scheme.verify(MESSAGE, signature)).toBe(true);
    expect(scheme.verify(Buffer.from('another'), signature)).toBe(false);
    expect(scheme.verify(MESSAGE, signature.subarray(1))).toBe(false);
    expect(scheme.verify(MESSAGE, Uint8Array.of(...signature, 0))).toBe(false);
    const refusesChange = (index, bit) =>
      !scheme.verify(MESSAGE, signature.with(index, signature[index] ^ (1 << bit)));
    fc.assert(fc.property(fc.nat(signature.length - 1), fc.nat(7), refusesChange), SEEDED);
  });
});

test.each([
  ['pkcs8', PKCS8, 'aes-256-cbc'],
  ['pkcs8', PKCS8, 'des3'],
  ['pkcs1', KeyEncoding.kKeyEncodingPKCS1, 'aes-128-cbc'],
  ['pkcs1', KeyEncoding.kKeyEncodingPKCS1, 'des-ede3-cbc'],
])('a %s key under a passphrase crosses to and from OpenSSL (%d, %s)', (type, encoding, cipher) => {
  const passphrase = Buffer.from('sésame');
  const file = Buffer.from(KEYS.rsa.export({ format: 'pem', type, cipher, passphrase }));
  const key = readPrivateKey(file, PEM, undefined, passphrase);
  expect(key).toEqual(ours(KEYS.rsa));
  const written = writeKey(key, PEM, encoding, cipher, passphrase);
  expect(pemOf(crypto.createPrivateKey({ key: written, passphrase }))).toBe(pemOf(KEYS.rsa));
  expect(() => readPrivateKey(file, PEM, undefined, MESSAGE)).toThrow('bad decrypt');
  expect(() => readPrivateKey(file, PEM)).toThrow('interrupted or cancelled');
});

test('a key saved with a BOM and CRLF is read, and one that lost its line ends is not', () => {
  const pem = pemOf(KEYS.ed25519);
  const saved = Buffer.from(`\ufeff${pem.replaceAll('\n', '\r\n')}`);
  expect(readPrivateKey(saved, PEM)).toEqual(ours(KEYS.ed25519));
  expect(() => readPrivateKey(Buffer.from(pem.replaceAll('\n', ' ')), PEM)).toThrow('DECODER');
});

test('OpenSSL takes a generated RSA key, and OAEP crosses both ways', () => {
  const key = rsa.generateRsaKey(1024, 65537n);
  const theirs = { key: writeKey(key, PEM, PKCS8), oaepHash: 'sha256', oaepLabel: MESSAGE };
  expect(crypto.createPrivateKey(theirs).asymmetricKeyDetails.modulusLength).toBe(1024);
  const how = { padding: Padding.oaep, hash: digestNamed('sha256').hash, label: MESSAGE };
  expect(crypto.privateDecrypt(theirs, rsa.publicEncrypt(key, MESSAGE, how))).toEqual(MESSAGE);
  const sealed = crypto.publicEncrypt(theirs, MESSAGE);
  expect(hex(rsa.privateDecrypt(key, sealed, how))).toBe(hex(MESSAGE));
  expect(() => rsa.privateDecrypt(key, sealed, { ...how, label: sealed })).toThrow('oaep decoding');
});

test('primes are prime for OpenSSL, and a composite that fools weak tests is not one here', () => {
  expect(crypto.checkPrimeSync(randomPrime(256))).toBe(true);
  expect(crypto.checkPrimeSync(randomPrime(64, { safe: true }) >> 1n)).toBe(true);
  // A strong pseudoprime to each of the first nine primes.
  expect(isPrime(3825123056546413051n)).toBe(false);
  const agrees = (value) => isPrime(value) === crypto.checkPrimeSync(value);
  fc.assert(fc.property(fc.bigInt(1n, 2n ** 34n), agrees), { ...SEEDED, numRuns: 300 });
});

test.each([1, 2, 5, 14, 15, 16, 17, 18])("the prime of modp%d is OpenSSL's", (number) => {
  const name = `modp${number}`;
  expect(hex(toBytes(namedGroup(name).p))).toBe(crypto.getDiffieHellman(name).getPrime('hex'));
});
