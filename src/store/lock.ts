import { z } from 'zod';
import type { Database, FencedDatabase } from './database';

/** Long enough for the page that a reload replaced to let go. A living holder answers sooner. */
const WAIT_MS = 3000;

/** Over plain HTTP there are no Web Locks. A project that no tab speaks up for in this time is free. */
const SILENCE_MS = 400;

const READ_ONLY =
  'This project is open in another tab, so it is read-only here. Choose Take over to work on it in this one.';

/** What the tabs on one project tell each other. */
type Word = 'who holds it?' | 'held' | 'written' | 'taken';

/**
 * Makes one tab a project's only writer, since two would overwrite each other. Every other tab
 * waits in line, and can read meanwhile.
 */
export class ProjectLock {
  isHeld = false;
  /**
   * Writes only during the tenure in which it was taken from here. What was loaded during another
   * tenure is out of date, and so can never be written back.
   */
  database: Database;
  /** Called when this tab gains or loses the project, other than by `request` or `takeOver`. */
  onHandover?: () => void;
  /** Called when the tab that holds the project has changed it. */
  onWritten?: () => void;
  private readonly tabs: BroadcastChannel;
  /** Withdraws this tab's request, or releases what that gained. */
  private claim = new AbortController();

  constructor(
    private readonly store: FencedDatabase,
    readonly projectId: string,
  ) {
    this.database = this.readOnly();
    this.tabs = new BroadcastChannel(this.name);
    this.tabs.addEventListener('message', ({ data }: MessageEvent<Word>) => {
      if (data === 'who holds it?' && this.isHeld) this.say('held');
      if (data === 'written') this.onWritten?.();
      if (data === 'taken' && this.isHeld) {
        this.endTenure();
        this.onHandover?.();
      }
    });
  }

  /** Resolves once this tab holds the project, or knows that another does. */
  async request(): Promise<void> {
    if (!('locks' in navigator)) {
      if (!(await this.isHeldElsewhere(SILENCE_MS))) await this.takeOver();
      return;
    }
    let isLate = false;
    const isGranted = this.acquire('wait').then(() => isLate && this.onHandover?.());
    await Promise.race([isGranted, this.isHeldElsewhere(WAIT_MS)]);
    isLate = true;
  }

  /** Works even if the holder is frozen: whatever it writes from now on is refused. */
  takeOver(): Promise<void> {
    if ('locks' in navigator) return this.acquire('steal');
    this.say('taken');
    return this.beginTenure('steal', this.newClaim());
  }

  release(): void {
    this.endTenure();
    this.tabs.close();
  }

  private get name(): string {
    return `sandlark/${this.projectId}`;
  }

  private say(word: Word): void {
    this.tabs.postMessage(word);
  }

  private isHeldElsewhere(patienceMs: number): Promise<boolean> {
    this.say('who holds it?');
    return new Promise((resolve) => {
      setTimeout(resolve, patienceMs, false);
      this.tabs.addEventListener('message', ({ data }: MessageEvent<Word>) => {
        if (data === 'held') resolve(true);
      });
    });
  }

  private newClaim(): AbortSignal {
    this.endTenure();
    return (this.claim = new AbortController()).signal;
  }

  private endTenure(): void {
    this.claim.abort();
    this.isHeld = false;
    this.database = this.readOnly();
  }

  /** Never resolves if the request is withdrawn first. */
  private acquire(how: 'wait' | 'steal'): Promise<void> {
    const signal = this.newClaim();
    const withdrawn = new Promise((resolve) => signal.addEventListener('abort', resolve));
    return new Promise((resolve, reject) => {
      const hold = async (): Promise<void> => {
        await this.beginTenure(how, signal).then(resolve, reject);
        await withdrawn;
      };
      navigator.locks
        .request(this.name, how === 'steal' ? { steal: true } : { signal }, hold)
        .catch(() => {
          if (signal.aborted) return;
          // It was stolen. This tab gets back in line.
          const handOver = (): void => this.onHandover?.();
          this.acquire('wait').then(handOver, handOver);
          handOver();
        });
    });
  }

  private async beginTenure(how: 'wait' | 'steal', tenure: AbortSignal): Promise<void> {
    const key = `takeover/${this.projectId}/last`;
    // With no room for it, the old holder has none to write in either.
    if (how === 'steal') await this.store.put([[key, crypto.randomUUID()]]).catch(() => undefined);
    const takeover = z
      .string()
      .optional()
      .parse(await this.store.get(key));
    if (tenure.aborted) return;
    const put: Database['put'] = async (...change) => {
      if (tenure.aborted || !(await this.store.putIf([key, takeover], ...change))) {
        throw new Error(READ_ONLY);
      }
      if (this.isHeld) this.say('written');
    };
    this.database = { ...this.store, put };
    this.isHeld = true;
  }

  private readOnly(): Database {
    return { ...this.store, put: () => Promise.reject(new Error(READ_ONLY)) };
  }
}
