// What people type or paste into the fields of a server or a tool.
import { createScanner, parse, printParseErrorCode, type ParseError } from 'jsonc-parser';
import { z } from 'zod';
import { writtenServerSchema, type McpServer, type McpServers } from '../../settings/mcp';

const objectSchema = z.record(z.string(), z.unknown());

type Pairs = Readonly<Record<string, string>>;

const FENCED = /^[ \t]*(```+|~~~+)[^\n]*\n([^]*?)^[ \t]*\1/m;
/** Where clients list their servers. Some put their own name before it, as in `amp.mcpServers`. */
const LIST_KEY = /(^|\.)(mcp_?servers|context_servers|servers|mcp)$/i;
const PROJECT_FOLDER = /^(\.?|\/project|\$\{workspace(Folder|Root)\})\/?$/;
const ADDRESS_KEYS = ['url', 'serverUrl', 'httpUrl', 'command'];

/** Comments, trailing commas, missing outer braces and a Markdown fence are all taken. */
export function parseObject(written: string, what: string): Record<string, unknown> {
  // A web page may indent its code with no-break spaces.
  const bare = (FENCED.exec(written)?.[2] ?? written).replace(/^[\ufeff\xa0 ]+/gm, '');
  const scanner = createScanner(bare, true);
  scanner.scan();
  const text = bare[scanner.getTokenOffset()] === '"' ? `{${bare}\n}` : bare;
  const errors: ParseError[] = [];
  const value: unknown = parse(text, errors, { allowTrailingComma: true });
  const [fault] = errors;
  if (fault) {
    const cause = printParseErrorCode(fault.error).replace(/\B[A-Z]/g, ' $&');
    const line = text.slice(0, fault.offset).split('\n').length;
    throw new Error(`${what} is not JSON: ${cause.toLowerCase()} on line ${line}.`);
  }
  const { data } = objectSchema.safeParse(value);
  if (!data) throw new Error(`${what} must be a JSON object.`);
  return data;
}

/**
 * The servers in any client's settings. One that has no name is given one that is not `taken`.
 *
 * @param onFault Is told of each one that cannot be used. Without it, the first is thrown.
 */
export function parseServers(
  text: string,
  taken: readonly string[] = [],
  onFault?: (error: unknown) => void,
): McpServers {
  const entries = entriesIn(parseObject(text, 'This'));
  if (entries.length === 0) {
    throw new Error('This names no server. It should read { "mcpServers": { "name": { … } } }.');
  }
  const servers = new Map<string, McpServer>();
  for (const [name, entry] of entries) {
    try {
      const server = parseServer(name ?? 'The server', entry);
      servers.set(name ?? nameFor(server, [...taken, ...servers.keys()]), server);
    } catch (error) {
      if (!onFault) throw error;
      onFault(error);
    }
  }
  return Object.fromEntries(servers);
}

function entriesIn(value: unknown): [name: string | undefined, entry: unknown][] {
  if (Array.isArray(value)) return value.map((entry) => [nameIn(entry), entry]);
  const fields = Object.entries(objectSchema.safeParse(value).data ?? {});
  if (isServer(value)) return [[nameIn(value), value]];
  const lists = fields.filter(([key, inner]) => LIST_KEY.test(key) && !isServer(inner));
  if (lists.length > 0) return lists.flatMap(([, list]) => entriesIn(list));
  return fields.filter(([, entry]) => typeof entry === 'object');
}

/** Unlike a list of servers, one of which is named `url` or `command`. */
function isServer(value: unknown): boolean {
  const fields = objectSchema.safeParse(value).data ?? {};
  return ADDRESS_KEYS.some((key) => typeof fields[key] === 'string' || Array.isArray(fields[key]));
}

function nameIn(entry: unknown): string | undefined {
  return z.object({ name: z.string() }).safeParse(entry).data?.name;
}

/** After its host, or its package or script. */
function nameFor(server: McpServer, taken: readonly string[]): string {
  const source =
    server.type === 'stdio'
      ? (server.args.find((argument) => !argument.startsWith('-')) ?? server.command)
      : new URL(server.url).hostname.replace(/^(www|api|mcp)\./, '');
  const base =
    source
      .replace(/(?<=.)@[^/]*$/, '')
      .match(/[a-z\d]+/gi)
      ?.join('-') ?? 'server';
  let name = base;
  for (let count = 2; taken.includes(name); count++) name = `${base}-${count}`;
  return name;
}

export function parseServer(name: string, entry: unknown): McpServer {
  if (!name.trim()) throw new Error('A server needs a name.');
  const { data, error } = writtenServerSchema.safeParse(entry);
  if (!data) {
    const faults = error.issues.map(({ path, message }) => [...path, message].join(': '));
    throw new Error(`${name} cannot be used. ${faults.join('. ')}.`);
  }
  if (data.type !== 'stdio') checkHeaders(data.headers);
  const { cwd = '.', envFile } = objectSchema.safeParse(entry).data ?? {};
  if (envFile !== undefined)
    throw new Error(`${name} has envFile. Put its variables in env instead.`);
  if (typeof cwd !== 'string' || !PROJECT_FOLDER.test(cwd)) {
    throw new Error(
      `${name} has cwd, but a server starts in the project's root. Remove it, and give paths from there.`,
    );
  }
  return data;
}

export function parseHeaders(text: string): Pairs {
  const headers = parsePairs(text, ':');
  checkHeaders(headers);
  return headers;
}

function checkHeaders(headers: Pairs): void {
  for (const [name, value] of Object.entries(headers)) {
    if (!/^[\w!#$%&'*+.^`|~-]+$/.test(name)) throw new Error(`${name} is no name for a header.`);
    if (/[^\t\x20-\x7e]/.test(value)) {
      throw new Error(`The header ${name} holds a character that cannot be sent. Paste it again.`);
    }
  }
}

export function parsePairs(text: string, separator: ':' | '='): Pairs {
  return Object.fromEntries(
    linesOf(text).map((line, index) => {
      const at = line.indexOf(separator);
      const form = separator === ':' ? 'Name: value' : 'NAME=value';
      if (at < 1) throw new Error(`Line ${index + 1} should read ${form}.`);
      return [line.slice(0, at).trim(), line.slice(at + 1).trim()];
    }),
  );
}

export function writePairs(pairs: Pairs, separator: ': ' | '='): string {
  return Object.entries(pairs)
    .map((pair) => pair.join(separator))
    .join('\n');
}

export function linesOf(text: string): string[] {
  return text
    .split('\n')
    .map((line) => line.trim())
    .filter(Boolean);
}
