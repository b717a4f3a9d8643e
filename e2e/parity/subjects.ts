// Small projects that run on several versions of their tool.
import type { Subject } from './compare';

export const ES_MODULE = { 'package.json': '{\n  "type": "module"\n}\n' };

export const CART = `export function total(items) {
  return items.reduce((sum, { price, count }) => sum + price * count, 0);
}
`;
export const WRONG_SUM = ['cart.js', 'price * count', 'price + count'] as const;

const VITE_PROJECT = {
  'package.json': '{ "type": "module" }',
  'vite.config.ts': `import { defineConfig } from 'vite';
    export default defineConfig({ resolve: { alias: { '@': '/src' } } });`,
  'index.html': '<script type="module" src="/src/main.ts"></script>',
  'src/main.ts': `import './style.css';\nimport { sum } from '@/sum';\nconsole.log(sum([1, 2]));`,
  'src/style.css': 'body { color: red }',
  'src/sum.ts': 'export const sum = (all: number[]): number => all.reduce((a, b) => a + b, 0);',
};

export const VITE: Subject = {
  name: 'vite',
  files: () => VITE_PROJECT,
  line: 'npx vite build',
  // The names hold a hash of each file's content.
  verdict: /index-[\w-]+\.(js|css)|"\w+" is not exported/g,
  expected: /\.css\n.*\.js/,
  fault: ['src/sum.ts', 'const sum', 'const total'],
};

export const VITEST: Subject = {
  name: 'vitest',
  files: () => ({
    ...VITE_PROJECT,
    'src/sum.test.ts': `import { expect, test, vi } from 'vitest';
        import { hostname } from 'node:os';
        import { sum } from './sum';
        vi.mock('node:os', () => ({ hostname: () => 'mocked' }));
        test('adds', () => expect(sum([1, 2])).toBe(3));
        test('mocks', () => expect(hostname()).toBe('mocked'));`,
  }),
  line: 'NO_COLOR=1 npx vitest run',
  verdict: /Tests {2}.*/g,
  expected: /2 passed \(2\)/,
  fault: ['src/sum.ts', 'a + b', 'a - b'],
};

export const JEST: Subject = {
  name: 'jest',
  files: () => ({
    'package.json': '{}',
    'sum.js': 'module.exports = (a, b) => a + b;',
    'total.js': `module.exports = (all) => all.reduce(require('./sum'), 0);`,
    'sum.test.js': `
        test.each([[1, 2, 3], [2, 2, 4]])('%i + %i', (a, b, sum) => expect(require('./sum')(a, b)).toBe(sum));
        test('snapshots', () => expect({ a: [1] }.a.length).toMatchInlineSnapshot(\`1\`));`,
    'total.test.js': `
        jest.mock('./sum', () => jest.fn(() => 7));
        test('mocks a module', () => expect(require('./total')([1])).toBe(7));
        test('fakes timers', async () => {
          jest.useFakeTimers();
          const waited = new Promise((done) => setTimeout(done, 60_000, 'done'));
          jest.runAllTimers();
          await expect(waited).resolves.toBe('done');
        });`,
  }),
  line: 'npx jest',
  verdict: /^Tests: .*/gm,
  expected: /5 passed, 5 total/,
  fault: ['sum.js', 'a + b', 'a * b'],
};

export const MOCHA: Subject = {
  name: 'mocha with ES modules',
  line: 'mocha',
  files: () => ({
    ...ES_MODULE,
    'cart.js': CART,
    'test/cart.js': `
        import assert from 'node:assert/strict';
        const { total } = await import('../cart.js');
        it('is 0 when empty', () => assert.equal(total([]), 0));
        it('multiplies', async () => assert.equal(total([{ price: 3, count: 4 }]), 12));`,
  }),
  expected: /^2 passing$/,
  fault: WRONG_SUM,
};
