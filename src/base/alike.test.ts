import { expect, test } from 'vitest';
import { isAlike } from './alike';

test.each([
  [{ a: 1, b: [2] }, { b: [2], a: 1 }, true],
  [{ a: 1, b: undefined }, { a: 1 }, true],
  [{ a: null }, {}, false],
  [[], {}, false],
  [[undefined], [], false],
  [[{ a: 1 }], [{ a: 2 }], false],
])('%j and %j are alike: %s', (a, b, expected) => {
  expect([isAlike(a, b), isAlike(b, a)]).toEqual([expected, expected]);
});
