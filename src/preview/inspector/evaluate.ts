import { MAX_TEXT_LENGTH } from '../limits';
import { formatLog } from './format';

const CUT = '\n[Cut off. Ask for a smaller value.]';

/** Runs a script in the page, and words its value. A value that is a function is called, with `element`. */
export async function evaluate(script: string, element?: Element): Promise<string> {
  const forms = [`(async () => (${script}\n))()`, script, `(async () => {${script}\n})()`];
  try {
    const value: unknown = await (0, eval)(forms.find(parses) ?? script);
    const text = wordsFor(value instanceof Function ? await value.call(self, element) : value);
    return text.length > MAX_TEXT_LENGTH ? text.slice(0, MAX_TEXT_LENGTH - CUT.length) + CUT : text;
  } catch (cause) {
    const thrown = cause instanceof Error ? String(cause) : formatLog([cause]);
    throw new Error(`The script threw ${thrown}`, { cause });
  }
}

/** Runs none of it: a script is parsed whole before its first statement. */
function parses(script: string): boolean {
  try {
    (0, eval)(`'use strict'; throw 0; ${script}`);
  } catch (thrown) {
    return thrown === 0;
  }
  return false;
}

function wordsFor(value: unknown): string {
  if (value === undefined || typeof value === 'number') return String(value);
  try {
    return JSON.stringify(value, (_, each: unknown) => {
      if (each instanceof Element) return each.outerHTML;
      if (each instanceof Error || typeof each === 'bigint') return String(each);
      const isList = each instanceof NodeList || each instanceof HTMLCollection;
      return isList || each instanceof Set || each instanceof Map ? [...each] : each;
    });
  } catch {
    // It refers to itself.
    return formatLog([value]);
  }
}
