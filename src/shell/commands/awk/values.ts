// awk's values, and how each is read as a number or as text.
import { CommandError } from '../../kernel/errors';
import { CONVERSION, conversionOf, formatFloat, formatInteger, padded } from '../format';

/** Text from the input, which compares as a number if it looks like one. */
export class Input {
  constructor(readonly text: string) {}
}

export type Value = string | number | Input;
export type Table = Map<string, Value>;

/** What a variable holds before it is set: both 0 and the empty text. */
export const UNSET = new Input('');

const NUMBER = /^[ \t\n]*[-+]?(\d+\.?\d*|\.\d+)([eE][-+]?\d+)?/;
const ONLY_NUMBER = new RegExp(`${NUMBER.source}[ \\t\\n\\r]*$`);
const DEFAULT_FORMAT = '%.6g';

export function numberOf(value: Value): number {
  if (typeof value === 'number') return value;
  return Number(NUMBER.exec(typeof value === 'string' ? value : value.text)?.[0] ?? 0);
}

export function textOf(value: Value, format = DEFAULT_FORMAT): string {
  if (typeof value !== 'number') return typeof value === 'string' ? value : value.text;
  if (Number.isSafeInteger(value)) return String(value);
  return Number.isInteger(value) ? BigInt(value).toString() : sprintf(format, [value]);
}

export function isNumeric(value: Value): boolean {
  return (
    typeof value === 'number' ||
    value === UNSET ||
    (value instanceof Input && ONLY_NUMBER.test(value.text))
  );
}

export function isTrue(value: Value): boolean {
  return isNumeric(value) ? numberOf(value) !== 0 : textOf(value) !== '';
}

export function order<T>(a: T, b: T): number {
  return a < b ? -1 : a > b ? 1 : 0;
}

export function fatal(message: string): Error {
  return new CommandError(`fatal: ${message}`, 2);
}

export function sprintf(format: string, args: readonly Value[]): string {
  let used = 0;
  const next = (): Value => {
    const value = args[used++];
    if (value === undefined) throw fatal('not enough arguments to satisfy format string');
    return value;
  };
  let text = '';
  for (let at = 0; at < format.length;) {
    CONVERSION.lastIndex = at;
    const match = CONVERSION.exec(format);
    const piece = match?.[0] ?? format.slice(at).split('%', 1).join('');
    at += piece.length;
    if (!match || !/[diouxXeEfFgGsc]/.test(match[4] ?? '')) {
      text += match?.[4] === '%' ? '%' : piece;
      continue;
    }
    const conversion = conversionOf(match, () => numberOf(next()));
    const { letter, precision } = conversion;
    const value = next();
    const number = numberOf(value);
    if ('sc'.includes(letter)) {
      const whole =
        letter === 'c' && isNumeric(value)
          ? String.fromCodePoint(Math.trunc(number))
          : textOf(value);
      const characters = Array.from(whole).slice(0, letter === 'c' ? 1 : precision);
      text += padded(characters.join(''), conversion, characters.length);
    } else if (/[diouxX]/.test(letter) && Number.isFinite(number)) {
      text += formatInteger(BigInt(Math.trunc(number)), conversion);
    } else text += formatFloat(number, conversion);
  }
  return text;
}
