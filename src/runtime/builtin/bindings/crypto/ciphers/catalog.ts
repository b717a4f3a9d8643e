// The ciphers by OpenSSL's names, with what `getCipherInfo` says of each.
import { aeskw, aeskwp } from '@noble/ciphers/aes.js';
import { equalBytes } from '@noble/ciphers/utils.js';
import { concatBytes } from '@noble/hashes/utils.js';
import { codedError } from '../../../process/values';
import { unsupportedAlgorithm } from '../openssl';
import { aesCcm, aesGcm, chachaPoly } from './authenticated';
import * as modes from './modes';

export interface Cipher {
  readonly name: string;
  readonly aliases?: readonly string[];
  /** OpenSSL's number for it. */
  readonly nid: number;
  /** Only where it can protect a PKCS #8 key. */
  readonly oid?: string;
  readonly mode: string;
  readonly blockSize: number;
  readonly keyLength: number;
  readonly ivLength: number;
  /** Only for an authenticated cipher. */
  readonly tagLengths?: readonly number[];
  start(key: Uint8Array, iv: Uint8Array, encrypts: boolean, pads: () => boolean): modes.Engine;
}

type Kind = Pick<Cipher, 'mode' | 'blockSize' | 'ivLength' | 'tagLengths' | 'start'>;

function blocks(mode: 'ecb' | 'cbc', blockSize: number, modeOf: modes.ModeOf): Kind {
  return {
    mode,
    blockSize,
    ivLength: mode === 'cbc' ? blockSize : 0,
    start: (key, iv, encrypts, pads) =>
      modes.blockEngine(modeOf(key, encrypts), iv, encrypts, pads),
  };
}

function stream(mode: string, modeOf: modes.ModeOf): Kind {
  return {
    mode,
    blockSize: 1,
    ivLength: 16,
    start: (key, iv, encrypts) => modes.streamEngine(modeOf(key, encrypts), iv),
  };
}

/** The library has only the IV that the standard gives, which is the one in use. */
function keyWrap(wrap: typeof aeskw, standardIv: Uint8Array): Kind {
  return {
    mode: 'wrap',
    blockSize: 8,
    ivLength: standardIv.length,
    start(key, iv, encrypts) {
      if (!equalBytes(iv, standardIv)) throw unsupportedAlgorithm();
      return modes.wrapEngine(wrap, key, encrypts);
    },
  };
}

const GCM: Kind = {
  mode: 'gcm',
  blockSize: 1,
  ivLength: 12,
  tagLengths: [4, 8, 12, 13, 14, 15, 16],
  start: aesGcm,
};

const CCM: Kind = { ...GCM, mode: 'ccm', tagLengths: [4, 6, 8, 10, 12, 14, 16], start: aesCcm };

/** OpenSSL numbers the three key sizes of a mode in a row, four apart for the oldest modes. */
function aesCiphers(size: 0 | 1 | 2): Cipher[] {
  const bits = 128 + 64 * size;
  const [name, id] = [`aes-${bits}`, `id-aes${bits}`];
  const oid = `2.16.840.1.101.3.4.1.${2 + 20 * size}`;
  const cbc = blocks('cbc', 16, modes.aesCbc);
  const wrap = keyWrap(aeskw, new Uint8Array(8).fill(0xa6));
  const paddedWrap = keyWrap(aeskwp, Uint8Array.of(0xa6, 0x59, 0x59, 0xa6));
  return [
    { name: `${name}-ecb`, nid: 418 + 4 * size, ...blocks('ecb', 16, modes.aesEcb) },
    { name: `${name}-cbc`, nid: 419 + 4 * size, aliases: [`aes${bits}`], oid, ...cbc },
    { name: `${name}-ofb`, nid: 420 + 4 * size, ...stream('ofb', modes.aesOfb) },
    { name: `${name}-cfb`, nid: 421 + 4 * size, ...stream('cfb', modes.aesCfb) },
    { name: `${name}-ctr`, nid: 904 + size, ...stream('ctr', (key) => modes.aesCtr(key)) },
    { name: `${id}-GCM`, nid: 895 + 3 * size, aliases: [`${name}-gcm`], ...GCM },
    { name: `${id}-CCM`, nid: 896 + 3 * size, aliases: [`${name}-ccm`], ...CCM },
    { name: `${id}-wrap`, nid: 788 + size, aliases: [`aes${bits}-wrap`], ...wrap },
    {
      name: `${id}-wrap-pad`,
      nid: 897 + 3 * size,
      aliases: [`aes${bits}-wrap-pad`],
      ...paddedWrap,
    },
  ].map((cipher) => ({ ...cipher, keyLength: bits / 8 }));
}

const DES_ECB = blocks('ecb', 8, modes.tripleDes(false));
const DES_CBC = blocks('cbc', 8, modes.tripleDes(true));
const DES_OID = '1.2.840.113549.3.7';

export const CIPHERS: readonly Cipher[] = [
  ...aesCiphers(0),
  ...aesCiphers(1),
  ...aesCiphers(2),
  { name: 'des-ede', nid: 32, aliases: ['des-ede-ecb'], keyLength: 16, ...DES_ECB },
  { name: 'des-ede3', nid: 33, aliases: ['des-ede3-ecb'], keyLength: 24, ...DES_ECB },
  { name: 'des-ede-cbc', nid: 43, keyLength: 16, ...DES_CBC },
  { name: 'des-ede3-cbc', nid: 44, aliases: ['des3'], oid: DES_OID, keyLength: 24, ...DES_CBC },
  { name: 'chacha20', nid: 1019, keyLength: 32, ...stream('stream', modes.chacha) },
  {
    name: 'chacha20-poly1305',
    nid: 1018,
    mode: 'stream',
    blockSize: 1,
    keyLength: 32,
    ivLength: 12,
    tagLengths: Array.from({ length: 16 }, (_, index) => index + 1),
    start: chachaPoly,
  },
];

export function namesOf({ name, aliases = [] }: Cipher): string[] {
  return [name, ...aliases];
}

export function findCipher(nameOrNid: string | number): Cipher | undefined {
  if (typeof nameOrNid === 'number') return CIPHERS.find(({ nid }) => nid === nameOrNid);
  const wanted = nameOrNid.toLowerCase();
  return CIPHERS.find((cipher) => namesOf(cipher).some((name) => name.toLowerCase() === wanted));
}

export function cipherNamed(name: string): Cipher {
  const cipher = findCipher(name);
  if (!cipher) throw codedError('ERR_CRYPTO_UNKNOWN_CIPHER', 'Unknown cipher');
  return cipher;
}

/** A whole message, with padding, through a cipher that has no tag. */
export function runCipher(
  cipher: Cipher,
  encrypts: boolean,
  key: Uint8Array,
  iv: Uint8Array,
  input: Uint8Array,
): Uint8Array {
  const engine = cipher.start(key, iv, encrypts, () => true);
  return concatBytes(engine.update(input), engine.final());
}
