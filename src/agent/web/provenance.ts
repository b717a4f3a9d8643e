// A URL that the model made up can carry project text out. One that it was given cannot.
import { jsonIn } from '../../base/parsing';
import type { SessionEvent, ToolCall } from '../../session/events';
import type { PendingCall } from '../tools/tool';

/** What these give back is written by others, whatever they were asked. */
const WEB_TOOLS = new Set(['web_fetch', 'web_search']);
/** More lines than this that hold one URL are not looked at. */
const MAX_LINES = 50;

/** A word that may be a URL: all up to a space, a quote or a bracket of markup. */
const WORD = /[^\s"<>`]+/g;
/** Where the prose or the code around a URL may start again. */
const BOUNDARY = /[.,;:!?'*()[\]{}|\\\u3000-\u303f\uff00-\uffef]|$/g;
/** Bounds the work on minified text, whose words have no end. */
const MAX_BOUNDARIES = 50;

/** Whether the URL came from the user, a project file or an earlier result. */
export async function isGiven(url: URL, call: PendingCall): Promise<boolean> {
  const branch = call.turn.log.branch();
  return isInConversation(url, branch) || isInProject(url, branch, call);
}

function isInConversation(url: URL, branch: readonly SessionEvent[]): boolean {
  const webCalls = new Set<string>();
  // Once the model has written the host anywhere, a tool may be handing its own words back.
  let mayEcho = false;
  for (const event of branch) {
    if (event.type === 'user-message' || event.type === 'steering') {
      const texts = [event.text, ...(event.attachments ?? []).map(({ text }) => text)];
      if (texts.some((text) => names(text, url))) return true;
    } else if (event.type === 'reply') {
      const own = event.calls.filter(({ name }) => !WEB_TOOLS.has(name)).map(wordsOf);
      // A sub-agent's reply comes back as a result.
      if (event.agent) own.push(event.text);
      mayEcho ||= own.some((text) => text.toLowerCase().includes(url.hostname));
      for (const { id, name } of event.calls) if (WEB_TOOLS.has(name)) webCalls.add(id);
    } else if (event.type === 'tool-result' && (event.outcome === 'done' || event.command)) {
      if ((!mayEcho || webCalls.has(event.callId)) && names(event.text, url)) return true;
    }
  }
  return false;
}

/** A file that the model has changed does not count. */
async function isInProject(
  url: URL,
  branch: readonly SessionEvent[],
  { snapshot, search, guarded, turn }: PendingCall,
): Promise<boolean> {
  const changed = new Set(
    branch.flatMap((event) => ('changes' in event ? event.changes.map(({ path }) => path) : [])),
  );
  const pattern = (url.host + url.pathname).replace(/\/$/, '');
  const query = { path: '', guarded, pattern, literal: true, ignoreCase: false };
  const { matches } = await search.grep(
    snapshot,
    { ...query, limit: MAX_LINES, namedUpTo: 0 },
    turn.signal,
  );
  return matches.some(({ path, text }) => !changed.has(path) && names(text, url));
}

/** Takes the text out of any escapes. */
function wordsOf(call: ToolCall): string {
  return JSON.stringify(jsonIn(call.arguments) ?? call.arguments);
}

/** Whether the text holds this very URL, with or without its scheme, fragment or closing slash. */
export function names(text: string, url: URL): boolean {
  const wanted = keyOf(url);
  for (const [word] of text.includes(url.hostname) ? text.matchAll(WORD) : []) {
    const starts = word.split(url.hostname);
    for (let index = 1; index < Math.min(starts.length, MAX_BOUNDARIES); index++) {
      if (/[\w.@-]$/.test(starts[index - 1] ?? '')) continue;
      const rest = starts
        .slice(index)
        .join(url.hostname)
        .slice(0, wanted.length * 2);
      for (const { index: end } of [...rest.matchAll(BOUNDARY)].slice(0, MAX_BOUNDARIES)) {
        // `example.com.evil.org` does not name `example.com`.
        if (/^[.:]\w/.test(rest.slice(end))) continue;
        const found = `${url.protocol}//${url.hostname}${rest.slice(0, end)}`;
        if (URL.canParse(found) && keyOf(new URL(found)) === wanted) return true;
      }
    }
  }
  return false;
}

function keyOf({ host, pathname, search }: URL): string {
  return host + pathname.replace(/\/$/, '') + search;
}
