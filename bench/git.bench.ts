// add, status and commit in the shell, beside real git on the same files.
import { cpSync, mkdtempSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { expect, test } from '@playwright/test';
import { buildHarness } from '../e2e/support/harness';
import { bash, GIT_ENV } from '../e2e/support/real-git';
import { corpus, SCALES } from './corpus';
import { compare, report, stopwatch, type Comparison } from './measure';
import { openOnDisk } from './profile';

const TARGET = 2;
/** Ten times the input may cost this many times the time. */
const GROWTH_TARGET = 12;

const EXPORTS = Object.entries(GIT_ENV).map(([name, value]) => `export ${name}='${value}'; `);
/** No collection in the background, which would fall on the other side's turn. */
const INIT = 'git init -q && git config gc.auto 0';
const EDIT = `for file in rxjs@7.8.1/src/index.ts eslint@9.17.0/lib/api.js three@0.170.0/src/Three.js
  do echo '// Edit' >> copy-0/$file; done`;

test('git', async ({ browser, launchOptions }) => {
  test.slow();
  const harness = await buildHarness('git', 'bench/harness');
  const tables: Record<string, Comparison>[] = [];

  for (const scale of SCALES) {
    const root = mkdtempSync(join(tmpdir(), 'sandlark-git-'));
    const cwd = join(root, 'files');
    const filter = (path: string) => !path.endsWith('/node_modules');
    cpSync(corpus(scale), cwd, { recursive: true, filter });
    // Or one copy's folder would be taken for a wrapper.
    writeFileSync(join(cwd, 'README.md'), '');
    bash(cwd, 'zip -qr -1 ../in.zip .');

    const { subject: shell, close } = await openOnDisk(harness, root, launchOptions, ['openShell']);

    async function inPage(line: string) {
      const result = await shell.evaluate((run, line) => run(line), EXPORTS.join('') + line);
      expect(result).toMatchObject({ exitCode: 0, stderr: '' });
      return result;
    }
    const natively = (line: string) => expect(bash(cwd, line).exitCode).toBe(0);
    /** `before` is not timed. */
    const row = (before: string, line: string, runs?: number) =>
      compare(
        TARGET,
        () => (natively(before), stopwatch(() => natively(line))),
        () => inPage(before).then(async () => (await inPage(line)).ms),
        runs,
      );

    const rows = {
      'First add -A': await row(INIT, 'git add -A', 0),
      'First commit': await row('true', 'git commit -m First > /dev/null', 0),
      'status, 3 files changed': await row(EDIT, 'git status'),
      'add -A, 3 files changed': await row(EDIT, 'git add -A'),
      'commit, 3 files changed': await row(`${EDIT}; git add -A`, 'git commit -m More'),
    };
    const state = 'git rev-parse HEAD; git status -s';
    expect((await inPage(state)).stdout).toBe(bash(cwd, state).stdout);
    report(browser, `Git, ${bash(cwd, 'git ls-files | wc -l').stdout.trim()} files`, rows);
    tables.push(rows);
    await close();
  }

  const [small, large] = tables;
  if (large) {
    const growth = Object.keys(small).map((name) => {
      const ratio = large[name]['Sandlark ms'] / small[name]['Sandlark ms'];
      return [name, { ratio: Number(ratio.toFixed(1)), target: GROWTH_TARGET }];
    });
    report(browser, `Git, growth from ${SCALES[0]}× to ${SCALES[1]}×`, Object.fromEntries(growth));
  }
  await harness.close();
});
