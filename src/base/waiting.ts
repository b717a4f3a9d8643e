/** Calls back on the abort, or now if it has happened. Returns what undoes that. */
export function onAbort(signal: AbortSignal, listener: () => void): () => void {
  if (signal.aborted) listener();
  signal.addEventListener('abort', listener);
  return () => signal.removeEventListener('abort', listener);
}

/** Gives up waiting for `promise` on the abort, by rejecting. */
export function unlessAborted<T>(promise: Promise<T>, signal: AbortSignal): Promise<T> {
  return new Promise((resolve, reject) => {
    const forget = onAbort(signal, () => reject(new Error('It was stopped.')));
    void promise.then(resolve, reject).finally(forget);
  });
}

/** Gives up waiting for `promise` after a time, by rejecting with `message`. */
export function within<T>(ms: number, promise: Promise<T>, message: string): Promise<T> {
  return new Promise((resolve, reject) => {
    const timer = setTimeout(() => reject(new Error(message)), ms);
    void promise.then(resolve, reject).finally(() => clearTimeout(timer));
  });
}
