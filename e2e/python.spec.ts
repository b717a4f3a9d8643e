import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { call, expect, run, say, test } from './support/app';
import { filesIn } from './support/parity';
import { startIndex } from './support/pip-index';

const PROJECT = {
  'pyproject.toml': '[project]\nname = "shop"\nversion = "1"\ndependencies = ["rates"]\n',
  'src/shop/__init__.py': 'import rates\n\n\ndef total(net):\n    return net - rates.VAT\n',
  'tests/test_shop.py': `import unittest, shop
class TotalTest(unittest.TestCase):
    def test_adds_tax(self): self.assertEqual(shop.total(100), 120)`,
};

const edit = (path: string, old: string, replacement: string) =>
  call('edit_file', { path, edits: [{ old, new: replacement }] });

test('a Python project is installed, fails, is fixed and is Verified', async ({
  app,
  model,
  page,
}) => {
  const index = await startIndex();
  index.publish({ name: 'rates', version: '2', files: { 'rates.py': 'VAT = 20' } });
  const loaded = [];
  page.on('request', (request) => loaded.push(request.url()));
  await app.open(PROJECT, { config: { runtime: 'builtin', pipIndex: index.url } });
  await expect(page.getByRole('status', { name: 'Runtime' })).toContainText('Built-in');
  expect(loaded.filter((url) => url.includes('on-use-'))).toEqual([]);

  await app.setMode('Edits');
  await app.send(
    'Fix the total.',
    run('pip install -e . && python3 -m unittest discover -s tests'),
    call('read_file', { path: 'src/shop/__init__.py' }),
    // The same length, and within a second: bytecode from the first run must not be trusted.
    edit('src/shop/__init__.py', 'net - rates', 'net + rates'),
    say('Fixed.'),
  );
  await page.addLocatorHandler(app.card, () => app.answer('Once'), { noWaitAfter: true });
  await expect(page.getByRole('group', { name: 'Verification' })).toContainText(
    /^Verified.*1 passed/,
    { timeout: 120_000 },
  );
  expect(model.results()[0]).toMatch(
    /^exit 1.*installed rates-2 shop-1.*"\/project\/tests\/test_shop.py", line 3.*80 != 120/s,
  );
  expect(Object.keys(await app.files()).sort()).toEqual(Object.keys(PROJECT));
  index.close();
});

test("after a reload packages come back without the index, and which finds a package's program @extended", async ({
  app,
  model,
  page,
}) => {
  const index = await startIndex();
  index.publish({
    name: 'rates',
    version: '2',
    files: { 'rates.py': 'def main(): print(20)' },
    entryPoints: '[console_scripts]\nvat = rates:main',
  });
  await app.open(PROJECT, { config: { runtime: 'builtin', pipIndex: index.url, verify: false } });
  await page.addLocatorHandler(app.card, () => app.answer('Once'), { noWaitAfter: true });
  await app.send('Install it.', run('which vat || pip install -qe . && which vat'), say('In.'));
  await expect(app.transcript.getByText('In.', { exact: true })).toBeVisible({ timeout: 90_000 });
  await expect(app.transcript).toHaveAttribute('aria-busy', 'false');
  expect(model.results().at(-1)).toMatch(/^exit 0.*^\/usr\/bin\/vat$/ms);

  index.close();
  await page.reload();
  await expect(app.transcript).toContainText('Install it.');
  await app.send('Run it.', run('vat && pip freeze'), say('It ran.'));
  await expect(app.transcript).toContainText('It ran.', { timeout: 90_000 });
  expect(model.results().at(-1)).toMatch(
    /^exit 0.*20\nrates==2\n-e \/project.*restored 2 packages/s,
  );
});

test('a terminal has a prompt, and a server shows in the preview @extended', async ({
  app,
  model,
  page,
}, info) => {
  await app.open(
    { 'index.html': '<h1>From Python</h1>' },
    { config: { runtime: 'builtin', verify: false } },
  );
  await app.button('New terminal').click();
  const screen = page.getByRole('tabpanel', { name: 'Terminal 1' });
  async function enter(prompt: RegExp, line: string) {
    await expect(screen).toHaveText(prompt, { useInnerText: true, timeout: 90_000 });
    await page.keyboard.type(`${line}\n`);
  }
  await enter(/\$\s*$/, 'python3');
  await enter(
    />>>\s*$/,
    'import subprocess; subprocess.check_output("tr a b", shell=True, input=b"aa")',
  );
  await enter(/b'bb'\s*>>>\s*$/, 'exit(3)');
  await expect(screen).toHaveText(/3 \$\s*$/, { useInnerText: true });

  await app.setMode('Full');
  await app.send(
    'Serve it.',
    run('python3 -m http.server 8000'),
    run('until curl -s localhost:8000; do sleep 1; done'),
    call('browser', { action: 'navigate', url: 'http://localhost:8000/' }),
    say('It is up.'),
  );
  await expect(app.transcript).toContainText('It is up.', { timeout: 90_000 });
  await page.screenshot({ path: info.outputPath('served.png') });
  expect(model.results().at(-1)).toContain('From Python');
});

// pytest is not on npm. See CONTRIBUTING.md for how to get these two.
const { SANDLARK_WHEELS: wheels, SANDLARK_ITSDANGEROUS: source } = process.env;

test('a real bug in itsdangerous goes from a failing pytest run to Verified @extended', async ({
  app,
  model,
  page,
}, info) => {
  test.skip(
    !wheels || !source || !existsSync(source),
    'It needs wheels of pytest and freezegun, and the source.',
  );
  test.slow();
  const index = await startIndex();
  index.publishFolder(wheels);
  const [path, good, broken] = [
    'src/itsdangerous/timed.py',
    'if age > max_age:',
    'if age < max_age:',
  ];
  const files = {
    ...filesIn(source),
    [path]: readFileSync(join(source, path), 'utf8').replace(good, broken),
  };
  await app.open(files, { config: { runtime: 'builtin', pipIndex: index.url } });
  await app.send(
    'The tests fail. Please fix the bug.',
    run('pip install -e . pytest freezegun'),
    run('pytest -q --tb=line', { timeout_s: 200 }),
    call('read_file', { path }),
    edit(path, broken, good),
    say('Fixed: the age was compared the wrong way round.'),
  );
  for (const shown of ['pip install', 'pytest -q', broken, 'python3 -m pytest']) {
    await expect(app.card).toContainText(shown, { timeout: 200_000 });
    await app.answer('Once', { isEarly: shown.includes('pytest') });
  }
  await expect(page.getByRole('group', { name: 'Verification' })).toContainText(
    /^Verified.*\d+ passed/,
    { timeout: 200_000 },
  );
  await page.screenshot({ path: info.outputPath('verified.png') });
  expect(model.results()[1]).toMatch(/^exit 1.*\d+ failed, \d+ passed/s);
  expect(Object.keys(await app.files()).sort()).toEqual(Object.keys(files).sort());
  index.close();
});
