// What people type or paste into the fields of a server or a tool.
import { parse, printParseErrorCode, type ParseError } from 'jsonc-parser';
import { z } from 'zod';
import { writtenServerSchema, type McpServer, type McpServers } from '../../settings/mcp';

const objectSchema = z.record(z.string(), z.unknown());

type Pairs = Readonly<Record<string, string>>;

/** Comments, trailing commas and missing outer braces are all taken, as editors' files have them. */
export function parseObject(written: string, what: string): Record<string, unknown> {
  const text = written.trim().startsWith('"') ? `{${written}\n}` : written.replace(/^\ufeff/, '');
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

/** The usual `{ "mcpServers": … }`, VS Code's `{ "servers": … }`, or the servers alone. */
export function parseServers(text: string): McpServers {
  const file = parseObject(text, 'This');
  const settings = objectSchema.safeParse(file.mcp).data ?? file;
  const listed = objectSchema.safeParse(settings.mcpServers ?? settings.servers ?? settings).data;
  const entries = Object.entries(listed ?? {});
  const isNameless = entries.some(([, entry]) => typeof entry === 'string');
  if (entries.length === 0 || isNameless) {
    throw new Error('This names no server. It should read { "mcpServers": { "name": { … } } }.');
  }
  return Object.fromEntries(entries.map(([name, entry]) => [name, parseServer(name, entry)]));
}

export function parseServer(name: string, entry: unknown): McpServer {
  if (!name.trim()) throw new Error('A server needs a name.');
  const { data, error } = writtenServerSchema.safeParse(entry);
  if (!data) {
    const faults = error.issues.map(({ path, message }) => [...path, message].join(': '));
    throw new Error(`${name} cannot be used. ${faults.join('. ')}.`);
  }
  if (data.type !== 'stdio') checkHeaders(data.headers);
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
