// The built page, driven as a user would drive it.
import { cp, mkdtemp, readFile, rm, writeFile } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import type { Browser, Locator, Page } from '@playwright/test';
import { unzipSync, zipSync } from 'fflate';
import { z } from 'zod';
import { serve } from '../cli/serve';
import { sessionEventSchema, type SessionEvent } from '../src/session/events';
import type { Files } from './tasks';

/** Serves a copy of the build, on the built-in runtime, with these fields in its `config.json`. */
export async function serveBuild(config: object): Promise<{ url: string; close(): Promise<void> }> {
  const folder = await mkdtemp(join(tmpdir(), 'sandlark-site-'));
  await cp('dist', folder, { recursive: true });
  const json = JSON.stringify({ ...config, runtime: 'builtin', offline: false });
  await writeFile(join(folder, 'config.json'), json);
  const site = await serve(folder, 0);
  return {
    url: site.url,
    close() {
      site.close();
      return rm(folder, { recursive: true });
    },
  };
}

/** Opens the files, or a zip of them, as a project in a browser profile of its own, which is gone after `work`. */
export async function withProject<Result>(
  browser: Browser,
  url: string,
  files: Files | Buffer,
  work: (page: Page) => Promise<Result>,
): Promise<Result> {
  const page = await browser.newPage({
    viewport: { width: 1440, height: 900 },
    reducedMotion: 'reduce',
  });
  try {
    await page.goto(url);
    const zip = {
      name: 'project.zip',
      mimeType: 'application/zip',
      buffer: Buffer.isBuffer(files) ? files : Buffer.from(zipSync(files)),
    };
    await page.getByLabel('Open zip').first().setInputFiles(zip);
    await page.getByRole('treeitem').first().waitFor();
    return await work(page);
  } finally {
    await page.close();
  }
}

export function button(within: Page | Locator, name: string): Locator {
  return within.getByRole('button', { name, exact: true });
}

export async function exportFiles(page: Page): Promise<Files> {
  const download = page.waitForEvent('download');
  await button(page, 'Export zip').click();
  return unzipSync(await readFile(await (await download).path()));
}

/** The conversation's log, from where `docs/storage.md` says that it is kept. */
export async function storedEvents(page: Page): Promise<SessionEvent[]> {
  const records = await page.evaluate(async () => {
    const settled = <Value>(request: IDBRequest<Value>): Promise<Value> =>
      new Promise((resolve, reject) => {
        request.onsuccess = () => resolve(request.result);
        request.onerror = () => reject(new Error('The log could not be read.'));
      });
    const database = await settled(indexedDB.open('sandlark'));
    const store = database.transaction('records').objectStore('records');
    return settled<unknown[]>(store.getAll(IDBKeyRange.bound('event/', 'event/\uffff')));
  });
  return z.array(sessionEventSchema).parse(records);
}
