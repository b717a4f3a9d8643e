// What a provider refuses because of the key, however sound the request. The wording is theirs.
import type { IncomingHttpHeaders } from 'node:http';

export interface Plan {
  /** OpenRouter: the reply tokens that the key's credit covers. */
  affordable?: number;
  /** OpenAI and Groq. */
  tokensAMinute?: number;
  /** Anthropic: the workspace that a key which belongs to none must name. */
  workspace?: string;
}

interface Asked {
  body: Record<string, unknown>;
  headers: IncomingHttpHeaders;
  promptTokens: number;
  accent: string;
}

const LARGEST_REPLY = { openrouter: 65_536, groq: 16_384 };
const GROQ_DEFAULT_REPLY = 2048;

const limitIn = (body) => body.max_completion_tokens ?? body.max_tokens ?? body.max_output_tokens;

/** The tokens after which a reply is cut off. */
export const replyLimitOf = (body, accent: string): number =>
  limitIn(body) ?? (accent === 'groq' ? GROQ_DEFAULT_REPLY : Infinity);

export function refusalUnder(plan: Plan, { body, headers, promptTokens, accent }: Asked) {
  const refusal = (status: number, error: object) => ({ status, body: { error } });
  const invalid = (message: string) => refusal(400, { type: 'invalid_request_error', message });
  const limit = limitIn(body);

  if (plan.workspace && headers['anthropic-workspace-id'] !== plan.workspace) {
    return invalid(
      'This API key is not scoped to a workspace, so this request must include the anthropic-workspace-id header with the ID of the workspace to use.',
    );
  }
  if (accent === 'groq' && limit > LARGEST_REPLY.groq) {
    return invalid(
      `\`max_completion_tokens\` must be less than or equal to \`${LARGEST_REPLY.groq}\``,
    );
  }
  const reserved = limit ?? LARGEST_REPLY.openrouter;
  if (reserved > plan.affordable) {
    const message = `This request requires more credits, or fewer max_tokens. You requested up to ${reserved} tokens, but can only afford ${plan.affordable}.`;
    return refusal(402, { message, code: 402, metadata: { provider_name: null } });
  }
  const requested = promptTokens + (limit ?? 0);
  if (requested > plan.tokensAMinute) {
    const counts = `(TPM): Limit ${plan.tokensAMinute}, Requested ${requested}`;
    const [status, message] =
      accent === 'groq'
        ? [
            413,
            `Request too large for model \`${body.model}\` in organization \`org_1\` service tier \`on_demand\` on tokens per minute ${counts}, please reduce your message size and try again.`,
          ]
        : [
            429,
            `Request too large for ${body.model} on tokens per min ${counts}. The input or output tokens must be reduced in order to run successfully.`,
          ];
    return refusal(status, { message, type: 'tokens', code: 'rate_limit_exceeded' });
  }
}
