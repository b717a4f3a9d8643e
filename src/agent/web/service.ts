// What the services that a user sets up have in common: JSON in, and an error in one of a few shapes.
import { z } from 'zod';
import { secretsOf, type WebSettings } from '../../settings/web';
import { jsonOf, NoAnswer, send, textOf, type Limits, type Reply } from './http';

export const SERVICE_LIMITS: Limits = { bytes: 2 ** 20, seconds: 30 };
const MAX_COMPLAINT_LENGTH = 500;

export interface ServiceRequest {
  /** As messages name it. */
  readonly service: string;
  readonly url: URL;
  readonly headers?: Record<string, string>;
  readonly body: object;
}

const complaintSchema = z.union([
  // OpenAI and Google
  z.object({ error: z.object({ message: z.string() }) }).transform(({ error }) => error.message),
  // Tavily
  z.object({ detail: z.object({ error: z.string() }) }).transform(({ detail }) => detail.error),
  // Fal
  z.object({ detail: z.string() }).transform(({ detail }) => detail),
  z
    .object({ detail: z.array(z.object({ msg: z.string() })) })
    .transform(({ detail }) => detail.map(({ msg }) => msg).join('; ')),
  // Discord, GitHub and the reader
  z.object({ message: z.string() }).transform(({ message }) => message),
]);

export function bearer(key: string): Record<string, string> {
  return key ? { authorization: `Bearer ${key}` } : {};
}

export function below(baseUrl: string, path: string): URL {
  return new URL(`${baseUrl.replace(/\/+$/, '')}/${path}`);
}

/** A body as the approval card shows it. */
export function shown(body: object): string {
  return JSON.stringify(body, null, 2);
}

/** Resolves only with a success. No redirect is followed: the user approved this host. */
export async function post(
  { service, url, headers, body }: ServiceRequest,
  signal: AbortSignal,
  limits = SERVICE_LIMITS,
): Promise<Reply> {
  const init: RequestInit = {
    method: 'POST',
    headers: { 'content-type': 'application/json', ...headers },
    body: JSON.stringify(body),
    redirect: 'error',
    signal,
  };
  const reply = await send(url, init, limits).catch((cause: unknown) => {
    if (!(cause instanceof NoAnswer)) throw cause;
    const message = `${service} (${url.host}) gave no answer that this page may read. It is down, it redirects, or it does not allow this page's origin (CORS). Whether it acted on the request is unknown. The user can check its address and key in Settings.`;
    throw new NoAnswer(message, { cause });
  });
  if (!reply.ok) throw refusalIn(reply, service);
  return reply;
}

export function refusalIn(reply: Reply, service: string): Error {
  const complaint = complaintSchema.safeParse(jsonOf(reply)).data ?? textOf(reply).trim();
  const said = complaint.slice(0, MAX_COMPLAINT_LENGTH).toWellFormed() || reply.statusText;
  const advice = reply.status === 401 ? '\nThe user can check the key in Settings.' : '';
  return new Error(`${service} answered ${reply.status}: ${said}${advice}`);
}

export function answerIn<Answer>(reply: Reply, schema: z.ZodType<Answer>, service: string): Answer {
  const parsed = schema.safeParse(jsonOf(reply));
  if (parsed.success) return parsed.data;
  const fault = reply.isCut ? 'is too large' : 'is not in the form that its API documents';
  throw new Error(`The answer of ${service} (${reply.url.host}) ${fault}.`);
}

/** Some services quote a key, or their own address, in an error. Neither is for the model. */
export async function keepingSecrets<Result>(
  web: WebSettings,
  work: Promise<Result>,
): Promise<Result> {
  try {
    return await work;
  } catch (error) {
    if (!(error instanceof Error) || error instanceof DOMException) throw error;
    for (const secret of secretsOf(web))
      error.message = error.message.replaceAll(secret, '[masked]');
    throw error;
  }
}
