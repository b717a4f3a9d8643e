// The limit on a reply's length that a request names. Providers set that much aside before they
// answer, from a key's credit or its tokens a minute, and refuse a request whose limit does not fit.
import type { Endpoint, Refusal } from './endpoint';
import { minuteLimitIn } from './failures';

const LONG_REPLY_TOKENS = 32_000;
/** Any model takes this much. */
const SHORT_REPLY_TOKENS = 8192;
/** A shorter reply holds no edit, so the refusal stands. */
const LEAST_REPLY_TOKENS = 1024;
/** Of a key's tokens a minute, the share for the reply. The prompt needs the rest. */
const MINUTE_SHARE = 0.25;
/** Of what a key can afford, the share for one reply, so that the next few fit as well. */
const CREDIT_SHARE = 0.8;

const AFFORDABLE = /can only afford (\d+)/;
const NAMES_THE_LIMIT = /max_(completion_|output_)?tokens/;
/** As Groq and Anthropic say it. */
const LARGEST = /tokens(?:` must be less than or equal to `|: \d+ > )(\d+)/;

/**
 * Messages demands a limit, and Groq without one stops at 2,048 tokens. Others get none, since
 * OpenRouter passes over each of a model's hosts that cannot give as much as is named.
 */
export function firstReplyLimit({ format, provider }: Endpoint): number | undefined {
  return format === 'messages' || provider === 'groq' ? LONG_REPLY_TOKENS : undefined;
}

/** A lower limit with which a refused request may pass, if there is one. */
export function lowerReplyLimit(refusal: Refusal, sent: number | undefined): number | undefined {
  const limit = Math.floor(limitAfter(refusal, sent));
  return limit >= LEAST_REPLY_TOKENS && limit < (sent ?? Infinity) ? limit : undefined;
}

function limitAfter({ status, body }: Refusal, sent: number | undefined): number {
  if (status === 402) {
    return Math.min(Number(AFFORDABLE.exec(body)?.[1] ?? 0) * CREDIT_SHARE, LONG_REPLY_TOKENS);
  }
  if (sent === undefined) return 0;
  const aMinute = minuteLimitIn(body);
  if (aMinute) return Math.max(aMinute * MINUTE_SHARE, LEAST_REPLY_TOKENS);
  const isAboutIt = status !== 429 && NAMES_THE_LIMIT.test(body);
  return isAboutIt ? Number(LARGEST.exec(body)?.[1] ?? SHORT_REPLY_TOKENS) : 0;
}
