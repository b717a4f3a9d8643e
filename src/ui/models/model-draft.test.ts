import { expect, test } from 'vitest';
import { hostConfigSchema } from '../../settings/settings';
import { Choices } from '../settings/choices';
import { modelDraftOf, modelFault, presetDraft, saveModel, withBaseUrl } from './model-draft';

const NO_STORAGE = { getItem: () => null, setItem() {}, removeItem() {} };
const HOSTED = { format: 'messages', baseUrl: 'https://a.test/v1', name: 'm', contextTokens: 9000 };

function saved(fields: object) {
  const choices = new Choices(hostConfigSchema.parse({ model: HOSTED }), NO_STORAGE, NO_STORAGE);
  saveModel({ ...modelDraftOf(choices.settings.model), ...fields }, choices);
  return choices.state.preferences.model;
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
