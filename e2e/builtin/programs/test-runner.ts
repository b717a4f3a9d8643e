import type { Program } from './program';

const HEAD = `const { test, describe, it, before, after, beforeEach, afterEach, mock } = require('node:test'), assert = require('node:assert');`;

function tests(source: string, code = 0, ...options: string[]): Program {
  return {
    files: { 'a.test.js': HEAD + source },
    args: ['--test', '--test-reporter=tap', ...options],
    code,
  };
}

export const testRunner = {
  'tests, suites, skips and to-dos': tests(`
    test('a #1', (t) => t.diagnostic('note'));
    test('callback', (t, done) => setTimeout(done, 1));
    describe('suite', () => { it('passes', async () => {}); it.skip('skipped'); it.todo('to do', () => { throw 1 }); describe('inner', () => it('deep')) });
    test('parent', async (t) => { await t.test('child', (t) => t.skip('why')) });`),
  'asynchronous suites keep their own tests': tests(`
    describe('slow', async () => { await new Promise((done) => setTimeout(done, 5)); it('a') });
    describe('quick', async () => { it('b'); await 0; it('c') });
    test('d');`),
  'a failure fails each ancestor': tests(
    `describe('s', () => it('a', () => assert.equal(1, 2))); test('p', (t) => t.test('c', (t, done) => done(new Error())))`,
    1,
  ),
  'hooks run in order': tests(`
    const order = [], note = (name) => () => void order.push(name);
    before(note('before')); beforeEach(note('each')); afterEach(note('/each'));
    describe('s', () => { before(note('s before')); beforeEach(note('s each')); afterEach(note('/s each')); after(note('s after')); it('a', note('a')) });
    test('order', (t) => { t.after(note('never seen')); t.diagnostic(order.join()) });`),
  'a failing hook': tests(
    `describe('s', () => { beforeEach(() => { throw 1 }); it('a') }); describe('t', () => { before(() => { throw 1 }); it('b') })`,
    1,
  ),
  plans: tests(
    `
    test('met', (t) => { t.plan(2); t.assert.ok(1); return t.test('sub') });
    test('short', (t) => { t.plan(2); t.assert.equal(1, 1) });`,
    1,
  ),
  'a subtest that is not awaited': tests(
    `test('p', (t) => { t.test('quick', () => {}); t.test('slow', (t, done) => setTimeout(done, 20)) })`,
    0,
  ),
  'a timeout': tests(`test('a', { timeout: 5 }, (t, done) => setTimeout(done, 100)); test('b')`, 1),
  'a test that never ends': tests(
    `test('a', () => new Promise(() => {})); test('b')`,
    1,
    '--test-timeout=1000',
  ),
  'an uncaught error in a test': tests(
    `test('a', (t, done) => setTimeout(() => { throw new Error() })); test('b')`,
    1,
  ),
  'a file that exits with a failure after its tests': tests(`test('a'); process.exitCode = 2`, 1),
  'a failing hook of the file': {
    ...tests(`after(() => { throw 1 }); test('a')`, 1),
    isCodeOnly: true,
  },
  'a failing hook of the file before its tests': {
    ...tests(`before(async () => { throw 1 }); test('a')`, 1),
    isCodeOnly: true,
  },
  'a rejection after its test has ended': {
    ...tests(`test('a', () => { Promise.reject(new Error()) })`, 1),
    isCodeOnly: true,
  },
  'a throw while the file loads': { ...tests(`test('a'); throw new Error()`, 1), isCodeOnly: true },
  'a rejection at the top of a module': {
    files: { 'a.test.mjs': `import test from 'node:test'; await test('a'); throw new Error()` },
    args: ['--test'],
    code: 1,
    isCodeOnly: true,
  },
  'a to-do test with a late error': {
    ...tests(
      `test('a', () => { setTimeout(() => { throw new Error() }, 5) }); test('b', { todo: true }, (t, done) => setTimeout(done, 50))`,
      1,
    ),
    isCodeOnly: true,
  },
  'a skipped test that fails': {
    ...tests(`test('a', (t) => { t.skip(); throw new Error() })`, 0),
    isCodeOnly: true,
  },
  'a failure within a suite that is to do': {
    ...tests(`describe('s', { todo: true }, () => it('a', () => { throw 1 }))`, 0),
    isCodeOnly: true,
  },
  'a name pattern': tests(
    `test('one'); test('two', () => { throw 1 })`,
    0,
    '--test-name-pattern=one',
  ),
  only: tests(`test('one', { only: true }); test('two', () => { throw 1 })`, 0, '--test-only'),
  mocks: tests(
    `
    const object = { add: (a, b) => a + b };
    test('functions', (t) => {
      const add = t.mock.method(object, 'add');
      add.mock.mockImplementationOnce(() => 0);
      assert.deepEqual([object.add(1, 2), object.add(1, 2), add.mock.callCount(), add.mock.calls[1].arguments], [0, 3, 2, [1, 2]]);
    });
    test('timers', (t) => {
      assert.equal(object.add.mock, undefined);
      t.mock.timers.enable({ apis: ['setTimeout', 'Date'], now: 10 });
      const fired = mock.fn();
      setTimeout(fired, 100);
      t.mock.timers.tick(99); assert.equal(fired.mock.callCount(), 0);
      t.mock.timers.tick(1); assert.deepEqual([fired.mock.callCount(), Date.now()], [1, 110]);
    });`,
    0,
    '--no-warnings',
  ),
  'which files are found': {
    files: {
      'test/x.js': '',
      'a/b_test.mjs': '',
      'test-c.cjs': '',
      'other.js': 'throw 1',
      'node_modules/a.test.js': 'throw 1',
    },
    args: ['--test', '--test-reporter=tap'],
    code: 0,
  },
  'a test file run as a script': {
    files: { 'a.js': `${HEAD} test('a', () => { throw 1 })` },
    args: ['--test-reporter=tap', 'a.js'],
    code: 1,
  },
  'the dot reporter': {
    files: { 'a.test.js': `${HEAD} test('a'); test('b')` },
    args: ['--test', '--test-reporter=dot'],
    code: 0,
  },
  'the spec reporter': {
    files: { 'a.test.js': `${HEAD} describe('s', () => { it('a'); it.skip('b') })` },
    args: ['--test', '--test-reporter=spec'],
    code: 0,
  },
};
