// Linking a folder and keeping up with it, beside the bare File System Access API.
import { execSync } from 'node:child_process';
import { mkdtempSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { expect, test } from '@playwright/test';
import { buildHarness } from '../e2e/support/harness';
import { corpus, SCALES } from './corpus';
import { compare, median, report } from './measure';
import { openOnDisk } from './profile';

const EDITS = 15;

test('a linked folder', async ({ browser, launchOptions }) => {
  test.slow();
  const harness = await buildHarness('disk', 'bench/harness');
  const changes: Record<string, number>[] = [];

  for (const scale of SCALES) {
    const root = mkdtempSync(join(tmpdir(), 'sandlark-disk-'));
    execSync(`zip -qr0 ${join(root, 'in.zip')} .`, { cwd: corpus(scale) });
    const { call, close } = await openOnDisk(harness, root, launchOptions, ['openDisk']);
    const step =
      (name: string, ...args: unknown[]) =>
      () =>
        call(name, ...args);

    const runs = scale > 1 ? 0 : 1;
    const rows = {
      Link: await compare(2, step('read'), step('link'), runs),
      'Rescan with no change': await compare(1.5, step('list'), step('rescan'), runs),
    };
    const count = await step('fileCount')();
    expect(count).toBeGreaterThan(4800 * scale);
    report(browser, `A linked folder, ${count} files`, rows);

    const path = 'copy-0/eslint@9.17.0/lib/rules/no-alert.js';
    const times = { toDisk: [], fromDisk: [] };
    for (const [name, list] of Object.entries(times)) {
      for (let edit = 0; edit < EDITS; edit++) list.push(await step(name, path)());
    }
    changes.push({ 'To disk': median(times.toDisk), 'From disk': median(times.fromDisk) });
    await close();
  }

  const [small, large] = changes;
  const rows = Object.entries(small).map(([name, ms]) => [
    name,
    {
      [`${SCALES[0]}× ms`]: Math.round(ms),
      ...(large && {
        [`${SCALES[1]}× ms`]: Math.round(large[name]),
        ratio: Number((large[name] / ms).toFixed(2)),
        target: 1,
      }),
    },
  ]);
  report(browser, 'One change in a linked folder', Object.fromEntries(rows));
  await harness.close();
});
