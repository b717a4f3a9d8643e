/** Defers building something to its first use. */
export function lazy<T>(create: () => T): () => T {
  let made: [T] | undefined;
  return () => (made ??= [create()])[0];
}

export function noop(): void {
  // Nothing.
}
