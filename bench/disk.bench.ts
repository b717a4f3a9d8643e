// Linking a folder and keeping up with it, beside the bare File System Access API.
import { execSync } from 'node:child_process';
import { mkdtempSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { expect, test } from '@playwright/test';
import { buildHarness } from '../e2e/support/harness';
import { corpus, SCALES } from './corpus';
import { compare, report } from './measure';
import { openOnDisk } from './profile';

const EDITS = 25;
const EDITED = 'copy-0/eslint@9.17.0/lib/rules/no-alert.js';

test('a linked folder', async ({ browser, launchOptions }) => {
  test.slow();
  const harness = await buildHarness('disk', 'bench/harness');
  const folders: Awaited<ReturnType<typeof openOnDisk>>[] = [];

  for (const scale of SCALES) {
    const root = mkdtempSync(join(tmpdir(), 'sandlark-disk-'));
    execSync(`zip -qr0 ${join(root, 'in.zip')} .`, { cwd: corpus(scale) });
    const folder = await openOnDisk(harness, root, launchOptions, ['openDisk']);
    folders.push(folder);
    const step =
      (name: string, ...args: unknown[]) =>
      () =>
        folder.call(name, ...args);

    const runs = scale > 1 ? 0 : 1;
    const rows = {
      Link: await compare(2, step('read'), step('link'), runs),
      'Rescan with no change': await compare(1.5, step('list'), step('rescan'), runs),
    };
    const count = await step('fileCount')();
    expect(count).toBeGreaterThan(4800 * scale);
    report(browser, `A linked folder, ${count} files`, rows);
  }

  // The two sizes take turns. With one size, it is beside itself, which shows the noise.
  const [small, large = small] = folders;
  const rows: Record<string, object> = {};
  for (const [name, step] of Object.entries({ 'To disk': 'toDisk', 'From disk': 'fromDisk' })) {
    const row = await compare(
      1,
      () => small.call(step, EDITED),
      () => large.call(step, EDITED),
      EDITS,
    );
    const { 'native ms': smallMs, 'Sandlark ms': largeMs, ...rest } = row;
    rows[name] = { 'small ms': smallMs, 'large ms': largeMs, ...rest };
  }
  report(browser, 'One change in a linked folder', rows);
  for (const folder of folders) await folder.close();
  await harness.close();
});
