import fc from 'fast-check';
import { expect, test } from 'vitest';
import '../../../e2e/support/seed';
import { encodeMessage, MessageReader, OPCODES } from './websocket-frames';

const text = (bytes: Uint8Array) => Buffer.from(bytes).toString('latin1');

test("a server's fragments are joined, and a ping may come between them", () => {
  const frames = [0x01, 3, ...Buffer.from('Hel'), 0x89, 0, 0x80, 2, ...Buffer.from('lo')];
  const messages = new MessageReader().read(Uint8Array.from(frames));
  expect(messages.map(({ opcode, payload }) => [opcode, text(payload)])).toEqual([
    [OPCODES.ping, ''],
    [OPCODES.text, 'Hello'],
  ]);
});

test.each([
  [125, [0xfd]],
  [126, [0xfe, 0, 126]],
  [65536, [0xff, 0, 0, 0, 0, 0, 1, 0, 0]],
])('a message of %i bytes gets the shortest length, and a mask', (size, length) => {
  const frame = encodeMessage({ opcode: OPCODES.binary, payload: new Uint8Array(size) });
  expect([...frame.subarray(0, -size)]).toEqual([0x82, ...length, 0, 0, 0, 0]);
});

test('messages of any size arrive whole, wherever the bytes are cut', () => {
  const sizes = fc.array(fc.constantFrom(0, 1, 125, 126, 65535, 65536), { maxLength: 4 });
  fc.assert(
    fc.property(sizes, fc.array(fc.integer({ min: 1, max: 9 })), (lengths, cuts) => {
      const payloads = lengths.map((length, index) => Buffer.alloc(length, `${index}ab`));
      let wire = Buffer.concat(
        payloads.flatMap((payload) => {
          const frame = encodeMessage({ opcode: OPCODES.binary, payload });
          const unmasked = frame.slice(0, frame.length - payload.length - 4);
          unmasked[1] &= 0x7f;
          return [unmasked, payload];
        }),
      );
      const reader = new MessageReader();
      const read = [...cuts, wire.length].flatMap((cut) => {
        const piece = wire.subarray(0, cut);
        wire = wire.subarray(cut);
        return reader.read(piece);
      });
      expect(read.map(({ payload }) => text(payload))).toEqual(payloads.map(text));
    }),
    { numRuns: 40 },
  );
});
