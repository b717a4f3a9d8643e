// The memory of four attempts beside that of one dry run, on a Vite app with its packages installed.
import { chromium } from '@playwright/test';
import { appOn, call, expect, run, say, test } from '../e2e/support/app';
import { filesIn } from '../e2e/support/parity';
import { fillRegistry, projectFolder } from '../e2e/support/projects';
import { startRegistry } from '../e2e/support/registry';
import { report } from './measure';
import { peakMb, residentMb } from './memory';

const TARGET = 2;
const SETTLE_MS = 5000;
const REQUEST = 'Change the heading';

test('attempts', async ({ browser, launchOptions, site, model }) => {
  const registry = await startRegistry();
  await fillRegistry(registry, 'starter');
  const edit = call('write_file', {
    path: 'src/App.jsx',
    content: 'export const App = () => <h1>New</h1>;',
  });
  model.respond = ({ messages }) => {
    const { content } = messages.at(-1);
    return content.endsWith(REQUEST)
      ? edit
      : content.endsWith('Install')
        ? run('npm ci')
        : say('All done');
  };

  /** All that a browser of its own holds: at the most, and once the work waits for review. */
  async function megabytesFor(count: number) {
    const own = await chromium.launch(launchOptions);
    const context = await own.newContext();
    const page = await context.newPage();
    const app = appOn(page, site, model);
    const config = {
      runtime: 'builtin',
      npmRegistry: registry.url,
      verifyCommand: 'node_modules/.bin/vite build',
    };
    await app.open(filesIn(projectFolder('starter')), { config });
    await app.setMode('Full');
    await app.send('Install');
    await expect(app.transcript).toContainText('All done');
    await app.idle();
    await page.waitForTimeout(SETTLE_MS);

    const sample = await residentMb(context);
    const before = await sample();
    const rise = await peakMb(context, async () => {
      await app.message.fill(`${count > 1 ? '/attempts' : '/dry-run'} ${REQUEST}`);
      await app.button('Send').click();
      if (count > 1) {
        await page.getByRole('radio', { name: String(count) }).check();
        await app.button('Start').click();
      }
      await expect(app.button(count > 1 ? 'Land' : 'Apply')).toHaveCount(count, {
        timeout: 300_000,
      });
    });
    await expect(app.transcript.locator('[data-status=verified]')).toHaveCount(count);
    await page.waitForTimeout(SETTLE_MS);
    const held = await sample();
    await own.close();
    return { 'At the most': before + rise, Afterwards: held };
  }

  const [one, four] = [await megabytesFor(1), await megabytesFor(4)];
  const rows = Object.keys(one).map((name) => [
    name,
    {
      'one, MB': Math.round(one[name]),
      'four, MB': Math.round(four[name]),
      ratio: Number((four[name] / one[name]).toFixed(2)),
      target: TARGET,
    },
  ]);
  report(browser, "The browser's memory with four attempts", Object.fromEntries(rows));
  await registry.close();
});
