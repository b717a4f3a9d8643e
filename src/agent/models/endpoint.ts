import OpenAI from 'openai';
import { bareUrl, endpointFault, providerOf, type Provider } from '../../settings/providers';
import type { ModelSettings } from '../../settings/settings';

/** Settings that have been checked and tidied. */
export interface Endpoint extends ModelSettings {
  readonly provider: Provider;
  readonly host: string;
}

export function endpointOf(settings: ModelSettings): Endpoint {
  const fault = endpointFault(settings.baseUrl, settings.apiKey);
  if (fault) throw new Error(`${fault} Mend it in Settings.`);
  const bare = bareUrl(settings.baseUrl);
  // Anthropic's own clients take a base URL without the version, so providers publish it that way.
  const lacksVersion = settings.format === 'messages' && !/\/v\d[^/]*$/.test(bare);
  return {
    ...settings,
    baseUrl: lacksVersion ? `${bare}/v1` : bare,
    apiKey: settings.apiKey.trim(),
    provider: providerOf(settings),
    host: new URL(bare).host,
  };
}

/** An answer with a status that is not a success. The SDK would discard parts of it. */
export class Refusal extends Error {
  constructor(
    readonly status: number,
    readonly body: string,
    readonly headers: Headers,
  ) {
    super(`HTTP ${status}`);
  }
}

/** Every request that carries the key is made here. Rejects with a `Refusal` unless it succeeds. */
export async function fetchFrom(
  endpoint: Endpoint,
  url: string | URL | Request,
  { method, body, signal }: RequestInit = {},
): Promise<Response> {
  // Some providers' CORS preflight refuses the SDK's own headers, so none of those is sent.
  const headers = new Headers(body ? { 'content-type': 'application/json' } : {});
  const { format, apiKey, workspaceId } = endpoint;
  if (workspaceId) headers.set('anthropic-workspace-id', workspaceId);
  if (format === 'messages') {
    headers.set('anthropic-version', '2023-06-01');
    headers.set('anthropic-dangerous-direct-browser-access', 'true');
    if (apiKey) headers.set('x-api-key', apiKey);
  } else if (apiKey) {
    headers.set('authorization', `Bearer ${apiKey}`);
  }
  // A redirect would take the conversation, and `x-api-key`, to an address that nobody chose.
  const response = await fetch(url, { method, body, signal, headers, redirect: 'manual' });
  if (response.ok) return response;
  throw new Refusal(response.status, await response.text().catch(() => ''), response.headers);
}

/** The SDK, left with its paths, its types and its reading of server-sent events. */
export function clientFor(endpoint: Endpoint, watch: (response: Response) => Response): OpenAI {
  return new OpenAI({
    baseURL: endpoint.baseUrl,
    apiKey: 'added by fetchFrom',
    dangerouslyAllowBrowser: true,
    maxRetries: 0,
    // The longest that a timer can wait. Silence is timed by the caller, to the stream's end.
    timeout: 2 ** 31 - 1,
    logLevel: 'off',
    fetch: async (url, init) => watch(await fetchFrom(endpoint, url, init)),
  });
}
