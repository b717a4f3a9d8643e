// Runs shell lines in the production build, as the model's commands, and reads what the model is told.
import { expect, type Page } from '@playwright/test';
import { packTar } from 'modern-tar';
import { appOn, serveDist } from './app';
import { run, say, startModelServer } from './model-server';

export type Files = Record<string, string | Buffer>;

const LIMIT_S = 300;
const UPLOAD = '0-upload.tar';
const SECTION = /^(stdout:$|stderr:$|Not shown above:$|Changed: |Removed: )/m;

/** A file that starts with `#!` is made executable. */
async function tarOf(name: string, files: Files, folder: string) {
  const entries = Object.entries(files).map(([path, content]) => {
    const body = Buffer.from(content);
    const mode = body.toString('latin1', 0, 2) === '#!' ? 0o755 : 0o644;
    return { header: { name: `${folder || '.'}/${path}`, size: body.length, mode }, body };
  });
  return { name, mimeType: 'application/x-tar', buffer: Buffer.from(await packTar(entries)) };
}

/** A long stream lacks its middle, and each has lost its colours and ends in one line break. */
function parseResult(text: string) {
  const [headline, ...sections] = text.split(SECTION);
  function stream(name: string) {
    const at = sections.indexOf(`${name}:`);
    return at === -1 ? '' : `${sections[at + 1].slice(1).trimEnd()}\n`;
  }
  return {
    headline: headline.trim(),
    exitCode: Number(/^exit (\d+)/.exec(headline)?.[1]),
    stdout: stream('stdout'),
    stderr: stream('stderr'),
  };
}

/** The app in `page`, on the built-in runtime and that registry. Call `open` first. */
export async function linesInApp(page: Page, npmRegistry: string) {
  const [site, model] = await Promise.all([serveDist(), startModelServer()]);
  const app = appOn(page, site, model);
  await page.addLocatorHandler(app.card, () => app.answer('Once'), { noWaitAfter: true });
  let count = 0;

  const lines = {
    /** Loads the page, or loads it again, and opens a new project of these files. */
    async open(files: Files) {
      // No conversation here is long enough to be summarised in this window.
      const endpoint = { baseUrl: model.baseUrl, name: 'scripted', contextTokens: 2_000_000 };
      await app.goto({
        config: { model: endpoint, runtime: 'builtin', npmRegistry, verify: false },
      });
      const name = `project-${++count}`;
      await page
        .getByLabel('Open zip')
        .first()
        .setInputFiles(await tarOf(`${name}.tar`, files, name));
      await expect(app.button('Projects')).toHaveText(name);
      await app.setMode('Full');
    },

    async run(line: string, cwd = '') {
      const ending = `Ran line ${++count}.`;
      const command = run(line, { cwd: cwd || '.', timeout_s: LIMIT_S });
      await app.send(`Run line ${count}.`, command, say(ending));
      await expect(app.transcript).toContainText(ending, { timeout: 2 * LIMIT_S * 1000 });
      await app.idle();
      return parseResult(model.results().at(-1));
    },

    async write(files: Files, folder = '') {
      const chooser = page.waitForEvent('filechooser');
      await app.button('Add to the project').click();
      await page.getByRole('menuitem', { name: 'Upload files' }).click();
      await (await chooser).setFiles(await tarOf(UPLOAD, files, folder));
      await expect(page.getByRole('treeitem', { name: UPLOAD })).toBeVisible();
      const unpacked = await lines.run(`tar xf ${UPLOAD} && rm ${UPLOAD}`);
      expect(unpacked).toMatchObject({ exitCode: 0, stderr: '' });
    },

    read: async (path: string) => (await app.files())[path],
    stop: () => app.button('End this command').click(),

    async close() {
      model.close();
      await site.close();
      expect(model.faults).toEqual([]);
    },
  };
  return lines;
}

export type Lines = Awaited<ReturnType<typeof linesInApp>>;
