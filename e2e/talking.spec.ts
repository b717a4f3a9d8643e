import { call, expect, say, test } from './support/app';

test('the agent starts informed, is steered, answers on the side, and asks across a reload', async ({
  app,
  page,
  model,
}) => {
  await app.open({ 'AGENTS.md': 'Be brief.', 'lib/CLAUDE.md': 'Use tabs.', 'lib/a.js': '' });
  const told = (): string => model.requests.at(-1).messages.at(-1).content;
  await app.send('Add a file', call('write_file', { path: 'lib/b.js', content: '' }));
  await expect(app.card).toBeVisible();
  expect(told()).toContain('Folders (files in each): lib/ (2)');

  model.script(say('Because **you** asked.'));
  await app.message.fill('/btw why that file?');
  await app.message.press('Enter');
  const aside = page.getByRole('region', { name: 'Side question' });
  await expect(aside).toContainText('Because you asked.');
  await aside.getByRole('button', { name: 'Dismiss' }).click();

  await app.message.fill('Ask me about the name');
  await app.message.press('Enter');
  await expect(page.getByRole('list', { name: 'Queue' })).toContainText('Next step');
  const question = { question: 'Which name?', choices: ['cart', 'basket'] };
  model.script(call('ask_user', { questions: [question] }), say('Basket it is.'));
  await app.answer('Once');
  const questions = page.getByRole('region', { name: 'Questions' });
  await expect(questions).toBeVisible();
  await expect(page).toHaveTitle(/Waiting for your answer/);
  expect(told()).toMatch(/Use tabs\.\s+Ask me about the name$/);
  await expect(app.transcript).toContainText(/Loaded AGENTS.md.*Loaded lib\/CLAUDE.md.*Steered/);

  await page.reload();
  await questions.getByRole('radio', { name: 'basket' }).check();
  await questions.getByRole('textbox', { name: 'Your own answer' }).fill('in lower case');
  await page.keyboard.press('Enter');
  await expect(app.transcript).toContainText('Basket it is.');
  await expect(questions).toBeHidden();
  expect(told()).toBe('Q: Which name?\nA: basket\nin lower case');
  expect(JSON.stringify(model.requests.at(-1))).not.toContain('why that file');
});
