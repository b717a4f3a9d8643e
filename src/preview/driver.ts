// Takes the agent's actions in the preview. Each waits for the page, before and after.
import type { z } from 'zod';
import { Queue } from '../base/queue';
import { unlessAborted, within } from '../base/waiting';
import { formatAddress } from './address';
import type { Browser, BrowserAction, BrowserReport } from './browser';
import type { Question } from './connection';
import { screenshot, text, treeLines } from './messages';
import type { Preview } from './preview';
import type { ConsoleEntry, PreviewState } from './state';

/** A dev server in a browser can take this long to serve its first page. */
const START_MS = 60_000;
/** For a port to open, before the agent looks again at whether anything is still starting. */
const PORT_MS = 500;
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

type Seen = Pick<BrowserReport, 'tree' | 'screenshot' | 'value' | 'isOffline'>;
type PageAction = Exclude<BrowserAction, { action: 'locate' }>;

class Driver {
  constructor(
    private readonly preview: Preview,
    private readonly signal: AbortSignal,
  ) {}

  async act(action: PageAction): Promise<Seen> {
    await this.letChangesArrive();
    if (action.action === 'navigate') {
      await this.navigate(action.url, action.isExpected ? PORT_MS : 0);
      if (action.isExpected && this.preview.state.status === 'offline') return { isOffline: true };
    }
    if (action.action === 'resize') {
      this.preview.resize(action.viewport);
      if (!this.preview.state.address) return {};
    }
    // What a page logged before it hung is the best clue to why it did.
    if (action.action === 'console' && this.preview.state.status === 'unresponsive') return {};
    await this.settle();

    switch (action.action) {
      case 'navigate':
      case 'resize':
        return this.read();
      case 'read':
        return this.read(action.element);
      case 'console':
        return {};
      case 'click':
        return this.perform((page) => page.click(action.element));
      case 'hover':
        return this.perform((page) => page.hover(action.element));
      case 'type':
        return this.type(action.element, action.text);
      case 'evaluate':
        return this.evaluate(action.text, action.element);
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

  private async navigate(url: string, portMs: number): Promise<void> {
    const address = this.preview.addressOf(url);
    this.preview.open(address);
    this.preview.summons.emit();
    await this.until(({ status }) => status !== 'offline', portMs);
    // It is offline again if a server has opened its port only to see whether it is free.
    await this.until(({ status }) => status !== 'loading', START_MS);
  }

  private async type(element: string, typed: string): Promise<Seen> {
    await this.ask((page) => page.type(element, typed));
    // A page may take a moment to put back what its field held.
    await this.settle();
    await this.ask((page) => page.checkTyped());
    return this.read();
  }

  /** A script may have effects, so unlike a question it is never sent twice. */
  private async evaluate(script: string, element?: string): Promise<Seen> {
    const running = this.ask((page) => page.evaluate(script, element));
    const late = `The script gave no value within ${WAIT_MS / 1000} s.`;
    const value = text.safeParse(await within(WAIT_MS, running, late)).data;
    await this.settle();
    return { value: value ?? 'None: another page was loaded first.' };
  }

  private async perform(question: Question): Promise<Pick<BrowserReport, 'tree'>> {
    await this.ask(question);
    await this.settle();
    return this.read();
  }

  private async read(element?: string): Promise<Pick<BrowserReport, 'tree'>> {
    return { tree: await this.answer((page) => page.read(element), treeLines) };
  }

  private async waitFor(wanted: string): Promise<void> {
    const deadline = performance.now() + WAIT_MS;
    while ((await this.ask((page) => page.shows(wanted))) !== true) {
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
    throw new Error(
      `Nothing listens on port ${address.port}. ${open} Start the server, or see its log.`,
    );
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
