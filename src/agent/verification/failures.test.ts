import { expect, test } from 'vitest';
import { worseningOf } from './failures';

const compare = (before: string, now: string) =>
  worseningOf({ output: before } as never, { output: now } as never)?.names ?? null;

/** How each prints a failure, given its name and a number that differs from run to run. */
const PRINTERS = {
  TAP: (name, n) => `    not ok ${n} - ${name}`,
  'node:test': (name, n) => `\x1b[31m✖ ${name} (${n}.25ms)\x1b[0m\r\n✖ failing tests:`,
  mocha: (name, n) => `  ${n}) ${name}`,
  vitest: (name, n) => `   × ${name} ${n}ms`,
  jest: (name, n) => `  ✕ ${name} (${n} ms)\n  ● ${name}`,
  pytest: (name, n) => `FAILED ${name} - assert ${n} == 0`,
};

test.each(Object.entries(PRINTERS))('%s: a failure is known by its name', (_, print) => {
  const before = [print('adds', 1), print('rounds', 2)].join('\n');
  expect(compare(before, [print('rounds', 7), print('adds', 8)].join('\n'))).toBeNull();
  expect(compare(before, print('rounds', 3))).toBeNull();
  expect(compare(before, [print('adds', 1), print('splits', 2)].join('\n'))).toEqual(['splits']);
});

test('a type error that has only moved is old, and a second of its kind is new', () => {
  const error = (line: number) => `src/a.ts(${line},1): error TS2322: Wrong.\n`;
  expect(compare(error(1), error(5))).toBeNull();
  expect(compare(error(1), error(1) + error(9))).toEqual(['src/a.ts: error TS2322']);
});

test.each([
  ['3 passing\n1 failing', '3 passing\n2 failing'],
  ['3 passing\n1 failing', 'Killed'],
  ['TypeError: a is not a function', "SyntaxError: Unexpected token '}'"],
])('from %j to %j is worse, though no test is named', (before, now) => {
  expect(compare(before, now)).toEqual([]);
});
