import type { Usage } from '../../session/events';
import type { Price } from '../../settings/providers';
import { tokensIn, tokensInPrompt } from '../context/size';
import type { Model } from './model';

const TOKENS_PRICED = 1_000_000;

/** Gives every reply a count, and a cost if the price is known, so that none slips past a cap. */
export function metered(model: Model, price: Price | undefined): Model {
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
