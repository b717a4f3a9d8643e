/** Ids, names, paths and hashes. A longer text seldom comes twice. */
const MAX_LENGTH = 200;

/**
 * A message from a worker brings its own copy of every string, though an event mostly repeats those
 * of the events before it. This has `fresh` hold the copies that `earlier` holds already.
 */
export function shareStrings(fresh: object, earlier: readonly object[]): void {
  const known = new Map<string, string>();
  eachString(earlier, (text) => known.set(text, text));
  eachString(fresh, (text, holder, key) => Reflect.set(holder, key, known.get(text) ?? text));
}

function eachString(
  holder: object,
  visit: (text: string, holder: object, key: string) => void,
): void {
  for (const key of Object.keys(holder)) {
    const value: unknown = Reflect.get(holder, key);
    if (typeof value === 'string' && value.length <= MAX_LENGTH) visit(value, holder, key);
    else if (typeof value === 'object' && value !== null) eachString(value, visit);
  }
}
