// Takes the agent's actions in the preview. Each waits for the page, before and after.
import type { z } from 'zod';
import { Queue } from '../base/queue';
import { unlessAborted, within } from '../base/waiting';
import { formatAddress } from './address';
import type { Browser, BrowserAction, BrowserReport } from './browser';
import type { Question } from './connection';
import { screenshot, treeLines } from './messages';
import type { Preview } from './preview';
import type { ConsoleEntry, PreviewState } from './state';

/** A dev server in a browser can take this long to start, and as long again to serve its first page. */
const START_MS = 60_000;
/** For requests to be answered. A page that polls never comes to rest. */
const REST_MS = 3000;
/** For a dev server to notice a change to a file. */
const NOTICE_MS = 600;
const WAIT_MS = 15_000;
const SCREENSHOT_MS = 60_000;

export function browserOn(preview: Preview): Browser {
  const queue = new Queue();
  let reported: readonly ConsoleEntry[] = [];

  async function act(action: BrowserAction, signal: AbortSignal): Promise<BrowserReport> {
    signal.throwIfAborted();
    if (action.action === 'locate') {
      const found = preview.addressOf(action.url);
      const hasNetwork = !preview.confines(found);
      return { address: formatAddress(found), hasNetwork, buildError: null, messages: [] };
    }
    const { activeElement: typedIn } = document;
    const wasTyping = typedIn?.matches('input, textarea, [contenteditable]');
    const seen = await new Driver(preview, signal).act(action).finally(() => {
      // The page takes the focus when one of its fields does.
      const isTaken = preview.box.contains(document.activeElement);
      if (wasTyping && isTaken && typedIn instanceof HTMLElement) typedIn.focus();
    });
    const { address, buildError, entries } = preview.state;
    const isNews = (entry: ConsoleEntry): boolean =>
      entry.level !== 'log' && !reported.includes(entry);
    const messages = entries.filter((entry) => action.action === 'console' || isNews(entry));
    reported = entries;
    const lines = messages.map((entry) => lineOf(entry, preview.changedAt));
    const shown = address ? formatAddress(address) : '';
    return { ...seen, address: shown, buildError, messages: lines };
  }

  return (action, signal) => queue.run(() => act(action, signal));
}

/** A hot update keeps the console, so an error in it may have been mended since. */
function lineOf({ level, text, count, time }: ConsoleEntry, changedAt: number): string {
  const facts = [level, count > 1 && `${count} times`, time < changedAt && 'before the last edit'];
  return `[${facts.filter(Boolean).join(', ')}] ${text}`;
}

type PageAction = Exclude<BrowserAction, { action: 'locate' }>;

class Driver {
  constructor(
    private readonly preview: Preview,
    private readonly signal: AbortSignal,
  ) {}

  async act(action: PageAction): Promise<Pick<BrowserReport, 'tree' | 'screenshot'>> {
    await this.letChangesArrive();
    if (action.action === 'navigate') await this.navigate(action.url);
    // What a page logged before it hung is the best clue to why it did.
    if (action.action === 'console' && this.preview.state.status === 'unresponsive') return {};
    await this.settle();

    switch (action.action) {
      case 'navigate':
        return this.read();
      case 'read':
        return this.read(action.element);
      case 'console':
        return {};
      case 'click':
        return this.perform((page) => page.click(action.element));
      case 'type':
        return this.perform((page) => page.type(action.element, action.text));
      case 'press':
        return this.perform((page) => page.press(action.text, action.element));
      case 'wait':
        await this.waitFor(action.text);
        return this.read();
      case 'screenshot': {
        const question: Question = (page) => page.screenshot(action.element, action.isFullPage);
        const taking = this.answer(question, screenshot, true);
        return {
          screenshot: await within(SCREENSHOT_MS, taking, 'The page was not drawn in time.'),
        };
      }
    }
  }

  private async letChangesArrive(): Promise<void> {
    const delayMs = this.preview.changedAt + NOTICE_MS - performance.now();
    if (delayMs > 0) await new Promise((resolve) => setTimeout(resolve, delayMs));
  }

  private async navigate(url: string): Promise<void> {
    const address = this.preview.addressOf(url);
    this.preview.open(address);
    this.preview.summons.emit();
    // A server may open its port for a moment only, to see whether it is free.
    await this.until(({ status }) => status !== 'offline' && status !== 'loading', START_MS);
  }

  private async perform(question: Question): Promise<Pick<BrowserReport, 'tree'>> {
    await this.ask(question);
    await this.settle();
    return this.read();
  }

  private async read(element?: string): Promise<Pick<BrowserReport, 'tree'>> {
    return { tree: await this.answer((page) => page.read(element), treeLines) };
  }

  private async waitFor(text: string): Promise<void> {
    const deadline = performance.now() + WAIT_MS;
    while ((await this.ask((page) => page.shows(text))) !== true) {
      if (performance.now() > deadline)
        throw new Error(
          `The page did not show that text within ${WAIT_MS / 1000} s. Read it and the console.`,
        );
      await this.settle();
    }
  }

  /** Waits until the page has loaded, has its answers and has stopped changing. */
  private async settle(): Promise<void> {
    await this.loaded();
    const deadline = performance.now() + REST_MS;
    const isAtRest = ({ status, isFetching }: PreviewState): boolean =>
      status !== 'loading' && !isFetching;
    do {
      await this.until(isAtRest, deadline - performance.now());
      await this.ask((page) => page.settle());
    } while (!isAtRest(this.preview.state) && performance.now() < deadline);
    await this.loaded();
  }

  private async loaded(): Promise<void> {
    await this.until(({ status }) => status !== 'loading', START_MS);
    const { address, status, failure, ports } = this.preview.state;
    if (!address) throw new Error('No page is open. Navigate to one first.');
    if (status === 'failed') throw new Error(`The preview failed. ${failure}`);
    if (status === 'loading')
      throw new Error(`${formatAddress(address)} has not finished loading.`);
    if (status !== 'offline') return;
    const open = ports.length > 0 ? `Open ports: ${ports.join(', ')}.` : 'No port is open.';
    throw new Error(`Nothing listens on port ${address.port}. ${open} See the server's log.`);
  }

  /** Asks once more if the document gave way to another meanwhile. */
  private async answer<T>(question: Question, schema: z.ZodType<T>, isSlow = false): Promise<T> {
    let given = await this.ask(question, isSlow);
    if (given === undefined) {
      await this.settle();
      given = await this.ask(question, isSlow);
    }
    const parsed = schema.safeParse(given);
    if (parsed.success) return parsed.data;
    throw new Error('The page gave no usable answer. It may be reloading itself.');
  }

  private ask(question: Question, isSlow = false): Promise<unknown> {
    this.signal.throwIfAborted();
    const asking = this.preview.visit?.connection?.ask(question, isSlow);
    return unlessAborted(Promise.resolve(asking), this.signal);
  }

  /** Resolves once the condition holds, or the time is up. */
  private until(holds: (state: PreviewState) => boolean, ms: number): Promise<void> {
    const waiting = new Promise<void>((resolve) => {
      const end = (): void => {
        clearTimeout(timer);
        unsubscribe();
        resolve();
      };
      const check = (): void => {
        if (holds(this.preview.state)) end();
      };
      const timer = setTimeout(end, ms);
      const unsubscribe = this.preview.subscribe(check);
      check();
    });
    return unlessAborted(waiting, this.signal);
  }
}
