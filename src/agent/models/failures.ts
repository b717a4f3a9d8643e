// What an endpoint's errors mean, and words for each: the cause, then the next step.
import { z } from 'zod';
import { FORMAT_NAMES } from '../../settings/providers';
import type { Endpoint, Refusal } from './endpoint';
import { ContextOverflowError } from './model';

/** An error page can be any length. */
const MAX_DETAIL_LENGTH = 400;

const OVERFLOW = [
  /context_length_exceeded|exceed_context_size|request_too_large/,
  /prompt (is )?too long|too large for model|reduce the length/i,
  /maximum (context|prompt) length|greater than the context length/i,
  /exceeds? (the )?context (window|limit)|input token count.*exceeds/i,
];
const WINDOW_SIZE =
  /(?:maximum (?:context|prompt) length is|tokens >|"n_ctx":|tokens allowed \(|model with) ?(\d{4,})/;
/** OpenAI's 429 and Groq's 413 for a request that no wait would let through. */
const OVER_A_MINUTE = /Request too large.{0,200}tokens per min.{0,20}Limit (\d+)/;
const BAD_EFFORT = /effort|does not support thinking|thinking.{0,12}disabled/i;
const BAD_KEY = /api[ _]key.{0,12}(not valid|invalid)|(invalid|incorrect|valid) api[ _]key/i;
const NO_CREDIT = /insufficient_quota|credit balance|insufficient balance/i;
const NO_TOOLS =
  /support (tool|function)|(tool|function)[\w` ]{0,24} (not|n't) (supported|enabled)|--jinja|enable-auto-tool-choice/i;

export type FailureKind =
  'key' | 'effort' | 'cors' | 'local-network' | 'unreachable' | 'no-tools' | 'other';

export class ModelError extends Error {
  constructor(
    readonly kind: FailureKind,
    message: string,
  ) {
    super(message);
  }
}

/** A failure that the same request may not meet again. */
export class TransientError extends ModelError {
  constructor(
    /** A few words to go beside the countdown. */
    readonly reason: string,
    message: string,
    /** How long the endpoint asked to be left alone. */
    readonly waitMs = 0,
  ) {
    super('other', message);
  }
}

const faultSchema = z.object({
  message: z.string().optional().catch(undefined),
  detail: z.string().optional().catch(undefined),
  type: z.unknown().optional(),
  code: z.unknown().optional(),
  status_code: z.unknown().optional(),
  /** OpenRouter's message is only "Provider returned error". What that provider said is here. */
  metadata: z
    .object({ raw: z.unknown(), provider_name: z.string().nullish() })
    .optional()
    .catch(undefined),
});

/** The provider's own sentence, out of the shapes in which they send it. */
function sentenceIn(body: unknown): string | undefined {
  if (typeof body === 'string') return body;
  if (Array.isArray(body)) return sentenceIn(body[0]);
  if (body instanceof Object && 'error' in body) return sentenceIn(body.error);
  const fault = faultSchema.safeParse(body).data;
  const { raw, provider_name } = fault?.metadata ?? {};
  const upstream = typeof raw === 'string' ? detailOf(raw) : raw && sentenceIn(raw);
  if (typeof upstream !== 'string' || !upstream) return fault?.message ?? fault?.detail;
  return provider_name ? `${provider_name}: ${upstream}` : upstream;
}

function detailOf(body: string): string {
  try {
    return sentenceIn(JSON.parse(body)) ?? body;
  } catch {
    return body.trimStart().startsWith('<') ? '' : body;
  }
}

/** The tokens a minute that a key may use, if the body says that one request alone was more. */
export function minuteLimitIn(body: string): number | undefined {
  return Number(OVER_A_MINUTE.exec(body)?.[1]) || undefined;
}

/** @param replyTokens The limit on the reply that the request named. */
export function refusalFailure(
  { status, body, headers }: Refusal,
  endpoint: Endpoint,
  replyTokens = 0,
): Error {
  const { host } = endpoint;
  const said = `(HTTP ${status}).${quoted(detailOf(body), endpoint)}`;
  // A browser gives a redirect that it did not follow the status 0.
  if (status < 400) {
    const message = `${host} redirects to another address, where your key is not sent. Put the final address in Settings.`;
    return new ModelError('other', message);
  }
  if (status === 402 || NO_CREDIT.test(body)) {
    const message = `${host} says that this key has no credit left ${said} Check your plan, then send again.`;
    return new ModelError('other', message);
  }
  if (minuteLimitIn(body)) return overflow(body, endpoint, replyTokens);
  if (status === 429) {
    const message = `${host} is limiting this key's requests ${said} Wait, or check your plan, then send again.`;
    return new TransientError(`${host} is limiting requests (HTTP 429)`, message, waitIn(headers));
  }
  if (status === 413 || isOverflow(body)) return overflow(body, endpoint);
  if (body.includes('anthropic-workspace-id')) {
    const message = `${host} needs to know which workspace this key acts in ${said} Enter its ID in Settings, or use a key that was made for one workspace.`;
    return new ModelError('key', message);
  }
  if (status === 401 || status === 403 || BAD_KEY.test(body)) {
    const cause = endpoint.apiKey ? 'rejected the API key' : 'needs an API key';
    return new ModelError('key', `${host} ${cause} ${said} Check the key in Settings.`);
  }
  if (endpoint.effort && BAD_EFFORT.test(body)) {
    const message = `${endpoint.name} does not take that reasoning effort ${said} Choose another, or the default, in Settings.`;
    return new ModelError('effort', message);
  }
  if (NO_TOOLS.test(body)) return noTools(detailOf(body), endpoint);
  if (status >= 500 || status === 408) {
    const message = `${host} failed on its side ${said} Send again in a moment.`;
    return new TransientError(`${host} failed (HTTP ${status})`, message, waitIn(headers));
  }
  return new ModelError(
    'other',
    status === 404 || status === 405
      ? `${host} has no such endpoint or model ${said} Check the model's name, the API format and the base URL, which usually ends in /v1, in Settings.`
      : `${host} refused the request ${said} Check the model in Settings, or start a new conversation.`,
  );
}

/** An error that came inside a stream, after HTTP 200. */
export function streamFailure(error: unknown, endpoint: Endpoint): Error {
  const body = JSON.stringify(error);
  if (isOverflow(body)) return overflow(body, endpoint);
  const broken = brokenStream(sentenceIn(error) ?? '', endpoint);
  const { type, code, status_code } = faultSchema.safeParse(error).data ?? {};
  const status = Number(status_code ?? code);
  const isOurs = (status < 500 && status !== 429) || type === 'invalid_request_error';
  // Groq reports a call that misses its schema this way. The model's next try may well meet it.
  const isFinal = (isOurs && code !== 'tool_use_failed') || NO_CREDIT.test(body);
  return isFinal ? new ModelError('other', broken.message) : broken;
}

export function brokenStream(detail: string, endpoint: Endpoint): TransientError {
  const cause = `The reply from ${endpoint.host} broke off`;
  return new TransientError(
    cause,
    `${cause} before it was complete.${quoted(detail, endpoint)} None of its tool calls ran. Send a message to carry on.`,
  );
}

export function silentStream(seconds: number, { host }: Endpoint): TransientError {
  const cause = `${host} sent nothing for ${seconds} s`;
  return new TransientError(cause, `${cause}. Check the server, then send a message to carry on.`);
}

export function endlessReply({ host }: Endpoint): ModelError {
  const message = `The reply from ${host} had no end, so it was cut off and none of its calls ran. Ask again, or choose another model.`;
  return new ModelError('other', message);
}

/** The same request often gets a sound call the next time. */
export function malformedCall({ name }: Endpoint): TransientError {
  const cause = `${name} wrote a tool call that its provider could not read`;
  return new TransientError(
    cause,
    `${cause}, so nothing ran. Ask for smaller steps, or choose another model.`,
  );
}

export function filtered({ host }: Endpoint): ModelError {
  const message = `${host} withheld the rest of the reply under its content policy. Reword the request, or choose another model.`;
  return new ModelError('other', message);
}

export function notAStream({ baseUrl, format }: Endpoint): ModelError {
  const article = format === 'messages' ? 'an' : 'a';
  const message = `${baseUrl} answered, but not with ${article} ${FORMAT_NAMES[format]} stream. Check the API format and the base URL in Settings: it usually ends in /v1.`;
  return new ModelError('other', message);
}

export function noTools(detail: string, endpoint: Endpoint): ModelError {
  const remedy = endpoint.provider === 'llamacpp' ? ', and start llama-server with --jinja' : '';
  const message = `${endpoint.name} does not call tools, so it cannot work on a project.${quoted(detail, endpoint)} Choose a model that supports tool calling${remedy}.`;
  return new ModelError('no-tools', message);
}

function isOverflow(body: string): boolean {
  return [...OVERFLOW, OVER_A_MINUTE].some((wording) => wording.test(body));
}

function overflow(body: string, endpoint: Endpoint, replyTokens = 0): ContextOverflowError {
  const aMinute = minuteLimitIn(body);
  if (aMinute) {
    const bound = `this key's limit of ${aMinute.toLocaleString('en')} tokens a minute`;
    const message = `The request does not fit ${bound}.${quoted(detailOf(body), endpoint)} Waiting does not help: check your plan, or choose another model.`;
    return new ContextOverflowError(message, aMinute - replyTokens, bound);
  }
  return new ContextOverflowError(
    `The conversation does not fit the context window of ${endpoint.name}.${quoted(detailOf(body), endpoint)} Start a new one, or choose a larger model.`,
    Number(WINDOW_SIZE.exec(body)?.[1]) || undefined,
  );
}

/** `Retry-After` holds seconds or a date. A page sees it only if the endpoint exposes it. */
function waitIn(headers: Headers): number {
  const after = headers.get('retry-after') ?? '';
  const exact = Number(headers.get('retry-after-ms'));
  return (
    exact || (isNaN(Number(after)) ? Date.parse(after) - Date.now() : Number(after) * 1000) || 0
  );
}

/** Errors are kept in the log, so a key that the endpoint echoes is taken out. */
function quoted(detail: string, { apiKey }: Endpoint): string {
  const safe = (apiKey ? detail.replaceAll(apiKey, '[key]') : detail).trim();
  return safe ? ` It said: “${safe.slice(0, MAX_DETAIL_LENGTH)}”` : '';
}
