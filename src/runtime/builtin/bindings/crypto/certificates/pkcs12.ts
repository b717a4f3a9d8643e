// A `.pfx` file: a key and its certificates under one passphrase.
import { equalBytes } from '@noble/ciphers/utils.js';
import { hmac } from '@noble/hashes/hmac.js';
import { codedError } from '../../../process/values';
import { digestNamed } from '../digests';
import type { AsymmetricKey } from '../key';
import { Element, ifWellFormed } from '../keys/asn1';
import { decrypt, pkcs12Key } from '../keys/passphrases';
import { readPkcs8 } from '../keys/structures';
import { Certificate } from './certificate';

const PLAIN_CONTENT = '1.2.840.113549.1.7.1';
const PLAIN_KEY_BAG = '1.2.840.113549.1.12.10.1.1';
const ENCRYPTED_KEY_BAG = '1.2.840.113549.1.12.10.1.2';
const CERTIFICATE_BAG = '1.2.840.113549.1.12.10.1.3';

interface Bundle {
  readonly key?: AsymmetricKey;
  readonly certificates: Certificate[];
}

export function readPkcs12(file: Uint8Array, passphrase: Uint8Array): Bundle {
  const bundle = ifWellFormed(() => read(Element.parse(file), passphrase));
  if (!bundle) throw new Error('not enough data');
  return bundle;
}

function read(pfx: Element, passphrase: Uint8Array): Bundle {
  const safes = pfx.at(1).at(1).at(0).octets;
  const [, , mac] = pfx.children;
  if (mac && !isAuthentic(safes, mac, passphrase)) throw new Error('mac verify failure');
  const bags = Element.parse(safes).children.flatMap((safe) => bagsOf(safe, passphrase));
  const contents = (kind: string): Element[] =>
    bags.filter((bag) => bag.at(0).oid === kind).map((bag) => bag.at(1).at(0));
  const [key] = [
    ...contents(PLAIN_KEY_BAG).map(readPkcs8),
    ...contents(ENCRYPTED_KEY_BAG).map((info) =>
      readPkcs8(decrypted(info.at(0), info.at(1).octets, passphrase)),
    ),
  ];
  const encoded = contents(CERTIFICATE_BAG).map((bag) => bag.at(1).at(0).octets);
  return { key, certificates: encoded.map((bytes) => Certificate.fromDer(bytes)) };
}

function isAuthentic(data: Uint8Array, mac: Element, passphrase: Uint8Array): boolean {
  const { hash } = digestNamed(mac.at(0).at(0).at(0).oid);
  const rounds = Number(mac.children[2]?.integer ?? 1);
  const key = pkcs12Key(hash, passphrase, mac.at(1).octets, rounds, 'mac');
  return equalBytes(hmac(hash, key.subarray(0, hash.outputLen), data), mac.at(0).at(1).octets);
}

function bagsOf(safe: Element, passphrase: Uint8Array): Element[] {
  const content = safe.at(1).at(0);
  if (safe.at(0).oid === PLAIN_CONTENT) return Element.parse(content.octets).children;
  const encrypted = content.at(1);
  return decrypted(encrypted.at(1), encrypted.at(2).content, passphrase).children;
}

function decrypted(scheme: Element, data: Uint8Array, passphrase: Uint8Array): Element {
  const plain = decrypt(scheme, data, passphrase);
  if (plain) return Element.parse(plain);
  throw codedError('ERR_CRYPTO_UNSUPPORTED_OPERATION', 'Unsupported PKCS12 PFX data');
}
