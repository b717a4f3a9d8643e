const COMPACT = new Intl.NumberFormat('en', { notation: 'compact', maximumSignificantDigits: 3 });

/** "950", "12.4K", "1.05M". */
export function formatTokens(count: number): string {
  return COMPACT.format(count);
}

/** A single request can cost a fraction of a cent, which must not read as free. */
export function formatCost(dollars: number): string {
  if (dollars > 0 && dollars < 0.0001) return '<$0.0001';
  return `$${dollars.toFixed(dollars > 0 && dollars < 0.1 ? 4 : 2)}`;
}

export function percent(part: number, whole: number): number {
  return whole > 0 ? Math.min(100, Math.round((100 * part) / whole)) : 0;
}

/** Reads "128000", "128,000", "128k" and "1M". Gives `NaN` for what is no number. */
export function tokensIn(typed: string): number | undefined {
  const text = typed.replace(/[\s,_]/g, '');
  return text ? Number(text.replace(/k$/i, 'e3').replace(/m$/i, 'e6')) : undefined;
}

/** Reads "5", "$0.30" and ".5". A comma is refused, since "1,50" and "1,500" mean different things by it. */
export function dollarsIn(typed: string): number | undefined {
  const text = typed.replace(/[\s$]/g, '');
  if (!text) return undefined;
  return /^(\d{1,9}\.?\d*|\.\d+)$/.test(text) ? Number(text) : NaN;
}
