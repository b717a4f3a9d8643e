import fc from 'fast-check';
import { expect, test } from 'vitest';
import { damagedBytes, damagedJson, runs } from '../../e2e/support/damage';
import { preferencesSchema, resolveSettings } from './settings';
import { parseHostConfig } from './host-config';

const DEFAULTS = {
  model: { format: 'chat', baseUrl: 'http://localhost/v1', name: 'a-model', contextTokens: 64_000 },
  runtime: 'auto',
  npmRegistry: 'http://localhost:4873',
  gitProxy: 'http://localhost:9999',
  mcpServers: { docs: { url: 'http://localhost:3001/mcp' } },
  stepLimit: 10,
};
const LIMITS = { rules: [{ effect: 'deny', path: '.env*' }], profiles: ['no-network'] };

const settingsFrom = (text: string) =>
  resolveSettings(parseHostConfig(text).config, preferencesSchema.parse({}), '');

test('a damaged config.json still gives settings, and never a mode', () => {
  const valid = { ...DEFAULTS, ...LIMITS, mode: 'full' };
  const texts = fc.oneof(
    damagedBytes(Buffer.from(JSON.stringify(valid))).map(String),
    damagedJson(valid).map((json) => JSON.stringify(json)),
  );
  fc.assert(
    fc.property(texts, (text) => void expect(settingsFrom(text).mode).toBe('manual')),
    runs(300),
  );
});

test("no fault among the host's defaults lifts its rules", () => {
  fc.assert(
    fc.property(damagedJson(DEFAULTS), (defaults: object) => {
      expect(settingsFrom(JSON.stringify({ ...defaults, ...LIMITS }))).toMatchObject(LIMITS);
    }),
    runs(300),
  );
});
