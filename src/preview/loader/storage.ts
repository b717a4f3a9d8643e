import { MAX_STORED_LENGTH } from '../limits';
import type { StoredItems } from '../messages';

/** A `Storage` in memory, which hands its items to `keep` after each run of changes. */
export function storageOf(initial: StoredItems, keep: (items: StoredItems) => void): Storage {
  const items = new Map(initial);
  let isKeeping = false;

  function changed(): void {
    if (isKeeping) return;
    isKeeping = true;
    queueMicrotask(() => {
      isKeeping = false;
      keep([...items]);
    });
  }

  const methods = {
    get length() {
      return items.size;
    },
    key: (index: number) => [...items.keys()][index] ?? null,
    getItem: (key: unknown) => items.get(String(key)) ?? null,
    setItem(givenKey: unknown, givenValue: unknown) {
      const [key, value] = [String(givenKey), String(givenValue)];
      let length = key.length + value.length;
      for (const [other, text] of items) if (other !== key) length += other.length + text.length;
      if (length > MAX_STORED_LENGTH)
        throw new DOMException(`Setting '${key}' exceeded the quota.`, 'QuotaExceededError');
      items.set(key, value);
      changed();
    },
    removeItem(key: unknown) {
      items.delete(String(key));
      changed();
    },
    clear() {
      items.clear();
      changed();
    },
  };

  // Items are also properties, as in `localStorage.theme` and `Object.keys(localStorage)`.
  return new Proxy(methods, {
    get: (_, key): unknown => (key in methods ? Reflect.get(methods, key) : items.get(String(key))),
    has: (_, key) => key in methods || items.has(String(key)),
    ownKeys: () => [...items.keys()],
    getOwnPropertyDescriptor(_, key) {
      const value = items.get(String(key));
      if (value === undefined) return undefined;
      return { value, writable: true, enumerable: true, configurable: true };
    },
    set(_, key, value) {
      methods.setItem(key, value);
      return true;
    },
    deleteProperty(_, key) {
      methods.removeItem(key);
      return true;
    },
  });
}
