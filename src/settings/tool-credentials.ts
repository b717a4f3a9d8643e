// The secrets among the settings of MCP servers and custom tools.
import type { CustomTool } from './custom-tools';
import type { McpServer } from './mcp';
import type { Settings } from './settings';

const SECRET_NAME =
  /key(?!word)|token(?!s)|secret|pass|auth(?!or$)|credential|cookie|signature|^sig$|(^|_)pat$/i;
/** Masking their values, such as `application/json`, would spoil every file that says them. */
const PLAIN_HEADER = /^(accept(-\w+)?|content-\w+|cache-control|user-agent|.*-version)$/i;
/** A long run with digits among its letters: a token, whatever it is called. */
const RANDOM = /(?=[\w-]*\d)(?=[\w-]*[a-z])[\w-]{16,}/gi;
/** `name=value` and `"name": "value"`, as in a query, an option or a body. */
const NAMED = /([\w-]+)(?:=|"\s*:\s*")([^\s&"']+)/g;
const PASSWORD_IN_URL = /:\/\/[^\s/:@]*:([^\s/@]+)@/g;
/** Nor are these worth it: a flag, a small number, or a placeholder for an argument. */
const COMMONPLACE = /^(.{0,3}|true|false|\d{1,5})$|\{\{/;

export function toolCredentials({
  mcpServers = {},
  customTools = [],
}: Pick<Settings, 'mcpServers' | 'customTools'>): string[] {
  const found = [...Object.values(mcpServers).flatMap(ofServer), ...customTools.flatMap(ofTool)];
  return [...new Set(found)].filter((value) => !COMMONPLACE.test(value));
}

function ofServer(server: McpServer): string[] {
  if (server.type !== 'stdio') return [...inUrl(server.url), ...inHeaders(server.headers)];
  const { args, env } = server;
  const followsOption = (index: number): boolean =>
    /^-[\w-]+$/.test(args[index - 1] ?? '') && SECRET_NAME.test(args[index - 1] ?? '');
  return [
    ...args.flatMap((word, index) => (followsOption(index) ? word : inText(word))),
    ...Object.entries(env).flatMap(([name, value]) =>
      SECRET_NAME.test(name) ? value : inText(value),
    ),
  ];
}

function ofTool({ body }: CustomTool): string[] {
  if (body.kind !== 'http') return inText(body.kind === 'shell' ? body.template : body.code);
  return [...inUrl(body.url), ...inHeaders(body.headers), ...inText(body.body)];
}

function inHeaders(headers: Readonly<Record<string, string>>): string[] {
  return Object.entries(headers).flatMap(([name, value]) => {
    // Without its scheme, a token is found however it is quoted.
    if (SECRET_NAME.test(name)) return value.replace(/^(Bearer|Basic|Token|Bot) +/i, '');
    return PLAIN_HEADER.test(name) ? [] : value;
  });
}

function inUrl(url: string): string[] {
  return inText(url.replace(/^\w+:\/\/[^/?#@]*(?=[/?#]|$)/, ''));
}

function inText(text: string): string[] {
  const named = [...text.matchAll(NAMED)].filter(([, name = '']) => SECRET_NAME.test(name));
  return [
    ...named.map(([, , value = '']) => value),
    ...[...text.matchAll(PASSWORD_IN_URL)].map(([, password = '']) => password),
    ...(text.match(RANDOM) ?? []),
  ];
}
