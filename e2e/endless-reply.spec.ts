import { expect, test } from './support/app';
import { listen } from './support/loopback';
import { framed } from './support/model-server';

/** A model that says the same thing as fast as it is read, `times` over, and then never ends. */
function repeating(content: string, times = Infinity) {
  return listen((request, response) => {
    response.setHeader('access-control-allow-origin', '*');
    response.setHeader('access-control-allow-headers', '*');
    if (request.method !== 'POST') return void response.end();
    response.setHeader('content-type', 'text/event-stream');
    const event = framed({ choices: [{ delta: { content } }] });
    (function more(left) {
      if (left > 0) response.write(event, (error) => error || setImmediate(more, left - 1));
    })(times);
  });
}

for (const [shape, content] of Object.entries({
  paragraph: 'and *again* [and ',
  list: '- again\n',
  table: '| a | b |\n|---|---|\n',
  'run of paragraphs': 'And **again**.\n\n',
})) {
  test(`an endless ${shape} is cut off, and the page goes on @extended`, async ({ app, page }) => {
    const model = await repeating(content.repeat(50));
    await app.open({ a: '' }, { config: { model: { baseUrl: model.origin, name: 'loop' } } });
    await app.send('Go');
    await expect(page.getByRole('alert')).toContainText('had no end', { timeout: 60_000 });
    await app.idle();
    await app.message.pressSequentially('Still here');
    await expect(app.message).toHaveValue('Still here');
    model.close();
  });
}

test('Stop ends a reply that is already very long @extended', async ({ app }) => {
  const model = await repeating('and *again* [and '.repeat(50), 600);
  await app.open({ a: '' }, { config: { model: { baseUrl: model.origin, name: 'loop' } } });
  await app.send('Go');
  const length = () => app.transcript.evaluate(({ textContent }) => textContent.length);
  await expect.poll(length, { timeout: 60_000 }).toBeGreaterThan(200_000);
  await app.button('Stop').click();
  await app.idle();
  await expect(app.transcript.getByText('Stopped')).toBeVisible();
  model.close();
});
