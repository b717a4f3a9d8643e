// A fork and its mount, with packages installed, beside `git worktree add` on the same files.
import { cpSync, mkdtempSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { expect, test } from '@playwright/test';
import { buildHarness } from '../e2e/support/harness';
import { fillRegistry, projectFolder } from '../e2e/support/projects';
import { bash } from '../e2e/support/real-git';
import { startRegistry } from '../e2e/support/registry';
import { corpus, SCALES } from './corpus';
import { compare, report, stopwatch } from './measure';
import { openOnDisk } from './profile';

const TARGET = 0.1;
const TARGET_MB = 5;
const FORKS = 8;

/** Programs run only in a project of up to 200 MB. This keeps the number of files, and favours git. */
const SHORTEN = 'find copy-* -type f -size +3000c -exec truncate -s 3000 {} +';

test('forks', async ({ browser, launchOptions }) => {
  test.slow();
  const registry = await startRegistry();
  const [harness] = await Promise.all([
    buildHarness('forks', 'bench/harness'),
    fillRegistry(registry, 'suites'),
  ]);

  for (const scale of SCALES) {
    const root = mkdtempSync(join(tmpdir(), 'sandlark-forks-'));
    const cwd = join(root, 'files');
    cpSync(corpus(scale), cwd, {
      recursive: true,
      filter: (path) => !path.endsWith('/node_modules'),
    });
    cpSync(projectFolder('suites'), cwd, { recursive: true });
    if (scale > 1) expect(bash(cwd, SHORTEN).exitCode).toBe(0);
    const setUp =
      'zip -qr -1 ../in.zip . && git init -q && git config gc.auto 0 && git add -A && git commit -qm All';
    expect(bash(cwd, setUp).exitCode).toBe(0);

    // Or a measurement of memory waits for the next collection.
    const args = [...launchOptions.args, '--enable-blink-features=ForceEagerMeasureMemory'];
    const {
      page,
      subject: project,
      close,
    } = await openOnDisk(harness, root, { ...launchOptions, args }, [
      'openInstalled',
      registry.url,
    ]);

    const fork = () => project.evaluate((it) => it.fork());
    const time = await compare(
      TARGET,
      async () => {
        const ms = await stopwatch(() =>
          expect(bash(cwd, 'git worktree add -q --detach ../tree').exitCode).toBe(0),
        );
        bash(cwd, 'git worktree remove ../tree');
        return ms;
      },
      fork,
      scale > 1 ? 1 : undefined,
    );

    const megabytes = () =>
      page.evaluate<number>(
        'performance.measureUserAgentSpecificMemory().then(({ bytes }) => bytes / 2 ** 20)',
      );
    const before = await megabytes();
    for (let count = 0; count < FORKS; count++) await fork();
    const each = ((await megabytes()) - before) / FORKS;

    report(browser, `Forks, ${bash(cwd, 'git ls-files | wc -l').stdout.trim()} files`, {
      'A fork and its mount': time,
      'Memory for each': {
        MB: Number(each.toFixed(2)),
        target: TARGET_MB,
        'MB before': Math.round(before),
      },
    });
    await close();
  }
  await harness.close();
  registry.close();
});
