// MCP servers as settings name them. A stored format: add to it, never change it.
import { z } from 'zod';
import { levelSchema, type CustomTool } from './custom-tools';

/** People write a port or a flag without quotes. */
const word = z.union([z.string(), z.number(), z.boolean()]).transform(String);
const words = z.record(z.string(), word).default({});

const remoteSchema = z.object({
  /** A server that turns `http` down is tried as `sse` too. */
  type: z.enum(['http', 'sse']),
  url: z.url({ protocol: /^https?$/, error: 'It must start with http:// or https://' }),
  headers: words,
  /** For OAuth with a server that lets no client register itself. */
  clientId: z.string().trim().min(1).optional(),
  disabled: z.boolean().optional(),
});

const stdioSchema = z.object({
  type: z.literal('stdio'),
  command: z.string({ error: 'A server needs a url or a command' }).trim().min(1),
  args: z.array(word).default([]),
  env: words,
  disabled: z.boolean().optional(),
});

/** What only the user can say of a server. Neither pasted JSON, a host nor a project can. */
const chosenSchema = z.object({
  /** By the server's own name for the tool. One with none asks as a heavy command does. */
  levels: z.record(z.string(), z.enum([...levelSchema.options, 'off'])).optional(),
  /** The project that suggested it, whose files its command may name. It serves no other. */
  projectId: z.string().optional(),
  /** Whether its tokens outlive the tab. */
  remember: z.boolean().optional(),
});

export const mcpServerSchema = z.discriminatedUnion('type', [
  remoteSchema.extend(chosenSchema.shape),
  stdioSchema.extend(chosenSchema.shape),
]);

type Fields = Readonly<Record<string, unknown>>;

const fieldsSchema = z.record(z.string(), z.unknown());
const fieldsOf = (value: unknown): Fields => fieldsSchema.safeParse(value).data ?? {};

/** One entry of `mcpServers`, in any of the dialects that other clients' instructions use. */
export const writtenServerSchema = fieldsSchema
  .transform((written): unknown => {
    // Continue puts the address inside `transport`, and Zed inside `command`.
    const entry = { ...written, ...fieldsOf(written.transport), ...fieldsOf(written.command) };
    const url = entry.url ?? entry.serverUrl ?? entry.httpUrl;
    const disabled = entry.enabled === false || entry.disabled;
    if (url === undefined) {
      return { type: 'stdio', ...programOf(entry), env: entry.env ?? entry.environment, disabled };
    }
    const type = (entry.type ?? entry.transport) === 'sse' ? 'sse' : 'http';
    const headers = entry.headers ?? fieldsOf(entry.requestInit).headers;
    const clientId = entry.clientId ?? fieldsOf(entry.oauth).clientId;
    return { type, url, headers, clientId, disabled };
  })
  .pipe(z.discriminatedUnion('type', [remoteSchema, stdioSchema]));

/** The arguments may be in `command`, as an array or a line, and Windows' `cmd /c` may come first. */
function programOf({ command, args }: Fields): Fields {
  const isLine = typeof command === 'string' && args === undefined;
  const all = isLine
    ? command.trim().split(/\s+/)
    : [fieldsOf(command).path ?? command, args ?? []].flat();
  const [program, ...rest] = all[0] === 'cmd' && all[1] === '/c' ? all.slice(2) : all;
  return { command: program, args: rest };
}

export type McpServer = z.infer<typeof mcpServerSchema>;
export type RemoteServer = Extract<McpServer, { url: string }>;
export type StdioServer = Extract<McpServer, { type: 'stdio' }>;
export type McpServers = Readonly<Record<string, McpServer>>;

/** The same for two settings that make the same connection. */
export function addressOf(server: McpServer): string {
  return JSON.stringify(
    server.type === 'stdio'
      ? [server.command, server.args, server.env]
      : [server.type, server.url, server.headers],
  );
}

/** What an OAuth sign-in gave. The fields within have the protocol's names. */
export const mcpLoginSchema = z.object({
  redirectUrl: z.string(),
  client: z.object({
    client_id: z.string(),
    client_secret: z.string().optional(),
    token_endpoint_auth_method: z.string().optional(),
    issuer: z.string().optional(),
  }),
  tokens: z.object({
    access_token: z.string(),
    token_type: z.string(),
    refresh_token: z.string().optional(),
    scope: z.string().optional(),
    issuer: z.string().optional(),
  }),
});

export type McpLogin = z.infer<typeof mcpLoginSchema>;

/** Ends the problem of a server to which a sign-in may give access. */
export const SIGN_IN = 'Sign in to it in Settings, or check its token and headers there.';
/** Starts the `state` of a sign-in, by which the app knows the tab that comes back from one. */
export const SIGN_IN_STATE = 'mcp.';

/** A login goes only to the address that it was made for. */
export function loginKeyOf({ url }: RemoteServer): string {
  const { origin, pathname } = new URL(url);
  return origin + pathname;
}

export interface ListedTool {
  readonly name: string;
  readonly description: string;
}

/** What came of the last request for a server's tools. */
export interface ServerStatus {
  readonly name: string;
  readonly tools: readonly ListedTool[];
  /** The cause and the next step, if any of its tools could not be offered. */
  readonly problem?: string;
}

export interface ToolCommands {
  listBuiltInTools(): Promise<readonly ListedTool[]>;
  /** Connects to a server that may not be saved yet. The page makes up the id. */
  testMcpServer(id: string, server: McpServer): Promise<readonly ListedTool[]>;
  cancelMcpTest(id: string): Promise<void>;
  /** Gives the address at which the user signs in, and from which they come back to `redirectUrl`. */
  beginMcpSignIn(server: RemoteServer, redirectUrl: string): Promise<string>;
  /** @param query That of the address to which the user came back. */
  finishMcpSignIn(query: string): Promise<McpLogin>;
  /** Rejects with why the tool could not work. */
  checkCustomTool(tool: CustomTool): Promise<void>;
}
