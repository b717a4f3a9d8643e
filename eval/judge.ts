import { errors, type Page } from '@playwright/test';
import { button, exportFiles } from './page';
import type { Task } from './tasks';

/** Far more than any task's tests need. Past it, the code is taken to hang. */
const TIMEOUT_MS = 60_000;

/** Runs the task's tests in the page's terminal, so that a model's code never runs on this machine. */
export async function passes(page: Page, { check }: Task): Promise<boolean> {
  const report = `0-${crypto.randomUUID()}.tap`;
  await button(page, 'New terminal').click();
  await page
    .getByRole('tabpanel', { name: 'Terminal 1' })
    .getByText('$', { exact: true })
    .waitFor();
  await page.keyboard.type(`(${check.line}) > /tmp/tap; cp /tmp/tap ${report}\n`);
  try {
    await page.getByRole('treeitem', { name: report }).waitFor({ timeout: TIMEOUT_MS });
  } catch (error) {
    if (error instanceof errors.TimeoutError) return false;
    throw error;
  }
  // An exit code would not do: code that exits with 0 before any test runs has passed none.
  const output = new TextDecoder().decode((await exportFiles(page))[report]);
  return check.success.test(output);
}
