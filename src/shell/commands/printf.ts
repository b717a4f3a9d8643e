// bash's `echo` and `printf`.
import { toBytes, toText } from '../../base/utf8';
import { CommandError, unsupported } from '../kernel/errors';
import type { Command } from '../kernel/process';
import {
  byteText,
  CONTROL_ESCAPES,
  CONVERSION,
  conversionOf,
  formatFloat,
  formatInteger,
  padded,
  type Conversion,
} from './format';

const COMMON_ESCAPES = String.raw`x[\da-fA-F]{1,2}|u[\da-fA-F]{1,4}|U[\da-fA-F]{1,8}|[abeEfnrtv\\]`;
const ESCAPES = {
  echo: new RegExp(String.raw`\\(0[0-7]{0,3}|c[^]*|${COMMON_ESCAPES})`, 'g'),
  argument: new RegExp(String.raw`\\(0?[0-7]{1,3}|c[^]*|${COMMON_ESCAPES})`, 'g'),
  format: new RegExp(String.raw`\\([0-7]{1,3}|["'?]|${COMMON_ESCAPES})`, 'g'),
};

/** A `\c` that no backslash quotes ends all output. */
const STOP = /(?<!\\)(\\\\)*\\c/;

function unescaped(text: string, kind: keyof typeof ESCAPES): string {
  return text.replace(ESCAPES[kind], (_, escape: string) => {
    const [letter, digits] = [escape.charAt(0), escape.slice(1)];
    if (/\d/.test(letter)) return byteText(parseInt(escape, 8));
    if (letter === 'x') return byteText(parseInt(digits, 16));
    if ('uU'.includes(letter)) return String.fromCodePoint(parseInt(digits, 16));
    if ('eE'.includes(letter)) return '\x1b';
    return letter === 'c' ? '' : (CONTROL_ESCAPES[letter] ?? letter);
  });
}

export const echo: Command = async (process) => {
  const count = process.args.findIndex((arg) => !/^-[neE]+$/.test(arg));
  const flags = process.args.slice(0, count < 0 ? undefined : count).join('');
  const text = count < 0 ? '' : process.args.slice(count).join(' ');
  const hasEscapes = flags.lastIndexOf('e') > flags.lastIndexOf('E');
  const end = flags.includes('n') || (hasEscapes && STOP.test(text)) ? '' : '\n';
  await process.print((hasEscapes ? unescaped(text, 'echo') : text) + end);
  return 0;
};

export const printf: Command = async (process) => {
  const { text, problems } = formatted(process.args);
  for (const problem of problems) await process.warn(problem);
  await process.print(text);
  return Math.sign(problems.length);
};

/** As `%q` writes it. */
function quoted(text: string): string {
  if (text === '') return "''";
  if (!/\p{Cc}/u.test(text)) return text.replace(/[ !"$&'()*,;<>?[\\\]^`{|}]|^[#~]/g, '\\$&');
  const escaped = text.replace(/[\p{Cc}'\\]/gu, (character) => {
    const name = Object.keys(CONTROL_ESCAPES).find((it) => CONTROL_ESCAPES[it] === character);
    if ("'\\".includes(character)) return `\\${character}`;
    return `\\${name ?? (character === '\x1b' ? 'E' : character.charCodeAt(0).toString(8).padStart(3, '0'))}`;
  });
  return `$'${escaped}'`;
}

/** What `printf` makes of its arguments. The format is used again while any are left. */
export function formatted(words: readonly string[]): { text: string; problems: string[] } {
  if (/^-(?!-?$)/.test(words[0] ?? '')) throw new CommandError(`${words[0]}: invalid option`, 2);
  const [format, ...args] = words.slice(words[0] === '--' ? 1 : 0);
  if (format === undefined) throw new CommandError('usage: printf format [arguments]', 2);
  const problems: string[] = [];
  let used = 0;

  function numeral(pattern: RegExp): string {
    const arg = args[used++] ?? '';
    if (/^["']/.test(arg)) return String(arg.codePointAt(1) ?? 0);
    const start = pattern.exec(arg)?.[0] ?? '';
    if (start !== arg) problems.push(`${arg}: invalid number`);
    return start.trim();
  }

  function integer(): bigint {
    const text = numeral(/^\s*[-+]?(0[xX][\da-fA-F]+|0[0-7]*|\d+)/);
    const size = BigInt(text.replace(/^[-+]/, '').replace(/^0(?=\d)/, '0o'));
    return text.startsWith('-') ? -size : size;
  }

  function convert(conversion: Conversion): string {
    const { letter, precision } = conversion;
    if (/[diouxX]/.test(letter)) return formatInteger(integer(), conversion);
    if (/[eEfFgG]/.test(letter)) {
      const text = numeral(/^\s*[-+]?(0[xX][\da-fA-F]+|(\d+\.?\d*|\.\d+)([eE][-+]?\d+)?)/);
      return formatFloat(Number(text), conversion);
    }
    if (!/[sbqc]/.test(letter)) throw unsupported(`The conversion %${letter}`, 1);
    const arg = args[used++] ?? '';
    const whole = letter === 'b' ? unescaped(arg, 'argument') : letter === 'q' ? quoted(arg) : arg;
    // bash counts bytes, not characters.
    const bytes = toBytes(whole).subarray(0, letter === 'c' ? 1 : precision);
    return padded(toText(bytes), conversion, bytes.length);
  }

  let text = '';
  do {
    for (let at = 0; at < format.length;) {
      CONVERSION.lastIndex = at;
      const match = CONVERSION.exec(format);
      const piece = match?.[0] ?? format.slice(at).split('%', 1)[0] ?? '';
      at += piece.length;
      if (!match) text += unescaped(piece, 'format');
      else if (piece === '%%') text += '%';
      else text += convert(conversionOf(match, () => Number(integer())));
      if (match?.[4] === 'b' && STOP.test(args[used - 1] ?? '')) return { text, problems };
    }
  } while (used > 0 && used < args.length);
  // Bytes that were escaped one by one may spell a character together.
  return { text: toText(toBytes(text)), problems };
}
