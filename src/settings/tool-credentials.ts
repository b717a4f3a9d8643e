// The tokens among the settings of MCP servers and custom tools.
import type { CustomTool } from './custom-tools';
import type { McpServer } from './mcp';
import { likelySecrets, randomWords, secretPartsOf } from './private/secret-values';
import type { Settings } from './settings';

/** Stands where a token was that only another tab has, or had. */
export const NOT_KEPT = 'TOKEN_NOT_KEPT';
export const ENTER_AGAIN = `Its token was kept only for the tab that it was entered in. Edit it in Settings, and put the token in place of ${NOT_KEPT}.`;

/** Masking their values, such as `application/json`, would spoil every file that says them. */
const PLAIN_HEADER = /^(accept(-\w+)?|content-\w+|cache-control|user-agent|.*-version)$/i;
/** A flag, a small number, or a placeholder for an argument. */
const COMMONPLACE = /^(.{0,3}|true|false|\d{1,5})$|\{\{/;
const ORIGIN = /^\w+:\/\/[^/?#@]*(?=[/?#]|$)/;

/** Gives what a token is to be replaced with. */
type Replace = (token: string) => string;

export const withoutServerTokens = (server: McpServer): McpServer =>
  inServer(server, () => NOT_KEPT);

export const withoutToolTokens = (tool: CustomTool): CustomTool => inTool(tool, () => NOT_KEPT);

export function tokensIn(holder: McpServer | CustomTool): string[] {
  const found: string[] = [];
  const note: Replace = (token) => {
    found.push(token);
    return token;
  };
  if ('body' in holder) inTool(holder, note);
  else inServer(holder, note);
  return found;
}

export function lacksToken(holder: McpServer | CustomTool): boolean {
  return JSON.stringify(holder).includes(NOT_KEPT);
}

/** All that must not be shown: the tokens, and any header that may be one. */
export function toolCredentials({
  mcpServers = {},
  customTools = [],
}: Pick<Settings, 'mcpServers' | 'customTools'>): string[] {
  const servers = Object.values(mcpServers);
  const headers = [...servers, ...customTools.map(({ body }) => body)]
    .flatMap((each) => ('headers' in each ? Object.entries(each.headers) : []))
    .flatMap(([name, value]) => (PLAIN_HEADER.test(name) ? [] : withoutScheme(value)));
  const found = new Set([...[...servers, ...customTools].flatMap(tokensIn), ...headers]);
  return [...found].filter((value) => value !== NOT_KEPT && !COMMONPLACE.test(value));
}

function inServer(server: McpServer, replace: Replace): McpServer {
  if (server.type !== 'stdio') {
    const { url, headers } = server;
    return { ...server, url: inUrl(url, replace), headers: inValues(headers, replace) };
  }
  const args = server.args.map((word, index) => {
    const option = /^-[\w-]+$/.exec(server.args[index - 1] ?? '')?.[0];
    const name = option && !word.startsWith('-') ? option : '';
    return replaced(word, [...secretPartsOf(name, word), ...namedIn(word)], replace);
  });
  return { ...server, args, env: inValues(server.env, replace) };
}

function inTool(tool: CustomTool, replace: Replace): CustomTool {
  const { body } = tool;
  const inCode = (code: string): string => {
    const tokens = likelySecrets(code).map(({ value }) => value);
    // An identifier can look random too.
    const quoted = code.match(/"[^"\n]*"|'[^'\n]*'|`[^`$]*`/g) ?? [];
    return replaced(code, [...tokens, ...quoted.flatMap(randomWords)], replace);
  };
  switch (body.kind) {
    case 'script':
      return { ...tool, body: { ...body, code: inCode(body.code) } };
    case 'shell':
      return { ...tool, body: { ...body, template: inText(body.template, replace) } };
    case 'http': {
      const [url, headers] = [inUrl(body.url, replace), inValues(body.headers, replace)];
      return { ...tool, body: { ...body, url, headers, body: inText(body.body, replace) } };
    }
  }
}

/** Headers, or variables. */
function inValues(values: Record<string, string>, replace: Replace): Record<string, string> {
  return Object.fromEntries(
    Object.entries(values).map(([name, value]) => [
      name,
      replaced(value, secretPartsOf(name, withoutScheme(value)), replace),
    ]),
  );
}

/** Without its scheme, a token is found however it is quoted. */
function withoutScheme(header: string): string {
  return header.replace(/^(Bearer|Basic|Token|Bot) +/i, '');
}

function inUrl(url: string, replace: Replace): string {
  const origin = ORIGIN.exec(url)?.[0] ?? '';
  return origin + inText(url.slice(origin.length), replace);
}

/** `name=value`, `"name": "value"` and `"Name: value"`, as in a query, a body or curl's header. */
const NAMED = /([\w-]+)(?:=["']?|"\s*:\s*"|: (?:Bearer |Basic |Token |Bot )?)([^\s&"']+)/g;

function namedIn(text: string): string[] {
  return [...text.matchAll(NAMED)].flatMap(([, name = '', value = '']) =>
    secretPartsOf(name, value),
  );
}

function inText(text: string, replace: Replace): string {
  // The space keeps a path from being taken for one token, slashes and all.
  const unnamed = text.split(/["']/).flatMap((piece) => secretPartsOf('', `${piece} `));
  return replaced(text, [...namedIn(text), ...unnamed], replace);
}

function replaced(text: string, tokens: readonly string[], replace: Replace): string {
  return tokens
    .filter((token) => !COMMONPLACE.test(token))
    .sort((a, b) => b.length - a.length)
    .reduce((rest, token) => rest.replaceAll(token, () => replace(token)), text);
}
