// The vendor's real client in the built page, with a host that serves a page and never boots.
import { expect, test } from './support/app';

test('a slow boot shows progress, can be left at once, and is not waited for again @extended', async ({
  app,
  page,
}) => {
  const frames: string[] = [];
  await page.route('https://stackblitz.com/**', (route) => {
    if (route.request().isNavigationRequest()) frames.push(route.request().url());
    return route.fulfill({ headers: { 'Cross-Origin-Resource-Policy': 'cross-origin' }, body: '' });
  });
  await app.open({ 'a.js': '' }, { config: { webContainerClientId: 'wc_id&x=1' } });
  const status = page.getByRole('status', { name: 'Runtime' });
  await expect(status).toContainText('Booting WebContainer');
  await expect.poll(() => frames).toHaveLength(1);
  expect(new URL(frames[0]).searchParams.get('client_id')).toBe('wc_id&x=1');

  await app.button('Use the built-in runtime').click();
  await expect(status).toHaveText('Built-in runtime You switched from WebContainer.');
  await expect(app.button('Use the built-in runtime')).toBeHidden();
  await page.reload();
  await expect(status).toContainText(/^Built-in runtime Earlier: You switched/);
  expect(frames).toHaveLength(1);

  await page.clock.setSystemTime(Date.now() + 8 * 24 * 60 * 60 * 1000);
  await page.reload();
  await expect(status).toContainText('Booting WebContainer');
});
