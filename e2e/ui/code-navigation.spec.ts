import { AxeBuilder } from '@axe-core/playwright';
import type { Page } from '@playwright/test';
import { expect, say, test } from '../support/app';
import { startRegistry } from '../support/registry';

const SLOW = { timeout: 60_000 };

const PROJECT = {
  'package.json': JSON.stringify({ dependencies: { shop: '1.0.0' } }),
  'src/shown.ts': 'import { price } from "shop";\nexport const text: string = price;\n',
  'tsconfig.json': JSON.stringify({ compilerOptions: { lib: ['es5'], types: [] } }),
  'src/cart.ts':
    "\ufeff// A cart\r\nexport class Cart {\r\n  /** The **price** of a {@link Cart}'s items. <img src=x>\r\n   * ```\r\n   * pay(cart)\r\n   * ```\r\n   */\r\n  total(): number {\r\n    return 1;\r\n  }\r\n}\r\n",
  'src/main.ts':
    'import { Cart } from "./cart";\nconst cart = new Cart();\nexport const label: string = cart.total();\n',
  'tools/report.py': 'from shop import tally\n\ndef report():\n    return tally()\n',
  'tools/shop.py': '# The <b>total</b>\ndef tally():\n    return 1\n',
};

function editorOf(page: Page) {
  const shown = page.locator('.layer:not([inert]) > .code-editor');
  return {
    text: shown.getByRole('textbox', { name: 'File contents' }),
    line: shown.locator('.cm-activeLine'),
    errors: shown.locator('.cm-lintRange-error'),
    async goTo(typed: string) {
      await page.keyboard.press('ControlOrMeta+p');
      await page.getByRole('combobox', { name: 'File or symbol' }).fill(typed);
      await page.keyboard.press('Enter');
      await expect(page.getByRole('dialog')).toBeHidden();
      await expect(this.text).toBeFocused();
    },
  };
}

async function expectAccessible(page: Page, part: string) {
  expect(
    (
      await new AxeBuilder({ page })
        .setLegacyMode()
        .options({ iframes: false })
        .include(part)
        .analyze()
    ).violations,
  ).toEqual([]);
}

test('finds text, files, symbols and references from the keyboard', async ({ app, page }) => {
  await app.open(PROJECT);
  const editor = editorOf(page);
  const search = page.getByRole('region', { name: 'Search' });
  const field = search.getByRole('searchbox');

  await page.keyboard.press('ControlOrMeta+Shift+f');
  await expect(field).toBeFocused();
  await field.fill('TOTAL');
  await expect(search.getByRole('status')).toHaveText('3 lines in 3 files');
  await search.getByRole('textbox', { name: 'Files to search' }).fill('*.py');
  await expect(search.getByRole('listitem')).toHaveText(['1# The <b>total</b>']);
  await expectAccessible(page, '.side-pane');
  await field.press('ArrowDown');
  await page.keyboard.press('Enter');
  await expect(editor.text).toBeFocused();
  await page.keyboard.type('sum');
  await expect(editor.line).toHaveText('# The <b>sum</b>');
  await expect(search).toContainText('Nothing found');

  await app.button('Regular expression').click();
  await field.fill('tally(');
  await expect(search.getByRole('alert')).toContainText('Unterminated group');
  await app.button('Rank by words').click();
  await field.fill('price of the itmes');
  await expect(search.getByRole('group').first()).toHaveAccessibleName('src/cart.ts');

  await editor.goTo('rprt:4:14');
  await expect(editor.line).toHaveText('    return tally()');
  await page.keyboard.press('F12');
  await expect(editor.line).toHaveText('def tally():');
  await page.keyboard.press('Shift+F12');
  const references = page.getByRole('region', { name: 'References' });
  await expect(references.getByRole('status')).toHaveText('3 references, matched by name');
  await editor.goTo('./tools/shop.py:1');
  await page.keyboard.press('Enter');
  await expect(references.getByRole('listitem').last()).toHaveText('3def tally():');

  await editor.goTo('#report');
  await expect(editor.line).toHaveText('def report():');
  await page.keyboard.press('ControlOrMeta+Shift+o');
  await expect(page.getByRole('dialog').getByRole('option')).toHaveText([/^report function/]);
  await expectAccessible(page, '.palette');
  await page.keyboard.press('Escape');
  await expect(editor.text).toBeFocused();
});

test('shows types and errors in the editor, and hands them to the agent @extended', async ({
  app,
  model,
  page,
}) => {
  test.slow();
  const registry = await startRegistry();
  await registry.publish(
    { name: 'shop', version: '1.0.0' },
    { 'index.d.ts': 'export const price: number;' },
  );
  await app.open(PROJECT, { config: { runtime: 'builtin', npmRegistry: registry.url } });
  const editor = editorOf(page);
  const problems = page.getByRole('region', { name: 'Problems' });

  await editor.goTo('main:1:23');
  await page.keyboard.press('F12');
  await expect(editor.text).toContainText('// A cart', SLOW);
  await editor.goTo('main');
  await expect(editor.errors).toHaveText('label', SLOW);
  await editor.text.getByText('total').hover();
  await expect(page.locator('.explanation')).toContainText(
    "Cart.total(): numberThe price of a Cart's items. <img src=x>",
  );
  await expect(page.locator('.explanation').getByRole('code')).toHaveText('pay(cart)');
  await page.getByRole('button', { name: 'Definition' }).click();
  await expect(editor.line).toHaveText('  total(): number {');
  await page.keyboard.press('Shift+F12');
  const references = page.getByRole('region', { name: 'References' });
  await expect(references.locator('mark')).toHaveText(['total', 'total']);

  await app.button('Show problems').click();
  await expect(problems.getByRole('status')).toContainText('1 error');
  await expectAccessible(page, '.side-pane');
  model.script(say('On it'));
  await problems.getByRole('button', { name: 'Ask the agent to fix it' }).click();
  await expect(app.transcript).toContainText('On it');
  await expect(app.transcript).toContainText("src/main.ts:3:14: TS2322: Type 'number' is not");

  await editor.goTo('main:3:42');
  await page.keyboard.type('.toFi');
  await expect(page.getByRole('option', { name: 'toFixed', selected: true })).toBeVisible();
  await page.getByRole('option', { name: 'toFixed' }).click();
  await page.keyboard.press('F12');
  await expect(editor.line).toContainText('toFixed(fractionDigits');
  await expect(editor.text).toHaveAttribute('aria-readonly', 'true');
  await editor.goTo('/project/src/main.ts(3,99)');
  await page.keyboard.press('ArrowLeft');
  await page.keyboard.type('()');
  await expect(editor.line).toHaveText('export const label: string = cart.total().toFixed();');
  await expect(editor.errors).toHaveCount(0);
  await expect(problems).toContainText('No problems');

  // Packages are outside the tree, so removing them changes no file.
  await editor.goTo('shown');
  await app.button('New terminal').click();
  const terminal = page.getByRole('tabpanel', { name: 'Terminal 1' });
  async function enter(line: string) {
    await expect(terminal).toHaveText(/\$\s*$/, { useInnerText: true });
    await page.keyboard.type(`${line}\n`);
  }
  await enter('npm install');
  await expect(editor.errors).toHaveText('text', SLOW);
  await expect(problems.getByRole('status')).toContainText('1 error');
  await enter('rm -r node_modules');
  await expect(editor.errors).toHaveCount(0);
  await expect(problems).toContainText('Dependencies are not installed (shop)');
  registry.close();
});
