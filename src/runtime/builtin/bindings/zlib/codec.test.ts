import { createRequire } from 'node:module';
import zlib from 'node:zlib';
import fc from 'fast-check';
import { expect, test, vi } from 'vitest';
import { createEncoder, Decoder } from './brotli';
import { createCodec } from './deflate';

vi.mock('brotli-wasm', () => ({ ...createRequire(import.meta.url)('brotli-wasm') }));

const { constants } = zlib;
const settings = { windowBits: 15, level: 6, memLevel: 8, strategy: 0, dictionary: undefined };

const FORMATS = {
  gzip: {
    encoder: () => createCodec({ ...settings, mode: 'GZIP' }, constants),
    decoder: () => createCodec({ ...settings, mode: 'UNZIP' }, constants),
    flushes: [constants.Z_NO_FLUSH, constants.Z_SYNC_FLUSH, constants.Z_FINISH],
    pack: zlib.gzipSync,
    unpack: zlib.gunzipSync,
  },
  Brotli: {
    encoder: () => createEncoder(4),
    decoder: () => new Decoder(constants),
    flushes: [0, constants.BROTLI_OPERATION_FLUSH, constants.BROTLI_OPERATION_FINISH],
    pack: (bytes) => zlib.brotliCompressSync(bytes, { params: { 1: 4 } }),
    unpack: zlib.brotliDecompressSync,
  },
};

/** Drives a codec as Node does: again and again while it fills the output. */
function write(codec, flush, input, room) {
  const chunks = [];
  for (let isFull = true; isFull;) {
    const output = new Uint8Array(room);
    const step = codec.step(flush, input, output);
    if (step.code) throw new Error(step.code);
    chunks.push(output.subarray(0, step.written));
    input = input.subarray(step.read);
    isFull = step.written === room;
  }
  return Buffer.concat(chunks);
}

const chunk = fc
  .tuple(fc.uint8Array({ maxLength: 40 }), fc.constantFrom(1, 50, 3000))
  .map(([bytes, times]) => Buffer.concat(Array(times).fill(bytes)));
const room = fc.integer({ min: 64, max: 20_000 });

test.each(Object.keys(FORMATS))('Node reads %s however it was written and flushed', (name) => {
  const { encoder, unpack, flushes } = FORMATS[name];
  const writes = fc.array(fc.tuple(chunk, fc.constantFrom(0, 0, 1)), { maxLength: 4 });
  fc.assert(
    fc.property(writes, room, (writes, room) => {
      const codec = encoder();
      const packed = writes.map(([bytes, how]) => write(codec, flushes[how], bytes, room));
      packed.push(write(codec, flushes[2], new Uint8Array(), room));
      const whole = Buffer.concat(writes.map(([bytes]) => bytes));
      expect(unpack(Buffer.concat(packed)).equals(whole)).toBe(true);
    }),
    { numRuns: 40 },
  );
});

test.each(Object.keys(FORMATS))('%s from Node is read wherever it is cut', (name) => {
  const { decoder, pack, flushes } = FORMATS[name];
  fc.assert(
    fc.property(chunk, fc.nat(), room, (bytes, place, room) => {
      const packed = pack(bytes);
      const cut = place % packed.length;
      const codec = decoder();
      const first = write(codec, flushes[0], packed.subarray(0, cut), room);
      const second = write(codec, flushes[2], packed.subarray(cut), room);
      expect(Buffer.concat([first, second]).equals(bytes)).toBe(true);
      expect(() => write(decoder(), flushes[2], packed.subarray(0, cut), room)).toThrow('Z_BUF');
    }),
    { numRuns: 40 },
  );
});
