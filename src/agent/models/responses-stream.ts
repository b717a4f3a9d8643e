import { z } from 'zod';
import type { PartialReply } from '../../protocol/protocol';
import type { Usage } from '../../session/events';
import { StreamError, type Assembler } from './wire';

const text = z.string().nullish();
const partsSchema = z.array(z.object({ text, refusal: text })).nullish();
const phaseSchema = z.enum(['commentary', 'final_answer']).optional().catch(undefined);

const itemSchema = z.object({
  type: z.string(),
  id: text,
  call_id: text,
  name: text,
  arguments: text,
  content: partsSchema,
  summary: partsSchema,
  encrypted_content: text,
  phase: phaseSchema,
});

const usageSchema = z.object({
  input_tokens: z.number(),
  input_tokens_details: z.object({ cached_tokens: z.number().nullish() }).nullish(),
  output_tokens: z.number(),
  cost: z.number().optional().catch(undefined),
});

const eventSchema = z.object({
  type: z.string(),
  output_index: z.number().default(0),
  item: itemSchema.optional(),
  delta: text,
  response: z
    .object({
      output: z.array(itemSchema).nullish(),
      usage: usageSchema.nullish().catch(null),
      error: z.unknown().optional(),
      incomplete_details: z.object({ reason: text }).nullish(),
    })
    .optional(),
});

/** A reply's items in their order. Calls are only marked: the log has them. */
export const responsesEchoSchema = z.object({
  items: z.array(
    z.discriminatedUnion('type', [
      z.object({
        type: z.literal('reasoning'),
        id: z.string(),
        encrypted_content: z.string(),
        summary: z.array(z.object({ type: z.literal('summary_text'), text: z.string() })),
      }),
      z.object({
        type: z.literal('message'),
        id: z.string(),
        phase: phaseSchema,
        text: z.string(),
      }),
      z.object({ type: z.literal('function_call'), id: z.string() }),
    ]),
  ),
});

type Item = z.infer<typeof itemSchema>;

/** An item, with its words, reasoning or arguments so far. */
interface GrowingItem extends Item {
  text: string;
}

export class ResponsesAssembler implements Assembler {
  finish: Assembler['finish'] = null;
  private readonly items = new Map<number, GrowingItem>();
  private counts: z.infer<typeof usageSchema> | null | undefined;

  add(event: unknown): void {
    const { type, output_index: index, item, delta, response } = eventSchema.parse(event);
    const growing = this.items.get(index);
    switch (type) {
      case 'response.output_item.added':
      case 'response.output_item.done':
        if (item) this.put(index, item);
        break;
      case 'response.reasoning_summary_part.added':
        if (growing?.text) growing.text += '\n\n';
        break;
      case 'response.output_text.delta':
      case 'response.refusal.delta':
      case 'response.reasoning_text.delta':
      case 'response.reasoning_summary_text.delta':
      case 'response.function_call_arguments.delta':
        if (growing) growing.text += delta ?? '';
        break;
      case 'response.completed':
      case 'response.incomplete': {
        if (this.items.size === 0) response?.output?.forEach((each, at) => this.put(at, each));
        const isFiltered = response?.incomplete_details?.reason === 'content_filter';
        const cut = isFiltered ? 'filtered' : 'length';
        this.finish = type === 'response.completed' ? 'complete' : cut;
        this.counts = response?.usage;
        break;
      }
      case 'response.failed':
      case 'error':
        throw new StreamError(response?.error ?? event);
    }
  }

  reply(): PartialReply {
    const ofType = (wanted: string): GrowingItem[] =>
      [...this.items.values()].filter(({ type }) => type === wanted);
    const textOf = (type: string): string => paragraphs(ofType(type));
    return {
      text: textOf('message'),
      reasoning: textOf('reasoning'),
      calls: ofType('function_call').map((item) => ({
        id: item.call_id ?? '',
        name: item.name ?? '',
        arguments: item.text,
      })),
    };
  }

  usage(): Usage | undefined {
    if (!this.counts) return undefined;
    const { input_tokens: input, input_tokens_details, output_tokens: output, cost } = this.counts;
    const cached = input_tokens_details?.cached_tokens ?? 0;
    return { input, cached, output, ...(cost !== undefined && { cost }) };
  }

  /** All or nothing: an item's id is refused without the reasoning that came before it. */
  echo(): z.infer<typeof responsesEchoSchema> | undefined {
    const all = [...this.items.values()];
    const items = all.slice(0, all.findLastIndex(({ type }) => type !== 'reasoning') + 1);
    if (!items.some((item) => item.encrypted_content ?? item.phase)) return undefined;
    return responsesEchoSchema.safeParse({
      items: items.map((item) => ({
        ...item,
        summary: (item.summary ?? []).map((part) => ({ type: 'summary_text', text: part.text })),
      })),
    }).data;
  }

  /** A finished item has the last word: LM Studio sends arguments in no other way. */
  private put(index: number, item: Item): void {
    const parts = item.summary?.length ? item.summary : item.content;
    const whole = item.arguments ?? paragraphs(parts ?? []);
    this.items.set(index, { ...item, text: whole || (this.items.get(index)?.text ?? '') });
  }
}

function paragraphs(parts: NonNullable<z.infer<typeof partsSchema>>): string {
  return parts
    .map((part) => part.text ?? part.refusal)
    .filter(Boolean)
    .join('\n\n');
}
