import type { Page } from '@playwright/test';
import { call, expect, say, test } from './support/app';

const FILES = {
  'src/cart.js': 'export const total = 1;\nexport const tax = 2;\n',
  'src/checkout.js': 'export {};\n',
  'docs/read me.md': 'Spaces in a name.\n',
  '.env': 'TOKEN=hunter2\n',
  '.claude/skills/release/SKILL.md':
    '---\nname: release\ndescription: Cut a release\n---\nBump the version first.\n',
};

const lastMessage = (model) => model.requests.at(-1).messages.at(-1).content;

/** Pastes or drops a noisy picture, which is as hard to compress as a photo. */
function giveImage(page: Page, width: number, height: number, how = 'paste') {
  return page.getByRole('textbox', { name: 'Message' }).evaluate(
    async (box, { width, height, how }) => {
      const canvas = new OffscreenCanvas(width, height);
      const noise = new ImageData(width, height);
      noise.data.forEach((_, at) => (noise.data[at] = at % 4 === 3 ? 255 : Math.random() * 256));
      canvas.getContext('2d').putImageData(noise, 0, 0);
      const data = new DataTransfer();
      const blob = await canvas.convertToBlob();
      data.items.add(new File([blob], 'image.png', { type: blob.type }));
      const init = { clipboardData: data, dataTransfer: data, bubbles: true, cancelable: true };
      box.dispatchEvent(how === 'drop' ? new DragEvent(how, init) : new ClipboardEvent(how, init));
    },
    { width, height, how },
  );
}

/** How many images each stored draft has. */
function keptImages(page: Page) {
  return page.evaluate(async () => {
    const result = (request) =>
      new Promise((done) => (request.onsuccess = () => done(request.result)));
    const database = await result(indexedDB.open('sandlark-drafts'));
    const drafts = await result(database.transaction('images').objectStore('images').getAll());
    return drafts.map(({ images }) => images.length);
  });
}

test('a message carries mentioned files, a skill and images, but nothing that a rule guards @extended', async ({
  app,
  page,
  model,
}) => {
  await app.open(FILES, { config: { rules: [{ effect: 'deny', path: '.env' }] } });
  const option = (name: RegExp) => page.getByRole('listbox').getByRole('option', { name });

  await app.message.pressSequentially('/rele');
  await expect(page.getByRole('listbox').getByRole('option')).toHaveText(['/releaseCut a release']);
  await app.message.press('Tab');
  await app.message.pressSequentially('with @read');
  await option(/read me\.md/).click();
  await app.message.pressSequentially('and @.env, then @src/c');
  await expect(option(/checkout/)).toBeVisible();
  await app.message.pressSequentially('art.js:2');
  await expect(app.message).toHaveValue(
    '/release with @"docs/read me.md" and @.env, then @src/cart.js:2',
  );

  await giveImage(page, 3136, 400);
  await giveImage(page, 20, 20);
  await giveImage(page, 40, 30, 'drop');
  await expect(app.button('Remove image 3')).toBeVisible();
  const widths = () =>
    page
      .getByRole('img', { name: /^Image/ })
      .evaluateAll((all: HTMLImageElement[]) => all.map((image) => image.naturalWidth));
  await app.button('Remove image 2').click();
  await expect.poll(() => keptImages(page)).toEqual([2]);
  await page.reload();
  await expect.poll(widths).toEqual([1568, 40]);

  model.script(say('Seen.'));
  await app.button('Send').click();
  await expect(app.transcript).toContainText('Seen.');
  const parts = lastMessage(model);
  const { text } = parts.find(({ type }) => type === 'text');
  expect(text).toContain('Bump the version first.');
  expect(text).toContain('Spaces in a name.');
  expect(text).toContain('<file name="src/cart.js">\n2\texport const tax = 2;\n</file>');
  expect(text).toContain('because of a rule (deny path .env)');
  expect(JSON.stringify(model.requests)).not.toContain('hunter2');
  const types = parts.flatMap(({ image_url }) => image_url?.url.split(';')[0] ?? []);
  expect(types).toEqual(['data:image/jpeg', 'data:image/png']);

  await page.reload();
  await expect(app.transcript.getByRole('button', { name: '.env not sent' })).toBeVisible();
  await expect.poll(widths).toEqual([1568, 40]);
  expect(await keptImages(page)).toEqual([]);

  const picker = page.waitForEvent('filechooser');
  await app.button('Attach an image').click();
  await (
    await picker
  ).setFiles({ name: 'cut.png', mimeType: 'image/png', buffer: Buffer.from('\x89PNG') });
  await expect(page.getByRole('alert')).toContainText('cut.png could not be read as an image');
});

test('commands run in the page, and a rewrite stays editable @extended', async ({
  app,
  page,
  model,
}) => {
  await app.open(FILES);
  const enter = async (text: string) => {
    await app.message.fill(text);
    await app.message.press('Enter');
  };

  await enter('/qqq');
  await expect(page.getByRole('alert')).toContainText('no command or skill named /qqq');
  await expect(app.message).toHaveValue('/qqq');
  await enter('/help');
  await expect(page.getByRole('option', { name: /\/review/ })).toBeVisible();
  await expect(page.getByRole('alert')).toBeHidden();
  await enter('/dry-run');
  await expect(page.getByRole('switch', { name: 'Dry run' })).toBeChecked();
  await enter('/dry-run');
  await expect(page.getByRole('switch', { name: 'Dry run' })).not.toBeChecked();

  model.script(say('# Tax\n1. Change it.'));
  await enter('/plan add tax');
  await expect(app.transcript).toContainText('Change it.');
  await app.idle();
  expect(lastMessage(model)).toMatch(/<\/briefing>\n\nadd tax$/);
  expect(model.requests[0].messages[0].content).toContain('Plan mode');
  await enter('/new');
  await expect(app.transcript).not.toContainText('Change it.');

  await app.message.fill('fix it');
  model.script({ text: '<critique>', finish: 'hang' });
  await app.button('Optimize prompt').click();
  await expect.poll(() => model.hanging).not.toBeNull();
  await app.button('Cancel').click();
  await expect(app.message).toBeEditable();
  await expect(app.message).toHaveValue('fix it');

  const rewrite = 'Fix [the symptom] in @src/cart.js, and add a test that fails without the fix.';
  const optimized = say(
    `<critique>It names neither the fault nor the file.</critique>\n<rewrite>${rewrite}</rewrite>`,
  );
  model.script(optimized);
  await app.button('Optimize prompt').click();
  await expect(app.message).toHaveValue(rewrite);
  await expect(app.message).toBeEditable();
  await expect(page.getByRole('status', { name: 'Critique' })).toContainText('names neither');
  await app.button('Undo').click();
  await expect(app.message).toHaveValue('fix it');

  await app.send(
    '/api gives a 404',
    call('optimize_prompt', { prompt: 'fix it' }),
    optimized,
    say('There.'),
  );
  await expect(app.transcript).toContainText('There.');
  expect(model.results()).toEqual([
    `Critique: It names neither the fault nor the file.\n\nRewrite: ${rewrite}`,
  ]);
});

test('messages typed during a turn wait in their conversation, and Stop holds them @extended', async ({
  app,
  page,
  model,
}) => {
  await app.open(FILES);
  const queued = page.getByRole('list', { name: 'Queue' }).getByRole('listitem');
  const enqueue = async (text: string) => {
    await app.message.fill(text);
    await app.message.press('Alt+Enter');
    await expect(queued.last()).toContainText(text);
  };

  await app.send(
    'Raise the total',
    call('write_file', { path: 'src/cart.js', content: 'total = 9' }),
  );
  await expect(app.card).toBeVisible();
  await enqueue('Now explain @src/cart.js');
  await enqueue('Never mind this');
  await enqueue('And this has a typo');
  await queued.nth(1).getByRole('button', { name: 'Remove' }).click();
  await expect(queued).toHaveCount(2);
  await queued.nth(1).getByRole('button', { name: 'Edit' }).click();
  await expect(app.message).toHaveValue('And this has a typo');
  await enqueue('Last one');

  await app.button('New conversation').click();
  await expect(queued).toHaveCount(0);
  await app.button('Conversations').click();
  await page.getByRole('menuitem', { name: /Raise the total/ }).click();
  await expect(queued).toHaveCount(2);

  model.script(say('Raised.'), { text: 'Explaining', finish: 'hang' });
  await app.answer('Once');
  await expect(app.transcript).toContainText('Explaining');
  expect(lastMessage(model)).toContain('total = 9');

  await app.button('Stop').click();
  await app.idle();
  await expect(queued).toHaveText(['HeldLast one']);
  expect(model.requests).toHaveLength(3);
  model.script(say('All done.'));
  await app.button('Run now').click();
  await expect(app.transcript).toContainText('All done.');
  expect(lastMessage(model)).toBe('Last one');
  await expect(queued).toHaveCount(0);
});
