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
  `// In settings.json\n"docs": { "url": "${url}" }`,
  `Add this:\r\n\r\n\`\`\`json\r\n{\r\n\xa0\xa0"docs": { "url": "${url}" }\r\n}\r\n\`\`\`\r\nThen restart.`,
  `{ "theme": "One", "context_servers": { "docs": { "url": "${url}" } } }`,
  `{ "$schema": "x", "mcp": { "docs": { "type": "remote", "url": "${url}", "enabled": true } } }`,
  `"amp.mcpServers": { "docs": { "url": "${url}" } }`,
  `{ "mcpServers": [{ "name": "docs", "transport": { "type": "http", "url": "${url}" } }] }`,
  `{ "name": "docs", "url": "${url}" }`,
])('takes the JSON that other clients use: %j', (text) => {
  expect(parseServers(text)).toEqual(DOCS);
});

test.each([
  { command: 'npx', args: ['-y', 'db'], env: { KEY: '1' } },
  { type: 'local', command: ['npx', '-y', 'db'], environment: { KEY: 1 } },
  { command: { path: 'npx', args: ['-y', 'db'], env: { KEY: '1' } }, settings: {} },
  { command: 'cmd', args: ['/c', 'npx', '-y', 'db'], env: { KEY: '1' } },
  { command: 'npx -y db', env: { KEY: '1' } },
])('takes a program written as %j', (db) => {
  expect(parseServers(JSON.stringify({ db }))).toEqual({
    db: { type: 'stdio', command: 'npx', args: ['-y', 'db'], env: { KEY: '1' } },
  });
});

test.each([{ enabled: false }, { disabled: true }])('%j leaves a server off', (flag) => {
  expect(parseServers(JSON.stringify({ docs: { url, ...flag } })).docs.disabled).toBe(true);
});

test.each([
  [{ url: 'https://mcp.docs.test/a' }, 'docs-test'],
  [{ url: 'http://localhost:3000/mcp' }, 'localhost-2'],
  [{ command: 'npx', args: ['-y', '@acme/mcp@latest'] }, 'acme-mcp'],
  [{ mcp: { url } }, 'mcp'],
])('%j is named %s, and takes no other server’s place', (entry, name) => {
  expect(Object.keys(parseServers(JSON.stringify(entry), ['localhost']))).toEqual([name]);
});

test('pasted JSON cannot give a tool a level', () => {
  const entry = { url, levels: { drop: 'read' }, autoApprove: ['drop'] };
  expect(parseServers(JSON.stringify({ docs: entry }))).toEqual(DOCS);
});

test.each([
  ['{\n"mcpServers": {', 'on line 2'],
  ['[]', 'must be a JSON object'],
  ['{ "mcpServers": {} }', 'names no server'],
  ['{ "theme": "dark" }', 'names no server'],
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

test('a folder or a file of variables that would be dropped is named', () => {
  const server = (more: object) => () =>
    parseServers(JSON.stringify({ s: { command: 'node', ...more } }));
  expect(server({ cwd: '${workspaceFolder}' })).not.toThrow();
  expect(server({ cwd: 'tools' })).toThrow('s has cwd');
  expect(server({ envFile: '.env' })).toThrow('s has envFile');
});
