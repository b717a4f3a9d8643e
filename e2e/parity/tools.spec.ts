import { compareWithNode } from './compare';
import { CART, ES_MODULE, MOCHA, WRONG_SUM } from './subjects';

compareWithNode('tools', [
  {
    name: 'mocha with CommonJS',
    line: 'mocha',
    files: () => ({
      'cart.js': CART.replace('export function', 'exports.total = function'),
      'test/cart.js': `
        const assert = require('node:assert');
        const { total } = require('../cart');
        describe('total', () => {
          let items;
          beforeEach(() => { items = [{ price: 3, count: 4 }]; });
          it('is 0 when empty', () => assert.equal(total([]), 0));
          it('multiplies', () => assert.equal(total(items), 12));
          it('works later', (done) => { setTimeout(() => { assert.equal(total(items), 12); done(); }, 5); });
        });`,
    }),
    expected: /^3 passing$/,
    fault: WRONG_SUM,
  },
  MOCHA,
  {
    name: 'uvu',
    line: 'uvu test',
    files: () => ({
      ...ES_MODULE,
      'cart.js': CART,
      'test/cart.js': `
        import { test } from 'uvu';
        import * as assert from 'uvu/assert';
        import { total } from '../cart.js';
        test('is 0 when empty', () => assert.is(total([]), 0));
        test('multiplies', async () => assert.is(total([{ price: 3, count: 4 }]), 12));
        test.run();`,
    }),
    expected: /Passed: +2/,
    fault: WRONG_SUM,
  },
  {
    name: 'tsc',
    line: 'tsc && node out/main.js',
    files: () => ({
      ...ES_MODULE,
      'tsconfig.json': JSON.stringify({
        compilerOptions: {
          strict: true,
          module: 'nodenext',
          outDir: 'out',
          types: [],
          skipLibCheck: true,
        },
      }),
      'double.ts': 'export const double = (value: number): number => value * 2;\n',
      'main.ts': "import { double } from './double.js';\nconsole.log(double(21));\n",
    }),
    verdict: /.+/g,
    expected: /^42$/,
    fault: ['main.ts', '21', "'21'"],
  },
  {
    name: 'eslint',
    line: 'eslint . && echo clean',
    files: () => ({
      ...ES_MODULE,
      'cart.js': CART,
      'eslint.config.js':
        "import js from '@eslint/js';\nexport default [js.configs.recommended];\n",
    }),
    verdict: /^clean$|\d+:\d+ +error.*|\d+ problems?.*/gm,
    expected: /^clean$/,
    fault: ['cart.js', 'price * count', 'price * amount'],
  },
  {
    name: 'prettier',
    line: 'prettier --check .',
    files: () => ({
      ...ES_MODULE,
      'cart.js': CART,
      'README.md': '# Cart\n',
      'cart.css': 'a {\n  top: 0;\n}\n',
    }),
    verdict: /.+/g,
    expected: /All matched files use Prettier code style/,
    fault: ['cart.js', 'price * count', 'price*count'],
  },
]);
