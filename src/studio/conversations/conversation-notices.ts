import { AT_REST } from '../../protocol/conversation-state';
import type { ConversationState, Notice } from '../../protocol/protocol';
import { Notices } from '../notices';

/** As much of a running command's output as is shown on coming back to it. */
const KEPT_OUTPUT = 100_000;

/** One conversation's line to the page. It keeps what the page would miss while it shows another. */
export class ConversationNotices {
  readonly notices = new Notices((notice) => this.receive(notice));
  state: ConversationState = AT_REST;
  private isShown = false;
  private readonly outputs = new Map<string, string>();

  constructor(
    private readonly page: Notices,
    private readonly onState: () => void,
  ) {}

  show(): void {
    this.isShown = true;
    this.page.state(this.state);
    for (const [callId, text] of this.outputs) this.page.send({ type: 'output', callId, text });
  }

  hide(): void {
    this.isShown = false;
  }

  private receive(notice: Notice): void {
    if (this.isShown || notice.type === 'problem') this.page.send(notice);
    if (notice.type === 'state') {
      this.state = { ...this.state, ...notice.state };
      this.onState();
    } else if (notice.type === 'output') {
      const text = (this.outputs.get(notice.callId) ?? '') + notice.text;
      this.outputs.set(notice.callId, text.slice(-KEPT_OUTPUT));
    } else if (notice.type === 'event' && notice.event.type === 'tool-result') {
      this.outputs.delete(notice.event.callId);
    }
  }
}
