import type { CustomTool, HttpBody } from '../../settings/custom-tools';
import { toolCredentials } from '../../settings/tool-credentials';
import type { OutsideAction, Reply } from '../tools/tool';
import { whyUnreachable } from '../web/unreachable';
import { NoAnswer, send, textOf, type Limits } from '../web/http';
import { placeholdersIn, type Arguments } from './placeholders';
import { requestFor, type FilledRequest } from './request';

const LIMITS: Limits = { bytes: 2 ** 20, seconds: 60 };

export function requestAction(
  tool: CustomTool,
  template: HttpBody,
  values: Arguments,
): OutsideAction<Reply> {
  const request = requestFor(template, values);
  const { method, url, headers, body } = request;
  const hide = (text: string): string =>
    toolCredentials({ customTools: [tool] }).reduce(
      (all, each) => all.replaceAll(each, '•••'),
      text,
    );
  const filledHeaders = Object.entries(template.headers)
    .filter(([, value]) => placeholdersIn(value).length > 0)
    .map(([name]) => `${name}: ${headers.get(name) ?? ''}`);
  const head = [`${method} ${url.href}`, ...filledHeaders].join('\n');
  return {
    kind: 'outside',
    target: `${method} ${url.host}`,
    hosts: [url.hostname],
    payload: hide(body ? `${head}\n\n${body}` : head),
    send: (signal) => replyTo(request, signal),
  };
}

async function replyTo({ url, ...init }: FilledRequest, signal: AbortSignal): Promise<Reply> {
  // A redirect could take the headers and the body to a host that the card did not name.
  const answer = await send(url, { ...init, signal, redirect: 'manual' }, LIMITS).catch(
    async (cause: unknown) => {
      if (!(cause instanceof NoAnswer)) throw cause;
      const why = await whyUnreachable(url.href);
      throw new Error(`${why} The request may have arrived all the same.`, { cause });
    },
  );
  const { status, ok, headers, isCut } = answer;
  if (status === 0 || (status >= 300 && status < 400)) {
    return { isError: true, text: `${url.host} answered with a redirect, which is not followed.` };
  }
  const text = textOf(answer);
  const binary = `[A binary body (${headers.get('content-type') ?? 'of no type'}) was left out.]`;
  const lines = [
    `HTTP ${status}`,
    text.includes('\0') ? binary : text,
    isCut && '[Capped: the rest was not read.]',
  ];
  return { isError: !ok, text: lines.filter(Boolean).join('\n') };
}
