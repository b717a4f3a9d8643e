import {
  Client,
  ProtocolError,
  SdkError,
  SdkErrorCode,
  SseError,
  SSEClientTransport,
  StreamableHTTPClientTransport,
  type CallToolResult,
  type Tool as ServerTool,
  type Transport,
  InsufficientScopeError,
  SdkHttpError,
  UnauthorizedError,
} from '@modelcontextprotocol/client';
import { messageOf } from '../../base/errors';
import type { Branch } from '../../fs/branch';
import type { Cause } from '../../fs/journal';
import { onAbort, within } from '../../base/waiting';
import { type McpServer, type RemoteServer, SIGN_IN } from '../../settings/mcp';
import { ENTER_AGAIN, lacksToken } from '../../settings/tool-credentials';
import { whyUnreachable } from '../web/unreachable';
import type { Credentials } from './logins';
import { SandboxTransport, type StartService } from './stdio';

/** An error can quote a whole page. */
const MAX_QUOTED_LENGTH = 1000;

export type { CallToolResult, ServerTool };

const REMOTE_TIMEOUT_MS = 15_000;
/** `npx` may have a package to install first. */
const STDIO_TIMEOUT_MS = 180_000;
/** How long a call may go without a sign of progress, and how long in all. */
const CALL_SILENCE_MS = 120_000;
const CALL_TOTAL_MS = 600_000;
const MAX_PAGES = 1000;

/** How a server turns down a transport or a handshake that it does not speak. */
const OTHER_DIALECT = [400, 404, 405];

/** `legacy` opens with `initialize`. `auto` first asks for the protocol that has none. */
type Attempt = readonly [transport: () => Transport, mode: 'legacy' | 'auto'];

/** The ways to servers of each kind. */
export interface Access {
  readonly startService: StartService;
  readonly credentialsFor: (server: RemoteServer) => Credentials;
}

/** One session with one server. Its errors name their cause and the next step. */
export class Connection {
  isClosed = false;
  private pendingCalls = 0;
  private isChecking = false;

  private constructor(
    private readonly server: McpServer,
    private readonly transport: Transport,
    private readonly client: Client,
  ) {
    client.onclose = () => (this.isClosed = true);
    client.onerror = (error) => void this.checkAfter(error);
  }

  /** @param life Closes the connection, or gives up on it. */
  static async open(server: McpServer, access: Access, life: AbortSignal): Promise<Connection> {
    if (lacksToken(server)) throw new Error(ENTER_AGAIN);
    let first: [error: unknown, transport: Transport] | undefined;
    for (const [makeTransport, mode] of attemptsFor(server, access)) {
      life.throwIfAborted();
      const transport = makeTransport();
      const client = new Client(
        { name: 'sandlark', version: '1' },
        { versionNegotiation: { mode }, listMaxPages: MAX_PAGES },
      );
      const connection = new Connection(server, transport, client);
      onAbort(life, () => connection.close());
      try {
        await connection.shakeHands(life);
        return connection;
      } catch (error) {
        connection.close();
        if (!maySpeakAnother(error)) throw await explain(error, server, transport);
        first ??= [error, transport];
      }
    }
    throw await explain(first?.[0], server, first?.[1]);
  }

  /** Every page of the list, never from a cache. */
  async listTools(): Promise<ServerTool[]> {
    const options = { cacheMode: 'refresh', timeout: REMOTE_TIMEOUT_MS } as const;
    return (await this.explained(this.client.listTools(undefined, options))).tools;
  }

  /** An abort tells the server to cancel. What a stdio server changes lands in `place`. */
  callTool(
    tool: ServerTool,
    input: Record<string, unknown>,
    signal: AbortSignal,
    place: { readonly cause: Cause; readonly branch?: Branch },
  ): Promise<CallToolResult> {
    const call = (): Promise<CallToolResult> =>
      this.client.callTool(
        { name: tool.name, arguments: input },
        {
          signal,
          toolDefinition: tool,
          timeout: CALL_SILENCE_MS,
          maxTotalTimeout: CALL_TOTAL_MS,
          resetTimeoutOnProgress: true,
          // A server reports progress only if someone listens.
          onprogress: () => undefined,
        },
      );
    const service = this.transport instanceof SandboxTransport && this.transport.service;
    this.pendingCalls++;
    const result = service
      ? service.workingOn(place.cause, call, place.branch).then(([done]) => done)
      : call();
    return this.explained(result.finally(() => this.pendingCalls--));
  }

  close(): void {
    if (this.isClosed) return;
    this.isClosed = true;
    const { transport } = this;
    const close = (): Promise<void> => transport.close();
    // A server keeps a session until it is told that it is over.
    if (transport instanceof StreamableHTTPClientTransport) {
      void within(REMOTE_TIMEOUT_MS, transport.terminateSession(), '').then(close, close);
    } else void close();
  }

  /** The client would let a call wait out its timeout on a server that has gone. */
  private async checkAfter(error: Error): Promise<void> {
    // An event stream that reconnects by itself gets a session that was never opened.
    if (error instanceof SseError) this.close();
    if (this.isClosed || this.pendingCalls === 0 || this.isChecking) return;
    this.isChecking = true;
    await this.listTools().catch(() => this.close());
    this.isChecking = false;
  }

  private shakeHands(signal: AbortSignal): Promise<void> {
    const timeout = this.server.type === 'stdio' ? STDIO_TIMEOUT_MS : REMOTE_TIMEOUT_MS;
    // The client's own timeout does not cover the wait for an event stream.
    const connected = this.client.connect(this.transport, { signal, timeout });
    return within(timeout, connected, `It did not answer within ${timeout / 1000} s.`);
  }

  private explained<T>(request: Promise<T>): Promise<T> {
    return request.catch(async (error: unknown) => {
      throw await explain(error, this.server, this.transport);
    });
  }
}

function attemptsFor(server: McpServer, { startService, credentialsFor }: Access): Attempt[] {
  if (server.type === 'stdio') {
    const stdio = (): Transport => new SandboxTransport(server, startService);
    return [
      [stdio, 'legacy'],
      [stdio, 'auto'],
    ];
  }
  const url = new URL(server.url);
  const options = { requestInit: { headers: server.headers }, ...credentialsFor(server) };
  // eslint-disable-next-line @typescript-eslint/no-deprecated -- Many servers speak nothing newer.
  const sse: Attempt = [() => new SSEClientTransport(url, options), 'legacy'];
  const http = (): Transport => new StreamableHTTPClientTransport(url, options);
  return server.type === 'sse' ? [sse] : [[http, 'legacy'], [http, 'auto'], sse];
}

/** A refusal without CORS headers reaches a page as no answer at all. */
function maySpeakAnother(error: unknown): boolean {
  return (
    error instanceof ProtocolError ||
    (error instanceof SdkError && error.code === SdkErrorCode.EraNegotiationFailed) ||
    OTHER_DIALECT.includes(statusOf(error) ?? 0) ||
    isUnanswered(error)
  );
}

function statusOf(error: unknown): number | undefined {
  if (error instanceof SseError) return error.code;
  if (error instanceof UnauthorizedError) return 401;
  if (error instanceof InsufficientScopeError) return 403;
  return error instanceof SdkHttpError ? error.data.status : undefined;
}

function isUnanswered(error: unknown): boolean {
  return error instanceof TypeError || (error instanceof SseError && error.code === undefined);
}

/** The client's error, as one that names the cause and the next step. */
async function explain(cause: unknown, server: McpServer, transport?: Transport): Promise<Error> {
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
