import { expect, test } from './support/app';
import { doMainJob } from './support/main-job';

// `npm test` does the main job in `hosting/bare-host.spec.ts`.
for (const format of ['chat', 'responses', 'messages']) {
  test(`a real bug in a published package is fixed, exported, kept and undone (${format}) @extended`, async ({
    app,
    model,
    page,
  }, info) => {
    const config = { model: { format, baseUrl: model.baseUrl, name: 'scripted' } };
    await doMainJob({ app, model, page }, info, config);
  });
}

test('the tour fixes its sample with the real tools, and asks no model @extended', async ({
  app,
  model,
  page,
}) => {
  await app.goto({ config: null });
  await app.button('Take the tour').click();
  await expect(page.getByRole('treeitem', { name: 'package.json' })).toBeVisible();
  await app.send('Fix the failing test.');
  await expect(app.transcript).toContainText(/scripted/i);
  for (const shown of ['npm test', 'Math.floor', 'all tests pass', 'npm test']) {
    await expect(app.card).toContainText(shown);
    await app.answer('Once');
  }
  await expect(app.transcript).toContainText('The tests pass.');
  await app.idle();
  expect((await app.files())['src/split.js']).toContain('leftover');
  await expect(page.getByRole('group', { name: 'Verification' })).toContainText('Verified');

  await app.button('Undo the turn').click();
  await page.getByRole('dialog').getByRole('button', { name: 'Restore', exact: true }).click();
  expect(await app.files()).toMatchObject({
    'src/split.js': expect.stringContaining('Math.round'),
    'src/split.js.orig': expect.stringContaining('Math.ceil'),
  });

  await app.button('Bring it back').click();
  await app.button('Make a link').click();
  const link = page.getByLabel('Session link');
  await expect(link).toHaveValue(/#/);
  await page.goto(await link.inputValue());
  await expect(app.button('Fork')).toBeVisible();
  await expect(page.getByRole('main')).toContainText('The tests pass.');
  expect(model.requests).toEqual([]);
});
