import { expect, run, say, test as base, zipOf } from './support/app';
import { startGitProxy, startGitServer, type GitServer } from './support/git-server';

const test = base.extend<{ server: GitServer; relay: Awaited<ReturnType<typeof startGitProxy>> }>({
  // As on GitHub, a page can reach it only through the proxy.
  async server({}, provide) {
    const server = await startGitServer({ cors: false });
    await provide(server);
    server.close();
  },
  async relay({ server }, provide) {
    const relay = await startGitProxy(server);
    await provide(relay);
    relay.close();
  },
});

test('a linked repository is cloned, changed, committed and pushed, and a restore keeps the commit', async ({
  app,
  page,
  model,
  server,
  relay,
}) => {
  await app.goto({ config: { gitProxy: relay.origin, verify: false }, query: '?repo=owner/app' });
  await expect(page.getByRole('treeitem', { name: 'README.md' })).toBeVisible();
  await expect(page.getByRole('dialog')).toBeHidden();
  expect(page.url()).not.toContain('repo=');

  await app.setMode('Full');
  await app.send(
    'Fix it and push',
    run('git switch -c fix && echo fixed >> README.md && git commit -am "Fix the readme"'),
    run('git push -u origin fix; git config --list; git remote -v'),
    say('Pushed.'),
  );
  await page.getByRole('textbox', { name: 'Name' }).fill('Test User');
  await page.getByRole('textbox', { name: 'Email' }).fill('user@example.com');
  await app.button('Save and commit').click();
  const asking = page.getByRole('dialog', { name: 'github.com wants a token' });
  await expect(asking).toContainText(new URL(relay.origin).host);
  for (const token of ['expired', server.token]) {
    await expect(asking.getByRole('alert')).toHaveCount(token === 'expired' ? 0 : 1);
    await asking.getByLabel('Access token').fill(token);
    await app.button('Use this token').click();
  }
  await expect(page.getByRole('link', { name: 'Open a pull request' })).toHaveAttribute(
    'href',
    'https://github.com/owner/app/pull/new/fix',
  );
  await app.idle();
  expect(server.inside('git log -1 --format="%an: %s" fix')).toBe('Test User: Fix the readme');
  expect(JSON.stringify(model.requests)).not.toContain(server.token);
  expect(await page.evaluate(() => JSON.stringify(localStorage))).not.toContain(server.token);

  await app.restore();
  await page.reload();
  await app.send('Where are we?', run('git log --format=%s; git status -sb'), say('Here.'));
  await expect(app.transcript).toContainText('Here.');
  expect(model.requests.at(-1).messages.at(-1).content).toContain(
    'Fix the readme\nThird\n## fix...origin/fix\n M README.md',
  );
});

test('a clone names what failed and offers a zip, and Settings can name a proxy @extended', async ({
  app,
  page,
  server,
  relay,
}) => {
  await app.goto();
  const dialog = page.getByRole('dialog', { name: 'Clone a repository' });
  async function clone(address: string) {
    await dialog.getByLabel('Repository address').fill(address);
    await app.button('Clone').click();
  }
  await app.button('Clone a repository').click();
  await clone('not an address');
  await expect(dialog.getByRole('alert')).toContainText('not the address of a repository');
  await clone('git@github.com:owner/app.git');
  const consent = page.getByRole('dialog', { name: 'Go through a proxy?' });
  await expect(consent).toContainText('cors.isomorphic-git.org');
  await consent.getByRole('button', { name: 'Cancel' }).click();
  await expect(dialog.getByRole('alert')).toContainText('was not agreed to');
  await dialog.getByRole('button', { name: 'Cancel' }).click();

  await app.button('Settings').click();
  await page.getByLabel('Git proxy').fill(relay.origin);
  await app.button('Save').click();
  await app.button('Clone a repository').click();
  relay.failsWith = 502;
  await clone(server.url);
  await expect(dialog.getByRole('alert')).toContainText(/The git proxy .* error 502/);
  const zip = { name: 'app.zip', mimeType: 'application/zip', buffer: zipOf({ 'zipped.txt': '' }) };
  await dialog.locator('input[type=file]').setInputFiles(zip);
  await expect(page.getByRole('treeitem', { name: 'zipped.txt' })).toBeVisible();

  relay.failsWith = 0;
  await app.goto({ query: `?repo=${encodeURIComponent(`${server.url}/tree/feature/login/docs`)}` });
  await expect(page.getByRole('treeitem', { name: 'login.md' })).toBeVisible();
  expect(await app.files()).toEqual({ 'guide/start.md': 'guide\n', 'login.md': 'login\n' });
});

test("a pasted token waits for consent to the host's proxy, and a script's git stays local @extended", async ({
  app,
  page,
  model,
  relay,
  server,
}) => {
  const scripts =
    '{ "scripts": { "test": "git log --format=%s; git tag sneaky; git push origin main:sneaky" } }';
  server.elsewhere(
    `echo '${scripts}' > package.json; git add .; git commit -qm Scripts; git push -q origin main`,
  );
  await app.goto({ config: { gitProxy: relay.origin, runtime: 'builtin', verify: false } });
  await app.button('Clone a repository').click();
  await page
    .getByLabel('Repository address')
    .fill(`https://me:${server.token}@github.com/owner/app`);
  await app.button('Clone').click();
  await expect(page.getByRole('treeitem', { name: 'package.json' })).toBeVisible();

  await app.setMode('Full');
  await app.send(
    'Test, then push',
    run('npm test'),
    run('git push origin main:wanted'),
    say('Done.'),
  );
  const consent = page.getByRole('dialog', { name: 'Send your token through a proxy?' });
  await expect(consent).toBeVisible();
  expect(model.requests.at(-1).messages.at(-1).content).toMatch(
    /Scripts[^]*only to read[^]*may not reach a remote/,
  );
  expect(server.requests.filter(({ token }) => token)).toEqual([]);
  await app.button('Use this proxy').click();
  await expect(app.transcript).toContainText('Done.');
  expect(server.inside('git branch --list wanted sneaky')).toBe('wanted');
});
