import fc from 'fast-check';
import { expect, test } from 'vitest';
import { commandIn, mentionOf, mentionsIn, unfinishedMention } from './mentions';

const FILES = ['a.ts', 'app/(admin)', 'b:1', 'example.com'];

test.each([
  ['see @a.ts.', [{ path: 'a.ts' }]],
  ['(@a.ts), @app/(admin)!', [{ path: 'a.ts' }, { path: 'app/(admin)' }]],
  [
    '@a.ts:3-9, @a.ts#L4',
    [
      { path: 'a.ts', lines: { first: 3, last: 9 } },
      { path: 'a.ts', lines: { first: 4, last: 4 } },
    ],
  ],
  ['@b:1', [{ path: 'b:1' }]],
  ['me@example.com, @types/node and @a.tsx', []],
])('%j mentions what exists', (text, mentions) => {
  expect(mentionsIn(text, (path) => FILES.includes(path))).toEqual(mentions);
});

test('any path, written as the message box writes it, is read back', () => {
  const path = fc.string({ unit: fc.constantFrom(...'a. /@(),:1é"\\\n'), minLength: 1 });
  fc.assert(
    fc.property(path, (wanted) => {
      const found = mentionsIn(`see ${mentionOf(wanted)} now`, (other) => other === wanted);
      expect(found).toEqual([{ path: wanted }]);
    }),
  );
});

test('only a mention at the end is being typed', () => {
  expect(unfinishedMention('see @"my no')).toEqual({ start: 4, query: 'my no' });
  expect(unfinishedMention('see @a ')).toBeNull();
  expect(unfinishedMention('me@ex')).toBeNull();
});

test('a path is not a command', () => {
  expect(commandIn('/plan a\nb')).toEqual({ name: 'plan', rest: 'a\nb' });
  expect(commandIn('/src/a.ts is slow')).toBeNull();
});
