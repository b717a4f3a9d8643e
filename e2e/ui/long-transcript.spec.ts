import { expect, say, test } from '../support/app';
import { storeLongConversation } from '../support/long-conversation';

test('a long transcript draws its end, and the rest on scrolling back or on a search @extended', async ({
  app,
  page,
}) => {
  await app.open({ 'a.txt': 'a' });
  await storeLongConversation(page, 40);
  await page.reload();
  const requests = app.transcript.getByRole('article', { name: 'You' });
  const request = (number: number) => requests.filter({ hasText: `Request ${number}.` });
  const lastAnswer = app.transcript.getByText('export const part = 40;').last();
  await expect(app.transcript.getByRole('button', { name: 'Copy code' })).toHaveCount(20);
  await expect(lastAnswer).toBeInViewport();
  await expect(requests).toHaveCount(20);

  // What is in view stays where it is as earlier entries arrive above it.
  await app.transcript.hover();
  await page.mouse.wheel(0, -100_000);
  await expect(request(20)).toBeAttached();
  await expect(request(21)).toBeInViewport();
  await expect(request(1)).not.toBeAttached();

  await app.button('Jump to the end').click();
  await expect(lastAnswer).toBeInViewport();
  await app.send('Request 41.', say('Answer 41.'));
  await expect(app.transcript.getByText('Answer 41.')).toBeInViewport();
  await app.idle();
  await expect(request(21)).not.toBeAttached();

  await page.keyboard.press('ControlOrMeta+Shift+h');
  await page.getByRole('dialog').getByRole('combobox').pressSequentially('Request 3');
  await page
    .getByRole('option', { name: /Request 3\./ })
    .first()
    .click();
  await expect(request(3)).toBeFocused();
  await expect(request(3)).toBeInViewport();
});
