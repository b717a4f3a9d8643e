import fc from 'fast-check';
import { expect, test } from 'vitest';
import { toBytes, toText } from '../base/utf8';
import { decodeText, encodeText } from './text';

const STRAY = Buffer.of(0xe9);

test('one stray byte leaves the rest of a file UTF-8, and outlasts an edit', () => {
  const bytesOf = (word) => Buffer.concat([Buffer.from(`${word} → caf`), STRAY, Buffer.from('\n')]);
  const file = decodeText(bytesOf('one'));
  expect(file.encoding).toBe('utf-8');
  expect(file.text.toWellFormed()).toBe('one → caf\ufffd\n');
  expect(Buffer.from(encodeText(file.text.replace('one', '二'), file))).toEqual(bytesOf('二'));
});

test('a replacement character that the file spells out is UTF-8, not a stray byte', () => {
  const file = decodeText(Buffer.concat([Buffer.from('const unknown = "\ufffd"; // caf'), STRAY]));
  expect(file.encoding).toBe('utf-8');
});

test('the quotes and the euro sign of Windows are read and saved', () => {
  const bytes = Buffer.of(0x93, 0x80, 0x35, 0x94);
  const file = decodeText(bytes);
  expect(file.text).toBe('“€5”');
  expect(Buffer.from(encodeText(file.text, file))).toEqual(bytes);
});

test('a BOM says UTF-8, however many bytes are stray', () => {
  const file = decodeText(Buffer.concat([Buffer.from('\ufeff'), STRAY, STRAY]));
  expect(file).toMatchObject({ encoding: 'utf-8', bom: true });
});

test.each(['café', 'Grüße, naïve É»'])('%s in Latin-1 is Latin-1', (text) => {
  expect(decodeText(Buffer.from(text, 'latin1'))).toEqual({ text, encoding: 'latin1', bom: false });
});

test('any bytes come back from text, and what is UTF-8 among them reads as it does anywhere', () => {
  const piece = fc.oneof(
    fc.string({ unit: 'binary', maxLength: 3 }).map((text) => Buffer.from(text)),
    fc.uint8Array({ min: 0x80, maxLength: 3 }),
    fc.constant(Buffer.from('\ufffd')),
  );
  const readable = (text: string) => text.toWellFormed().replaceAll('\ufffd', '');
  fc.assert(
    fc.property(fc.array(piece), (pieces) => {
      const bytes = Buffer.concat(pieces);
      expect(Buffer.from(toBytes(toText(bytes)))).toEqual(bytes);
      expect(readable(toText(bytes))).toBe(readable(bytes.toString()));
    }),
    { numRuns: 1000, seed: 16 },
  );
});
