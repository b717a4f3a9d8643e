import { readFileSync } from 'node:fs';
import AxeBuilder from '@axe-core/playwright';
import { CONTRACT } from '../../src/runtime/host/contract';
import { isolationHeaders } from '../../src/service-worker/isolation';
import { expect, test } from '../support/app';
import { findChromium, SEALED } from '../support/chromium';

const TOTAL = Object.keys(CONTRACT).length;

test('Diagnostics runs the contract on either runtime, and reports it @extended', async ({
  app,
  model,
  page,
}) => {
  await app.goto({ query: '?diagnostics' });
  const report = page.getByRole('textbox', { name: 'Report' });
  await page.getByRole('combobox', { name: 'Runtime' }).selectOption('WebContainer');
  await app.button('Run checks').click();
  await expect(page.getByRole('alert')).toContainText('stackblitz.com, cannot be reached');
  await expect(report).toHaveValue(new RegExp(`0 of ${TOTAL} checks passed[^]*cannot be reached`));

  await page.getByRole('combobox', { name: 'Runtime' }).selectOption('Built-in');
  await app.button('Run checks').click();
  await expect(report).toHaveValue(/Built-in runtime: \d+ of/, { timeout: 100_000 });
  const text = await report.inputValue();
  expect(text.match(/^- FAILED.*/gm)).toBeNull();
  expect(text).toContain(`${TOTAL} of ${TOTAL} checks passed.`);
  expect(text).toContain(await page.evaluate('navigator.userAgent'));
  expect(text).not.toContain(model.baseUrl);
  await expect(page.getByRole('img', { name: 'Passed' })).toHaveCount(TOTAL);
});

test('the page can be installed, and leads to a report to copy @chromium @extended', async ({
  playwright,
  site,
}, info) => {
  // A private window, which is what other tests get, installs nothing.
  const context = await playwright.chromium.launchPersistentContext(info.outputPath('profile'), {
    executablePath: findChromium(),
    args: SEALED,
    permissions: ['clipboard-read', 'clipboard-write'],
  });
  const [page] = context.pages();
  await page.goto(site.url);
  const session = await context.newCDPSession(page);
  expect((await session.send('Page.getInstallabilityErrors')).installabilityErrors).toEqual([]);

  const opened = context.waitForEvent('page');
  await page.getByRole('link', { name: 'Diagnostics' }).click();
  const diagnostics = await opened;
  await diagnostics.getByRole('button', { name: 'Copy report' }).click();
  await expect
    .poll(() => diagnostics.evaluate(() => navigator.clipboard.readText()))
    .toMatch(/Release: \w{12}\n[^]*Isolated: Yes/);
  expect((await new AxeBuilder({ page: diagnostics }).analyze()).violations).toEqual([]);
  await context.close();
});

test('the header files ask for the headers that the sandlark command sends', () => {
  const wanted = [...isolationHeaders()];
  const [, rule] = readFileSync('dist/_headers', 'utf8').split('\n/*\n');
  expect(rule).toBe(wanted.map(([name, value]) => `  ${name}: ${value}\n`).join(''));
  expect(JSON.parse(readFileSync('dist/vercel.json', 'utf8')).headers).toEqual([
    { source: '/(.*)', headers: wanted.map(([key, value]) => ({ key, value })) },
  ]);
});
