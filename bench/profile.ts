// A harness in a browser whose profile is on disk, as a user's is. Playwright's usual one keeps
// IndexedDB and the private file system in memory.
import { rmSync } from 'node:fs';
import { join } from 'node:path';
import { chromium, type LaunchOptions } from '@playwright/test';
import type { buildHarness } from '../e2e/support/harness';

/**
 * Calls the harness's export `name` with the file `in.zip` of `root`. `subject` is a handle on what
 * that gives, and `close` also deletes `root`.
 */
export async function openOnDisk(
  harness: Awaited<ReturnType<typeof buildHarness>>,
  root: string,
  launchOptions: LaunchOptions,
  [name, ...more]: [name: string, ...more: string[]],
) {
  const context = await chromium.launchPersistentContext(join(root, 'profile'), launchOptions);
  const page = await context.newPage();
  const exports = await harness.open(page);
  const input = await page.evaluateHandle(() =>
    document.body.appendChild(Object.assign(document.createElement('input'), { type: 'file' })),
  );
  await input.setInputFiles(join(root, 'in.zip'));
  const subject = await exports.evaluateHandle(
    (module, [{ files }, method, rest]) => module[method](files[0], ...rest),
    [input, name, more],
  );
  return {
    page,
    subject,
    /** Calls a method of the subject. */
    call: (step: string, ...args: unknown[]) =>
      subject.evaluate((own, [method, rest]) => own[method](...rest), [step, args]),
    async close() {
      await context.close();
      rmSync(root, { recursive: true });
    },
  };
}
