import type { Page } from '@playwright/test';
import type { SessionEvent } from '../src/session/events';
import { button, exportFiles, storedEvents } from './page';
import type { Files } from './tasks';

const POLL_MS = 1000;

export interface Attempt {
  readonly files: Files;
  /** The model's replies, those of sub-agents included. */
  readonly steps: number;
  /** As the endpoint counted them, or `null` if it did not. */
  readonly tokens: { readonly input: number; readonly output: number } | null;
  /** Why the turn ended, unless the model said that it was done. */
  readonly note: string;
}

export interface Terms {
  readonly apiKey: string;
  readonly minutes: number;
}

/** One turn in Full mode, with every question allowed. Throws if the model never replies. */
export async function attempt(page: Page, request: string, terms: Terms): Promise<Attempt> {
  if (terms.apiKey) {
    await button(page, 'Settings').click();
    await page.getByLabel('API key', { exact: true }).fill(terms.apiKey);
    await button(page, 'Save').click();
  }
  await page.getByRole('combobox', { name: 'Permission mode' }).selectOption({ label: 'Full' });
  await page.getByRole('textbox', { name: 'Message' }).fill(request);
  await button(page, 'Send').click();
  const transcript = page.getByRole('log', { name: 'Transcript' });
  const refusal = page.getByRole('alert').first();
  await transcript.getByRole('article', { name: 'You' }).or(refusal).first().waitFor();
  const isTimedOut = await seeThrough(page, Date.now() + terms.minutes * 60_000);

  const events = await storedEvents(page);
  const ending = events.findLast((event) => event.type === 'turn-ended');
  const note = isTimedOut ? `Stopped after ${terms.minutes} min.` : (ending?.message ?? '');
  const steps = events.filter(({ type }) => type === 'reply').length;
  if (steps === 0)
    throw new Error(`The model never replied. ${note || (await refusal.innerText())}`);
  return { files: await exportFiles(page), steps, tokens: tokensOf(events), note };
}

/** Waits for the turn to end, and gives whether it had to be stopped. */
async function seeThrough(page: Page, deadline: number): Promise<boolean> {
  const transcript = page.getByRole('log', { name: 'Transcript' });
  // A task has nobody to answer the model's questions.
  const skip = button(page.getByRole('region', { name: 'Questions' }), 'Skip');
  const allow = button(page.getByRole('region', { name: 'Permission required' }), 'Once').or(skip);
  let isTimedOut = false;
  while ((await transcript.getAttribute('aria-busy')) === 'true') {
    isTimedOut = Date.now() > deadline;
    // Either button can be absent or leave at any moment. The next round tries again.
    await (isTimedOut ? button(page, 'Stop') : allow)
      .click({ timeout: POLL_MS })
      .catch(() => undefined);
  }
  return isTimedOut;
}

function tokensOf(events: readonly SessionEvent[]): Attempt['tokens'] {
  const usages = events.flatMap((event) => ('usage' in event && event.usage ? [event.usage] : []));
  if (usages.length === 0) return null;
  const sum = (field: 'input' | 'output'): number =>
    usages.reduce((total, usage) => total + usage[field], 0);
  return { input: sum('input'), output: sum('output') };
}
