// Import, checkpoints, restore and export, beside unzip, a shadow git repository and zip.
import { execSync } from 'node:child_process';
import {
  appendFileSync,
  cpSync,
  mkdtempSync,
  readdirSync,
  rmSync,
  statSync,
  writeFileSync,
} from 'node:fs';
import { tmpdir } from 'node:os';
import { join, relative } from 'node:path';
import { expect, test } from '@playwright/test';
import { buildHarness } from '../e2e/support/harness';
import { corpus, SCALES } from './corpus';
import { peakMb } from './memory';
import { compare, report, stopwatch, type Comparison } from './measure';
import { openOnDisk } from './profile';

/** Ten times the input may cost this many times the time and the memory. */
const GROWTH_TARGET = 12;
/** A file of a size that agents usually edit. */
const EDITED_BYTES = { from: 4000, to: 12_000 };

/** No collection in the background, which would fall on the other side's turn. */
const GIT =
  'git --git-dir=../shadow --work-tree=. -c user.name=b -c user.email=b@example.com -c gc.auto=0';

test('storage', async ({ browser, launchOptions }) => {
  test.slow();
  const harness = await buildHarness('storage', 'bench/harness');
  const costs: Record<string, number>[] = [];

  for (const scale of SCALES) {
    const root = mkdtempSync(join(tmpdir(), 'sandlark-storage-'));
    const cwd = join(root, 'files');
    const sh = (line: string) => stopwatch(() => execSync(line, { cwd }));
    const without = (name: string) => rmSync(join(root, name), { recursive: true, force: true });
    cpSync(corpus(scale), cwd, { recursive: true });
    // Or one copy's folder would be taken for a wrapper.
    writeFileSync(join(cwd, 'README.md'), '');
    await sh('zip -qr ../in.zip .');

    const files = readdirSync(cwd, { recursive: true, withFileTypes: true })
      .filter((entry) => entry.isFile())
      .map((entry) => relative(cwd, join(entry.parentPath, entry.name)))
      .filter((path) => !path.split('/').includes('node_modules'))
      .sort();
    const sizeOf = (path: string) => statSync(join(cwd, path)).size;
    const usual = files.filter(
      (path) =>
        path.endsWith('.js') && sizeOf(path) > EDITED_BYTES.from && sizeOf(path) < EDITED_BYTES.to,
    );
    const edited = [1, 2, 3].map((quarter) => usual[Math.floor((usual.length * quarter) / 4)]);
    let edits = 0;
    const nextLine = () => `// Edit ${++edits}\n`;

    const {
      page,
      call: inPage,
      close,
    } = await openOnDisk(harness, root, launchOptions, ['openStorage']);
    const memory = {
      'Import and export, peak MB': await peakMb(page.context(), () =>
        inPage('import').then(() => inPage('export')),
      ),
    };
    expect(await inPage('fileCount')).toBe(files.length);

    const gitCheckpoint = () => sh(`${GIT} add -A -f && ${GIT} commit -qm checkpoint`);
    function editAndCommit() {
      const line = nextLine();
      for (const path of edited) appendFileSync(join(cwd, path), line);
      return gitCheckpoint();
    }
    const runs = scale > 1 ? 0 : 3;
    const rows: Record<string, Comparison> = {
      Import: await compare(
        1.5,
        () => (without('out'), sh('unzip -q ../in.zip -d ../out')),
        () => inPage('import'),
        runs,
      ),
      Export: await compare(
        1.5,
        () => (without('out.zip'), sh('zip -qr ../out.zip .')),
        async () => {
          const { ms, size } = await inPage('export');
          expect(size / statSync(join(root, 'out.zip')).size).toBeCloseTo(1, 1);
          return ms;
        },
        runs,
      ),
      'First checkpoint': await compare(
        0.5,
        async () => {
          without('shadow');
          await sh('git init -q --bare ../shadow');
          return gitCheckpoint();
        },
        () => inPage('firstCheckpoint'),
        runs,
      ),
      'Checkpoint of 3 files': await compare(0.2, editAndCommit, () =>
        inPage('checkpoint', edited, nextLine()),
      ),
      Restore: await compare(
        1,
        () => editAndCommit().then(() => sh(`${GIT} reset -q --hard HEAD~`)),
        () => inPage('checkpoint', edited, nextLine()).then(() => inPage('restore')),
      ),
    };
    if (scale === SCALES[0]) {
      const short = await inPage('withHistory', 100, usual.slice(0, 50));
      const long = await inPage('withHistory', 10_000, usual.slice(0, 50));
      const opening = (id: string) => () => inPage('open', id, usual[0]);
      report(browser, 'Opening with 10,000 journal entries, beside 100', {
        Open: await compare(2, opening(short), opening(long)),
      });
    }
    const megabytes = Math.round(files.reduce((sum, path) => sum + sizeOf(path), 0) / 1e6);
    report(browser, `Storage, ${files.length} files and ${megabytes} MB`, rows);
    console.table(memory);
    costs.push({
      ...Object.fromEntries(Object.entries(rows).map(([name, row]) => [name, row['Sandlark ms']])),
      ...memory,
    });
    await close();
  }

  const [small, large] = costs;
  if (large) {
    const growth = Object.keys(small).map((name) => [
      name,
      { ratio: Number((large[name] / small[name]).toFixed(1)), target: GROWTH_TARGET },
    ]);
    report(
      browser,
      `Storage, growth from ${SCALES[0]}× to ${SCALES[1]}×`,
      Object.fromEntries(growth),
    );
  }
  await harness.close();
});
