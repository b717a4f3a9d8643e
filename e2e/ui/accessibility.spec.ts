import { AxeBuilder } from '@axe-core/playwright';
import type { Page } from '@playwright/test';
import { call, expect, run, say, test, zipOf } from '../support/app';

const PHONE = { width: 390, height: 844 };

/** Every rule in light, and in dark the one rule that a theme can break. */
async function check(page: Page, screen: string) {
  for (const colorScheme of ['dark', 'light'] as const) {
    await page.emulateMedia({ colorScheme });
    const axe = new AxeBuilder({ page }).setLegacyMode().options({ iframes: false });
    if (colorScheme === 'dark') axe.withRules('color-contrast');
    const found = (await axe.analyze()).violations.flatMap(({ id, nodes }) =>
      nodes.map(({ html, failureSummary }) => `${id}: ${html} ${failureSummary}`),
    );
    expect.soft(found, `${screen}, in ${colorScheme}`).toEqual([]);
  }
}

test('axe finds no violation on the main screens, and nothing moves if asked not to @extended', async ({
  app,
  page,
}) => {
  test.slow();
  const dialog = page.getByRole('dialog');
  async function checkDialog(name: string, shows: string) {
    await expect(dialog).toContainText(shows);
    await check(page, name);
    await page.keyboard.press('Escape');
    await expect(dialog).toBeHidden();
  }

  await page.emulateMedia({ reducedMotion: 'reduce' });
  await app.goto({ config: { runtime: 'builtin' } });
  await app.button('Settings').click();
  await app.button('Add a rule').click();
  await checkDialog('Settings', 'Rules');
  await check(page, 'The first screen');
  await page.keyboard.press('ControlOrMeta+/');
  await checkDialog('Shortcuts', 'Anywhere');

  await app.openZip(zipOf({ 'a.js': "// A note\nconst a = 'one';\n" }));
  await page.getByRole('treeitem').click();
  await app.button('New terminal').click();
  const edit = call('edit_file', { path: 'a.js', edits: [{ old: 'one', new: 'two' }] });
  const done = say('Done:\n\n```js\nconst a = 2;\n```');
  await app.send('Edit', run('ls'), edit, done);
  await app.answer('Once');
  await expect(app.card.getByRole('textbox', { name: 'Diff' })).toContainText('two');
  await app.transcript.hover();
  await check(page, 'A question');
  const moving = () =>
    document.getAnimations().filter(({ playState }) => playState === 'running').length;
  await expect.poll(() => page.evaluate(moving)).toBe(0);

  await app.answer('For session');
  await app.idle();
  await page.getByRole('tab', { name: 'Audit' }).click();
  await check(page, 'Audit');
  await page.getByRole('tab', { name: 'Preview' }).click();
  await app.button('Commands').click();
  await checkDialog('Commands', 'Export zip');
  await check(page, 'Preview');
  await page.getByRole('tab', { name: 'Changes' }).click();
  await app.button('Restore').click();
  await checkDialog('Restore', 'a.js');
  await check(page, 'Changes');

  await page.setViewportSize(PHONE);
  await page.getByRole('tab', { name: 'Conversation' }).click();
  await check(page, 'A phone');
  await app.button('Share').click();
  await expect(page.getByLabel('Session link')).toHaveValue(/#/);
  const link = await page.getByLabel('Session link').inputValue();
  await checkDialog('Share', 'Copy link');
  await page.goto(link);
  await expect(page.getByRole('tab', { name: 'Changes so far' })).toBeAttached();
  await expect(page.getByRole('heading', { name: 'Edit' })).toBeInViewport();
  await check(page, 'A replay');
});
