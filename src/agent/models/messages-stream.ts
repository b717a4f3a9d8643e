import { z } from 'zod';
import type { PartialReply } from '../../protocol/protocol';
import type { Usage } from '../../session/events';
import type { Assembler } from './wire';

const text = z.string().default('');
const count = z.number().nullish();

const usageSchema = z.object({
  input_tokens: count,
  cache_creation_input_tokens: count,
  cache_read_input_tokens: count,
  output_tokens: count,
  cost: count.catch(null),
});

const blockSchema = z.object({
  type: z.string(),
  text,
  thinking: text,
  signature: text,
  data: text,
  id: text,
  name: text,
  /** Empty at Anthropic, which streams it. Some gateways send it whole. */
  input: z.record(z.string(), z.unknown()).default({}),
});

const eventSchema = z.object({
  type: z.string(),
  index: z.number().default(0),
  message: z.object({ usage: usageSchema.nullish() }).optional(),
  usage: usageSchema.nullish(),
  content_block: blockSchema.optional(),
  delta: z
    .object({
      text,
      thinking: text,
      signature: text,
      partial_json: text,
      stop_reason: z.string().nullish(),
    })
    .optional(),
});

/** A reply's blocks in their order. Calls are only marked: the log has them. */
export const messagesEchoSchema = z.object({
  /** A checksum of the request that the reply answered. */
  prefix: z.number(),
  blocks: z.array(
    z.discriminatedUnion('type', [
      z.object({ type: z.literal('thinking'), thinking: z.string(), signature: z.string() }),
      z.object({ type: z.literal('redacted_thinking'), data: z.string() }),
      z.object({ type: z.literal('text'), text: z.string() }),
      z.object({ type: z.literal('tool_use') }),
    ]),
  ),
});

const FINISHES: Partial<Record<string, Assembler['finish']>> = {
  max_tokens: 'length',
  model_context_window_exceeded: 'length',
  refusal: 'filtered',
};

type Block = z.infer<typeof blockSchema> & { json: string };

export class MessagesAssembler implements Assembler {
  finish: Assembler['finish'] = null;
  private readonly blocks = new Map<number, Block>();
  /** The start of a message gives every count, and its end gives those that have changed. */
  private readonly counts: z.infer<typeof usageSchema>[] = [];

  constructor(private readonly prefix: number) {}

  add(event: unknown): void {
    const { index, message, usage, content_block: started, delta } = eventSchema.parse(event);
    const counts = usage ?? message?.usage;
    if (counts) this.counts.push(counts);
    if (started) this.blocks.set(index, { ...started, json: '' });
    if (delta?.stop_reason) this.finish = FINISHES[delta.stop_reason] ?? 'complete';

    const block = this.blocks.get(index);
    if (!block || !delta) return;
    block.text += delta.text;
    block.thinking += delta.thinking;
    block.signature += delta.signature;
    block.json += delta.partial_json;
  }

  reply(): PartialReply {
    const blocks = [...this.blocks.values()];
    const joined = (field: 'text' | 'thinking'): string =>
      blocks
        .map((block) => block[field])
        .filter(Boolean)
        .join('\n\n');
    const calls = blocks
      .filter(({ type }) => type === 'tool_use')
      .map(({ id, name, json, input }) => ({
        id,
        name,
        arguments: json || (Object.keys(input).length > 0 ? JSON.stringify(input) : ''),
      }));
    return { text: joined('text'), reasoning: joined('thinking'), calls };
  }

  usage(): Usage | undefined {
    if (this.counts.length === 0) return undefined;
    const last = (name: keyof z.infer<typeof usageSchema>): number =>
      this.counts.findLast((counts) => counts[name])?.[name] ?? 0;
    const [cached, cost] = [last('cache_read_input_tokens'), last('cost')];
    // Here `input_tokens` is only what was neither read from the cache nor written to it.
    const input = last('input_tokens') + last('cache_creation_input_tokens') + cached;
    return { input, cached, output: last('output_tokens'), ...(cost > 0 && { cost }) };
  }

  echo(): z.infer<typeof messagesEchoSchema> | undefined {
    const all = [...this.blocks.values()];
    // A message may not end in thinking, as one does that was cut off.
    const blocks = all.slice(0, all.findLastIndex(({ type }) => !type.endsWith('thinking')) + 1);
    if (!blocks.some(({ type }) => type.endsWith('thinking'))) return undefined;
    return messagesEchoSchema.safeParse({ prefix: this.prefix, blocks }).data;
  }
}
