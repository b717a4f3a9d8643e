import { wrap, type Remote } from 'comlink';
import { messageOf } from '../base/errors';
import { onAbort } from '../base/waiting';
import type { Inspector } from './inspector/main';
import { inspectorEvent, text, type InspectorEvent } from './messages';

/** A page that spins or crashes sends no event, so it is pinged. Beats are counted, not timed. */
const HEARTBEAT_MS = 500;
const MISSED_UNTIL_UNRESPONSIVE = 6;
const MISSED_UNTIL_GIVEN_UP = 20;

const GIVEN_UP =
  'The page does not answer: a script is in an endless loop, or it has crashed. Navigate to load it afresh.';

export type Question = (inspector: Remote<Inspector>) => Promise<unknown>;

export interface ConnectionListener {
  onEvent(event: InspectorEvent): void;
  onResponsive(isResponsive: boolean): void;
}

/** The line to one document's inspector. */
export class Connection {
  private readonly inspector: Remote<Inspector>;
  private readonly closed = new AbortController();
  private readonly impatient = new Set<(error: Error) => void>();
  private missed = 0;

  constructor(
    calls: MessagePort,
    events: MessagePort,
    private readonly listener: ConnectionListener,
  ) {
    this.inspector = wrap<Inspector>(calls);
    events.onmessage = ({ data }) => {
      const event = inspectorEvent.safeParse(data).data;
      if (event) listener.onEvent(event);
    };
    const heartbeat = setInterval(() => void this.beat(), HEARTBEAT_MS);
    onAbort(this.closed.signal, () => {
      clearInterval(heartbeat);
      calls.close();
      events.close();
    });
  }

  /**
   * Gives the answer, unchecked, or `undefined` if the document has gone by then.
   * @param isSlow Whether the answer may itself keep the page busy for long.
   */
  ask(question: Question, isSlow = false): Promise<unknown> {
    return new Promise((resolve, reject) => {
      const forget = onAbort(this.closed.signal, () => resolve(undefined));
      if (!isSlow) this.impatient.add(reject);
      void question(this.inspector)
        .then(resolve, (error: unknown) => reject(new Error(text.parse(messageOf(error)))))
        .finally(() => {
          forget();
          this.impatient.delete(reject);
        });
    });
  }

  close(): void {
    this.closed.abort();
  }

  private async beat(): Promise<void> {
    this.missed++;
    if (this.missed === MISSED_UNTIL_UNRESPONSIVE) this.listener.onResponsive(false);
    if (this.missed >= MISSED_UNTIL_GIVEN_UP)
      for (const reject of this.impatient) reject(new Error(GIVEN_UP));
    if (this.missed > 1) return;
    await this.inspector.ping().catch(() => undefined);
    if (this.missed >= MISSED_UNTIL_UNRESPONSIVE) this.listener.onResponsive(true);
    this.missed = 0;
  }
}
