// The conversions of C's `printf`, and its escapes, as the shell's `printf` and awk share them.
import { toText } from '../../base/utf8';

export interface Conversion {
  readonly flags: string;
  readonly width: number;
  readonly precision: number | undefined;
  readonly letter: string;
}

/** After a `%`: the flags, the width, the precision and the letter. */
export const CONVERSION = /%([-+ #0']*)(\*|\d+)?(?:\.(\*|\d*))?[hlLjz]*(.?)/sy;

/** @param next Gives the argument that a `*` stands for. */
export function conversionOf(match: RegExpExecArray, next: () => number): Conversion {
  const [, flags = '', width = '0', precision, letter = ''] = match;
  const columns = width === '*' ? next() : Number(width);
  const digits = precision === '*' ? next() : precision === undefined ? -1 : Number(precision);
  return {
    flags: columns < 0 ? `${flags}-` : flags,
    width: Math.abs(columns),
    precision: digits < 0 ? undefined : digits,
    letter,
  };
}

/** @param length How wide the text counts as. */
export function padded(text: string, { flags, width }: Conversion, length: number): string {
  const room = ' '.repeat(Math.max(0, width - length));
  return flags.includes('-') ? text + room : room + text;
}

function signed(sign: string, digits: string, conversion: Conversion, mayFill: boolean): string {
  const { flags, width } = conversion;
  const isFilled = mayFill && flags.includes('0') && !flags.includes('-');
  const text = sign + (isFilled ? digits.padStart(width - sign.length, '0') : digits);
  return padded(text, conversion, text.length);
}

function signOf(isNegative: boolean, flags: string): string {
  return isNegative ? '-' : flags.includes('+') ? '+' : flags.includes(' ') ? ' ' : '';
}

export function formatInteger(value: bigint, conversion: Conversion): string {
  const { flags, precision, letter } = conversion;
  const isSigned = 'di'.includes(letter);
  const size = value >= 0n ? value : isSigned ? -value : BigInt.asUintN(64, value);
  const radix = letter === 'o' ? 8 : 'xX'.includes(letter) ? 16 : 10;
  const digits = (size === 0n && precision === 0 ? '' : size.toString(radix)).padStart(
    precision ?? 0,
    '0',
  );
  const marker = flags.includes('#') && size !== 0n ? { 8: '0', 10: '', 16: '0x' }[radix] : '';
  const prefix = isSigned ? signOf(value < 0n, flags) : marker;
  const text = signed(prefix, digits, conversion, precision === undefined);
  return letter === 'X' ? text.toUpperCase() : text;
}

/** `size` times ten to the `power`, rounded half to even. `toFixed` would round a half up. */
function scaled(size: number, power: number): bigint {
  let [numerator, denominator] = [size, 1n];
  while (!Number.isInteger(numerator)) [numerator, denominator] = [numerator * 2, denominator * 2n];
  const top = BigInt(numerator) * 10n ** BigInt(Math.max(power, 0));
  const bottom = denominator * 10n ** BigInt(Math.max(-power, 0));
  const [whole, twiceRest] = [top / bottom, 2n * (top % bottom)];
  return twiceRest > bottom || (twiceRest === bottom && whole % 2n === 1n) ? whole + 1n : whole;
}

function withPoint(digits: bigint, decimals: number): string {
  const text = digits.toString().padStart(decimals + 1, '0');
  return decimals === 0 ? text : `${text.slice(0, -decimals)}.${text.slice(-decimals)}`;
}

function scientific(size: number, decimals: number): { text: string; exponent: number } {
  let exponent = Number(size.toExponential().split('e')[1]);
  if (String(scaled(size, decimals - exponent)).length > decimals + 1) exponent++;
  const suffix = `e${exponent < 0 ? '-' : '+'}${String(Math.abs(exponent)).padStart(2, '0')}`;
  return { text: withPoint(scaled(size, decimals - exponent), decimals) + suffix, exponent };
}

function digitsOf(size: number, { letter, precision = 6, flags }: Conversion): string {
  if (!Number.isFinite(size)) return Number.isNaN(size) ? 'nan' : 'inf';
  if ('fF'.includes(letter)) return withPoint(scaled(size, precision), precision);
  if ('eE'.includes(letter)) return scientific(size, precision).text;
  const significant = precision || 1;
  const { text, exponent } = scientific(size, significant - 1);
  const decimals = significant - 1 - exponent;
  const full = exponent < -4 || decimals < 0 ? text : withPoint(scaled(size, decimals), decimals);
  return flags.includes('#') || !full.includes('.') ? full : full.replace(/\.?0*(?=e|$)/, '');
}

export function formatFloat(value: number, conversion: Conversion): string {
  const sign = signOf(value < 0 || Object.is(value, -0), conversion.flags);
  const text = signed(
    sign,
    digitsOf(Math.abs(value), conversion),
    conversion,
    Number.isFinite(value),
  );
  return 'EFG'.includes(conversion.letter) ? text.toUpperCase() : text;
}

export const CONTROL_ESCAPES: Readonly<Record<string, string>> = {
  a: '\x07',
  b: '\b',
  f: '\f',
  n: '\n',
  r: '\r',
  t: '\t',
  v: '\v',
};

/** One byte as the shell's text holds it. */
export function byteText(code: number): string {
  return toText(Uint8Array.of(code));
}
