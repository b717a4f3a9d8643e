// The SDK's own assembler drops or garbles what many providers send, so chunks are joined here.
import { z } from 'zod';
import type { PartialReply } from '../../protocol/protocol';
import type { Usage } from '../../session/events';
import type { Assembler } from './wire';

const text = z.string().nullish();
const count = z.number().nullish();

/** xAI counts money in these. */
const TICKS_IN_A_DOLLAR = 1e10;

/** Mistral's content is a list of text and thinking parts. */
const partSchema = z.object({ text, thinking: z.array(z.object({ text })).nullish() });

const callDeltaSchema = z.object({
  index: z.number().nullish(),
  id: text,
  function: z.object({ name: text, arguments: text }).nullish(),
  extra_content: z.unknown().optional(),
});

const reasoningDetailSchema = z.looseObject({
  type: text,
  index: z.number().nullish(),
  text,
  summary: text,
  signature: text,
});

type ReasoningDetail = z.infer<typeof reasoningDetailSchema>;

const deltaSchema = z.object({
  content: z.union([z.string(), z.array(partSchema)]).nullish(),
  refusal: text,
  reasoning: text,
  reasoning_content: text,
  reasoning_details: z.array(reasoningDetailSchema).nullish().catch(null),
  tool_calls: z.array(callDeltaSchema).nullish(),
});

const usageSchema = z.object({
  prompt_tokens: z.number(),
  completion_tokens: count,
  total_tokens: count,
  prompt_tokens_details: z.object({ cached_tokens: count }).nullish(),
  prompt_cache_hit_tokens: count,
  cost: count.catch(null),
  cost_in_usd_ticks: count,
});

const chunkSchema = z.object({
  // A count in a strange shape is no reason to lose the reply.
  usage: usageSchema.nullish().catch(null),
  choices: z.array(z.object({ delta: deltaSchema.nullish(), finish_reason: text })).nullish(),
});

const fieldsSchema = z.record(z.string(), z.unknown());

/** Fields to send back as they came: on the message, and on each of its calls. */
export const chatEchoSchema = z.object({ message: fieldsSchema, calls: z.array(fieldsSchema) });

interface GrowingCall {
  /** Where Gemini puts its thought signature. */
  extra?: unknown;
  readonly index: number | null | undefined;
  id: string;
  name: string;
  arguments: string;
}

function finishOf(reason: string): Assembler['finish'] {
  if (reason.endsWith('length') || reason === 'max_tokens') return 'length';
  // Gemini says `function_call_filter: MALFORMED_FUNCTION_CALL`.
  if (/malformed_function_call/i.test(reason)) return 'malformed';
  if (reason.startsWith('content_filter')) return 'filtered';
  // These two are a failure on the provider's side: OpenRouter's word for it, and DeepSeek's.
  return reason === 'error' || reason === 'insufficient_system_resource' ? null : 'complete';
}

export class ChatAssembler implements Assembler {
  finish: Assembler['finish'] = null;
  private counts: z.infer<typeof usageSchema> | undefined;
  private text = '';
  private reasoning = '';
  private usesReasoningContent = false;
  private readonly reasoningDetails: ReasoningDetail[] = [];
  private readonly calls: GrowingCall[] = [];

  add(chunk: unknown): void {
    const { choices, usage } = chunkSchema.parse(chunk);
    const [choice] = choices ?? [];
    this.counts = usage ?? this.counts;
    if (choice?.finish_reason) this.finish = finishOf(choice.finish_reason);
    if (!choice?.delta) return;

    const { content, refusal, reasoning, reasoning_content, tool_calls } = choice.delta;
    this.reasoning += reasoning_content || reasoning || '';
    this.usesReasoningContent ||= typeof reasoning_content === 'string';
    this.reasoningDetails.push(...(choice.delta.reasoning_details ?? []));
    for (const part of Array.isArray(content) ? content : [{ text: content ?? refusal }]) {
      this.text += part.text ?? '';
      if ('thinking' in part)
        this.reasoning += part.thinking?.map((each) => each.text).join('') ?? '';
    }
    for (const delta of tool_calls ?? []) {
      const call = this.callFor(delta);
      call.id ||= delta.id ?? '';
      call.extra ??= delta.extra_content;
      call.name ||= delta.function?.name ?? '';
      call.arguments += delta.function?.arguments ?? '';
    }
  }

  reply(): PartialReply {
    const calls = this.calls.map(({ id, name, arguments: json }) => ({
      id,
      name,
      arguments: json,
    }));
    return { text: this.text, reasoning: this.reasoning, calls };
  }

  usage(): Usage | undefined {
    const { counts } = this;
    if (!counts) return undefined;
    const { prompt_tokens: input, cost_in_usd_ticks: ticks } = counts;
    const cost = counts.cost ?? (ticks && ticks / TICKS_IN_A_DOLLAR);
    return {
      input,
      cached: counts.prompt_tokens_details?.cached_tokens ?? counts.prompt_cache_hit_tokens ?? 0,
      // Gemini and xAI count reasoning in the total alone.
      output: Math.max(counts.completion_tokens ?? 0, (counts.total_tokens ?? 0) - input),
      ...(typeof cost === 'number' && { cost }),
    };
  }

  /** DeepSeek and Gemini refuse a history that lacks these. */
  echo(): z.infer<typeof chatEchoSchema> | undefined {
    const details = joinDetails(this.reasoningDetails);
    const message = {
      ...(this.usesReasoningContent && { reasoning_content: this.reasoning }),
      ...(details.length > 0 && { reasoning_details: details }),
    };
    const calls = this.calls.map(({ extra }) => (extra ? { extra_content: extra } : {}));
    const hasAny = [message, ...calls].some((fields) => Object.keys(fields).length > 0);
    return hasAny ? { message, calls } : undefined;
  }

  /** Indexes may be absent, start at 1, or be 0 for every call; ids may be absent or repeated. */
  private callFor({ index, id, function: named }: z.infer<typeof callDeltaSchema>): GrowingCall {
    const isIndexed = typeof index === 'number';
    const last = this.calls.findLast((call) => !isIndexed || call.index === index);
    const hasOtherId = Boolean(id && last?.id && id !== last.id);
    const startsAnother = named?.name && last?.name && (hasOtherId || (!isIndexed && !id));
    if (last && !startsAnother) return last;

    const call = { index, id: '', name: '', arguments: '' };
    this.calls.push(call);
    return call;
  }
}

/** The field that grows, for each type that comes in fragments. An encrypted block comes whole. */
const GROWING: Partial<Record<string, 'text' | 'summary'>> = {
  'reasoning.text': 'text',
  'reasoning.summary': 'summary',
};

/** OpenRouter streams a block of reasoning in fragments, but its signature holds only for the whole. */
function joinDetails(fragments: readonly ReasoningDetail[]): ReasoningDetail[] {
  const blocks: ReasoningDetail[] = [];
  for (const fragment of fragments) {
    const field = GROWING[fragment.type ?? ''];
    const last = blocks.at(-1);
    if (field && last && continues(last, fragment)) {
      const given = Object.entries(fragment).filter(([, value]) => value);
      const whole = (last[field] ?? '') + (fragment[field] ?? '');
      Object.assign(last, Object.fromEntries(given), { [field]: whole });
    } else {
      blocks.push({ ...fragment });
    }
  }
  return blocks;
}

/** Some models give every block the index 0, so a signature also ends one. */
function continues(block: ReasoningDetail, fragment: ReasoningDetail): boolean {
  const hasSameIndex = (fragment.index ?? block.index) === block.index;
  return fragment.type === block.type && hasSameIndex && !block.signature;
}
