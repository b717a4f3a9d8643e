import type { Page } from '@playwright/test';
import { call, expect, run, say, test, type App } from './support/app';

const FILES = { 'a.txt': 'one\n', 'b.txt': 'two\n', 'c.txt': 'three\n' };
const write = (path: string, content = 'new\n') => call('write_file', { path, content });
const DONE = say('All done');

async function finished(app: App, times = 1) {
  await expect(app.transcript.getByText('All done')).toHaveCount(times);
  await app.idle();
}

async function typeInto(page: Page, name: string, text: string) {
  await page.getByRole('treeitem', { name }).click();
  await page.getByRole('textbox', { name: 'File contents' }).pressSequentially(text);
}

const ACTIONS = [
  { reply: call('read_file', { path: 'a.txt' }), asksIn: [] },
  { reply: write('new.txt'), shows: ['WRITE', 'new.txt'], asksIn: ['Manual'] },
  { reply: run('cat a.txt'), shows: ['SHELL', '$ cat a.txt'], asksIn: ['Manual'] },
  { reply: run('touch t.txt'), shows: ['SHELL', '$ touch t.txt'], asksIn: ['Manual', 'Edits'] },
  {
    reply: call('delete', { paths: ['b.txt'] }),
    shows: ['DELETE', 'b.txt'],
    asksIn: ['Manual', 'Edits', 'Full'],
  },
  {
    reply: run('rm c.txt'),
    shows: ['CRITICAL', '$ rm c.txt'],
    asksIn: ['Manual', 'Edits', 'Full'],
  },
];

for (const mode of ['Manual', 'Edits', 'Full'] as const) {
  const tag = mode === 'Manual' ? '' : ' @extended';
  test(`${mode} mode asks about just what the table says${tag}`, async ({ app, page }) => {
    await app.open(FILES);
    await expect(page.getByRole('combobox', { name: 'Permission mode' })).toHaveValue('manual');
    await app.setMode(mode);
    await page.reload();
    await expect(page.getByRole('treeitem').first()).toBeVisible();

    await app.send('Do it all', ...ACTIONS.map(({ reply }) => reply), DONE);
    for (const { shows } of ACTIONS.filter(({ asksIn }) => asksIn.includes(mode))) {
      for (const text of shows) await expect(app.card).toContainText(text, { useInnerText: true });
      await app.answer('Once');
    }
    await finished(app);
    expect(await app.files()).toEqual({ 'a.txt': 'one\n', 'new.txt': 'new\n', 't.txt': '' });
  });
}

test('This turn covers its class until the turn ends, and never a critical command @extended', async ({
  app,
}) => {
  await app.open(FILES);
  await app.send('First', run('touch x'), run('touch y'), run('rm a.txt'), write('z'), DONE);
  await app.answer('This turn');
  await expect(app.card).toContainText('$ rm a.txt');
  await expect(app.card.getByRole('button', { name: /This turn|For session/ })).toHaveCount(0);
  await app.answer('Once');
  await expect(app.card).toContainText('write_file');
  await app.answer('Once');
  await finished(app);

  await app.send('Second', run('touch w'));
  await expect(app.card).toContainText('$ touch w');
});

test('For session lasts until it is revoked, the conversation changes or the page reloads @extended', async ({
  app,
  page,
}) => {
  const grants = page.getByRole('list', { name: 'Grants' });
  await app.open(FILES);
  await app.send('First', write('1'), DONE);
  await app.answer('For session');
  await finished(app);
  await app.send('Second', write('2'), DONE);
  await finished(app, 2);

  for (const [index, end] of [
    () => grants.getByRole('button', { name: 'Revoke' }).click(),
    () => app.button('New conversation').click(),
    () => page.reload(),
  ].entries()) {
    await expect(grants).toContainText('All writes');
    await end();
    await expect(grants).toBeHidden();
    await app.send(`Again ${index}`, write(`again-${index}`), say(`Wrote ${index}`));
    await app.answer('For session');
    await expect(app.transcript).toContainText(`Wrote ${index}`);
    await app.idle();
  }
});

test('a grant can be narrowed to one exact command @extended', async ({ app, page }) => {
  await app.open(FILES);
  await app.send('Go', run('echo x >> a.txt'), run('echo x >> a.txt'), run('echo y >> a.txt'));
  await app.card.getByRole('button', { name: 'Narrow the grant' }).click();
  await page.getByRole('menuitem', { name: 'Only this exact command' }).click();
  await expect(app.card).toContainText('$ echo y');
  expect((await app.files())['a.txt']).toBe('one\nx\nx\n');
});

test('a denial passes on its note, holds for the turn, and the third ends it @extended', async ({
  app,
  model,
}) => {
  await app.open(FILES);
  await app.send('Go', write('a.txt'), write('a.txt'), write('b.txt'));
  await app.card.getByRole('textbox', { name: 'Note to the model' }).fill('Leave a.txt alone');
  await app.answer('Deny');
  await expect(app.card).toContainText('b.txt');
  await app.answer('Deny');
  await expect(app.transcript).toContainText('3 actions in a row were denied');
  expect(model.results()).toEqual([
    expect.stringMatching(/user refused.*not try it again.*Leave a\.txt alone/),
    expect.stringContaining('already refused'),
  ]);
  expect(await app.files()).toEqual(FILES);
});

test('an edit whose file changed under the card writes nothing, and the model is told @extended', async ({
  app,
  model,
  page,
}) => {
  await app.open(FILES);
  await app.send(
    'Go',
    call('edit_file', { path: 'a.txt', edits: [{ old: 'one', new: 'uno' }] }),
    DONE,
  );
  await expect(app.card).toContainText('uno');
  await typeInto(page, 'a.txt', 'my ');
  await app.answer('Once');
  await finished(app);
  expect(model.results()).toEqual([
    expect.stringMatching(/a\.txt changed after.*nothing was written/),
  ]);
  expect((await app.files())['a.txt']).toBe('my one\n');
});

test('a shell line shows its diff and deletions first, and again if a file moved @extended', async ({
  app,
  page,
}) => {
  await app.open(FILES);
  await app.send('Go', run("sed -i 's/one/uno/' a.txt && find . -name 'b*' -delete"), DONE);
  await expect(app.card.locator('.cm-changedLine').first()).toHaveText('uno');
  await expect(app.card).toContainText('b.txt');
  expect(await app.files()).toEqual(FILES);

  await typeInto(page, 'a.txt', 'my ');
  await app.answer('Once');
  await expect(app.card.locator('.cm-changedLine').first()).toHaveText('my uno');
  await app.answer('Once');
  await finished(app);
  expect(await app.files()).toEqual({ 'a.txt': 'my uno\n', 'c.txt': 'three\n' });
});

test('a command whose code is slow to arrive still shows its diff @extended', async ({
  app,
  context,
}) => {
  const slow = [];
  await context.route(/\/assets\/program-mv-/, async (route) => {
    slow.push(await new Promise((resolve) => setTimeout(resolve, 1500)));
    await route.continue();
  });
  await app.open(FILES);
  await app.send('Go', run('mv a.txt moved.txt'), DONE);
  await expect(app.card.getByRole('list', { name: 'Changes' })).toContainText('a.txt → moved.txt');
  expect(slow).toHaveLength(1);
});

test('a line is rehearsed past its programs @extended', async ({ app }) => {
  const files = { ...FILES, 'package.json': '{"scripts": {"test": "node -e 0"}}' };
  await app.open(files);
  await app.send('Go', run('npm test || rm a.txt'), DONE);
  await expect(app.card).toContainText('$ npm test || rm a.txt');
  await expect(app.card).toContainText('It changes no file.');
  await expect(app.card).toContainText('> node -e 0');
  await expect(app.card.locator('.cm-editor')).toHaveCount(0);
  await app.answer('Once');
  await finished(app);
  expect(await app.files()).toEqual(files);
});

test("a host's rules outrank Full mode @extended", async ({ app, model }) => {
  const rules = [
    { effect: 'deny', path: 'a.txt' },
    { effect: 'ask', tool: 'list_dir' },
  ];
  await app.open(FILES, { config: { rules } });
  await app.setMode('Full');
  await app.send(
    'Go',
    call('read_file', { path: 'a.txt' }),
    run('cat *.txt'),
    call('list_dir', { path: '.' }),
    DONE,
  );
  await expect(app.card).toContainText('ask tool list_dir');
  await app.answer('Once');
  await finished(app);
  const [read, cat] = model.results();
  expect(read).toContain('Refused by a rule (deny path a.txt)');
  expect(cat).toContain('two\nthree');
  expect(cat).not.toMatch(/\bone\b/);
});

test("under the read-only profile not even a test's writes land @extended", async ({
  app,
  model,
}) => {
  const files = {
    'package.json': '{"scripts": {"test": "node t.js"}}',
    't.js': "require('fs').writeFileSync('t.js', ''); console.log('it ran')",
  };
  await app.open(files, { config: { profiles: ['read-only'] } });
  await app.setMode('Full');
  await app.send('Go', run('npm test'), run('npm test'), DONE);
  await finished(app);
  expect(model.results()).toEqual([
    expect.stringContaining('it ran'),
    expect.stringContaining('it ran'),
  ]);
  expect(await app.files()).toEqual(files);
});

for (const choice of ['Apply', 'Discard']) {
  const tag = choice === 'Apply' ? '' : ' @extended';
  test(`a dry run sees its own edits and lands nothing, until ${choice}${tag}`, async ({
    app,
    model,
    page,
  }) => {
    await app.open(FILES, { query: '?dry-run' });
    await app.send(
      'Go',
      write('a.txt', 'uno\n'),
      run('cat a.txt && rm b.txt'),
      run(`node -e "require('fs').rmSync('c.txt')"`),
      DONE,
    );
    await finished(app);
    expect(model.results().slice(1)).toEqual([
      expect.stringMatching(/uno[^]*Dry run/),
      expect.stringMatching(/c\.txt[^]*Dry run/),
    ]);
    expect(await app.files()).toEqual(FILES);

    await page.reload();
    const result = page.getByRole('region', { name: 'Dry run result' });
    for (const text of ['uno', 'b.txt', 'c.txt']) await expect(result).toContainText(text);
    await result.getByRole('button', { name: choice }).click();
    await expect(result.getByRole('button', { name: choice })).toBeHidden();
    expect(await app.files()).toEqual(choice === 'Apply' ? { 'a.txt': 'uno\n' } : FILES);
    await app.restore();
    expect(await app.files()).toEqual(FILES);
  });
}

for (const planLocation of ['project', 'browser']) {
  const tag = planLocation === 'project' ? '' : ' @extended';
  test(`Plan mode only reads, keeps its plan in the ${planLocation}, and one click carries it out${tag}`, async ({
    app,
    model,
    page,
  }) => {
    const plan = '# Rename one\n\n1. Change `a.txt`.';
    await app.open(FILES, { config: { planLocation } });
    await app.setMode('Full');
    await page.getByRole('switch', { name: 'Plan mode' }).click();
    await app.send('Plan it', write('a.txt'), run('ls'), say(plan));
    const card = page.getByRole('region', { name: 'Plan' });
    await expect(card).toContainText('Rename one');
    await app.idle();

    const offered = model.requests[0].tools.map((tool) => tool.function.name);
    expect(offered.toSorted()).toEqual(
      `ask_user browser check_errors code_grep code_search dispatch_subagents get_current_datetime
       glob list_dir manage_todos optimize_prompt read_file read_files references render_widget
       symbols take_screenshot web_fetch`.split(/\s+/),
    );
    expect(model.results()).toEqual([
      expect.stringContaining('Plan mode'),
      expect.stringContaining('Plan mode'),
    ]);
    const added = Object.entries(await app.files()).filter(([path, text]) => FILES[path] !== text);
    expect(added).toEqual(
      planLocation === 'project'
        ? [[expect.stringMatching(/^\.sandlark\/plans\/.*rename-one\.md$/), `${plan}\n`]]
        : [],
    );

    model.script(write('a.txt'), DONE);
    if (planLocation === 'project') {
      await card.getByRole('link', { name: /rename-one/ }).click();
      await page.getByRole('textbox', { name: 'File contents' }).press('ControlOrMeta+End');
      await page.keyboard.type('Then keep b.txt.');
    }
    await card.getByRole('button', { name: 'Carry out' }).click();
    await finished(app);
    expect(JSON.stringify(model.requests.at(-1)).includes('Then keep b.txt.')).toBe(
      planLocation === 'project',
    );
    expect((await app.files())['a.txt']).toBe('new\n');
  });
}
