import type { z } from 'zod';

export type KeyValues = Pick<Storage, 'getItem' | 'setItem' | 'removeItem'>;

/** The value under `key`, or `null` if there is none or this version cannot read it. */
export function readStored<Value>(
  storage: KeyValues,
  key: string,
  schema: z.ZodType<Value>,
): Value | null {
  try {
    return schema.parse(JSON.parse(storage.getItem(key) ?? ''));
  } catch {
    return null;
  }
}
