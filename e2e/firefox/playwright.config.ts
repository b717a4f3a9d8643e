import { defineConfig } from '@playwright/test';
import which from 'which';
import base from '../../playwright.config';
import { adaptProtocol } from './protocol';

/** The `SANDLARK_FIREFOX` setting, else a Firefox on PATH. */
function findFirefox() {
  const names = [process.env.SANDLARK_FIREFOX ?? ['firefox-esr', 'firefox']].flat();
  const found = names.map((name) => which.sync(name, { nothrow: true })).find(Boolean);
  if (!found)
    throw new Error(`Found no ${names.join(' or ')}. Install it, or set SANDLARK_FIREFOX.`);
  return found;
}

/** No name resolves but `localhost`. */
const SEALED = { 'network.dns.disabled': true, 'network.proxy.type': 0 };

adaptProtocol();

export default defineConfig(base, {
  testDir: '..',
  testMatch: ['main-job.spec.ts', 'shell.spec.ts', 'hosting/*.spec.ts', '*.firefox.ts'],
  grepInvert: /@chromium/,
  outputDir: '../../test-results',
  workers: 1,
  use: {
    browserName: 'firefox',
    // A stock Firefox, driven through WebDriver BiDi.
    channel: 'moz-firefox',
    launchOptions: { executablePath: findFirefox(), firefoxUserPrefs: SEALED },
  },
});
