import { spawnSync } from 'node:child_process';
import { mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { unzipSync } from 'fflate';
import { referenceNode } from '../../build/reference-node';
import { call, expect, run, say, zipOf } from './app';
import { unpackPublished } from './packages';
import { filesIn } from './parity';

const GOOD = 'code = code.toUpperCase()';
const BROKEN = 'code = code.toLowerCase()';
const TESTS = 'node --test test/index.test.js';

/** The counts in a test report, whichever reporter wrote it. */
function counts(report: string) {
  return [...report.matchAll(/^(?:#|ℹ) (tests|pass|fail) (\d+)$/gm)].map(
    ([, name, count]) => `${name} ${count}`,
  );
}

function underRealNode(cwd: string) {
  const args = ['--test', '--test-reporter=tap', 'test/index.test.js'];
  const { status, stdout } = spawnSync(referenceNode(), args, { cwd, encoding: 'utf8' });
  return { status, counts: counts(stdout) };
}

/** A real bug in a published package is fixed, exported, kept across a reload, and undone. */
export async function doMainJob({ app, model, page }, info, config = {}) {
  const [published, broken] = ['published', 'zipped/package'].map((name) => info.outputPath(name));
  for (const folder of [published, broken]) unpackPublished('@fastify/error@5.0.0', folder);
  const source = join(broken, 'index.js');
  writeFileSync(source, readFileSync(source, 'utf8').replace(GOOD, BROKEN));
  const zip = zipOf(filesIn(info.outputPath('zipped')));
  const failing = underRealNode(broken);
  expect(failing.status).toBe(1);

  async function exportTo(name: string) {
    for (const [path, bytes] of Object.entries(unzipSync(await app.exportZip()))) {
      if (path.endsWith('/')) continue;
      mkdirSync(dirname(info.outputPath(name, path)), { recursive: true });
      writeFileSync(info.outputPath(name, path), bytes);
    }
    return info.outputPath(name);
  }

  await app.goto({ config });
  await app.openZip(zip, 'fastify-error.zip');
  await expect(page.getByRole('treeitem', { name: 'index.js' })).toBeVisible();
  await app.send(
    'The tests fail. Please fix the bug.',
    { text: 'I will run the tests first.', ...run(TESTS, { why: 'See what fails' }) },
    call('code_grep', { pattern: 'to(Upper|Lower)Case', why: 'Find where codes change case' }),
    call('read_file', { path: 'index.js', start_line: 12, end_line: 30 }),
    {
      reasoning: 'Line 22 is the only place where the case changes.',
      text: 'Error codes are lowercased, but the tests and the README expect upper case.',
      ...call('edit_file', {
        path: 'index.js',
        edits: [{ old: BROKEN, new: GOOD }],
        why: 'Uppercase the code',
      }),
    },
    run(TESTS, { why: 'Check the fix' }),
    say('Fixed: all **20** tests pass.'),
  );

  await expect(app.card).toContainText(TESTS);
  await app.answer('Once');
  await expect(app.card.locator('.cm-deletedChunk')).toContainText(BROKEN);
  await expect(app.card.locator('.cm-changedLine')).toContainText(GOOD);
  await page.screenshot({ path: info.outputPath('approval.png') });
  expect((await app.files())['index.js']).toContain(BROKEN);
  await app.answer('Once');
  await expect(app.card).toContainText(TESTS);
  await app.answer('Once');
  await expect(app.transcript).toContainText('Fixed: all 20 tests pass.');
  // The package's own check also needs its development dependencies.
  await expect(app.card).toContainText('npm test');
  await app.answer('Once');
  await app.idle();
  await expect(app.transcript).toContainText(/Not verified.*not installed/);

  const [before, found, read, , after] = model.results();
  expect(before).toMatch(/^exit 1/);
  expect(counts(before)).toEqual(failing.counts);
  expect(found).toContain(`index.js:22:15: [in createError] ${BROKEN}`);
  expect(read).toContain(`22\t  ${BROKEN}`);
  expect(after).toMatch(/^exit 0/);
  expect(counts(after)).toEqual(['tests 20', 'pass 20', 'fail 0']);

  const fixed = await exportTo('fixed');
  expect(underRealNode(fixed)).toEqual({ status: 0, counts: counts(after) });
  expect(filesIn(fixed)).toEqual(filesIn(published));

  await page.reload();
  await expect(app.transcript).toContainText('The tests fail. Please fix the bug.');
  await expect(app.transcript).toContainText('Fixed: all 20 tests pass.');
  expect(filesIn(await exportTo('reloaded'))).toEqual(filesIn(published));

  await app.restore();
  expect(filesIn(await exportTo('restored'))).toEqual(filesIn(broken));
  await app.send('Run the tests.', run(TESTS), say('They fail.'));
  await app.answer('Once');
  await expect(app.transcript).toContainText('They fail.');
  expect(model.results().map(counts)).toEqual([failing.counts]);
}
