import { expect, test } from 'vitest';
import { callSitesIn } from './gecko-stacks';

test.each([
  ['total@/project/cart.js:3:9', 'total (/project/cart.js:3:9)'],
  ['@/project/cart.js:3:9', '/project/cart.js:3:9'],
  ['total/<@file:///project/cart.js:3:9', 'file:///project/cart.js:3:9'],
  ['outer/inner@/project/a.js:1:2', 'inner (/project/a.js:1:2)'],
  ['async*main@/project/a.js:1:2', 'async main (/project/a.js:1:2)'],
  ['run@/project/node_modules/@scope/a/i.js:1:2', 'run (/project/node_modules/@scope/a/i.js:1:2)'],
])("Firefox's %s is V8's %s", (frame, expected) => {
  expect(callSitesIn(`${frame}\n`).map(String)).toEqual([expected]);
});
