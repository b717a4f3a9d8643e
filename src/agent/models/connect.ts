import type { Usage } from '../../session/events';
import { providerOf, type Price } from '../../settings/providers';
import type { ModelSettings } from '../../settings/settings';
import { tokensIn, tokensInPrompt } from '../context/size';
import type { Extra, ModelLimits, Model } from './model';
import { withRetries } from './retry';

const TOKENS_PRICED = 1_000_000;

/**
 * The limits that one conversation has met. They reach no further, since a refusal may be about something in its
 * history, and they start afresh with any change to the model's settings.
 */
export class KnownLimits {
  private readonly byModel = new Map<string, ModelLimits>();

  with(model: ModelSettings): ModelLimits {
    const key = JSON.stringify(model);
    const limits = this.byModel.get(key) ?? { refused: new Set() };
    this.byModel.set(key, limits);
    return limits;
  }
}

export async function connectModel(
  settings: ModelSettings | null,
  known = new KnownLimits(),
): Promise<Model> {
  if (!settings) {
    throw new Error('No model is connected. Choose one in Settings, or take the tour.');
  }
  const limits = known.with(settings);
  const model = metered(withRetries(await plainModel(settings, limits.refused)), settings.price);
  return Object.assign(await bounded(model, settings), { limits });
}

/** Ollama's cloud models refuse what is too long, as other providers do. */
async function bounded(model: Model, settings: ModelSettings): Promise<Model> {
  if (providerOf(settings) !== 'ollama' || /[:-]cloud$/.test(settings.name)) return model;
  return (await import('./ollama')).withinServedWindow(model, settings);
}

/** The model without retries. A format's code, and the SDK, load on first use. */
export async function plainModel(settings: ModelSettings, refused?: Set<Extra>): Promise<Model> {
  switch (settings.format) {
    case 'chat':
      return (await import('./chat')).chatModel(settings, refused);
    case 'responses':
      return (await import('./responses')).responsesModel(settings, refused);
    case 'messages':
      return (await import('./messages')).messagesModel(settings, refused);
  }
}

/** Gives every reply a count, and a cost if the price is known, so that none slips past a cap. */
function metered(model: Model, price: Price | undefined): Model {
  return async (request) => {
    const reply = await model(request);
    const usage: Usage = reply.usage ?? {
      input: tokensInPrompt(request),
      cached: 0,
      output: tokensIn([{ ...reply, role: 'assistant', text: reply.reasoning + reply.text }]),
    };
    const cost = usage.cost ?? (price && costOf(usage, price));
    return { ...reply, usage: cost === undefined ? usage : { ...usage, cost } };
  };
}

function costOf({ input, cached, output }: Usage, price: Price): number {
  const prompt = (input - cached) * price.input + cached * (price.cached ?? price.input);
  return (prompt + output * price.output) / TOKENS_PRICED;
}
