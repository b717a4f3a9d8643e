import { expect, test } from './support/app';

test('Settings leads to the licence notices of what the page and the command hold', async ({
  app,
  page,
}) => {
  await app.goto();
  await app.button('Settings').click();
  const opened = page.waitForEvent('popup');
  await page.getByRole('link', { name: 'Licences' }).click();
  const text = await (await opened).locator('pre').textContent();
  for (const name of ['sandlark', 'Node.js', 'react', 'typescript', 'just-bash', 'sirv'])
    expect(text).toMatch(new RegExp(`^${name} \\d`, 'm'));
  for (const phrase of [
    'Node.js is licensed for use',
    'SIL OPEN FONT LICENSE',
    'Apache License',
    '©',
  ])
    expect(text.includes(phrase), phrase).toBe(true);
});
