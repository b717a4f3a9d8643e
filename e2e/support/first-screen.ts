import { readFile } from 'node:fs/promises';
import { join } from 'node:path';
import { gzipSync } from 'node:zlib';
import { expect, type Page } from '@playwright/test';

export const FIRST_SCREEN_BYTES = 150_000;

/** The gzipped size of each script that a first visit fetches, by its path in `dist/`. */
export async function firstScreenScripts(page: Page, goto: () => Promise<unknown>) {
  const paths = new Set(['service-worker.js']);
  // A page's requests include those of its frames and its workers.
  page.on('request', (request) => {
    const { pathname } = new URL(request.url());
    if (/\.(m?js|wasm)$/.test(pathname)) paths.add(pathname.slice(1));
  });
  await goto();
  await expect(page.getByRole('button', { name: 'Take the tour' })).toBeVisible();
  await page.waitForLoadState('networkidle');

  const sizes: Record<string, number> = {};
  for (const path of paths) sizes[path] = gzipSync(await readFile(join('dist', path))).length;
  return { sizes, total: Object.values(sizes).reduce((sum, size) => sum + size) };
}
