// The libraries encrypt a message in one call. Node's ciphers take it in pieces, so each mode here
// also says which IV carries on from where a call ended.
import { CBC, EDE } from 'des.js';
import * as aes from '@noble/ciphers/aes.js';
import { chacha20 } from '@noble/ciphers/chacha.js';
import { concatBytes } from '@noble/hashes/utils.js';
import { toBytes, toNumber } from '../keys/numbers';
import { opensslError } from '../openssl';

export interface Engine {
  update(input: Uint8Array): Uint8Array;
  final(): Uint8Array;
}

export interface Mode {
  readonly blockSize: number;
  run(iv: Uint8Array, input: Uint8Array): Uint8Array;
  /** The IV that follows some whole blocks. */
  next(iv: Uint8Array, input: Uint8Array, output: Uint8Array): Uint8Array;
}

export type ModeOf = (key: Uint8Array, encrypts: boolean) => Mode;

const AES_BLOCK = 16;
const DES_BLOCK = 8;
const CHACHA_BLOCK = 64;
const UNPADDED = { disablePadding: true };

export function xor(data: Uint8Array, mask: Uint8Array): Uint8Array {
  return data.map((byte, index) => byte ^ (mask[index] ?? 0));
}

/** A mode whose next IV is the last block of ciphertext. */
function chained(blockSize: number, encrypts: boolean, run: Mode['run']): Mode {
  return {
    blockSize,
    run,
    next: (_iv, input, output) => (encrypts ? output : input).slice(-blockSize),
  };
}

function direction(encrypts: boolean): 'encrypt' | 'decrypt' {
  return encrypts ? 'encrypt' : 'decrypt';
}

export const aesEcb: ModeOf = (key, encrypts) =>
  chained(AES_BLOCK, encrypts, (_iv, input) => aes.ecb(key, UNPADDED)[direction(encrypts)](input));

export const aesCbc: ModeOf = (key, encrypts) =>
  chained(AES_BLOCK, encrypts, (iv, input) =>
    aes.cbc(key, iv, UNPADDED)[direction(encrypts)](input),
  );

export const aesCfb: ModeOf = (key, encrypts) =>
  chained(AES_BLOCK, encrypts, (iv, input) => aes.cfb(key, iv)[direction(encrypts)](input));

/** OFB's key stream is what CBC makes of zeros. */
export const aesOfb: ModeOf = (key) => ({
  blockSize: AES_BLOCK,
  run(iv, input) {
    const zeros = new Uint8Array(Math.ceil(input.length / AES_BLOCK) * AES_BLOCK);
    return xor(input, aes.cbc(key, iv, UNPADDED).encrypt(zeros));
  },
  next: (_iv, input, output) => xor(input.subarray(-AES_BLOCK), output.subarray(-AES_BLOCK)),
});

/** Only the last `counterBits` of the block count, and they wrap around. */
export function aesCtr(key: Uint8Array, counterBits = 128): Mode {
  const period = 1n << BigInt(counterBits);
  const next = (iv: Uint8Array, { length }: Uint8Array): Uint8Array => {
    const block = toNumber(iv);
    const counter = (block + BigInt(length / AES_BLOCK)) % period;
    return toBytes(block - (block % period) + counter, AES_BLOCK);
  };
  const run = (iv: Uint8Array, input: Uint8Array): Uint8Array => {
    const room = Number(period - (toNumber(iv) % period)) * AES_BLOCK;
    if (input.length <= room) return aes.ctr(key, iv).encrypt(input);
    const head = input.subarray(0, room);
    return concatBytes(run(iv, head), run(next(iv, head), input.subarray(room)));
  };
  return { blockSize: AES_BLOCK, run, next };
}

/** OpenSSL's IV is a little-endian counter of four bytes, and then the nonce. */
export const chacha: ModeOf = (key) => {
  const counterOf = (iv: Uint8Array): number => Number(toNumber(iv.slice(0, 4).reverse()));
  return {
    blockSize: CHACHA_BLOCK,
    run: (iv, input) => chacha20(key, iv.slice(4), input, undefined, counterOf(iv)),
    next(iv, { length }) {
      const counter = toBytes(BigInt(counterOf(iv) + length / CHACHA_BLOCK), 4).reverse();
      return concatBytes(counter, iv.subarray(4));
    },
  };
};

/** A key of 16 bytes has its first half again as the third. */
export function tripleDes(isChained: boolean): ModeOf {
  return (given, encrypts) => {
    const key = concatBytes(given, given).subarray(0, 3 * DES_BLOCK);
    const Cipher = isChained ? CBC.instantiate(EDE) : EDE;
    return chained(DES_BLOCK, encrypts, (iv, input) => {
      const cipher = Cipher.create({ type: direction(encrypts), key, iv, padding: false });
      // To decrypt, the library holds the last block back until another byte follows.
      return Uint8Array.from(cipher.update(concatBytes(input, Uint8Array.of(0))));
    });
  };
}

/** Gives a byte for each byte. The start of an unfinished block is run again with what follows. */
export function streamEngine(mode: Mode, iv: Uint8Array): Engine {
  let started = new Uint8Array();
  return {
    update(data) {
      const input = concatBytes(started, data);
      const output = mode.run(iv, input);
      const fresh = output.subarray(started.length);
      const whole = input.length - (input.length % mode.blockSize);
      if (whole > 0) iv = mode.next(iv, input.subarray(0, whole), output.subarray(0, whole));
      started = input.slice(whole);
      return fresh;
    },
    final: () => new Uint8Array(),
  };
}

export function blockEngine(
  mode: Mode,
  iv: Uint8Array,
  encrypts: boolean,
  pads: () => boolean,
): Engine {
  const { blockSize } = mode;
  let held = new Uint8Array();

  function run(input: Uint8Array): Uint8Array {
    if (input.length === 0) return input;
    const output = mode.run(iv, input);
    iv = mode.next(iv, input, output);
    return output;
  }

  return {
    update(data) {
      const input = concatBytes(held, data);
      // The last block may be the padding, which only `final` can tell.
      const kept = input.length % blockSize || (!encrypts && pads() ? blockSize : 0);
      const end = Math.max(0, input.length - kept);
      held = input.slice(end);
      return run(input.subarray(0, end));
    },
    final() {
      const missing = blockSize - held.length;
      if (encrypts && pads()) return run(concatBytes(held, new Uint8Array(missing).fill(missing)));
      if (pads() ? missing !== 0 : held.length % blockSize !== 0) {
        throw opensslError(0x1c80006b, 'wrong final block length');
      }
      return pads() ? unpad(run(held)) : run(held);
    },
  };
}

function badDecrypt(): Error {
  return opensslError(0x1c800064, 'bad decrypt');
}

function unpad(block: Uint8Array): Uint8Array {
  const count = block.at(-1) ?? 0;
  if (count === 0 || count > block.length) throw badDecrypt();
  if (block.subarray(-count).some((byte) => byte !== count)) throw badDecrypt();
  return block.subarray(0, -count);
}

/** AES key wrap takes its whole message in one `update`, in OpenSSL too. */
export function wrapEngine(wrap: typeof aes.aeskw, key: Uint8Array, encrypts: boolean): Engine {
  return {
    update(input) {
      try {
        return input.length === 0 ? input : wrap(key)[direction(encrypts)](input.slice());
      } catch {
        throw new Error('Trying to add data in unsupported state');
      }
    },
    final: () => new Uint8Array(),
  };
}
