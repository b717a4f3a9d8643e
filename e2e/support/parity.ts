// One project in two places, the page and a folder under real Node, to compare what a line does.
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import {
  mkdirSync,
  mkdtempSync,
  readdirSync,
  readFileSync,
  rmSync,
  statSync,
  symlinkSync,
  writeFileSync,
} from 'node:fs';
import { tmpdir } from 'node:os';
import { delimiter, dirname, join } from 'node:path';
import type { Browser } from '@playwright/test';
import { referenceNode } from '../../build/reference-node';
import { linesInApp, type Files } from './lines';
import { unpackPublished } from './packages';
import { fillRegistry, projectFolder, realInstall } from './projects';
import { startRegistry } from './registry';

export type { Files };
export type Twins = Awaited<ReturnType<typeof openTwins>>;

export function filesIn(folder: string): Files {
  return Object.fromEntries(
    readdirSync(folder, { recursive: true, encoding: 'utf8' })
      .filter((path) => statSync(join(folder, path)).isFile())
      .map((path) => [path, readFileSync(join(folder, path))]),
  );
}

export function publishedFiles(spec: string): Files {
  const folder = mkdtempSync(join(tmpdir(), 'sandlark-published-'));
  unpackPublished(spec, folder);
  const files = filesIn(folder);
  rmSync(folder, { recursive: true });
  return files;
}

/** Runs a line under bash and the reference Node, with nothing of the test runner's environment. */
export async function runNatively(line: string, cwd: string, binFolder = '') {
  const env = {
    PATH: [binFolder, dirname(referenceNode()), process.env.PATH].filter(Boolean).join(delimiter),
    HOME: process.env.HOME,
  };
  const start = performance.now();
  const child = spawn('bash', ['-c', line], { cwd, env, stdio: ['ignore', 'pipe', 'pipe'] });
  const output = { stdout: '', stderr: '' };
  child.stdout.setEncoding('utf8').on('data', (text) => (output.stdout += text));
  child.stderr.setEncoding('utf8').on('data', (text) => (output.stderr += text));
  const [exitCode] = await once(child, 'close');
  return { exitCode, ...output, ms: performance.now() - start };
}

/**
 * Installs one of `e2e/projects` in both places, each with its own npm. What is then written to a
 * folder finds those packages above it, so a published package needs no change to run there.
 */
export async function openTwins(browser: Browser, name: string, linesIn = linesInApp) {
  const registry = await startRegistry();
  await fillRegistry(registry, name);
  const root = mkdtempSync(join(tmpdir(), 'sandlark-parity-'));
  symlinkSync(join(await realInstall(name), 'node_modules'), join(root, 'node_modules'));

  const page = await browser.newPage();
  const inPage = await linesIn(page, registry.url);
  await inPage.open(filesIn(projectFolder(name)));
  const install = await inPage.run('npm ci');
  if (install.exitCode !== 0) throw new Error(`npm ci failed in the page:\n${install.stderr}`);

  return {
    registry,
    inPage: inPage.run,
    natively: (line: string, cwd = '') =>
      runNatively(line, join(root, cwd), join(root, 'node_modules/.bin')),
    async write(files: Files, folder: string) {
      for (const [path, content] of Object.entries(files)) {
        mkdirSync(dirname(join(root, folder, path)), { recursive: true });
        writeFileSync(join(root, folder, path), content);
      }
      await inPage.write(files, folder);
    },
    async close() {
      await page.close();
      await inPage.close();
      registry.close();
      rmSync(root, { recursive: true });
    },
  };
}
