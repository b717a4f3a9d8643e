import { readFileSync } from 'node:fs';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { applyEdit } from './edit';

// The cases are model-labelled.
const cases = readFileSync(new URL('edit-cases.jsonl', import.meta.url), 'utf8')
  .trim()
  .split('\n')
  .map((line) => JSON.parse(line));

test.each(cases)('$kind: $name', ({ before, after, error, ...edit }) => {
  expect(applyEdit(before, edit)).toMatchObject(error ? { error } : { text: after });
});

test.each([
  ['a leading newline takes a whole CRLF', 'a\r\nb\r\n', '\nb', '', 'a\r\n'],
  ['a quoted BOM stays', '\uFEFFa\n', '\uFEFFa', 'b', '\uFEFFb\n'],
  ['the last line borrows an ending', 'a\r\nb', 'b', 'b\nc', 'a\r\nb\r\nc'],
  ['old may omit its first indent', '  a \n    b\n', 'a\n    b', 'c\n    d', '  c\n    d\n'],
  [
    'a shifted match may start mid-line',
    '  x = [\n  ]\n',
    '[\n]',
    '[\n  1\n]',
    '  x = [\n    1\n  ]\n',
  ],
  ['the next line keeps its indent', '  a\n  b\n  c\n', 'a\nb\n', '', '  c\n'],
  ['two spaces may stand for a tab', '\ta\n\tb\n', 'a\nb', 'a\n  b', '\ta\n\t\tb\n'],
  ['a tab takes the width in the file', 'x\n  a\n  b\n', 'a\nb', 'a\n\tb', 'x\n  a\n    b\n'],
  ['numbered lines may be blank', 'a\n\nb\n', '1 | a\n2 |\n3 | b\n', 'c\n', 'c\n'],
])('%s', (_name, before, old, replacement, after) => {
  expect(applyEdit(before, { old, new: replacement })).toEqual({ text: after });
});

test('a tolerant match never ends inside a character', () => {
  expect(applyEdit('“café”', { old: '"cafe', new: 'x' })).toEqual({ error: 'not-found' });
});

test('an ambiguous edit names the line of each match', () => {
  expect(applyEdit('a\nb\na\n', { old: 'a', new: 'c' })).toEqual({
    error: 'ambiguous',
    lines: [1, 3],
  });
});

const textOf = (...units) => fc.string({ unit: fc.constantFrom(...units), maxLength: 30 });
const noise = textOf('a', ' ', '\t', '\n', '\r\n', '’', 'e\u0301', '😀');

test('replaceAll of an exact match is split and join', () => {
  const plain = textOf('a', 'b', '$&', ' ', '\n');
  fc.assert(
    fc.property(plain, plain, plain, (rest, old, replacement) => {
      fc.pre(old !== '' && old !== replacement);
      const text = rest + old + rest;
      expect(applyEdit(text, { old, new: replacement, replaceAll: true })).toEqual({
        text: text.split(old).join(replacement),
      });
    }),
  );
});

test('a block is found through any mix of slips, and nothing outside it changes', () => {
  const depths = fc.array(fc.nat(3), { minLength: 2, maxLength: 5 });
  const unit = fc.constantFrom('\t', '  ', '    ');
  const ending = fc.constantFrom('\n', '\r\n');
  fc.assert(
    fc.property(
      noise,
      noise,
      depths,
      unit,
      ending,
      fc.nat(2),
      (above, below, rows, tab, end, shift) => {
        const block = (indent, body, by) =>
          rows.map((depth, row) => `${indent.repeat(depth + by)}${body}${row}`);
        const file = (body) => `\uFEFF${above}\n${block(tab, body, 1).join(end)}${end}${below}`;
        const edit = {
          old: block('\t', '"é"', shift).join(' \n'),
          new: block('\t', 'done', shift).join('\n'),
        };
        expect(applyEdit(file('“e\u0301”'), edit)).toEqual({ text: file('done') });
      },
    ),
    { numRuns: 500 },
  );
});

test('large repetitive files do not take quadratic time @extended', () => {
  const text = '  x\r\n'.repeat(100_000);
  const old = 'x\n'.repeat(20_000);
  expect(applyEdit(text, { old, new: 'y\n', replaceAll: true })).toEqual({
    text: '  y\r\n'.repeat(5),
  });
  expect(applyEdit(text, { old: `${old} x`, new: 'y' })).toEqual({ error: 'not-found' });
});
