import type { Page } from '@playwright/test';
import { call, expect, run, say, test } from './support/app';

const manifest = (test: string, more = {}) => JSON.stringify({ scripts: { test }, ...more });
const sum = (operator: string) => `module.exports = (a, b) => a ${operator} b;\n`;
const PROJECT = {
  'package.json': manifest('node --test'),
  'sum.js': sum('+'),
  'sum.test.js': `require('node:test')('it adds', () => require('node:assert').equal(require('./sum')(2, 3), 5));\n`,
};

const write = (path: string, content: string) => call('write_file', { path, content });
const badgeOn = (page: Page) => page.getByRole('group', { name: 'Verification' }).last();
const todos = (...statuses: string[]) =>
  call('manage_todos', {
    todos: ['Read the module', 'Change it'].map((text, index) => ({
      text,
      status: statuses[index],
    })),
  });

test('a turn is verified by the run of its check, after one round of repair @extended', async ({
  app,
  page,
  model,
}) => {
  const badge = badgeOn(page);
  await app.open(PROJECT, { config: { runtime: 'builtin' } });
  await app.send(
    'Tidy sum.js',
    write('sum.js', sum('*')),
    say('Done, and all tests pass.'),
    write('sum.js', `// Adds.\n${sum('+')}`),
    say('Repaired.'),
  );
  await app.answer('This turn');
  await expect(app.card).toContainText('Verification asks');
  await expect(app.card).toContainText('npm test');
  await app.answer('This turn');
  await app.idle();
  await expect(badge).toHaveText('Verifiednpm test1 passed');
  expect(model.requests[2].messages.at(-1).content).toMatch(/failed[^]*it adds/);

  await app.setMode('Full');
  await app.send('Break it', write('sum.js', sum('-')), say('Verified!'), say('Really.'));
  await app.idle();
  await expect(badge).toHaveText('Failingnpm test0 passed, 1 failedCheck again');
  await app.send('Add notes', write('NOTES.md', 'Hm\n'), say('Done.'));
  await app.idle();
  await expect(badge).toContainText(/Failing.*already failing before this turn/);

  await app.button('Settings').click();
  await page.getByLabel('Step limit').fill('many');
  await app.button('Save').click();
  await expect(page.getByRole('alert')).toContainText('whole number');
  await page.getByLabel('Step limit').fill('50');
  await page.getByLabel('Check command').fill('node --check sum.js');
  await app.button('Save').click();
  await page.reload();
  await app.send('More notes', write('NOTES.md', 'More\n'), say('Done.'));
  await app.idle();
  await expect(badge).toHaveText('Verifiednode --check sum.js');

  await app.button('Settings').click();
  await page.getByLabel('Verify each turn').uncheck();
  await app.button('Save').click();
  await app.send('Last notes', write('NOTES.md', 'Last\n'), say('Done.'));
  await app.idle();
  await expect(page.getByRole('group', { name: 'Verification' })).toHaveCount(4);
});

test('what the sandbox lacks gives no verdict, and no repair round @extended', async ({
  app,
  page,
}) => {
  await app.open(PROJECT, { config: { runtime: 'builtin' } });
  await app.setMode('Full');
  const devDependencies = { mocha: '11.0.0' };
  for (const [script, more, badge] of [
    ['mocha', { devDependencies }, /Not verified.*not installed: mocha/],
    [`node -e "require('mocha')"`, { devDependencies }, /Not verified.*not installed: mocha/],
    ['ruby test.rb', {}, /Not verified.*has no ruby/],
    [`node -e "require('dgram').createSocket('udp4')"`, {}, /Not verified.*UDP is not available/],
    [
      'node --test --experimental-test-coverage --test-coverage-lines=90',
      {},
      /^Partly checked.*coverage threshold/,
    ],
    ['node --test && c8 check-coverage', {}, /^Partly checked.*Not checked: c8/],
    ['node --test none/*.js || true', {}, /^Not verified.*exited with 0, but no/],
    ['c8 --100 node --test', {}, /^Partly checked.*1 passed.*Not checked: /],
  ] as const) {
    await app.send(`Test with ${script}`, write('package.json', manifest(script, more)), say('Ok'));
    await app.idle();
    await expect(badgeOn(page)).toContainText(badge);
  }
});

test('a long run shows its todos, compacts, pauses and goes on @extended', async ({
  app,
  page,
  model,
}) => {
  model.contextTokens = 6000;
  model.respond = ({ tools }) => (tools ? undefined : say('The log was read, many times.'));
  const read = call('read_file', { path: 'log.txt' });
  await app.open({ 'log.txt': 'a line of the log\n'.repeat(100) }, { config: { stepLimit: 30 } });
  await app.send('Study the log', todos('in_progress', 'pending'), ...Array(29).fill(read));
  await app.idle();

  const list = page.getByRole('region', { name: 'Todos' });
  await expect(list.getByRole('listitem')).toHaveText(['Read the module', 'Change it']);
  await expect(list.getByRole('img', { name: 'In progress' })).toBeVisible();
  await expect(app.transcript).toContainText('Paused at the step limit of 30');
  await expect(app.transcript).toContainText('Pruned tool output');
  await app.button('Show the summary').last().click();
  await expect(
    page.getByRole('group', { name: 'Compaction' }).filter({ hasText: 'many times' }),
  ).toContainText(/Study the log[^]*Change it/);

  await page.reload();
  model.script(say('Finished.'), todos('done', 'done'));
  await app.button('Continue').click();
  await expect(app.transcript).toContainText('Finished.');
  await expect(app.transcript).toContainText('Reminded the model');
  await expect(list).toContainText('2 of 2 done');
  await app.idle();
  await app.restore();
  await expect(list).toBeHidden();
});

test('sub-agents ask by name, nest in their card, and are undone with the turn @extended', async ({
  app,
  page,
  model,
}) => {
  const scripts = {
    'Find the callers': [call('code_grep', { pattern: 'sum' }), say('Only the test calls it.')],
    'Write the docs': [write('README.md', '# sum\n'), say('Documented.')],
    'Wait for ever': [{ text: 'Still thinking', finish: 'hang' }],
    'Run something': [run('node sum.js')],
  };
  model.respond = ({ messages }) => scripts[messages[1].content]?.shift();
  const dispatch = (explore: string, code: string) =>
    call('dispatch_subagents', {
      tasks: [
        { role: 'explore', prompt: explore },
        { role: 'code', prompt: code },
      ],
    });
  await app.open(PROJECT, { config: { verify: false } });
  await app.send(
    'Document sum',
    dispatch('Find the callers', 'Write the docs'),
    say('Both are in.'),
  );
  await expect(app.card).toContainText('Sub-agent 2 (code) asks');
  await app.answer('Once');
  await app.idle();

  const explorer = page.getByRole('group', { name: 'Sub-agent 1 (explore)' }).last();
  await expect(app.transcript).not.toContainText('Only the test calls it.');
  await explorer.getByRole('button', { name: 'Show transcript' }).click();
  await expect(explorer.getByRole('group', { name: 'Search call' })).toBeVisible();
  await expect(explorer).toContainText('Only the test calls it.');
  expect((await app.files())['README.md']).toBe('# sum\n');

  await app.send('Again', dispatch('Wait for ever', 'Run something'));
  await expect(app.card).toContainText('node sum.js');
  await explorer.getByRole('button', { name: 'Show transcript' }).click();
  await expect(explorer).toContainText('Still thinking');
  await app.button('Stop').click();
  await app.idle();
  await expect(app.card).toBeHidden();
  await expect(explorer.getByRole('img', { name: 'Stopped' })).toBeVisible();

  await app.restore();
  expect(await app.files()).toEqual(PROJECT);
});
