import { expect, onTestFinished, test, vi } from 'vitest';
import { loadHostConfig, parseHostConfig } from './host-config';

test.each(['', '<!doctype html><title>App</title>'])('%j stands for no file', (text) => {
  expect(parseHostConfig(text)).toEqual({ config: { rules: [], profiles: [] } });
});

test('a file saved with a byte order mark and CRLF is read', () => {
  expect(parseHostConfig('\ufeff{\r\n"runtime": "builtin"\r\n}').config.runtime).toBe('builtin');
});

test.each([
  ['{"runtime":', 'it is not JSON'],
  ['{"model":{"baseUrl":"http://localhost"}}', 'model.name'],
  ['{"rules":[{"effect":"deny"}]}', 'rules.0: A rule needs a tool'],
  ['{"Runtime":"builtin"}', 'no field “Runtime”, but “runtime”'],
  ['{"colour":"red"}', 'no field “colour”'],
  [
    '{"model":{"baseUrl":"a","name":"m","context_tokens":1}}',
    '“context_tokens”, but “contextTokens”',
  ],
  ['{\n"rules": []\n"verify": true}', 'line 3'],
])('the fault in %s is named', (text, fault) => {
  expect(parseHostConfig(text).problem).toContain(fault);
});

const RULES = [{ effect: 'deny', path: '.env*' }];
const rules = JSON.stringify(RULES);

test('comments and a last comma are read, as editors allow them', () => {
  const text = `// Ours\n{ "$schema": "x", /* keep out */ "rules": ${rules}, // yes\n }`;
  expect(parseHostConfig(text)).toEqual({ config: { rules: RULES, profiles: [] } });
  expect(parseHostConfig('// Nothing yet').problem).toBeUndefined();
});

test.each(['""', 'null'])('a gitProxy of %s means that none is set', (empty) => {
  expect(parseHostConfig(`{"gitProxy": ${empty}, "runtime": "builtin"}`)).toEqual({
    config: { runtime: 'builtin', rules: [], profiles: [] },
  });
});

test('a faulty default is left out alone, and the agent still runs', () => {
  const { config } = parseHostConfig(`{"runtime": "docker", "stepLimit": 5, "rules": ${rules}}`);
  expect(config).toEqual({ stepLimit: 5, rules: RULES, profiles: [] });
});

test.each([
  `{"Rules": ${rules}}`,
  `{"rule": ${rules}}`,
  `{"rules": ${rules}, "rules": []}`,
  `{"rules": ${rules}`,
  `[{"rules": ${rules}}]`,
  '{"rules": [{"effect": "deny", "Path": ".env"}]}',
  '{"Profiles": ["read-only"]}',
  '{"profiles": ["readonly"]}',
])('the agent does not run on %s', (text) => {
  const { config, problem } = parseHostConfig(text);
  expect(config).toMatchObject({ refusal: problem, profiles: ['read-only', 'no-network'] });
  expect(problem).toContain('the agent does not run');
});

test.each([
  [404, false],
  [403, false],
  [429, true],
  [503, true],
])('a host that answers %i keeps the agent from running: %s', async (status, isRefused) => {
  vi.stubGlobal('fetch', async () => new Response('No', { status }));
  onTestFinished(() => void vi.unstubAllGlobals());
  expect('refusal' in (await loadHostConfig()).config).toBe(isRefused);
});

test('a file that PowerShell saved as UTF-16 is read', async () => {
  const bytes = Buffer.from(`\ufeff{"rules": ${rules}}`, 'utf16le');
  vi.stubGlobal('fetch', async () => new Response(bytes));
  onTestFinished(() => void vi.unstubAllGlobals());
  expect((await loadHostConfig()).config.rules).toEqual(RULES);
});
