import { parse } from 'acorn';
import { quoted } from '../../base/quoting';
import { messageOf } from '../../base/errors';
import { type Arguments } from './placeholders';

/** The user's code is the body of a function. Its arguments arrive as JSON on standard input. */
function programOf(code: string): string {
  return `(async (args) => {${code}
})(JSON.parse(require('node:fs').readFileSync(0, 'utf8'))).then((result) => {
  if (result !== undefined) console.log(typeof result === 'string' ? result : JSON.stringify(result));
});`;
}

export function scriptLine(code: string, values: Arguments): string {
  const json = JSON.stringify(Object.fromEntries(values));
  return `printf %s ${quoted(json)} | node -e ${quoted(programOf(code))}`;
}

export function checkScript(code: string): void {
  try {
    parse(programOf(code), { ecmaVersion: 'latest' });
  } catch (cause) {
    const advice = 'It is the body of an async function: use require() or await import().';
    throw new Error(`The code cannot be parsed: ${messageOf(cause)}. ${advice}`, { cause });
  }
}
