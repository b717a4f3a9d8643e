// Each chat service's incoming webhook: its payload, its signature and its errors.
import { hmac } from '@noble/hashes/hmac.js';
import { sha256 } from '@noble/hashes/sha2.js';
import { z } from 'zod';
import { toBase64 } from '../../base/bytes';
import { UNCONFIRMED, WEBHOOK_SERVICES, type Webhook } from '../../settings/web';
import { isUp, jsonOf, NoAnswer, send, textOf, type Reply } from './http';
import { refusalIn, SERVICE_LIMITS } from './service';

interface Format {
  readonly payload: (text: string) => object;
  /** Why the service would refuse or cut this text, if it would. */
  readonly excess: (text: string, json: string) => string | false;
  /** Finishes the URL, and gives any more fields. It is done on sending, since a signature expires. */
  readonly seal?: (url: URL, secret: string) => object | undefined;
  /** The payload as a request that needs no preflight, for a host that fails one. */
  readonly plainBody: (json: string) => BodyInit;
  /** What is known against the plain body. */
  readonly doubt?: string;
  /** `true` for a success, or else the service's own words, if it gave any. */
  readonly verdict: (reply: Reply) => true | string | undefined;
}

const utf8 = (text: string): Uint8Array => new TextEncoder().encode(text);

function signature(key: string, message: string): string {
  return toBase64(hmac(sha256, utf8(key), utf8(message)));
}

const feishuSchema = z.object({ code: z.number(), msg: z.string() });
const dingtalkSchema = z.object({ errcode: z.number(), errmsg: z.string() });

const FORMATS: Record<Webhook['service'], Format> = {
  slack: {
    // Unescaped, `<!channel>` would call everyone.
    payload: (text) => ({
      text: text.replaceAll('&', '&amp;').replaceAll('<', '&lt;').replaceAll('>', '&gt;'),
    }),
    excess: (text) => text.length > 40_000 && '40,000 characters',
    plainBody: (json) => new URLSearchParams({ payload: json }),
    verdict: (reply) => (reply.ok && textOf(reply).trim() === 'ok') || undefined,
  },
  discord: {
    payload: (text) => ({ content: text, allowed_mentions: { parse: [] } }),
    excess: (text) => text.length > 2000 && '2,000 characters',
    // Without `wait`, a message that was not saved is no error.
    seal(url) {
      url.searchParams.set('wait', 'true');
      return undefined;
    },
    plainBody(json) {
      const form = new FormData();
      form.set('payload_json', json);
      return form;
    },
    verdict: (reply) => reply.ok || undefined,
  },
  feishu: {
    // An `<at>` tag would call someone, and there is no escape for it.
    payload: (text) => ({
      msg_type: 'text',
      content: { text: text.replace(/<(?=at\s)/gi, '<\u200b') },
    }),
    excess: (_, json) => utf8(json).length > 20_000 && '20 KB',
    seal(_, secret) {
      const timestamp = String(Math.floor(Date.now() / 1000));
      return secret ? { timestamp, sign: signature(`${timestamp}\n${secret}`, '') } : undefined;
    },
    plainBody: (json) => json,
    verdict(reply) {
      const { data } = feishuSchema.safeParse(jsonOf(reply));
      return data && (data.code === 0 || `${data.msg} (code ${data.code})`);
    },
  },
  dingtalk: {
    payload: (text) => ({ msgtype: 'text', text: { content: text } }),
    excess: (_, json) => utf8(json).length > 20_000 && '20 KB',
    seal(url, secret) {
      if (!secret) return undefined;
      const timestamp = String(Date.now());
      url.searchParams.set('timestamp', timestamp);
      url.searchParams.set('sign', signature(secret, `${timestamp}\n${secret}`));
    },
    plainBody: (json) => json,
    doubt:
      'DingTalk is reported to drop what a page can send without CORS, so it may need a proxy in Settings.',
    verdict(reply) {
      const { data } = dingtalkSchema.safeParse(jsonOf(reply));
      return data && (data.errcode === 0 || `${data.errmsg} (code ${data.errcode})`);
    },
  },
};

const JSON_TYPE = { 'content-type': 'application/json' };

/** Throws if the service would not take it whole. */
export function payloadFor({ service }: Webhook, text: string): object {
  const payload = FORMATS[service].payload(text);
  const limit = FORMATS[service].excess(text, JSON.stringify(payload));
  if (limit) throw new Error(`${WEBHOOK_SERVICES[service]} takes at most ${limit}. Shorten it.`);
  return payload;
}

/** Posts it exactly once, and says what is known of its fate. */
export async function notify(hook: Webhook, payload: object, signal: AbortSignal): Promise<string> {
  const [name, format] = [WEBHOOK_SERVICES[hook.service], FORMATS[hook.service]];
  const url = new URL(hook.url);
  const takesJson = await passesPreflight(url, signal);
  const json = JSON.stringify({ ...format.seal?.(url, hook.secret), ...payload });
  const content = takesJson ? { headers: JSON_TYPE, body: json } : { body: format.plainBody(json) };

  let reply: Reply;
  try {
    reply = await send(
      url,
      { ...content, method: 'POST', redirect: 'error', signal },
      SERVICE_LIMITS,
    );
  } catch (cause) {
    if (!(cause instanceof NoAnswer)) throw cause;
    if (!takesJson && !(await isUp(url, { signal }))) {
      throw new Error(`${url.host} could not be reached, so it was most likely not sent.`, {
        cause,
      });
    }
    const doubt = takesJson ? '' : (format.doubt ?? '');
    return `${UNCONFIRMED}: the browser hides ${name}'s reply (CORS). Do not send it again. ${doubt}`.trim();
  }
  const verdict = format.verdict(reply);
  if (verdict === true) return `Sent. ${name} confirmed it.`;
  throw verdict ? new Error(`${name} refused it: ${verdict}`) : refusalIn(reply, name);
}

/** A failed post looks the same whether it left or not, so this is found out with no message. */
async function passesPreflight(url: URL, signal: AbortSignal): Promise<boolean> {
  try {
    await send(url, { headers: JSON_TYPE, redirect: 'error', signal }, SERVICE_LIMITS);
    return true;
  } catch (error) {
    if (error instanceof NoAnswer) return false;
    throw error;
  }
}
