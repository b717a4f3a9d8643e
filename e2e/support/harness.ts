// Runs one part of the app in a real browser, for the tests that cannot reach it through `dist/`.
import { readdirSync, readFileSync, rmSync, statSync } from 'node:fs';
import { mkdtemp, rm, symlink, writeFile } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { basename, dirname, join, parse } from 'node:path';
import type { Page } from '@playwright/test';
import { cached, digestOf } from '../../build/packages';
import { serve } from '../../cli/serve';

/** Differs after any edit to what goes into the build. */
function stampOfSources(entries: string) {
  const sources = ['src', 'build', entries]
    .flatMap((folder) => readdirSync(folder, { recursive: true }).map((path) => join(folder, path)))
    .filter((path) => !/\.test\.tsx?$/.test(path));
  const stamps = [...sources, 'vite.config.ts', 'package-lock.json'].map(
    (path) => `${path} ${statSync(path).mtimeMs}`,
  );
  return digestOf(stamps.join());
}

/** One build holds a folder's harnesses, and serves every test until a source changes. */
export function builtHarnesses(entries: string) {
  return cached(`harness-${stampOfSources(entries)}`, async (outDir) => {
    for (const name of readdirSync(dirname(outDir))) {
      if (/^harness-\w+$/.test(name) && !basename(outDir).startsWith(name))
        rmSync(join(dirname(outDir), name), { recursive: true, force: true });
    }
    const files = readdirSync(entries).filter((file) => !file.endsWith('-worker.ts'));
    const { build } = await import('vite');
    await build({
      build: {
        outDir,
        rolldownOptions: {
          input: Object.fromEntries(files.map((file) => [parse(file).name, join(entries, file)])),
          preserveEntrySignatures: 'strict',
          output: { entryFileNames: 'assets/harness-[name].js' },
        },
      },
    });
  });
}

/**
 * Serves `<entries>/<name>.ts`, built as the app is built, under the app's own CSP. Call it in
 * `beforeAll`. `open` gives a handle on the module's exports.
 */
export async function buildHarness(name: string, entries = 'e2e/harness') {
  const built = await builtHarnesses(entries);
  const folder = await mkdtemp(join(tmpdir(), 'sandlark-harness-'));
  for (const file of readdirSync(built)) await symlink(join(built, file), join(folder, file));
  const policy = /<meta\s+http-equiv="Content-Security-Policy"[^>]*>/.exec(
    readFileSync('index.html', 'utf8'),
  )[0];
  await writeFile(join(folder, 'index.html'), `<!doctype html>${policy}<body></body>`);
  const site = await serve(folder, 0);

  return {
    url: site.url,
    folder,
    async open(page: Page) {
      await page.goto(site.url);
      return page.evaluateHandle(
        `import('./assets/harness-${name}.js').then((module) => ({ ...module }))`,
      );
    },
    async close() {
      site.close();
      await rm(folder, { recursive: true });
    },
  };
}
