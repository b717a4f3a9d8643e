import { call, expect, run, say, test, zipOf } from './support/app';
import { listen } from './support/loopback';

const FILES = { 'a.txt': 'one\n', 'b.txt': 'two\n' };

test('a broken zip is named, and the open project stays @extended', async ({ app, page }) => {
  await app.open(FILES);
  await app.openZip(zipOf(FILES).subarray(0, 60), 'cut.zip');
  await expect(page.getByRole('alert')).toContainText(
    /cut\.zip is not a zip file, or is cut short.*again/,
  );
  expect(await app.files()).toEqual(FILES);
});

test('a wrong key is named and never shown, and the right one then works @extended', async ({
  app,
  model,
  page,
}) => {
  async function useKey(key: string) {
    await app.button('Settings').click();
    await page.getByLabel('API key', { exact: true }).fill(key);
    await app.button('Save').click();
  }
  model.key = 'right-key';
  await app.open(FILES);
  await useKey('wrong-key');
  await app.send('Hello');
  await expect(page.getByRole('alert')).toContainText(/rejected the API key.*Settings/);
  await expect(page.locator('body')).not.toContainText('wrong-key');

  await useKey('right-key');
  await app.send('Again', say('Welcome'));
  await expect(app.transcript).toContainText('Welcome');
});

test('an endpoint that is down is told apart from one that CORS blocks @extended', async ({
  app,
  model,
  page,
}) => {
  model.cors = false;
  await app.open(FILES);
  await app.send('Hello');
  await expect(page.getByRole('alert')).toContainText(
    /is running, but.*CORS.*Allow the origin http/,
  );

  await app.idle();
  model.close();
  await app.send('Anyone there?');
  await expect(page.getByRole('alert').last()).toContainText(/Could not reach 127\.0\.0\.1/);
});

test('a web page in place of an endpoint is named @extended', async ({ app, page }) => {
  const site = await listen((_, response) =>
    response
      .writeHead(200, { 'access-control-allow-origin': '*', 'access-control-allow-headers': '*' })
      .end('<html>'),
  );
  await app.open(FILES, { config: { model: { baseUrl: site.origin, name: 'any' } } });
  await app.send('Hello');
  await expect(page.getByRole('alert')).toContainText('not with a Chat Completions stream');
  site.close();
});

test('a stream that dies is asked for again, and its calls write nothing @extended', async ({
  app,
  model,
}) => {
  await app.open(FILES);
  await app.setMode('Full');
  await app.send('Change it', {
    text: 'On it',
    ...call('write_file', { path: 'a.txt', content: '' }),
    finish: 'hang',
  });
  await expect(app.transcript).toContainText('On it');
  model.script(say('Carried on'));
  model.hanging.destroy();
  await expect(app.transcript).toContainText('Carried on');
  await expect(app.transcript).not.toContainText('On it');
  expect(await app.files()).toEqual(FILES);
});

test('with no project the model gets no tools, and an empty project is offered @extended', async ({
  app,
  model,
  page,
}) => {
  await app.goto();
  await app.send('Make a file', say('Open a project first'));
  await expect(app.transcript).toContainText('Open a project first');
  expect(model.requests[0].tools).toBeUndefined();
  expect(model.requests[0].messages[0].content).toContain('No project is open');

  await page
    .getByRole('button', { name: /empty project/i })
    .first()
    .click();
  await expect(app.button('Export zip')).toBeEnabled();
  await app.send(
    'Make it now',
    call('write_file', { path: 'new.txt', content: 'hi' }),
    say('Made'),
  );
  await app.answer('Once');
  await expect(page.getByRole('treeitem', { name: 'new.txt' })).toBeVisible();
});

test('Stop works at every stage, and the next request is accepted @extended', async ({
  app,
  model,
}) => {
  async function stop() {
    await app.button('Stop').click();
    await app.idle();
  }
  const write = call('write_file', { path: 'a.txt', content: 'changed' });
  await app.open({
    ...FILES,
    'slow.txt': `${'a'.repeat(60)}b`,
    'spin.js': 'console.log(6 * 7); for (;;);',
  });
  const files = await app.files();

  await app.send('While streaming', { text: 'Thinking aloud', ...write, finish: 'hang' });
  await expect(app.transcript).toContainText('Thinking aloud');
  await stop();

  await app.send('While asking', { calls: [...write.calls, ...write.calls] });
  await expect(app.card).toBeVisible();
  await stop();
  await expect(app.card).toBeHidden();

  await app.send(
    'While searching',
    call('code_grep', { pattern: '(a+)+\\1$', why: 'A runaway pattern' }),
  );
  await expect(app.transcript).toContainText('(a+)+\\1$');
  await stop();

  await app.send('While running', run('node spin.js || rm a.txt'));
  await app.answer('Once', { isEarly: true });
  await expect(app.button('End this command')).toBeVisible();
  await stop();

  await app.send('And now', call('code_grep', { pattern: 'two' }), say('All is well'));
  await expect(app.transcript).toContainText('All is well');
  expect(model.results().at(-1)).toBe('b.txt:1:1: two');
  expect(await app.files()).toEqual(files);
});
