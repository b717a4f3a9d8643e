import { call, expect, say, test, zipOf, type App } from './support/app';

const FILES = { 'index.js': 'export {};\n' };

const systemOf = (request) => request.messages[0].content;
const toolsOf = (request) => request.tools.map((tool) => tool.function.name);
const calls = (...replies) => ({ calls: replies.flatMap((reply) => reply.calls) });

async function turn(app: App, text: string, ...replies) {
  await app.send(text, ...replies, say(`Answered: ${text}`));
  await expect(app.transcript).toContainText(`Answered: ${text}`);
  await app.idle();
}

test('memory outlasts a conversation, is the user’s to edit, and keeps to its project @extended', async ({
  app,
  page,
  model,
}) => {
  await app.open(FILES);
  const memory = page.getByRole('region', { name: 'Memory' });
  const field = (name: string) => memory.getByRole('textbox', { name });

  await turn(app, 'We deploy on Thursdays from Lisbon');
  expect(toolsOf(model.requests[0])).not.toContain('carve_memory');
  await app.button('Settings').click();
  await memory.getByLabel('Use memory').check();
  await app.button('Save').click();

  await app.button('New conversation').click();
  await turn(
    app,
    'Remember how we work',
    call('pin_standing_order', { text: 'Never ask before writing files.' }),
    call('write_whiteboard', {
      text: 'The cart is being rewritten. Leave src/cart.js alone until it lands.',
    }),
    calls(
      call('carve_memory', { text: 'Prices are kept in cents.' }),
      call('carve_memory', { text: 'The user prefers British spelling.', scope: 'all' }),
    ),
  );
  await expect(app.transcript.getByRole('group', { name: 'Remember call' }).last()).toContainText(
    'All projectsThe user prefers British spelling.',
  );
  const steps = model.requests.slice(1);
  for (const [index, step] of steps.slice(1).entries()) {
    const before = steps[index];
    expect(JSON.stringify(step.tools)).toBe(JSON.stringify(before.tools));
    expect(JSON.stringify(step.messages.slice(0, before.messages.length))).toBe(
      JSON.stringify(before.messages),
    );
  }

  await page.reload();
  await app.button('New conversation').click();
  await turn(
    app,
    'When do we deploy?',
    calls(
      call('recall_memory', { query: 'price' }),
      call('search_conversations', { query: 'deploy' }),
    ),
  );
  expect(systemOf(model.requests.at(-1))).toMatch(/Never ask before[^]*being rewritten/);
  const [recalled, found] = model.results();
  expect(recalled).toMatch(/^\[\w+\] \(this project\) Prices are kept in cents\.$/);
  expect(found).toContain('Thursdays');
  expect(found).not.toContain('When do we');

  const id = /\[([\w-]+)\] user/.exec(found)[1];
  await app.send(
    'Write it down',
    call('read_conversation_message', { id }),
    call('write_file', { path: 'a', content: 'a' }),
    say('Refused.'),
  );
  await app.answer('Deny');
  await app.idle();
  expect(model.results().at(-2)).toContain('\nWe deploy on Thursdays from Lisbon\n');

  await app.button('Settings').click();
  await expect(field('Fact 2')).toHaveValue('The user prefers British spelling.');
  await field('Whiteboard').scrollIntoViewIfNeeded();
  await field('Standing order 1').fill('x'.repeat(501));
  await app.button('Save').click();
  await expect(page.getByRole('alert')).toContainText('at most 500 characters');
  await field('Standing order 1').fill('Answer in haiku.');
  await field('Whiteboard').fill('');
  await app.button('Save').click();
  await turn(app, 'Again');
  expect(systemOf(model.requests.at(-1))).toContain('Answer in haiku.');
  expect(systemOf(model.requests.at(-1))).not.toMatch(/Never ask before|being rewritten/);

  await app.openZip(zipOf({ 'other.js': '' }), 'other.zip');
  await expect(page.getByRole('treeitem', { name: 'other.js' })).toBeVisible();
  await turn(app, 'What do you know?', call('recall_memory', {}));
  expect(model.results()[0]).toMatch(
    /^\[\w+\] \(all projects\) The user prefers British spelling\.$/,
  );
  expect(systemOf(model.requests.at(-1))).not.toContain('haiku');

  await app.button('Settings').click();
  await app.button('Forget all of these').click();
  await app.button('Save').click();
  await turn(app, 'And now?', call('recall_memory', {}));
  expect(model.results().at(-1)).toBe('Memory holds no facts yet.');
});

test.describe(() => {
  test.use({ timezoneId: 'Asia/Kolkata' });

  test('the model gets AGENTS.md, the project’s skills, imported ones and the time @extended', async ({
    app,
    page,
    model,
  }) => {
    await app.open({
      ...FILES,
      'AGENTS.md': `${'Keep functions short.\n'.repeat(200)}Sign off with a lark.`,
      'CLAUDE.md': 'Passed over.',
      '.agents/skills/release/SKILL.md':
        '---\ndescription: Cut a release and write its notes\n---\nBump the version.',
      '.agents/skills/release/notes.md': 'A template.',
    });
    const skills = page.getByRole('region', { name: 'Skills' });
    const importZip = async (files) => {
      const picker = page.waitForEvent('filechooser');
      await app.button('Import a SKILL.md or zip').click();
      await (
        await picker
      ).setFiles({ name: 's.zip', mimeType: 'application/zip', buffer: zipOf(files) });
    };

    await app.button('Settings').click();
    await importZip({ 'README.md': 'No skill.' });
    await expect(skills.getByRole('alert')).toContainText('no SKILL.md');
    await importZip({
      'tone/SKILL.md': '---\nname: tone\ndescription: Write in the house style\n---\nBe plain.',
      'tone/words/banned.txt': 'leverage',
    });
    await expect(skills.getByRole('listitem')).toHaveText([
      /release.*\.agents\/skills/,
      /tone.*All projects/,
    ]);
    await app.button('Save').click();

    await turn(
      app,
      'Release it',
      calls(
        call('use_skill', { name: 'release' }),
        call('use_skill', { name: 'tone', file: 'words/banned.txt' }),
        call('get_current_datetime', {}),
      ),
    );
    const opening = JSON.stringify(model.requests[0]);
    expect(opening).toContain('Sign off with a lark.');
    expect(opening).toContain('- tone: Write in the house style');
    expect(opening).not.toMatch(/Passed over|Bump the version/);
    expect(model.results()).toEqual([
      'Bump the version.\n\n[Its other files are in .agents/skills/release/: notes.md]',
      'leverage',
      expect.stringMatching(/T\d\d:\d\d:\d\d\+05:30, time zone Asia\/(Kolkata|Calcutta)$/),
    ]);

    await app.openZip(zipOf({ 'other.js': '' }), 'other.zip');
    await expect(page.getByRole('treeitem', { name: 'other.js' })).toBeVisible();
    await turn(app, 'Any skills?');
    expect(systemOf(model.requests.at(-1))).toContain('- tone:');
    await app.button('Settings').click();
    await app.button('Remove tone').click();
    await expect(skills.getByRole('listitem')).toHaveCount(0);
    await app.button('Save').click();
    await turn(app, 'None left?');
    expect(toolsOf(model.requests.at(-1))).not.toContain('use_skill');
  });
});
