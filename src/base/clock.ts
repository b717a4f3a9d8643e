let last = 0;

/**
 * The time for a stored record, as `Date.now()` counts, and later than any given before. Records are
 * sorted by it, and two may be made in one millisecond.
 */
export function timestamp(): number {
  return (last = Math.max(Date.now(), last + 1));
}
