// The spending cap as it is typed, and how it becomes the user's choice.
import type { SpendingCap } from '../../settings/settings';
import { dollarsIn, tokensIn } from '../models/amounts';

interface TypedAmount {
  readonly tokens: string;
  readonly dollars: string;
}

export type CapDraft = Readonly<Record<keyof SpendingCap, TypedAmount>>;

export function capDraftOf({ turn, conversation }: SpendingCap = {}): CapDraft {
  const typed = (amount: SpendingCap['turn']): TypedAmount => ({
    tokens: String(amount?.tokens ?? ''),
    dollars: String(amount?.dollars ?? ''),
  });
  return { turn: typed(turn), conversation: typed(conversation) };
}

export function capFault(draft: CapDraft): string | null {
  for (const { tokens = 1, dollars = 1 } of [draft.turn, draft.conversation].map(amountIn)) {
    if (!Number.isSafeInteger(tokens) || tokens < 1) {
      return 'A cap in tokens must be a whole number above 0, such as 500k or 2M. Leave it empty for none.';
    }
    if (!(dollars > 0)) {
      return 'A cap in dollars must be an amount above 0, such as 5 or 0.50. Leave it empty for none.';
    }
  }
  return null;
}

/** One that equals the host's is not kept, so that it follows the host's changes. */
export function capChoice(draft: CapDraft, hosts?: SpendingCap): SpendingCap | undefined {
  const own = capIn(draft);
  return JSON.stringify(own) === JSON.stringify(capIn(capDraftOf(hosts))) ? undefined : own;
}

function capIn({ turn, conversation }: CapDraft): SpendingCap {
  return { turn: amountIn(turn), conversation: amountIn(conversation) };
}

function amountIn({ tokens, dollars }: TypedAmount): NonNullable<SpendingCap['turn']> {
  return { tokens: tokensIn(tokens), dollars: dollarsIn(dollars) };
}
