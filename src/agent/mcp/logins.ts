// OAuth for remote servers. The protocol's own client runs the flow: discovery, registration, PKCE
// and refresh. The page opens the authorisation server's tab, and keeps the tokens as it keeps keys.
import {
  auth,
  computeScopeUnion,
  extractWWWAuthenticateParams,
  type AuthProvider,
  type FetchLike,
  type OAuthClientMetadata,
  type OAuthClientProvider,
  type OAuthDiscoveryState,
} from '@modelcontextprotocol/client';
import { messageOf } from '../../base/errors';
import {
  loginKeyOf,
  SIGN_IN_STATE,
  type McpLogin,
  type McpServer,
  type RemoteServer,
} from '../../settings/mcp';
import type { Settings } from '../../settings/settings';
import { rulingsOn } from '../gate/rules';
import { hostOf, isPrivate } from '../web/address';

const REQUEST_MS = 15_000;
/** An error can quote a whole page. */
const MAX_QUOTED_LENGTH = 400;

/** What a server's refusal said of where to sign in, and for what. */
type Challenge = Pick<
  ReturnType<typeof extractWWWAuthenticateParams>,
  'resourceMetadataUrl' | 'scope'
>;

/** What a connection needs to send a user's tokens. */
export interface Credentials {
  readonly authProvider: AuthProvider;
  readonly fetch: FetchLike;
}

export interface LoginsSetting {
  readonly settings: () => Settings;
  /** Tokens have been renewed or, with `null`, are of no more use. */
  readonly onLogin: (key: string, login: McpLogin | null) => void;
}

export class Logins {
  private readonly challenges = new Map<string, Challenge>();
  /** Renewed tokens, until the settings hold something other than those that they replace. */
  private readonly renewed = new Map<string, { replaces?: string; login?: McpLogin }>();
  /** A refresh token may be good for one use, so requests that are refused together renew it once. */
  private readonly renewals = new Map<string, Promise<void>>();
  private pending: { readonly server: RemoteServer; readonly flow: Flow } | undefined;

  constructor(private readonly setting: LoginsSetting) {}

  has(server: McpServer): boolean {
    return server.type !== 'stdio' && this.loginAt(loginKeyOf(server)) !== undefined;
  }

  credentialsFor(server: RemoteServer): Credentials {
    const key = loginKeyOf(server);
    return {
      authProvider: { token: () => Promise.resolve(this.loginAt(key)?.tokens.access_token) },
      fetch: async (url, init) => {
        const send = (headers?: HeadersInit): Promise<Response> =>
          fetch(url, { ...init, headers, credentials: 'omit' });
        const headers = new Headers(init?.headers);
        const response = this.noted(key, await send(headers));
        if (response.status !== 401) return response;
        const token = await this.tokenAfter(headers.get('authorization'), server);
        if (!token) return response;
        headers.set('authorization', `Bearer ${token}`);
        return this.noted(key, await send(headers));
      },
    };
  }

  /** Gives the address at which the user signs in. It takes the place of a sign-in that is under way. */
  async begin(server: RemoteServer, redirectUrl: string): Promise<string> {
    const client = server.clientId ? { client_id: server.clientId } : undefined;
    const flow = new Flow(redirectUrl, client);
    await this.run(flow, server).catch((cause: unknown) => {
      throw explained(cause, server, redirectUrl);
    });
    const url = flow.authorizationUrl;
    if (!url) throw new Error('Its authorisation server named no page to sign in at.');
    this.admit(url, server);
    this.pending = { server, flow };
    return url.href;
  }

  /** @param query That of the address to which the authorisation server sent the user back. */
  async finish(query: string): Promise<McpLogin> {
    const answer = new URLSearchParams(query);
    const { server, flow } = this.pending ?? {};
    if (!server || !flow || answer.get('state') !== flow.state()) {
      throw new Error('That answer is not to this sign-in. Sign in again.');
    }
    this.pending = undefined;
    const authorizationCode = answer.get('code');
    if (!authorizationCode) {
      const said = answer.get('error_description') ?? answer.get('error') ?? 'no reason given';
      throw new Error(`The sign-in was refused: ${said.slice(0, MAX_QUOTED_LENGTH)}`);
    }
    const iss = answer.get('iss') ?? undefined;
    await this.run(flow, server, { authorizationCode, iss }).catch((cause: unknown) => {
      throw explained(cause, server, flow.redirectUrl);
    });
    if (!flow.login) throw new Error('Its authorisation server gave no token. Sign in again.');
    return flow.login;
  }

  private loginAt(key: string): McpLogin | undefined {
    const stored = this.stored(key);
    const renewed = this.renewed.get(key);
    return stored && stored.tokens.access_token === renewed?.replaces ? renewed.login : stored;
  }

  private stored(key: string): McpLogin | undefined {
    return this.setting.settings().mcpLogins?.[key];
  }

  private noted(key: string, response: Response): Response {
    if (response.status !== 401 && response.status !== 403) return response;
    const { resourceMetadataUrl, scope } = extractWWWAuthenticateParams(response);
    const known = this.challenges.get(key);
    this.challenges.set(key, {
      resourceMetadataUrl: resourceMetadataUrl ?? known?.resourceMetadataUrl,
      scope: computeScopeUnion(known?.scope, scope),
    });
    return response;
  }

  /** A token other than the one in a header that was refused, if one can be had. */
  private async tokenAfter(
    refused: string | null,
    server: RemoteServer,
  ): Promise<string | undefined> {
    const key = loginKeyOf(server);
    const login = this.loginAt(key);
    if (!login) return undefined;
    const isRefused = (token?: string): boolean => refused === `Bearer ${token ?? ''}`;
    if (isRefused(login.tokens.access_token) && login.tokens.refresh_token) {
      const renewal =
        this.renewals.get(key) ??
        this.renew(server, login).finally(() => this.renewals.delete(key));
      this.renewals.set(key, renewal);
      await renewal;
    }
    const token = this.loginAt(key)?.tokens.access_token;
    return isRefused(token) ? undefined : token;
  }

  private async renew(server: RemoteServer, old: McpLogin): Promise<void> {
    const key = loginKeyOf(server);
    const flow = new Flow(old.redirectUrl, old.client, old.tokens);
    // After an outage the tokens stay, for the next request to try. A refusal has cleared them.
    await this.run(flow, server).catch(() => undefined);
    const { login } = flow;
    // The user may have signed out meanwhile, or another tab may have renewed them first.
    const isCurrent = this.loginAt(key)?.tokens.access_token === old.tokens.access_token;
    if (!isCurrent || login?.tokens === old.tokens) return;
    this.renewed.set(key, { replaces: this.stored(key)?.tokens.access_token, login });
    this.setting.onLogin(key, login ?? null);
  }

  private async run(
    flow: Flow,
    server: RemoteServer,
    answer?: { readonly authorizationCode: string; readonly iss?: string },
  ): Promise<void> {
    const key = loginKeyOf(server);
    const { resourceMetadataUrl, scope } = this.challenges.get(key) ?? {};
    await auth(flow, {
      ...answer,
      serverUrl: server.url,
      resourceMetadataUrl,
      // A sign-in for more access keeps what the one before was given.
      scope: scope && computeScopeUnion(this.loginAt(key)?.tokens.scope, scope),
      fetchFn: async (url, init) => {
        this.admit(new URL(url), server);
        return fetch(url, {
          ...init,
          credentials: 'omit',
          signal: AbortSignal.timeout(REQUEST_MS),
        });
      },
    });
  }

  /** The server names these addresses, so they get no more trust than it has. */
  private admit(url: URL, server: RemoteServer): void {
    const isNear = isPrivate(new URL(server.url));
    if (url.protocol !== 'https:' && !(url.protocol === 'http:' && isNear && isPrivate(url))) {
      throw new Error(`It leads to ${url.protocol}//${url.host}, which is not an https address.`);
    }
    if (isPrivate(url) && !isNear) throw new Error(`It leads to ${url.host}, a private address.`);
    const subject = {
      tool: '',
      class: 'read',
      paths: [],
      hosts: [hostOf(url)],
      network: true,
    } as const;
    const [ruling] = rulingsOn(subject, this.setting.settings());
    if (ruling?.effect === 'deny')
      throw new Error(`${url.host} is refused by a rule (${ruling.rule}).`);
  }
}

function explained(cause: unknown, { url }: RemoteServer, redirectUrl: string): Error {
  const said = messageOf(cause).slice(0, MAX_QUOTED_LENGTH).toWellFormed();
  const why =
    cause instanceof TypeError
      ? 'Its authorisation server is down, or does not allow this page’s origin (CORS).'
      : /dynamic client registration/i.test(said)
        ? `It does not let this page register itself (${said}). Register an app with the redirect URL ${redirectUrl}, and enter its client ID under Edit.`
        : said;
  return new Error(`The sign-in to ${new URL(url).host} failed. ${why}`, { cause });
}

/** One run of the flow, which the client reads from and writes to. */
class Flow implements OAuthClientProvider {
  /** Its warnings would only repeat what the user is told. */
  readonly sdkLogger = {};
  authorizationUrl: URL | undefined;
  private readonly nonce = SIGN_IN_STATE + crypto.randomUUID();
  private verifier = '';
  private discovery: OAuthDiscoveryState | undefined;

  constructor(
    readonly redirectUrl: string,
    private client?: McpLogin['client'],
    private held?: McpLogin['tokens'],
  ) {}

  get login(): McpLogin | undefined {
    const { redirectUrl, client, held: tokens } = this;
    return client && tokens && { redirectUrl, client, tokens };
  }

  /** A page can keep no secret of its own, so it is a public client. */
  get clientMetadata(): OAuthClientMetadata {
    return {
      client_name: 'Sandlark',
      redirect_uris: [this.redirectUrl],
      grant_types: ['authorization_code', 'refresh_token'],
      response_types: ['code'],
      token_endpoint_auth_method: 'none',
    };
  }

  state = (): string => this.nonce;
  clientInformation = (): McpLogin['client'] | undefined => this.client;
  tokens = (): McpLogin['tokens'] | undefined => this.held;
  codeVerifier = (): string => this.verifier;
  discoveryState = (): OAuthDiscoveryState | undefined => this.discovery;

  saveClientInformation(client: McpLogin['client']): void {
    // Tokens are one client's.
    if (client.client_id !== this.client?.client_id) this.held = undefined;
    this.client = client;
  }

  saveTokens(tokens: McpLogin['tokens']): void {
    this.held = tokens;
  }

  saveCodeVerifier(verifier: string): void {
    this.verifier = verifier;
  }

  saveDiscoveryState(discovery: OAuthDiscoveryState): void {
    this.discovery = discovery;
  }

  redirectToAuthorization(url: URL): void {
    this.authorizationUrl = url;
  }

  invalidateCredentials(): void {
    this.held = undefined;
  }
}
