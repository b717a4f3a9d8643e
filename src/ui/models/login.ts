// OpenRouter's login: the tab goes there with a challenge, and comes back with a code for a key.
import { z } from 'zod';
import { toBase64Url } from '../../base/bytes';
import { messageOf } from '../../base/errors';
import { bareUrl } from '../../settings/providers';
import type { Page } from '../page/page';
import { readStored } from '../../base/stored';

const PENDING = 'sandlark.login';
const EXCHANGE_MS = 20_000;

const pendingSchema = z.object({
  baseUrl: z.string(),
  remember: z.boolean(),
  verifier: z.string(),
  /** The page's query, to come back to. */
  search: z.string(),
});

export async function startLogin(baseUrl: string, remember: boolean, page: Page): Promise<void> {
  await page.documents.flush();
  const verifier = toBase64Url(crypto.getRandomValues(new Uint8Array(32)));
  const digest = await crypto.subtle.digest('SHA-256', new TextEncoder().encode(verifier));
  const { origin, pathname, search } = location;
  const pending = { baseUrl, remember, verifier, search };
  sessionStorage.setItem(PENDING, JSON.stringify(pending));
  const query = new URLSearchParams({
    callback_url: origin + pathname,
    code_challenge: toBase64Url(new Uint8Array(digest)),
    code_challenge_method: 'S256',
  });
  location.assign(new URL(`/auth?${query}`, baseUrl));
}

/** Does nothing unless this tab started a login: a link with a code in it plants no key. */
export async function finishLogin({ settings, view }: Page): Promise<void> {
  const pending = readStored(sessionStorage, PENDING, pendingSchema);
  const code = new URLSearchParams(location.search).get('code');
  if (!pending || !code) return;
  const { baseUrl, remember, verifier, search } = pending;
  sessionStorage.removeItem(PENDING);
  history.replaceState(null, '', location.pathname + search);
  view.update({ dryRun: new URLSearchParams(search).has('dry-run') });
  try {
    settings.setApiKey(baseUrl, { remember, value: await exchange(baseUrl, code, verifier) });
  } catch (cause) {
    const message = `The OpenRouter login failed (${messageOf(cause)}). Log in again, or paste a key in Settings.`;
    throw new Error(message, { cause });
  }
  view.update({ settingsOpen: true, loggedInTo: baseUrl });
}

async function exchange(baseUrl: string, code: string, verifier: string): Promise<string> {
  const response = await fetch(`${bareUrl(baseUrl)}/auth/keys`, {
    method: 'POST',
    headers: { 'content-type': 'application/json' },
    body: JSON.stringify({ code, code_verifier: verifier, code_challenge_method: 'S256' }),
    signal: AbortSignal.timeout(EXCHANGE_MS),
  });
  if (!response.ok) throw new Error(`HTTP ${response.status}`);
  const { data } = z.object({ key: z.string().min(1) }).safeParse(await response.json());
  if (!data) throw new Error('its answer held no key');
  return data.key;
}
