// Its esbuild replaces the global `crypto`, and runs as a child whose failure the parent must hear of.
import { expect, test } from '@playwright/test';
import { runs } from '../support/damage';
import { openTwins } from '../support/parity';
import { compareWithNode } from './compare';

const LINE = 'NO_COLOR=1 npx vitest run';
const projectWith = (sum: string) => ({
  'package.json': '{}',
  'vitest.config.mts': `import { defineConfig } from 'vitest/config';
    export default defineConfig({ test: { globals: true } });`,
  'sum.test.ts': `test('adds', () => expect(${sum}).toBe(3));`,
});

test.describe('with Vitest 1', () =>
  compareWithNode('vitest-1', [
    {
      name: 'vitest',
      files: () => projectWith('1 + 2'),
      line: LINE,
      verdict: /Tests {2}.*/g,
      expected: /1 passed \(1\)/,
      fault: ['sum.test.ts', '1 + 2', '1 - 2'],
    },
  ]));

const RUNS = runs(5).numRuns;

test(`a failing Vitest 1 run fails ${RUNS} times in ${RUNS} @extended`, async ({ browser }) => {
  test.setTimeout(RUNS * 60_000);
  const twins = await openTwins(browser, 'vitest-1');
  await twins.write(projectWith('1 - 2'), 'failing');
  for (let run = 0; run < RUNS; run++) {
    const { exitCode, stdout } = await twins.inPage(LINE, 'failing');
    expect({ exitCode, stdout }).toEqual({
      exitCode: 1,
      stdout: expect.stringContaining('Tests  1 failed (1)'),
    });
  }
  await twins.close();
});
