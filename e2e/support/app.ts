// Drives the production build in `dist/`, by role and name.
import { mkdtemp, readdir, readFile, rm, symlink, writeFile } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join, resolve } from 'node:path';
import { test as base, expect, type Page } from '@playwright/test';
import { strFromU8, strToU8, unzipSync, zipSync } from 'fflate';
import { serve } from '../../cli/serve';
import { startModelServer, type ModelServer, type ScriptedReply } from './model-server';

export { expect };
export { call, run, say } from './model-server';

export type Files = Record<string, string | Uint8Array>;

export function zipOf(files: Files) {
  const entries = Object.entries(files).map(([path, content]) => [
    path,
    typeof content === 'string' ? strToU8(content) : content,
  ]);
  return Buffer.from(zipSync(Object.fromEntries(entries)));
}

/** A host of `dist/`, in a folder of its own so that a test can put a `config.json` beside it. */
export async function serveDist() {
  const folder = await mkdtemp(join(tmpdir(), 'sandlark-site-'));
  for (const name of await readdir('dist'))
    await symlink(resolve('dist', name), join(folder, name));
  const site = await serve(folder, 0);
  return {
    url: site.url,
    folder,
    close() {
      site.close();
      return rm(folder, { recursive: true });
    },
  };
}

interface Site {
  url: string;
  folder: string;
}

export function appOn(page: Page, site: Site, model: ModelServer) {
  const button = (name: string) => page.getByRole('button', { name, exact: true });
  const transcript = page.getByRole('log', { name: 'Transcript' });
  const card = page.getByRole('region', { name: 'Permission required' });
  const message = page.getByRole('textbox', { name: 'Message' });
  const isFirefox = page.context().browser()?.browserType().name() === 'firefox';

  const app = {
    url: site.url,
    button,
    transcript,
    card,
    message,

    /**
     * Loads the page with a `config.json` that names the scripted model. `null` serves none.
     * It turns the offline copy off, which would cost each test a download of the whole app.
     */
    async goto({ config = {} as object | null, query = '' } = {}) {
      const json = {
        model: { baseUrl: model.baseUrl, name: 'scripted' },
        offline: false,
        ...config,
      };
      if (config) await writeFile(join(site.folder, 'config.json'), JSON.stringify(json));
      await page.goto(site.url + query);
    },

    async openZip(buffer: Buffer, name = 'project.zip') {
      await page
        .getByLabel('Open zip')
        .first()
        .setInputFiles({ name, mimeType: 'application/zip', buffer });
    },

    /** Loads the page and opens a project of these files. */
    async open(files: Files, options = {}) {
      await app.goto(options);
      await app.openZip(zipOf(files));
      await expect(page.getByRole('treeitem').first()).toBeVisible();
    },

    /** Scripts the model's replies, then sends a message. */
    async send(text: string, ...replies: ScriptedReply[]) {
      model.script(...replies);
      // Through WebDriver BiDi, `fill` sets the value in a way that React does not notice.
      await (isFirefox ? message.pressSequentially(text) : message.fill(text));
      await button('Send').click();
      await expect(message).toHaveValue('');
      await expect(transcript).toContainText(text);
    },

    idle: () => expect(transcript).not.toHaveAttribute('aria-busy', 'true'),

    /** Answers the card, and waits until that card is gone. It waits for the card's rehearsal first. */
    async answer(name: 'Once' | 'This turn' | 'For session' | 'Deny', { isEarly = false } = {}) {
      if (!isEarly) await expect(card).toHaveAttribute('aria-busy', 'false');
      const choice = await card.getByRole('button', { name, exact: true }).elementHandle();
      await choice.click();
      await choice.waitForElementState('hidden');
    },

    async setMode(label: 'Manual' | 'Edits' | 'Full') {
      await page.getByRole('combobox', { name: 'Permission mode' }).selectOption({ label });
    },

    async restore(nth = 0) {
      await transcript.getByRole('button', { name: 'Restore', exact: true }).nth(nth).click();
      const dialog = page.getByRole('dialog').or(page.getByRole('alertdialog'));
      await dialog.getByRole('button', { name: 'Restore', exact: true }).click();
      await expect(dialog).toBeHidden();
    },

    async redo() {
      await transcript.getByRole('button', { name: 'Redo', exact: true }).click();
      const dialog = page.getByRole('dialog');
      await dialog.getByRole('button', { name: 'Redo', exact: true }).click();
      await expect(dialog).toBeHidden();
    },

    async exportZip() {
      const download = page.waitForEvent('download');
      await button('Export zip').click();
      return readFile(await (await download).path());
    },

    /** The project's files as text, by way of an export. */
    async files() {
      const entries = Object.entries(unzipSync(await app.exportZip()));
      return Object.fromEntries(
        entries
          .filter(([path]) => !path.endsWith('/'))
          .map(([path, bytes]) => [path, strFromU8(bytes)]),
      );
    },
  };
  return app;
}

export type App = ReturnType<typeof appOn>;

export const test = base.extend<{ site: Site; model: ModelServer; app: App }>({
  async site({}, provide) {
    const site = await serveDist();
    await provide(site);
    await site.close();
  },
  async model({}, provide) {
    const model = await startModelServer();
    await provide(model);
    model.close();
    expect(model.faults).toEqual([]);
  },
  async app({ page, site, model }, provide) {
    const errors: Error[] = [];
    page.on('pageerror', (error) => {
      // Firefox counts what a policy blocks among the errors, Playwright's own styles included.
      if (error.name !== 'Content-Security-Policy') errors.push(error);
    });
    await provide(appOn(page, site, model));
    expect(errors).toEqual([]);
  },
});
