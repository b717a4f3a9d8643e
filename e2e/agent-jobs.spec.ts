import { call, expect, run, say, test } from './support/app';

const SERVER = `require('http').createServer((_, response) => response.end('pong')).listen(3000, () => console.log('listening'));`;

test('a server becomes a job that outlives the turn, until a restore @extended', async ({
  app,
  model,
}) => {
  await app.open({ 'server.js': SERVER });
  await app.setMode('Full');
  await app.send('Start it', run('node server.js'), say('Started'));
  await expect(app.transcript).toContainText('Started');
  await app.idle();
  const [log] = /\/tmp\/\S+\.log/.exec(model.results()[0]);

  await app.send(
    'Query it',
    run('curl -s localhost:3000'),
    call('read_file', { path: log }),
    say('Queried'),
  );
  await expect(app.transcript).toContainText('Queried');
  await app.idle();
  expect(model.results().slice(1)).toEqual(['exit 0\nstdout:\npong', '1\tlistening']);

  await app.restore();
  await app.send('And now?', run('curl -sS localhost:3000'), say('Gone'));
  await expect(app.transcript).toContainText('Gone');
  expect(model.results()).toEqual([expect.stringContaining('Connection refused')]);
});

test('beside a server the earlier files are checked, and a job that crashes stays listed @extended', async ({
  app,
  page,
  model,
}) => {
  await app.open({
    'package.json': '{ "scripts": { "test": "node check.js" } }',
    'check.js': 'process.exit(1)',
    'server.js': SERVER,
  });
  await app.setMode('Full');
  await app.send(
    'Go',
    run('node server.js & until lsof -ti:3000; do sleep 0.1; done'),
    run('node server.js & wait'),
    call('write_file', { path: 'b', content: '' }),
    say('Done'),
  );
  await expect(app.transcript).toContainText('already failing before this turn');
  expect(model.results()[1]).toContain('EADDRINUSE');

  const crashed = page
    .getByRole('list', { name: 'Jobs' })
    .getByRole('listitem')
    .filter({ hasText: 'exit 1' });
  await crashed.getByRole('button', { name: 'Show log' }).click();
  await expect(page.getByRole('tabpanel', { name: 'Terminal 1' })).toContainText('EADDRINUSE');
  await app.button('Dismiss job 102').click();
  await expect(crashed).toBeHidden();
  await expect(app.button('End job 101')).toBeVisible();
});

test("with background the model yields, is woken with the job's log, and Restore covers the job @extended", async ({
  app,
  model,
}) => {
  const files = {
    'work.js': `setTimeout(() => { require('fs').writeFileSync('out', ''); console.log(6 * 7); process.exit(3); }, 500);`,
  };
  await app.open(files);
  await app.setMode('Full');
  await app.send('Work', run('node work.js', { background: true }), say('I saw it end'));
  await expect(app.transcript).toContainText('I saw it end');
  await app.idle();
  expect(model.requests).toHaveLength(2);
  expect(model.requests[1].messages.at(-1).content).toMatch(/node work\.js\) exited with 3[^]*42/);
  expect(await app.files()).toEqual({ ...files, out: '' });
  await expect(app.transcript).toContainText(/Added\s*out/);

  await app.restore();
  expect(await app.files()).toEqual(files);
});

test('a command that times out, or is stopped alone, keeps its output and the turn goes on @extended', async ({
  app,
  model,
}) => {
  await app.open({ 'spin.js': 'console.log(6 * 7); for (;;);' });
  await app.setMode('Full');
  await app.send(
    'Spin',
    run('echo before; sleep 600', { timeout_s: 2 }),
    run('node spin.js'),
    say('Moving on'),
  );
  await expect(app.transcript).toContainText('timed out');
  await app.button('Show output').nth(1).click();
  await expect(app.transcript.locator('.xterm')).toContainText('42');
  await app.button('End this command').click();
  await expect(app.transcript).toContainText('Moving on');
  expect(model.results()).toEqual([
    expect.stringMatching(/^timed out after[^]*before/),
    expect.stringMatching(/^stopped by the user[^]*42/),
  ]);
});

test('Stop also ends the wait for a job, and a later turn can undo what the job did @extended', async ({
  app,
  model,
  page,
}) => {
  await app.open({ 'a.txt': '' });
  await app.setMode('Full');
  const line = 'until [ -s a.txt ]; do echo waiting; sleep 0.2; done; touch late.txt';
  await app.send('Wait', run(line, { background: true }));
  await expect(app.transcript).toContainText('until');
  await expect.poll(() => model.requests.length).toBe(1);
  await app.idle();
  await app.send('Talk', { text: 'Talking', finish: 'hang' });
  await expect(app.transcript).toContainText('Talking');
  await app.button('Stop').click();
  await app.idle();

  await page.getByRole('treeitem', { name: 'a.txt' }).click();
  await page.getByRole('textbox', { name: 'File contents' }).press('x');
  await expect(page.getByRole('treeitem', { name: 'late.txt' })).toBeVisible();
  await app.restore(1);
  expect(await app.files()).toEqual({ 'a.txt': '' });
  expect(model.requests).toHaveLength(2);
});
