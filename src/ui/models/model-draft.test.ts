import { expect, test } from 'vitest';
import { memoryStorage } from '../../base/stored.fixture';
import { hostConfigSchema } from '../../settings/settings';
import { SettingsStore } from '../../settings/store';
import {
  modelDraftOf,
  modelFault,
  presetDraft,
  modelChoices,
  withBaseUrl,
  withName,
} from './model-draft';

const HOSTED = { format: 'messages', baseUrl: 'https://a.test/v1', name: 'm', contextTokens: 9000 };

function saved(fields: object) {
  const settings = new SettingsStore(
    hostConfigSchema.parse({ model: HOSTED }),
    memoryStorage(),
    memoryStorage(),
  );
  return modelChoices(
    { ...modelDraftOf(settings.inForce.model), ...fields },
    settings,
    settings.state,
  ).model;
}

test('the host’s model is kept as the user’s own only once something of it is changed', () => {
  expect(saved({})).toBeUndefined();
  expect(saved({ name: ' other ' })).toEqual({ ...HOSTED, name: 'other' });
  expect(saved({ format: 'chat' })).toEqual({ ...HOSTED, format: 'chat' });
});

test.each([
  ['128,000', 128_000],
  ['200k', 200_000],
  [' 1.5M', 1_500_000],
  ['', undefined],
])('a window typed as “%s” is %s tokens', (contextTokens, tokens) => {
  expect(saved({ contextTokens }).contextTokens).toBe(tokens);
});

test.each(['lots', '128', '-9000', '8000.5'])('“%s” is refused as a window', (contextTokens) => {
  expect(modelFault({ ...presetDraft('groq'), name: 'm', contextTokens })).toMatch(
    /context window/,
  );
});

test('a pasted address brings its service’s format, and a proxy’s keeps the preset', () => {
  const pasted = withBaseUrl(presetDraft('custom'), 'https://api.openai.com/v1/');
  expect(pasted).toMatchObject({ provider: 'openai', format: 'responses' });
  expect(withBaseUrl(pasted, 'http://localhost:8080/v1').provider).toBe('openai');
});

test('a key typed for one service does not follow a pasted address to another', () => {
  const keyAfterPaste = (provider) =>
    withBaseUrl({ ...presetDraft(provider), typedKey: 'k' }, 'https://api.openai.com/v1').typedKey;
  expect(['groq', 'openai', 'custom'].map(keyAfterPaste)).toEqual([null, 'k', 'k']);
});

test('a window that was filled in for one model does not stick to the next', () => {
  const listed = withName(presetDraft('groq'), 'large', { name: 'large', contextTokens: 200_000 });
  expect(listed.contextTokens).toBe('200000');
  for (const draft of [listed, modelDraftOf(HOSTED)]) {
    expect(withName(draft, 'small', { name: 'small' }).contextTokens).toBe('');
    expect(withName(draft, 'unlisted').contextTokens).toBe('');
    expect(withBaseUrl(draft, 'https://api.openai.com/v1').contextTokens).toBe('');
  }
});

test('a window that was typed before any name stays while the name is typed', () => {
  const typed = { ...presetDraft('custom'), contextTokens: '32k', isWindowOfNext: true };
  expect(withName(withName(typed, 'm'), 'mi').contextTokens).toBe('32k');
});

test('Ollama is known by its port on any machine', () => {
  expect(modelDraftOf({ ...HOSTED, baseUrl: 'http://gpu.test:11434/v1' }).provider).toBe('ollama');
});
