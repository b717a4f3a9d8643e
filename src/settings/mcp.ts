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
});

export const mcpServerSchema = z.discriminatedUnion('type', [
  remoteSchema.extend(chosenSchema.shape),
  stdioSchema.extend(chosenSchema.shape),
]);

/** One entry of `mcpServers`, in any of the dialects that other clients' instructions use. */
export const writtenServerSchema = z
  .record(z.string(), z.unknown())
  .transform((entry): unknown => {
    const url = entry.url ?? entry.serverUrl ?? entry.httpUrl;
    const remote = (entry.type ?? entry.transport) === 'sse' ? 'sse' : 'http';
    return { ...entry, url, type: url === undefined ? 'stdio' : remote };
  })
  .pipe(z.discriminatedUnion('type', [remoteSchema, stdioSchema]));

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
  /** Rejects with why the tool could not work. */
  checkCustomTool(tool: CustomTool): Promise<void>;
}
