import { readdir, symlink } from 'node:fs/promises';
import { join } from 'node:path';
import { test, type JSHandle, type Page } from '@playwright/test';
import { serveDist } from '../support/app';
import { builtHarnesses } from '../support/harness';

/** Starts the runtime that `dist/` holds, in the app's own page, with no shell or agent above it. */
async function startInPage(chunk: string) {
  const harness = await import(`${location}harness/assets/harness-builtin.js`);
  // The bundler gives a chunk's exports short names, and keeps the real ones in one of them.
  const exports = Object.values(await import(`${location}assets/${chunk}`));
  const { startBuiltinRuntime } = exports.find((each) => each.startBuiltinRuntime);
  return { ...harness, runtime: await startBuiltinRuntime({}) };
}

/** One page with the built-in runtime on it, for all the tests of a file. */
export function useRuntime() {
  let site: Awaited<ReturnType<typeof serveDist>>;
  const shared = {
    page: undefined as Page,
    /** The harness's exports, and a started `runtime`. */
    harness: undefined as JSHandle,
    run: (argv: string[], files = {}, stdin = '') =>
      shared.harness.evaluate(
        async ({ runtime, load, start }, { argv, files, stdin }) => {
          return start(await load(runtime, files), argv, stdin).result;
        },
        { argv, files, stdin },
      ),
  };

  test.beforeAll(async ({ browser }) => {
    site = await serveDist();
    await symlink(await builtHarnesses('e2e/harness'), join(site.folder, 'harness'));
    const chunk = (await readdir('dist/assets')).find((name) => /^builtin-.*\.js$/.test(name));
    shared.page = await browser.newPage();
    await shared.page.goto(site.url);
    shared.harness = await shared.page.evaluateHandle(startInPage, chunk);
  });
  test.afterAll(async () => {
    await shared.page?.close();
    await site?.close();
  });
  return shared;
}
