// Projects lag, so each runner's last three majors must work. `frameworks.spec.ts` and `tools.spec.ts`
// have the ones between these. `unrs-resolver` does not list its wasm build, so the projects do.
import { expect, test } from '@playwright/test';
import { NO_COVERAGE } from '../../src/runtime/notices';
import { openTwins } from '../support/parity';
import { compareWithNode, type Subject } from './compare';
import { ES_MODULE, JEST, MOCHA, VITE, VITEST } from './subjects';

const SUM = { 'sum.js': 'export const sum = (a, b) => a + b;\n' };
const SUBTRACTS = ['sum.js', 'a + b', 'a - b'] as const;

/** On Node 24 it throws as it replaces `performance`, so projects tell it not to. */
const JEST_28: Subject = {
  ...JEST,
  files: () => ({
    ...JEST.files(),
    'package.json': '{ "jest": { "fakeTimers": { "doNotFake": ["performance"] } } }',
  }),
};

const JSDOM: Subject = {
  name: 'jsdom',
  files: () => ({
    'page.html': `<style>p { color: red }</style><button>Go</button><p></p>
      <script>document.querySelector('button').onclick = () => (document.querySelector('p').textContent = 1 + 2)</script>`,
    'check.js': `
      require('jsdom').JSDOM.fromFile('page.html', { runScripts: 'dangerously' }).then(({ window }) => {
        window.document.querySelector('button').click();
        const shown = window.document.querySelector('p');
        console.log('shown', shown.textContent, window.getComputedStyle(shown).color);
        process.exitCode = shown.textContent === '3' ? 0 : 1;
      });`,
  }),
  line: 'node check.js',
  verdict: /^shown .*/gm,
  expected: /shown 3 rgb\(255, 0, 0\)/,
  fault: ['page.html', '1 + 2', '1 - 2'],
};

const WEBPACK: Subject = {
  name: 'webpack',
  files: () => ({
    ...SUM,
    'package.json': '{}',
    'src/index.js': `import { sum } from '../sum.js';\nconsole.log('sum', sum(1, 2));`,
  }),
  line: 'webpack --mode production --no-color && node dist/main.js',
  verdict: /compiled (successfully|with \d+ errors?)|^sum \d+/gm,
  expected: /compiled successfully\nsum 3/,
  fault: ['src/index.js', '../sum.js', '../total.js'],
};

const MORE_TOOLS: Subject[] = [
  {
    name: 'ava',
    files: () => ({
      ...ES_MODULE,
      ...SUM,
      'test.js': `import test from 'ava';
        import { sum } from './sum.js';
        test('adds', (t) => t.is(sum(1, 2), 3));
        test('waits', (t) => t.throwsAsync(Promise.reject(new Error('late'))));`,
    }),
    line: 'ava',
    verdict: /\d+ tests? (passed|failed)/g,
    expected: /^2 tests passed$/,
    fault: SUBTRACTS,
  },
  {
    name: 'tap',
    files: () => ({
      ...ES_MODULE,
      ...SUM,
      'test/sum.js': `import t from 'tap';
        import { sum } from '../sum.js';
        t.test('adds', async (t) => t.equal(sum(1, 2), 3));`,
    }),
    line: 'tap --disable-coverage --allow-empty-coverage --timeout=120',
    verdict: /{ total: .* }/g,
    expected: /total: 1, pass: 1/,
    fault: SUBTRACTS,
  },
  {
    name: 'xo',
    files: () => ({ ...ES_MODULE, ...SUM }),
    line: 'xo sum.js && echo clean',
    verdict: /^clean$|\bno-undef\b|\d+ errors?/gm,
    expected: /^clean$/,
    fault: ['sum.js', 'a + b', 'a + c'],
  },
  {
    name: 'standard',
    files: () => ({ ...ES_MODULE, 'sum.js': SUM['sum.js'].replace(';', '') }),
    line: 'standard && echo clean',
    verdict: /^clean$|(?<=sum\.js:)\d+:\d+: .*/gm,
    expected: /^clean$/,
    fault: ['sum.js', 'a + b', 'a + c'],
  },
];

test.describe('jest 28, mocha 10 and Vite 6', () =>
  compareWithNode('older-majors', [JEST_28, MOCHA, VITE]));
test.describe('jest 30, mocha 12, Vitest 5, jsdom and webpack', () =>
  compareWithNode('newest-majors', [JEST, MOCHA, VITEST, JSDOM, WEBPACK]));
test.describe('ava, tap, xo and standard', () => compareWithNode('more-tools', MORE_TOOLS));

test("Vitest's v8 coverage is said to be not checked @extended", async ({ browser }) => {
  test.slow();
  const twins = await openTwins(browser, 'newest-majors');
  await twins.write(VITEST.files(), 'covered');
  const line = `${VITEST.line} --coverage --coverage.include=src/sum.ts --coverage.thresholds.lines=90`;
  const { stdout, stderr } = await twins.inPage(line, 'covered');
  expect(stdout).toContain('2 passed (2)');
  expect(stderr).toContain(`${NO_COVERAGE}\n`);
  expect(stderr).toContain('does not meet global threshold');
  await twins.close();
});
