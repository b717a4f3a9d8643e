// bc as a calculator: expressions and variables, with the library of `-l`. It has no statements.
import { toText } from '../../base/utf8';
import { CommandError, unsupported } from '../kernel/errors';
import type { Command } from '../kernel/process';
import { parseOptions } from './options';

/** `digits` over ten to the power of `scale`. */
interface Decimal {
  readonly digits: bigint;
  readonly scale: number;
}

const LINE_LENGTH = 68;
/** How many more digits a series is summed to than are shown. */
const GUARD_DIGITS = 30;

const TOKEN = /\d*\.\d*|[\dA-F]+|[a-z]\w*|&&|\|\||[-+*/%^<>=!]=|\S|\n/g;
const LEVELS = [['||'], ['&&'], ['<', '<=', '>', '>=', '==', '!='], ['+', '-'], ['*', '/', '%']];
const STATEMENTS = /^(define|if|while|for|print|read|auto|return|last|["{[])$/;

const power = (scale: number): bigint => 10n ** BigInt(scale);
const whole = (value: number | boolean): Decimal => ({ digits: BigInt(value), scale: 0 });
const size = (value: bigint): bigint => (value < 0n ? -value : value);

/** Digits beyond the scale are cut off, never rounded. */
function at(scale: number, value: Decimal): Decimal {
  return { digits: (value.digits * power(scale)) / power(value.scale), scale };
}

function divide(a: Decimal, b: Decimal, scale: number): Decimal {
  if (b.digits === 0n) throw new Error('Divide by zero');
  return { digits: (a.digits * power(b.scale + scale)) / (b.digits * power(a.scale)), scale };
}

function calculate(operator: string, a: Decimal, b: Decimal, scale: number): Decimal {
  const common = Math.max(a.scale, b.scale);
  const [x, y] = [at(common, a).digits, at(common, b).digits];
  const product = (p: Decimal, q: Decimal): Decimal => ({
    digits: p.digits * q.digits,
    scale: p.scale + q.scale,
  });
  switch (operator) {
    case '+':
      return { digits: x + y, scale: common };
    case '-':
      return { digits: x - y, scale: common };
    case '*':
      return at(Math.min(a.scale + b.scale, Math.max(scale, common)), product(a, b));
    case '/':
      return divide(a, b, scale);
    case '%':
      return calculate('-', a, product(divide(a, b, scale), b), scale);
    case '^': {
      const exponent = at(0, b).digits;
      const exact = { digits: a.digits ** size(exponent), scale: a.scale * Number(size(exponent)) };
      return exponent < 0n
        ? divide(whole(1), exact, scale)
        : at(Math.min(exact.scale, Math.max(scale, a.scale)), exact);
    }
    case '&&':
      return whole(x !== 0n && y !== 0n);
    case '||':
      return whole(x !== 0n || y !== 0n);
    default:
      return whole(
        operator === '!=' ? x !== y : operator.includes(x < y ? '<' : x > y ? '>' : '='),
      );
  }
}

function squareRoot(value: bigint): bigint {
  if (value < 0n) throw new Error('Square root of a negative number');
  let root = value;
  for (let next = (root + 1n) / 2n; next < root; next = (root + value / root) / 2n) root = next;
  return root;
}

/** Sums terms, each made of the last, until they vanish. */
function series(
  first: bigint,
  next: (term: bigint, index: bigint) => bigint,
  divisor: (index: bigint) => bigint = () => 1n,
): bigint {
  let sum = 0n;
  for (let [term, index] = [first, 1n]; term !== 0n; term = next(term, index++))
    sum += term / divisor(index);
  return sum;
}

const odd = (index: bigint): bigint => 2n * index - 1n;

/** The library's functions, on numbers of which `one` is 1. */
const LIBRARY: Readonly<Record<string, (x: bigint, one: bigint) => bigint>> = {
  e: (x, one) => series(one, (term, n) => (term * x) / one / n),
  s: (x, one) => series(x, (term, n) => (-term * x * x) / one / one / (2n * n * (2n * n + 1n))),
  c: (x, one) => series(one, (term, n) => (-term * x * x) / one / one / (2n * n * odd(n))),
  l: function log(x, one): bigint {
    if (x <= 0n) throw new Error('Logarithm of a number that is not positive');
    if (size(x - one) > one / 2n) return 2n * log(squareRoot(x * one), one);
    const ratio = ((x - one) * one) / (x + one);
    return 2n * series(ratio, (term) => (term * ratio * ratio) / one / one, odd);
  },
  a: function arctangent(x, one): bigint {
    if (size(x) > one / 4n)
      return 2n * arctangent((x * one) / (one + squareRoot(one * one + x * x)), one);
    return series(x, (term) => (-term * x * x) / one / one, odd);
  },
};

class Calculator {
  private readonly variables = new Map([
    ['ibase', whole(10)],
    ['obase', whole(10)],
  ]);
  private tokens: string[] = [];

  constructor(private readonly hasLibrary: boolean) {
    if (hasLibrary) this.variables.set('scale', whole(20));
  }

  /** Gives what a statement prints. */
  run(statement: string): string {
    this.tokens = [...(statement.match(TOKEN) ?? [])];
    const missing = this.tokens.find((token) => STATEMENTS.test(token));
    if (missing) throw unsupported(missing);
    if (this.tokens.length === 0) return '';
    const isAssignment = /^[-+*/%^]?=$/.test(this.tokens[1] ?? '');
    const value = this.binary(0);
    if (this.tokens.length > 0) throw new CommandError('syntax error', 1);
    return isAssignment
      ? ''
      : `${this.written(value).replace(new RegExp(`.{${LINE_LENGTH}}(?=.)`, 'g'), '$&\\\n')}\n`;
  }

  private setting(name: string): number {
    return Number(at(0, this.variables.get(name) ?? whole(0)).digits);
  }

  private written({ digits, scale }: Decimal): string {
    const base = this.setting('obase');
    if (base !== 10 && (scale > 0 || base > 16))
      throw unsupported('A fraction in another base, or a base over 16,');
    if (digits === 0n) return '0';
    const text = size(digits).toString(base).toUpperCase().padStart(scale, '0');
    return (
      (digits < 0n ? '-' : '') +
      (scale > 0 ? `${text.slice(0, -scale)}.${text.slice(-scale)}` : text)
    );
  }

  private accept(...tokens: string[]): string | undefined {
    return tokens.includes(this.tokens[0] ?? '') ? this.tokens.shift() : undefined;
  }

  private binary(level: number): Decimal {
    const operators = LEVELS[level];
    if (!operators) {
      const base = this.unary();
      return this.accept('^')
        ? calculate('^', base, this.binary(level), this.setting('scale'))
        : base;
    }
    let left = this.binary(level + 1);
    for (let operator = this.accept(...operators); operator; operator = this.accept(...operators)) {
      left = calculate(operator, left, this.binary(level + 1), this.setting('scale'));
    }
    return left;
  }

  private unary(): Decimal {
    if (this.accept('!')) return whole(this.binary(2).digits === 0n);
    if (this.tokens[0] === '-' && this.tokens[1] === '-') throw unsupported('--');
    if (this.accept('-')) return calculate('-', whole(0), this.unary(), 0);
    if (this.accept('(')) return this.closed();
    const token = this.tokens.shift() ?? '';
    if (/^[\d.A-F]/.test(token)) return this.number(token);
    if (!/^[a-z]/.test(token)) throw new CommandError('syntax error', 1);
    if (this.accept('(')) return this.call(token, this.closed());
    const value = this.variables.get(token) ?? whole(0);
    const operator = this.accept('=', '+=', '-=', '*=', '/=', '%=', '^=');
    if (!operator) return value;
    const given = this.binary(3);
    const result =
      operator === '=' ? given : calculate(operator.charAt(0), value, given, this.setting('scale'));
    this.variables.set(token, result);
    return result;
  }

  private closed(): Decimal {
    const value = this.binary(0);
    if (!this.accept(')')) throw new CommandError('syntax error', 1);
    return value;
  }

  private number(token: string): Decimal {
    const base = BigInt(this.setting('ibase'));
    const [integer = '', fraction = ''] = token.split('.');
    if (fraction && base !== 10n) throw unsupported('A fraction in another base');
    const figures = Array.from(integer + fraction).map((it) => BigInt(parseInt(it, 16)));
    const capped = (figure: bigint): bigint =>
      figures.length > 1 && figure >= base ? base - 1n : figure;
    return {
      digits: figures.reduce((sum, figure) => sum * base + capped(figure), 0n),
      scale: fraction.length,
    };
  }

  private call(name: string, value: Decimal): Decimal {
    const scale = this.setting('scale');
    if (name === 'scale') return whole(value.scale);
    if (name === 'length') return whole(Math.max(String(size(value.digits)).length, value.scale));
    if (name === 'sqrt') {
      const wanted = Math.max(scale, value.scale);
      return { digits: squareRoot(at(2 * wanted, value).digits), scale: wanted };
    }
    const compute = this.hasLibrary ? LIBRARY[name] : undefined;
    if (!compute) throw new Error(`Function ${name} not defined`);
    // A series loses about as many digits as its argument is large.
    const working =
      scale + GUARD_DIGITS + ('esc'.includes(name) ? Number(size(at(0, value).digits)) : 0);
    return at(scale, {
      digits: compute(at(working, value).digits, power(working)),
      scale: working,
    });
  }
}

export const bc: Command = async (process) => {
  const options = parseOptions(process, 'l|mathlib q|quiet');
  const calculator = new Calculator(options.has('l'));
  for (const operand of [...options.operands, '-']) {
    const source = toText(await process.read(operand)).replace(/\/\*[^]*?\*\/|#.*|\\\n/g, '');
    for (const statement of source.split(/[;\n]/)) {
      if (statement.trim() === 'quit') return 0;
      await process.print(calculator.run(statement));
    }
  }
  return 0;
};
