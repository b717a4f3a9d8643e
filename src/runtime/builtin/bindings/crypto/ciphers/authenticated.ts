// The ciphers with a tag, in pieces. Each is a stream cipher and a MAC.
import { poly1305 } from '@noble/ciphers/_poly1305.js';
import { ghash } from '@noble/ciphers/_polyval.js';
import { concatBytes } from '@noble/hashes/utils.js';
import { codedError } from '../../../process/values';
import { toBytes } from '../keys/numbers';
import { aesCbc, aesCtr, aesEcb, chacha, streamEngine, xor, type Engine } from './modes';

const MAC_BLOCK = 16;
const GCM_NONCE_BYTES = 12;
const GCM_COUNTER_BITS = 32;

interface Mac {
  update(blocks: Uint8Array): unknown;
}

export interface AuthenticatedEngine extends Engine {
  /** Takes data that is only authenticated. False once the message has begun. */
  associate(data: Uint8Array): boolean;
  /** It can be asked for once. */
  tag(length: number): Uint8Array;
}

export function isAuthenticated(engine?: Engine): engine is AuthenticatedEngine {
  return engine !== undefined && 'tag' in engine;
}

/** The MAC covers the associated data, the ciphertext and their lengths. */
class EncryptThenMac implements AuthenticatedEngine {
  #unfinished = new Uint8Array();
  #associatedBytes = 0;
  #messageBytes = 0;

  constructor(
    private readonly stream: Engine,
    private readonly encrypts: boolean,
    private readonly mac: Mac,
    private readonly seal: (associatedBytes: number, messageBytes: number) => Uint8Array,
  ) {}

  associate(data: Uint8Array): boolean {
    if (this.#messageBytes > 0) return false;
    this.#associatedBytes += data.length;
    this.#absorb(data);
    return true;
  }

  update(input: Uint8Array): Uint8Array {
    if (input.length === 0) return input;
    if (this.#messageBytes === 0) this.#padBlock();
    const output = this.stream.update(input);
    this.#messageBytes += input.length;
    this.#absorb(this.encrypts ? output : input);
    return output;
  }

  final(): Uint8Array {
    return this.stream.final();
  }

  tag(length: number): Uint8Array {
    this.#padBlock();
    return this.seal(this.#associatedBytes, this.#messageBytes).subarray(0, length);
  }

  #absorb(data: Uint8Array): void {
    const all = concatBytes(this.#unfinished, data);
    const whole = all.length - (all.length % MAC_BLOCK);
    this.mac.update(all.subarray(0, whole));
    this.#unfinished = all.slice(whole);
  }

  #padBlock(): void {
    this.#absorb(new Uint8Array((MAC_BLOCK - this.#unfinished.length) % MAC_BLOCK));
  }
}

function gcmLengths(...byteCounts: [number, number]): Uint8Array {
  return concatBytes(...byteCounts.map((count) => toBytes(BigInt(count) * 8n, 8)));
}

export function aesGcm(key: Uint8Array, iv: Uint8Array, encrypts: boolean): AuthenticatedEngine {
  const zeros = new Uint8Array(MAC_BLOCK);
  const macKey = aesEcb(key, true).run(zeros, zeros);
  const firstCounter =
    iv.length === GCM_NONCE_BYTES
      ? concatBytes(iv, toBytes(1n, 4))
      : ghash.create(macKey).update(iv).update(gcmLengths(0, iv.length)).digest();
  const stream = streamEngine(aesCtr(key, GCM_COUNTER_BITS), firstCounter);
  const mask = stream.update(zeros);
  const mac = ghash.create(macKey);
  return new EncryptThenMac(stream, encrypts, mac, (...lengths) =>
    xor(mac.update(gcmLengths(...lengths)).digest(), mask),
  );
}

export function chachaPoly(
  key: Uint8Array,
  iv: Uint8Array,
  encrypts: boolean,
): AuthenticatedEngine {
  const mode = chacha(key, encrypts);
  const stream = streamEngine(mode, concatBytes(new Uint8Array(4), iv));
  const mac = poly1305.create(stream.update(new Uint8Array(mode.blockSize)).slice(0, 32));
  return new EncryptThenMac(stream, encrypts, mac, (...lengths) => {
    for (const length of lengths) mac.update(toBytes(BigInt(length), 8).reverse());
    return mac.digest();
  });
}

/** RFC 3610. The MAC starts with the message's length, so the message is kept until the end. */
export function aesCcm(key: Uint8Array, iv: Uint8Array, encrypts: boolean): AuthenticatedEngine {
  const zeros = new Uint8Array(MAC_BLOCK);
  const lengthBytes = MAC_BLOCK - 1 - iv.length;
  const block = (flags: number, count: number): Uint8Array =>
    concatBytes(Uint8Array.of(flags | (lengthBytes - 1)), iv, toBytes(BigInt(count), lengthBytes));
  const padded = (data: Uint8Array): Uint8Array =>
    concatBytes(data, zeros.subarray(data.length % MAC_BLOCK || MAC_BLOCK));
  const stream = streamEngine(aesCtr(key), block(0, 0));
  const mask = stream.update(zeros);
  let associated = new Uint8Array();
  let message = new Uint8Array();
  return {
    associate(data) {
      associated = concatBytes(associated, data);
      return message.length === 0;
    },
    update(input) {
      if (message.length + input.length >= 2 ** (8 * lengthBytes)) {
        throw codedError('ERR_CRYPTO_INVALID_MESSAGELEN', 'Invalid message length', RangeError);
      }
      const output = stream.update(input);
      message = concatBytes(message, encrypts ? input : output);
      return output;
    },
    final: () => stream.final(),
    tag(length) {
      const size = BigInt(associated.length);
      const prefix =
        size < 0xff00n ? toBytes(size, size ? 2 : 0) : toBytes((0xfffen << 32n) | size);
      const first = block((size ? 0x40 : 0) | ((length - 2) << 2), message.length);
      const covered = concatBytes(first, padded(concatBytes(prefix, associated)), padded(message));
      return xor(aesCbc(key, true).run(zeros, covered).subarray(-MAC_BLOCK), mask).subarray(
        0,
        length,
      );
    },
  };
}
