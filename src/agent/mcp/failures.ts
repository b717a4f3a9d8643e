import {
  InsufficientScopeError,
  SdkError,
  SdkErrorCode,
  SdkHttpError,
  SseError,
  UnauthorizedError,
  type Transport,
} from '@modelcontextprotocol/client';
import { messageOf } from '../../base/errors';
import { SIGN_IN, type McpServer, type RemoteServer } from '../../settings/mcp';
import { whyUnreachable } from '../web/unreachable';
import { SandboxTransport } from './stdio';

/** An error can quote a whole page. */
const MAX_QUOTED_LENGTH = 1000;

export function statusOf(error: unknown): number | undefined {
  if (error instanceof SseError) return error.code;
  if (error instanceof UnauthorizedError) return 401;
  if (error instanceof InsufficientScopeError) return 403;
  return error instanceof SdkHttpError ? error.data.status : undefined;
}

export function isUnanswered(error: unknown): boolean {
  return error instanceof TypeError || (error instanceof SseError && error.code === undefined);
}

/** The client's error, as one that names the cause and the next step. */
export async function explain(
  cause: unknown,
  server: McpServer,
  transport?: Transport,
): Promise<Error> {
  const known =
    server.type === 'stdio'
      ? transport instanceof SandboxTransport && transport.ending
      : await remoteCause(cause, server);
  if (known) return new Error(known, { cause });
  const isTimeout = cause instanceof SdkError && cause.code === SdkErrorCode.RequestTimeout;
  const message = isTimeout ? 'It did not answer in time.' : messageOf(cause);
  return new Error(message.slice(0, MAX_QUOTED_LENGTH).toWellFormed(), { cause });
}

async function remoteCause(error: unknown, { url }: RemoteServer): Promise<string | null> {
  if (isUnanswered(error)) return whyUnreachable(url);
  const { host } = new URL(url);
  const status = statusOf(error);
  if (status === undefined) return null;
  if (status === 0)
    return `${host} redirects, which is not followed. Use the URL that it leads to.`;
  if (status === 401 || status === 403) {
    return `${host} refused access (HTTP ${status}). ${SIGN_IN}`;
  }
  if (status === 404 || status === 405 || status === 200) {
    return `${host} does not speak MCP at that path (HTTP ${status}). Most servers use /mcp or /sse.`;
  }
  if (status === 400 && /session|not initiali[sz]ed/i.test(messageOf(error))) {
    return `${host} does not know this session. If that lasts, it must expose its Mcp-Session-Id header to pages (CORS).`;
  }
  return `${host} answered with HTTP ${status}. ${messageOf(error).slice(0, 200)}`;
}
