import { spawnSync } from 'node:child_process';
import { mkdirSync, readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from '@playwright/test';

const TESTS = `const test = require('node:test');
require('node:fs').writeFileSync('made-by-the-test', '');
test('sound', () => {});
test('broken', () => { throw new Error('on purpose'); });`;

test('npm run parity tells the same verdict from a different one, and changes no folder @extended', () => {
  const scripts = {
    same: 'node --test a.test.js',
    // The page's project is at /project, and the copy under Node is not.
    different: `node -e "process.exit(process.cwd() === '/project' ? 3 : 0)"`,
    broken: 'node missing.js',
    endless: 'node -e "setInterval(() => {}, 1000)"',
  };
  const folders = Object.entries(scripts).map(([name, script]) => {
    const folder = test.info().outputPath(name);
    mkdirSync(folder);
    writeFileSync(join(folder, 'package.json'), JSON.stringify({ scripts: { test: script } }));
    writeFileSync(join(folder, 'a.test.js'), TESTS);
    return folder;
  });
  test.setTimeout(120_000);
  const args = ['parity/run.js', ...folders, '--seconds', '15'];
  const { status, stdout } = spawnSync(process.execPath, args, { encoding: 'utf8' });

  expect(
    stdout.match(/^ {2}(node|page) +\S.*?(?= {2})|^ {2}[A-Z]+/gm).map((line) => line.trim()),
  ).toEqual([
    ...['node  exit 1, 1 passed, 1 failed', 'page  exit 1, 1 passed, 1 failed', 'SAME'],
    ...['node  exit 0, no summary', 'page  exit 3, no summary', 'DIFFERENT'],
    ...['node  exit 1, no summary', 'page  exit 1, no summary', 'INCONCLUSIVE'],
    ...['node  timed out, no summary', 'page  timed out, no summary', 'INCONCLUSIVE'],
  ]);
  expect(status).toBe(1);
  expect(readdirSync(folders[0])).toEqual(['a.test.js', 'package.json']);
  const [, logs] = /The outputs are in (.+)/.exec(stdout);
  for (const log of ['node.log', 'page.log'])
    expect(readFileSync(join(logs, log), 'utf8')).toContain('on purpose');
});
