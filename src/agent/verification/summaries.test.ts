import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { summariesIn, totalOf, totalsInWords } from './summaries';

const read = (output) =>
  summariesIn(output).map(({ passed, failed, skipped }) => [passed, failed, skipped]);

/** The form of each is what that runner printed for a small suite. */
const SUMMARIES = {
  'node:test': [
    'ℹ tests 5\nℹ suites 0\nℹ pass 2\nℹ fail 1\nℹ cancelled 1\nℹ skipped 1\nℹ todo 0',
    [2, 2, 1],
  ],
  'node:test as TAP': [
    '1..4\n# tests 4\n# suites 0\n# pass 3\n# fail 0\n# cancelled 0\n# skipped 0\n# todo 1',
    [3, 0, 1],
  ],
  tape: ['1..3\n# tests 3\n# pass  2\n# fail  1', [2, 1, 0]],
  'tape with no tests': ['1..0\n# tests 0\n# pass  0', [0, 0, 0]],
  QUnit: ['1..4\n# pass 2\n# skip 1\n# todo 0\n# fail 1', [2, 1, 1]],
  mocha: ['  12 passing (4ms)\n  1 pending\n  3 failing', [12, 3, 1]],
  'mocha with no tests': ['  0 passing (1ms)', [0, 0, 0]],
  jest: [
    'Test Suites: 1 failed, 1 total\nTests:       1 failed, 1 skipped, 1 todo, 12 passed, 15 total',
    [12, 1, 2],
  ],
  'jest with a file that did not load': [
    'Test Suites: 1 failed, 1 passed, 2 total\nTests:       2 passed, 2 total',
    [2, 1, 0],
  ],
  'jest with no tests': ['No tests found, exiting with code 0', [0, 0, 0]],
  vitest: [
    ' Test Files  1 failed (1)\n      Tests  1 failed | 12 passed | 1 skipped | 1 todo (15)',
    [12, 1, 2],
  ],
  'vitest with an unhandled error': [
    ' Test Files  1 passed (1)\n      Tests  3 passed (3)\n     Errors  1 error',
    [3, 1, 0],
  ],
  'vitest with a file that did not load': [
    ' Test Files  1 failed (1)\n      Tests  no tests',
    [0, 1, 0],
  ],
  'vitest with no tests': ['No test files found, exiting with code 0', [0, 0, 0]],
  ava: ['  21 tests passed\n  1 known failure\n  1 test skipped', [21, 0, 2]],
  'ava failing': ['  1 test failed\n  2 uncaught exceptions', [0, 3, 0]],
  lab: ['24 tests complete (2 skipped)\nTest duration: 28 ms', [24, 0, 2]],
  uvu: ['  Total:     3\n  Passed:    2\n  Skipped:   1', [2, 1, 1]],
  'tap-spec': ['  total:     3\n  passing:   2', [2, 1, 0]],
  jasmine: ['4 specs, 1 failure, 1 pending spec', [2, 1, 1]],
  tap: ['ok 1 - a\n1..1\n# { total: 4, pass: 2, fail: 1, skip: 1 }', [2, 1, 1]],
  'tap 16': [
    '    ok 1 - a\n    not ok 2 - b # TODO\n    not ok 3 - c\n    1..3\nnot ok 1 - a.js\n1..1',
    [1, 2, 1],
  ],
  'tap 16, redrawn': [
    'Suites:   0 of 1 completed\nAsserts:  0 of 0\n\nSuites:   1 passed, 1 of 1 completed\nAsserts:  3 passed, 1 skip, of 4',
    [3, 0, 1],
  ],
};

describe.each(Object.entries(SUMMARIES))('the summary of %s', (_, [text, totals]) => {
  test('is read among other lines', () => {
    expect(read(`> test\n\n${text}\n\n  1) it adds\n`)).toEqual([totals]);
  });

  test("is read with colours, a terminal's line ends, or a workspace's prefix", () => {
    expect(read(text.replace(/\d+/g, '\x1b[32m$&\x1b[0m').replaceAll('\n', '\r\n'))).toEqual([
      totals,
    ]);
    expect(read(text.replace(/^/gm, 'packages/a test: '))).toEqual([totals]);
  });
});

test('the summaries of several runners come in order, and add up', () => {
  const summaries = summariesIn(
    `${SUMMARIES.jest[0]}\n\n${SUMMARIES.tape[0]}\n\n${SUMMARIES.mocha[0]}`,
  );
  expect(summaries.map(({ passed }) => passed)).toEqual([12, 2, 12]);
  expect(totalsInWords(totalOf(summaries))).toBe('26 passed, 5 failed, 3 skipped');
});

test("a test's name, or TAP that stops before its plan, is no summary", () => {
  expect(read('  ✔ says 3 passing\n  ✔ 2 tests passed\n# pass the salt\nok 1 - a\n')).toEqual([]);
});

test('any mix of those lines gives counts that are whole numbers, none below 0', () => {
  const lines = Object.values(SUMMARIES).flatMap(([text]) => text.split('\n'));
  fc.assert(
    fc.property(fc.array(fc.oneof(fc.constantFrom(...lines), fc.string())), (some) =>
      read(some.join('\n'))
        .flat()
        .every((count) => Number.isInteger(count) && count >= 0),
    ),
  );
});
