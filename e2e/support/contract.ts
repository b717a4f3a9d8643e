import { test } from '@playwright/test';
import { CONTRACT } from '../../src/runtime/host/contract';
import type { RuntimeName } from '../../src/runtime/port';
import { buildHarness } from './harness';

/** Declares a test for each check of the port's contract, all on one runtime in a real page. */
export function describeContract(name: RuntimeName) {
  test.describe(`the port's contract, on ${name}`, () => {
    let harness, page, checker;

    test.beforeAll(async ({ browser }) => {
      harness = await buildHarness('contract');
      page = await browser.newPage();
      checker = await (await harness.open(page)).evaluateHandle((it, name) => it.start(name), name);
    });

    test.afterAll(async () => {
      await page?.close();
      await harness?.close();
    });

    for (const check of Object.keys(CONTRACT)) {
      test(check, () => checker.evaluate((run, check) => run(check), check));
    }
  });
}
