import { APIConnectionError, APIError } from 'openai';
import type { Stream } from 'openai/streaming';
import { ZodError } from 'zod';
import type { PartialReply } from '../../protocol/protocol';
import type { ModelSettings } from '../../settings/settings';
import { BodyWriter } from './body';
import { clientFor, endpointOf, Refusal, type Endpoint } from './endpoint';
import * as failures from './failures';
import {
  lengthOf,
  type Extra,
  type Message,
  type Model,
  type ModelReply,
  type ModelRequest,
} from './model';
import { connectionFailure, lostConnection } from './connection-failure';
import { firstReplyLimit, lowerReplyLimit } from './reply-limit';
import { StreamError, type Wire } from './wire';

const SILENCE_SECONDS = 120;
/** Beyond any model's output limit. A server that sets none can repeat itself for ever. */
const MAX_REPLY = { characters: 600_000, calls: 500 };
const NO_IMAGES = '\n\n[An image was left out here: this model takes none. Tell the user so.]';
const REFUSES_IMAGES = /image|vision|multi-?modal|content must be a string/i;

/**
 * A model that makes one attempt at each reply, in the given format.
 *
 * @param refused The extras to leave out. Each that the endpoint refuses is added.
 */
export function streamingModel(
  wire: Wire,
  settings: ModelSettings,
  refused = new Set<Extra>(),
): Model {
  const caller = new ModelCaller(wire, endpointOf(settings), refused);
  return (request) => caller.ask(request);
}

/** The way to one model, and what has been learnt of it so far. */
class ModelCaller {
  /** Another endpoint or model would refuse an echo that it did not make. */
  private readonly source: string;
  private readonly writer: BodyWriter;
  private silenceSeconds: number;
  /** It is not kept for later turns, by when the key may have more credit. */
  private replyTokens: number | undefined;
  private hasAnswered = false;

  constructor(
    private readonly wire: Wire,
    private readonly endpoint: Endpoint,
    private readonly refused: Set<Extra>,
  ) {
    this.source = `${endpoint.host} ${endpoint.name}`;
    this.writer = new BodyWriter(wire);
    this.silenceSeconds = endpoint.silenceSeconds ?? SILENCE_SECONDS;
    this.replyTokens = firstReplyLimit(endpoint);
  }

  async ask(request: ModelRequest): Promise<ModelReply> {
    // Another agent's request may add to them meanwhile.
    const leftOut = new Set(this.refused);
    const { replyTokens } = this;
    try {
      return await this.stream(request);
    } catch (thrown) {
      request.signal.throwIfAborted();
      const error = thrown instanceof APIConnectionError ? (thrown.cause ?? thrown) : thrown;
      if (error instanceof Refusal) {
        const lower = lowerReplyLimit(error, replyTokens);
        if (lower) {
          this.replyTokens = lower;
          return this.ask(request);
        }
        const failure = failures.refusalFailure(error, this.endpoint, replyTokens);
        const sent = this.extrasIn(request).filter(([extra]) => !leftOut.has(extra));
        const [extra] = sent.find(([, wording]) => wording.test(error.body)) ?? [];
        if (!extra || !mayNameAnExtra(failure)) throw failure;
        this.refused.add(extra);
        return this.ask(request);
      }
      if (!(thrown instanceof APIConnectionError)) throw thrown;
      throw this.hasAnswered
        ? lostConnection(this.endpoint)
        : await connectionFailure(this.endpoint, request.signal);
    }
  }

  private async stream(request: ModelRequest): Promise<ModelReply> {
    const { wire, endpoint, refused, source, replyTokens } = this;
    const silence = new Silence(this.silenceSeconds * 1000);
    const seen = { isStream: false };
    const client = clientFor(endpoint, (response) => {
      this.hasAnswered = true;
      seen.isStream = response.headers.get('content-type')?.includes('event-stream') ?? false;
      return silence.watch(response);
    });
    const messages = request.messages.map((message) => this.acceptable(message));
    const { body, checksum } = this.writer.write({
      ...request,
      messages,
      endpoint,
      refused,
      replyTokens,
    });
    const assembler = wire.assembler(checksum);
    // The SDK leaves a listener on this signal, which keeps it alive until it can no longer abort.
    const ended = new AbortController();
    const events = client.post<Stream<unknown>>(wire.path, {
      body,
      // Without it the SDK would write a string as JSON once more.
      headers: { 'content-type': 'application/json' },
      stream: true,
      signal: AbortSignal.any([request.signal, silence.signal, ended.signal]),
    });

    try {
      for await (const event of await events) {
        seen.isStream = true;
        assembler.add(event);
        const reply = assembler.reply();
        if (isEndless(reply)) break;
        request.onProgress(reply);
      }
    } catch (error) {
      if (!silence.signal.aborted) this.throwUnlessDropped(error);
    } finally {
      silence.end();
      ended.abort();
    }
    // The SDK ends a stream silently both when it is stopped and when the server just hangs up.
    request.signal.throwIfAborted();
    if (isEndless(assembler.reply())) throw failures.endlessReply(endpoint);

    const { finish } = assembler;
    if (finish === 'filtered') throw failures.filtered(endpoint);
    if (finish === 'malformed') throw failures.malformedCall(endpoint);
    if (finish) {
      const [data, usage] = [assembler.echo(), assembler.usage()];
      return {
        ...assembler.reply(),
        finish,
        ...(data && { echo: { source, data } }),
        ...(usage && { usage }),
      };
    }
    if (silence.signal.aborted) {
      const failure = failures.silentStream(this.silenceSeconds, endpoint);
      // A model that is only slow gets through on a later attempt.
      this.silenceSeconds *= 2;
      throw failure;
    }
    throw seen.isStream ? failures.brokenStream('', endpoint) : failures.notAStream(endpoint);
  }

  /** A connection that drops is no failure by itself: the reply may have been whole by then. */
  private throwUnlessDropped(error: unknown): void {
    if (error instanceof APIConnectionError) throw error;
    if (error instanceof ZodError) throw failures.notAStream(this.endpoint);
    if (error instanceof StreamError || error instanceof APIError) {
      throw failures.streamFailure(error.error ?? error.message, this.endpoint);
    }
  }

  /** The extras that this request could carry. */
  private extrasIn({ messages }: ModelRequest): Wire['extras'] {
    const hasImages = messages.some((each) => each.role !== 'assistant' && each.images?.length);
    const images: Wire['extras'] = hasImages ? [['images', REFUSES_IMAGES]] : [];
    return [...this.wire.extras, ...images];
  }

  private acceptable(message: Message): Message {
    if (message.role === 'assistant') {
      const isOwn = message.echo?.source === this.source && !this.refused.has('echo');
      return isOwn || !message.echo ? message : { ...message, echo: undefined };
    }
    if (!message.images?.length || !this.refused.has('images')) return message;
    return { ...message, text: message.text + NO_IMAGES, images: [] };
  }
}

function isEndless(reply: PartialReply): boolean {
  return lengthOf(reply) > MAX_REPLY.characters || reply.calls.length > MAX_REPLY.calls;
}

/** A bad key, an overflow or a rate limit is about the whole request, whatever words it uses. */
function mayNameAnExtra(failure: Error): boolean {
  // llama.cpp refuses images with a 500.
  if (failure instanceof failures.TransientError) return failure.message.includes('image input');
  return failure instanceof failures.ModelError && failure.kind === 'other';
}

/** Aborts its signal when nothing has arrived for a while. A keep-alive comment counts as something. */
class Silence {
  private readonly stopper = new AbortController();
  private timer: ReturnType<typeof setTimeout> | undefined;
  readonly signal = this.stopper.signal;

  constructor(private readonly limitMs: number) {
    this.restart();
  }

  /** The same response, with each piece of its body heard as it is read. */
  watch(response: Response): Response {
    this.restart();
    const listener = new TransformStream<Uint8Array, Uint8Array>({
      transform: (bytes, controller) => {
        this.restart();
        controller.enqueue(bytes);
      },
    });
    return new Response(response.body?.pipeThrough(listener) ?? '', { headers: response.headers });
  }

  end(): void {
    clearTimeout(this.timer);
  }

  private restart(): void {
    this.end();
    this.timer = setTimeout(() => this.stopper.abort(), this.limitMs);
  }
}
