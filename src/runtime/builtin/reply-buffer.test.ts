import fc from 'fast-check';
import { expect, test } from 'vitest';
import { awaitReply, createReplyBuffer, writeReply } from './reply-buffer';

test('a reply comes back as it was written, whatever was in the buffer before', () => {
  const buffer = createReplyBuffer();
  const part = fc.oneof(
    fc.uint8Array(),
    fc.string({ unit: 'binary' }),
    fc.integer(),
    fc.constant('"$start"'),
  );
  fc.assert(
    fc.property(fc.array(part), (value) => {
      writeReply(buffer, { value });
      expect(awaitReply(buffer)).toEqual({ value });
    }),
  );
});

test('the buffer grows for a large reply', () => {
  const buffer = createReplyBuffer();
  const bytes = new Uint8Array(buffer.byteLength * 3).fill(7);
  writeReply(buffer, bytes);
  expect(Buffer.compare(awaitReply(buffer) as Uint8Array, bytes)).toBe(0);
});
