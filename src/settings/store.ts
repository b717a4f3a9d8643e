// What the user has chosen, as this browser keeps it. `localStorage` holds all but the secrets that
// are not remembered, and every tab shares it. `sessionStorage` holds this tab's whole copy.
import { z } from 'zod';
import { isAlike } from '../base/alike';
import { Listeners, type Unsubscribe } from '../base/listeners';
import { readStored, type KeyValues } from '../base/stored';
import { PUBLIC_PROXY, type GitSettings } from '../git/remote/user';
import type { McpLogin } from './mcp';
import { merged } from './merge';
import { bareUrl } from './providers';
import {
  preferencesSchema,
  resolveSettings,
  withKey,
  type HostConfig,
  type Key,
  type Preferences,
  type Settings,
} from './settings';
import { toolCredentials, withoutServerTokens, withoutToolTokens } from './tool-credentials';
import { dropFirstFormat, fromFirstFormat } from './upgrade';
import { secretsOf, withoutSecrets } from './web';

const NAME = 'sandlark.settings';
const VERSION = 2;

const storedSchema = z.object({ version: z.literal(VERSION), preferences: preferencesSchema });
const newerSchema = z.object({ version: z.number().gt(VERSION) });

const DEFAULTS = preferencesSchema.parse({});

export class SettingsStore {
  private current: Preferences;
  private readonly changes = new Listeners<void>();

  readonly subscribe = (listener: () => void): Unsubscribe => this.changes.add(listener);

  constructor(
    readonly host: HostConfig,
    private readonly lasting: KeyValues,
    private readonly thisTab: KeyValues,
  ) {
    const shared = opened(lasting, DEFAULTS, true);
    this.current = caughtUp(opened(thisTab, shared, false), shared);
  }

  get state(): Preferences {
    return this.current;
  }

  /** The user's choices over the host's defaults. */
  get inForce(): Settings {
    const model = this.state.model ?? this.host.model;
    const key = model && this.keyFor(model.baseUrl);
    return resolveSettings(this.host, this.state, key?.value ?? '');
  }

  get git(): GitSettings {
    const { identity = null, proxy: own, agreed } = this.state.git;
    const proxy = own ?? this.defaultProxy;
    const unasked = this.host.gitProxy ? 'code' : 'nothing';
    const proxyCarries = own ? 'tokens' : agreed?.proxy === proxy ? agreed.carries : unasked;
    const tokens = mapValues(this.state.gitTokens, ({ value }) => value);
    return { identity, proxy, proxyCarries, tokens };
  }

  get defaultProxy(): string {
    return this.host.gitProxy ?? PUBLIC_PROXY;
  }

  keyFor(baseUrl: string): Key | undefined {
    return new Map(Object.entries(this.state.apiKeys)).get(bareUrl(baseUrl));
  }

  /** Every key and token that is set. */
  secrets(): string[] {
    const { apiKeys, gitTokens, mcpLogins, web } = this.state;
    return [
      ...Object.values(apiKeys).map(({ value }) => value),
      // A token may be kept as `user:token`.
      ...Object.values(gitTokens).map(({ value }) => value.replace(/^[^:]*:/, '')),
      ...Object.values(mcpLogins).flatMap(({ client, tokens }) =>
        [client.client_secret, tokens.access_token, tokens.refresh_token].flatMap(
          (each) => each ?? [],
        ),
      ),
      ...secretsOf(web),
      ...toolCredentials(this.inForce),
    ];
  }

  /**
   * Stores only what differs from `before`, so that what another tab has chosen is kept.
   *
   * @param before The choices that `fields` were edited from, as when a form was opened.
   */
  prefer(fields: Partial<Preferences>, before = this.state): void {
    const after = preferencesSchema.parse({ ...before, ...fields });
    const shared = this.shared();
    // It holds in this tab even if it cannot be stored.
    this.set(merged(before, after, this.following(shared)));
    if (readStored(this.lasting, NAME, newerSchema)) {
      throw new Error('A newer Sandlark has saved its settings here. Reload the page.');
    }
    write(this.lasting, merged(remembered(before), remembered(after), shared));
    write(this.thisTab, this.state);
  }

  /** Takes in what other tabs have stored. */
  refresh(): void {
    const own = this.following(this.shared());
    if (!isAlike(own, this.state)) this.set(own);
  }

  setApiKey(baseUrl: string, key: Key): void {
    this.prefer({ apiKeys: withKey(this.state.apiKeys, bareUrl(baseUrl), key) });
  }

  setGitToken(origin: string, token: Key): void {
    this.prefer({ gitTokens: withKey(this.state.gitTokens, origin, token) });
  }

  /** `null` forgets it. By default it is remembered if the one that it replaces was. */
  setMcpLogin(key: string, login: McpLogin | null, remember?: boolean): void {
    const { [key]: old, ...others } = this.state.mcpLogins;
    const kept = login && { [key]: { ...login, remember: remember ?? old?.remember ?? false } };
    this.prefer({ mcpLogins: { ...others, ...kept } });
  }

  /** Call it only on a click that names the proxy, and says whether a token will pass through. */
  agreeToProxy(proxy: string, carries: 'code' | 'tokens'): void {
    const hasMore = this.git.proxy === proxy && this.git.proxyCarries === 'tokens';
    if (!hasMore) this.prefer({ git: { ...this.state.git, agreed: { proxy, carries } } });
  }

  private shared(): Preferences {
    return read(this.lasting) ?? remembered(this.state);
  }

  /** A turn may be running here, so another tab changes neither what it may do nor who runs it. */
  private following(shared: Preferences): Preferences {
    const { mode, model } = this.state;
    return { ...caughtUp(this.state, shared), mode, model };
  }

  private set(preferences: Preferences): void {
    this.current = preferences;
    this.changes.emit();
  }
}

/** What may outlive the tab. */
function remembered(all: Preferences): Preferences {
  const only = <Kept extends Pick<Key, 'remember'>>(
    keys: Record<string, Kept>,
  ): Record<string, Kept> =>
    Object.fromEntries(Object.entries(keys).filter(([, key]) => key.remember));
  return {
    ...all,
    apiKeys: only(all.apiKeys),
    gitTokens: only(all.gitTokens),
    mcpLogins: only(all.mcpLogins),
    web: all.web.remember ? all.web : withoutSecrets(all.web),
    mcpServers: mapValues(all.mcpServers, (each) =>
      each.remember ? each : withoutServerTokens(each),
    ),
    customTools: all.customTools.map((each) => (each.remember ? each : withoutToolTokens(each))),
  };
}

/** A tab's copy, with all that has changed in the shared one. Its own secrets stay with the rest. */
function caughtUp(own: Preferences, shared: Preferences): Preferences {
  return merged(remembered(own), shared, own);
}

/** What a storage holds, once it has been brought up to this format. */
function opened(storage: KeyValues, defaults: Preferences, isLasting: boolean): Preferences {
  if (storage.getItem(NAME) !== null) return read(storage) ?? defaults;
  const upgraded = fromFirstFormat(storage, defaults, isLasting);
  if (!upgraded) return defaults;
  try {
    write(storage, upgraded);
    dropFirstFormat(storage);
  } catch {
    // Storage is full. The old records stay whole, and are read again on the next visit.
  }
  return upgraded;
}

function read(storage: KeyValues): Preferences | undefined {
  return readStored(storage, NAME, storedSchema)?.preferences;
}

function write(storage: KeyValues, preferences: Preferences): void {
  storage.setItem(NAME, JSON.stringify({ version: VERSION, preferences }));
}

function mapValues<From, To>(
  record: Readonly<Record<string, From>>,
  map: (value: From) => To,
): Record<string, To> {
  return Object.fromEntries(Object.entries(record).map(([name, value]) => [name, map(value)]));
}
