// API keys as this browser keeps them. Stored formats: add to them, never change them.
import { z } from 'zod';
import { bareUrl } from '../../settings/providers';
import { readStored, type KeyValues } from '../page/stored';

const KEYS = 'sandlark.api-keys';
/** Where there was room for only one. */
const SINGLE_KEY = 'sandlark.api-key';

const keySchema = z.object({ baseUrl: z.string(), value: z.string() });
const keysSchema = z.object({ version: z.literal(1), keys: z.array(keySchema) });

type StoredKey = z.infer<typeof keySchema>;

/** A key goes only to the base URL that it was entered for. */
export interface ApiKey extends Readonly<StoredKey> {
  /** Whether it outlives the tab. */
  readonly remember: boolean;
}

/** One key for each endpoint, so that changing provider and back needs no pasting. */
export class Keys {
  constructor(
    private readonly lasting: KeyValues,
    private readonly thisTab: KeyValues,
  ) {}

  all(): ApiKey[] {
    return [
      ...read(this.thisTab).map((key) => ({ ...key, remember: false })),
      ...read(this.lasting).map((key) => ({ ...key, remember: true })),
    ];
  }

  find(baseUrl: string): ApiKey | undefined {
    return this.all().find((key) => isFor(key, baseUrl));
  }

  /** An empty value forgets that endpoint's key. */
  set({ baseUrl, value, remember }: ApiKey): void {
    const home = remember ? this.lasting : this.thisTab;
    for (const storage of [this.lasting, this.thisTab]) {
      const keys = read(storage).filter((key) => !isFor(key, baseUrl));
      if (value && storage === home) keys.push({ baseUrl, value });
      if (keys.length > 0) storage.setItem(KEYS, JSON.stringify({ version: 1, keys }));
      else storage.removeItem(KEYS);
      storage.removeItem(SINGLE_KEY);
    }
  }
}

function read(storage: KeyValues): StoredKey[] {
  const single = readStored(storage, SINGLE_KEY, keySchema);
  return readStored(storage, KEYS, keysSchema)?.keys ?? (single ? [single] : []);
}

function isFor(key: StoredKey, baseUrl: string): boolean {
  return bareUrl(key.baseUrl) === bareUrl(baseUrl);
}
