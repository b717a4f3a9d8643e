import { call, expect, run, say, test } from './support/app';

const lines = (changed: Record<number, string> = {}) =>
  Array.from({ length: 30 }, (_, at) => `${changed[at + 1] ?? `line ${at + 1}`}\n`).join('');
const write = (changed: Record<number, string>) =>
  call('write_file', { path: 'a.txt', content: lines(changed) });

test('a review keeps a hunk, comments on lines, outlasts a reload, and outdates the verdict', async ({
  app,
  page,
  model,
}) => {
  const tab = page.getByRole('tabpanel', { name: 'Changes' });
  const keep = app.button('Keep this hunk');
  const verdict = page.getByRole('group', { name: 'Verification' }).last();
  const box = (place: string) => tab.getByRole('textbox', { name: `Comment on a.txt, ${place}` });
  const numberOf = (line: number) =>
    tab.locator('.cm-lineNumbers').getByText(String(line), { exact: true });

  await app.open({ 'a.txt': lines(), Makefile: 'test:\n\tgrep -q second a.txt\n' });
  await app.setMode('Full');
  await app.send('Go', write({ 3: 'first', 20: 'second' }), say('Done'));
  await expect(verdict).toContainText('Verified');
  await page.getByRole('tab', { name: 'Changes' }).click();
  await expect(keep).toHaveCount(2);
  await keep.first().click();
  await expect(keep).toHaveCount(1);

  await numberOf(19).dragTo(numberOf(21));
  await expect(box('lines 19-21')).toBeFocused();
  await page.keyboard.type('Why this?');
  await expect(tab).toContainText('1 comment in 1 file');
  await page.reload();
  await page.getByRole('tab', { name: 'Changes' }).click();
  await expect(box('lines 19-21')).toHaveValue('Why this?');
  await expect(keep).toHaveCount(1);

  model.script(say('No reason'));
  await app.button('Send comments').click();
  await expect(app.transcript).toContainText('No reason');
  expect(model.requests.at(-1).messages.at(-1).content).toContain(
    'a.txt, lines 19-21:\n> line 19\n> second\n> line 21\nWhy this?',
  );
  await expect(box('lines 19-21')).toBeHidden();

  await app.button('Revert the rest').click();
  await expect(tab).toContainText('All of it is kept');
  await expect(verdict).toContainText('Out of date');
  await app.button('Check again').click();
  await expect(verdict).toContainText('Failing');
  expect((await app.files())['a.txt']).toBe(lines({ 3: 'first' }));
});

test('a comment keeps its lines and the focus while its file changes under it @extended', async ({
  app,
  page,
  model,
}) => {
  const box = (line: number) =>
    page.getByRole('textbox', { name: `Comment on a.txt, line ${line}` });
  await app.open({ 'a.txt': lines() });
  await app.setMode('Full');
  const shorten = { ...run('sed -i 1,2d a.txt'), text: 'Next', finish: 'hang' } as const;
  await app.send('Go', write({ 20: 'second' }), shorten, say('Done'));
  await expect(app.transcript).toContainText('Next');
  await page.getByRole('tab', { name: 'Changes' }).click();
  await app.button('Comment on this hunk').click();
  await expect(box(20)).toBeFocused();
  await page.keyboard.type('Half');

  const ending = { choices: [{ index: 0, delta: {}, finish_reason: 'tool_calls' }] };
  model.hanging.end(`data: ${JSON.stringify(ending)}\n\ndata: [DONE]\n\n`);
  await expect(app.button('Keep this hunk')).toHaveCount(2);
  await page.keyboard.type(' and half');
  await expect(box(18)).toHaveValue('Half and half');
});
