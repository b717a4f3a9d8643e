// What the user has told git, as this browser keeps it. Stored formats: add to them, never change them.
import { z } from 'zod';
import { PUBLIC_PROXY, type GitSettings } from '../../git/remote/user';
import { Store } from '../page/store';
import { readStored, type KeyValues } from '../page/stored';

const PREFERENCES = 'sandlark.git';
const TOKENS = 'sandlark.git-tokens';

const preferencesSchema = z.object({
  version: z.literal(1).default(1),
  identity: z.object({ name: z.string(), email: z.string() }).optional(),
  /** One that the user named, which is consent to it. */
  proxy: z.string().optional(),
  /** The consent given to the host's proxy or the public one. It lapses if that changes. */
  agreed: z.object({ proxy: z.string(), carries: z.enum(['code', 'tokens']) }).optional(),
});
const tokensSchema = z.object({ version: z.literal(1), tokens: z.record(z.string(), z.string()) });

type GitPreferences = z.infer<typeof preferencesSchema>;

export class GitChoices extends Store<GitSettings> {
  constructor(
    private readonly hostProxy: string | undefined,
    private readonly lasting: KeyValues,
    private readonly thisTab: KeyValues,
  ) {
    super(readSettings(hostProxy, lasting, thisTab));
  }

  get preferences(): GitPreferences {
    return readPreferences(this.lasting);
  }

  get defaultProxy(): string {
    return this.hostProxy ?? PUBLIC_PROXY;
  }

  prefer(fields: Partial<GitPreferences>): void {
    this.lasting.setItem(PREFERENCES, JSON.stringify({ ...this.preferences, ...fields }));
    this.refresh();
  }

  /** Call it only on a click that names the proxy, and says whether a token will pass through. */
  agree(proxy: string, carries: 'code' | 'tokens'): void {
    const hasMore = this.state.proxy === proxy && this.state.proxyCarries === 'tokens';
    if (!hasMore) this.prefer({ agreed: { proxy, carries } });
  }

  /** An empty token forgets the origin's. */
  setToken(origin: string, token: string, remember = false): void {
    for (const storage of [this.lasting, this.thisTab]) {
      const kept = Object.entries(readTokens(storage)).filter(([other]) => other !== origin);
      if (token && remember === (storage === this.lasting)) kept.push([origin, token]);
      storage.setItem(TOKENS, JSON.stringify({ version: 1, tokens: Object.fromEntries(kept) }));
    }
    this.refresh();
  }

  private refresh(): void {
    this.set(readSettings(this.hostProxy, this.lasting, this.thisTab));
  }
}

function readSettings(
  hostProxy: string | undefined,
  lasting: KeyValues,
  thisTab: KeyValues,
): GitSettings {
  const { identity = null, proxy: own, agreed } = readPreferences(lasting);
  const proxy = own ?? hostProxy ?? PUBLIC_PROXY;
  const unasked = hostProxy ? 'code' : 'nothing';
  const proxyCarries = own ? 'tokens' : agreed?.proxy === proxy ? agreed.carries : unasked;
  const tokens = { ...readTokens(lasting), ...readTokens(thisTab) };
  return { identity, proxy, proxyCarries, tokens };
}

function readPreferences(storage: KeyValues): GitPreferences {
  return readStored(storage, PREFERENCES, preferencesSchema) ?? preferencesSchema.parse({});
}

function readTokens(storage: KeyValues): Record<string, string> {
  return readStored(storage, TOKENS, tokensSchema)?.tokens ?? {};
}
