import type { SessionEvent } from '../session/events';
import type { LiveState, Notice, PartialReply } from '../protocol/protocol';
import { lengthOf } from '../agent/models/model';
import { withoutMiddle } from '../agent/pipeline/bounds';

/** Streams reach the page in batches, at about the rate at which it can draw them. */
const BATCH_MS = 30;
/** A reply is sent whole each time, and the page takes longer over a long one, so that is sent less often. */
const REPLY_CHARACTERS_PER_MS = 300;
const MAX_BATCH_LENGTH = 50_000;

/** Tells the page what happens, in order, without flooding it. */
export class Notices {
  private pendingState: Partial<LiveState> | null = null;
  private subagentReplies: LiveState['subagentReplies'] = {};
  private runningCallId: string | undefined;
  private pendingOutput: { readonly callId: string; text: string } | null = null;
  private timer: ReturnType<typeof setTimeout> | undefined;

  constructor(private readonly post: (notice: Notice) => void) {}

  send(notice: Notice): void {
    this.flush();
    this.post(notice);
  }

  state(state: Partial<LiveState>): void {
    if (state.running) this.runningCallId = state.running.callId;
    this.send({ type: 'state', state });
  }

  event(event: SessionEvent): void {
    this.send({ type: 'event', event });
    if (event.type === 'reply' || event.type === 'subagent-ended') {
      this.state(this.withReply(null, event.agent));
    }
    if (event.type === 'tool-result' && event.callId === this.runningCallId) {
      this.state({ running: null });
    }
  }

  /** @param agent The sub-agent that is replying, if not the main agent. */
  reply(reply: PartialReply, agent?: string): void {
    this.pendingState = { ...this.pendingState, ...this.withReply(reply, agent) };
    const waitMs = Math.max(BATCH_MS, lengthOf(reply) / REPLY_CHARACTERS_PER_MS);
    this.timer ??= setTimeout(() => this.flush(), waitMs);
  }

  output(callId: string, text: string): void {
    if (this.pendingOutput && this.pendingOutput.callId !== callId) this.flush();
    (this.pendingOutput ??= { callId, text: '' }).text += text;
    this.timer ??= setTimeout(() => this.flush(), BATCH_MS);
  }

  private withReply(reply: PartialReply | null, agent?: string): Partial<LiveState> {
    if (agent === undefined) return { reply };
    this.subagentReplies = { ...this.subagentReplies, [agent]: reply ?? undefined };
    return { subagentReplies: this.subagentReplies };
  }

  private flush(): void {
    const { pendingState: state, pendingOutput: output } = this;
    clearTimeout(this.timer);
    this.timer = undefined;
    this.pendingState = this.pendingOutput = null;
    if (state) this.post({ type: 'state', state });
    if (output) {
      const text = withoutMiddle(output.text, 'a burst of output', MAX_BATCH_LENGTH);
      this.post({ type: 'output', callId: output.callId, text });
    }
  }
}
