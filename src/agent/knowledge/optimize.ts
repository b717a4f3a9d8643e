import { z } from 'zod';
import { jsonIn } from '../../base/parsing';
import type { Optimized } from '../../protocol/knowledge';
import type { Model } from '../models/model';

const MAX_PROMPT_LENGTH = 20_000;

const SYSTEM = `You improve requests to a coding agent. Do not carry the request out.
Reply in this form, in the request's language:
<critique>Up to three short sentences on what is vague, missing or contradictory.</critique>
<rewrite>The request, rewritten to state its goal, its scope and how to tell that it is done.</rewrite>
Keep its intent, its @mentions and any leading /command. Invent no facts or file names: mark what only its author knows with [brackets].`;

const jsonSchema = z.object({ critique: z.string().default(''), rewrite: z.string() });

/** Asks the model, apart from any conversation, for a critique and a rewrite. */
export async function optimize(
  prompt: string,
  model: Model,
  signal: AbortSignal,
): Promise<Optimized> {
  if (prompt.length > MAX_PROMPT_LENGTH)
    throw new Error(`A prompt to optimize holds at most ${MAX_PROMPT_LENGTH} characters.`);
  const { text, finish } = await model({
    system: SYSTEM,
    messages: [{ role: 'user', text: `<request>\n${prompt.toWellFormed()}\n</request>` }],
    tools: [],
    signal,
    onProgress: () => undefined,
  });
  if (finish === 'length')
    throw new Error("The rewrite was cut off by the model's output limit. Try a shorter prompt.");
  const optimized = parseOptimized(text);
  if (optimized.rewrite) return optimized;
  throw new Error('The model sent no rewrite. Try again.');
}

/** Models also answer with headings or JSON in place of the tags, or with the rewrite alone. */
export function parseOptimized(reply: string): Optimized {
  const text = reply.trim().replace(/^```\w*\n([^]*)\n```$/, '$1');
  const json = jsonSchema.safeParse(jsonIn(text)).data;
  if (json) return json;

  const [before = '', ...after] = text.split(marker('rewrite'));
  const critique = before.replace(marker('critique'), '').replace('</critique>', '').trim();
  if (after.length === 0) {
    return marker('critique').test(text)
      ? { critique, rewrite: '' }
      : { critique: '', rewrite: text };
  }
  const [rest = ''] = text.slice(before.length).replace(marker('rewrite'), '').split('</rewrite>');
  return { critique, rewrite: rest.trim() };
}

/** `<name>`, `## Name` or `**Name:**`. */
function marker(name: string): RegExp {
  return new RegExp(`<${name}>|^[#* ]*${name}\\**(?::\\**|$)`, 'im');
}
