import { messageOf } from '../../base/errors';
import type { Diagnosis } from '../../settings/providers';
import type { ModelSettings } from '../../settings/settings';
import { plainModel } from './connect';
import { endpointOf } from './endpoint';
import { ModelError, noTools, type FailureKind } from './failures';

const HEADLINES: Record<FailureKind, string> = {
  key: 'The key was not accepted',
  effort: 'The reasoning effort was not accepted',
  cors: 'Blocked by CORS',
  'local-network': 'Local network access is blocked',
  unreachable: 'Nothing answered',
  'no-tools': 'This model does not call tools',
  other: 'The request failed',
};

const PING = {
  name: 'ping',
  description: 'Shows that tool calls work.',
  parameters: { type: 'object', properties: { word: { type: 'string' } }, required: ['word'] },
};

/** Asks the model for one tool call, by the way that a turn takes but with no retries. */
export async function diagnose(settings: ModelSettings, signal: AbortSignal): Promise<Diagnosis> {
  try {
    const model = await plainModel(settings);
    const started = performance.now();
    const { text, calls } = await model({
      system: 'This is a connection test. Answer with a tool call and nothing else.',
      messages: [{ role: 'user', text: 'Call the ping tool with the word "lark".' }],
      tools: [PING],
      signal,
      onProgress: () => undefined,
    });
    if (!calls.some(({ name }) => name === PING.name)) throw noTools(text, endpointOf(settings));
    const seconds = ((performance.now() - started) / 1000).toFixed(1);
    const detail = `${settings.name} answered with a tool call in ${seconds} s.`;
    return { works: true, headline: 'Connected', detail };
  } catch (error) {
    const kind = error instanceof ModelError ? error.kind : 'other';
    return { works: false, headline: HEADLINES[kind], detail: messageOf(error) };
  }
}
