import { expect, test } from 'vitest';
import { hostConfigSchema, preferencesSchema, resolveSettings } from '../../settings/settings';
import { toolCredentials } from '../../settings/tool-credentials';
import { toolChoices, toolsDraftOf } from './tools-draft';
import { parseServers } from './written';

const url = 'https://docs.test/mcp';
const DOCS = { docs: { type: 'http', url, headers: {} } };

test.each([
  `{ "mcpServers": { "docs": { "url": "${url}" } } }`,
  `\ufeff{\r\n // Ours\r\n "servers": { "docs": { "type": "streamable-http", "url": "${url}", }, } }`,
  `{ "mcp": { "servers": { "docs": { "httpUrl": "${url}" } } } }`,
  `"docs": { "serverUrl": "${url}" },`,
])('takes the JSON that other clients use: %j', (text) => {
  expect(parseServers(text)).toEqual(DOCS);
});

test('pasted JSON cannot give a tool a level', () => {
  const entry = { url, levels: { drop: 'read' }, autoApprove: ['drop'] };
  expect(parseServers(JSON.stringify({ docs: entry }))).toEqual(DOCS);
});

test.each([
  ['{\n"mcpServers": {', 'on line 2'],
  ['[]', 'must be a JSON object'],
  ['{ "mcpServers": {} }', 'names no server'],
  [`{ "url": "${url}" }`, 'names no server'],
  ['{ "a": {} }', 'needs a url or a command'],
  ['{ "a": { "url": "file:///a" } }', 'must start with http'],
  [`{ "a": { "url": "${url}", "headers": { "A": "b\\nc" } } }`, 'cannot be sent'],
])('says what is wrong with %j', (text, cause) => {
  expect(() => parseServers(text)).toThrow(cause);
});

test('a host’s server is kept with the user’s choices only once they change it', () => {
  const host = hostConfigSchema.parse({ mcpServers: { docs: { url } } });
  const draft = toolsDraftOf(resolveSettings(host, preferencesSchema.parse({}), ''));
  expect(toolChoices(draft, host).mcpServers).toEqual({});
  const mcpServers = { docs: { ...draft.mcpServers.docs, disabled: true } };
  expect(toolChoices({ ...draft, mcpServers }, host).mcpServers).toEqual(mcpServers);
});

test('finds the credentials in settings, and nothing whose masking would spoil a project', () => {
  const mcpServers = parseServers(
    JSON.stringify({
      a: {
        url: 'https://mcp.test/s/0a1b2c3d4e5f6a7b8c/mcp?api_key=in-query&lang=english',
        headers: { Authorization: 'Bearer in-header', 'X-Team': 'team-one', Accept: 'text/plain' },
      },
      b: {
        command: 'npx',
        args: ['-y', 'server', '--token', 'in-option', 'postgres://me:in-url@db.test/app'],
        env: { API_KEY: 'in-env', NODE_ENV: 'production', USE_AUTH: true, MAX_TOKENS: 4096 },
      },
    }),
  );
  expect(toolCredentials({ mcpServers }).sort()).toEqual([
    '0a1b2c3d4e5f6a7b8c',
    ...['in-env', 'in-header', 'in-option', 'in-query', 'in-url', 'team-one'],
  ]);
});
