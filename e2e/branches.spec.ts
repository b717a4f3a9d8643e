// Programs on forks, as people meet them: on the card, in a dry run, and as attempts.
import { call, expect, run, say, test } from './support/app';

const CODEMOD = `const fs = require('fs');
  const id = Math.random().toString(36).slice(2);
  fs.writeFileSync('id.txt', id);
  fs.rmSync('old.txt');
  console.log('made ' + id);`;

test("the card shows a program's diff before it lands, and that very run lands", async ({
  app,
  model,
}) => {
  await app.open({ 'codemod.js': CODEMOD, 'old.txt': 'old' });
  await app.send('Run it', run('node codemod.js'), say('It ran'));
  await expect(app.card).toContainText('Exactly this will land');
  await expect(app.card.getByRole('listitem')).toContainText(['id.txt', 'old.txt']);
  const id = await app.card
    .getByRole('listitem')
    .first()
    .getByLabel('Diff', { exact: true })
    .innerText();
  expect(await app.files()).toEqual({ 'codemod.js': CODEMOD, 'old.txt': 'old' });

  await app.answer('Once');
  await expect(app.transcript).toContainText('It ran');
  expect(await app.files()).toEqual({ 'codemod.js': CODEMOD, 'id.txt': id });
  expect(model.results()).toEqual([expect.stringContaining(`made ${id}`)]);
});

test('attempts are compared by verdict and preview, and one lands @extended', async ({
  app,
  model,
  page,
}) => {
  const files = {
    'package.json': JSON.stringify({ scripts: { test: 'node --test', start: 'node server.js' } }),
    'server.js': `require('http').createServer((_, response) => {
      response.setHeader('content-type', 'text/html');
      response.end('<h1>' + require('./word.js') + '</h1>');
    }).listen(3000);`,
    'word.js': "module.exports = 'none';\n",
    'word.test.js':
      "require('node:test')('word', () => require('assert').equal(require('./word.js'), 'right'));",
  };
  await app.open(files);
  model.respond = ({ model: name, messages }) =>
    messages.at(-1).content.endsWith('Mend the word')
      ? call('write_file', { path: 'word.js', content: `module.exports = '${name}';\n` })
      : say(`Done by ${name}`);
  await app.message.fill('/attempts Mend the word');
  await app.button('Send').click();
  const dialog = page.getByRole('dialog');
  await dialog.getByLabel('Model 1').fill('wrong');
  await dialog.getByLabel('Model 2').fill('right');
  await dialog.getByRole('button', { name: 'Start' }).click();

  const [wrong, right] = [1, 2].map((n) => page.getByRole('article', { name: `Attempt ${n}` }));
  await expect(right).toContainText('Verified');
  await expect(wrong).toContainText('Failing');
  const heading = page
    .frameLocator('.preview-box iframe')
    .frameLocator('iframe')
    .getByRole('heading');
  for (const [attempt, word] of [
    [wrong, 'wrong'],
    [right, 'right'],
  ] as const) {
    await attempt.getByRole('button', { name: 'Preview' }).click();
    await expect(heading).toHaveText(word);
  }
  expect(await app.files()).toEqual(files);

  await right.getByRole('button', { name: 'Land' }).click();
  await expect(right).toContainText('Landed');
  const result = page.getByRole('region', { name: 'Dry run result' });
  await expect(result.getByText('Applied', { exact: true })).toBeVisible();
  expect(await app.files()).toEqual({ ...files, 'word.js': "module.exports = 'right';\n" });
  await wrong.getByRole('button', { name: 'Read' }).click();
  await expect(app.transcript).toContainText('Done by wrong');
});
