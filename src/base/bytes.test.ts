import fc from 'fast-check';
import { expect, test } from 'vitest';
import { concatBytes, fromBase64, toBase64, toBase64Url } from './bytes';

test('bytes are joined and spelled in base64 as Node does it, and read back', () => {
  const long = new Uint8Array(200_000).map((_, index) => index);
  fc.assert(
    fc.property(fc.array(fc.uint8Array()), (chunks) => {
      const [bytes, expected] = [concatBytes(chunks), Buffer.concat(chunks)];
      const texts = [toBase64(bytes), toBase64Url(bytes)];
      expect(texts).toEqual([expected.toString('base64'), expected.toString('base64url')]);
      for (const text of texts) expect(expected.equals(fromBase64(text))).toBe(true);
    }),
    { examples: [[[long]]] },
  );
});
