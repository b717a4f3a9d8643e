import type { WebAccess } from '../../shell/sandbox';
import type { Settings } from '../../settings/settings';
import type { Gate, Question } from '../gate/gate';
import { webAddress } from './address';
import type { Limits } from './http';
import { permissionFor, rulesFor } from './permission';
import { keepingSecrets } from './service';
import { visit } from './visit';

const MAX_MEGABYTES = 32;
const LIMITS: Limits = { bytes: MAX_MEGABYTES * 2 ** 20, seconds: 120 };

/** The browser sends its own name, and any other would cost a preflight. */
const UNSENT_HEADERS = new Set(['cookie', 'user-agent']);

/** The web as `curl` reaches it. A user's own line has no `asker`, and is not gated. */
export function webForCurl(
  settings: () => Settings,
  asker?: { readonly line: Question; readonly gate: Gate },
): WebAccess {
  const admit = asker ? rulesFor(asker.line, asker.gate) : () => Promise.resolve();
  return async ({ url: address, method, headers: all, body }, signal, waitFor) => {
    const url = webAddress(address);
    if (asker) await waitFor(permissionFor(asker.line, asker.gate)(url));
    const { web } = settings();
    const headers = Object.fromEntries(
      Object.entries(all).filter(([name]) => !UNSENT_HEADERS.has(name)),
    );
    const request = { url, method, headers, body: body.length > 0 ? body : undefined };
    const reply = await keepingSecrets(
      web,
      visit({ ...request, limits: LIMITS }, { web, signal, admit }),
    );
    if (reply.isCut) throw new Error(`The answer of ${url.host} is over ${MAX_MEGABYTES} MB.`);
    return {
      status: reply.status,
      statusText: reply.statusText,
      headers: Object.fromEntries(reply.headers),
      body: reply.body,
      url: reply.url.href,
      remark: reply.through && `curl: this is the page's text as ${reply.through} gave it.`,
    };
  };
}
