// Reads an awk program.
import { CommandError, unsupported } from '../../kernel/errors';
import { byteText, CONTROL_ESCAPES } from '../format';

export type Place =
  | { readonly type: 'variable'; readonly name: string }
  | { readonly type: 'element'; readonly name: string; readonly keys: readonly Expression[] }
  | { readonly type: 'field'; readonly index: Expression };

export type Expression =
  | Place
  | { readonly type: 'constant'; readonly value: string | number }
  | { readonly type: 'regex'; readonly source: string }
  /** In parentheses. Of several items it is only an operand of `in`, or what `print` prints. */
  | { readonly type: 'list'; readonly items: readonly Expression[] }
  | { readonly type: 'unary'; readonly operator: string; readonly operand: Expression }
  /** The operator of a concatenation is empty. */
  | {
      readonly type: 'binary';
      readonly operator: string;
      readonly left: Expression;
      readonly right: Expression;
    }
  | { readonly type: 'in'; readonly keys: readonly Expression[]; readonly name: string }
  | {
      readonly type: 'choice';
      readonly test: Expression;
      readonly yes: Expression;
      readonly no: Expression;
    }
  /** The operator is what stands before the `=`. */
  | {
      readonly type: 'assign';
      readonly place: Place;
      readonly operator: string;
      readonly value: Expression;
    }
  | {
      readonly type: 'step';
      readonly place: Place;
      readonly by: number;
      readonly isPrefix: boolean;
    }
  | { readonly type: 'call'; readonly name: string; readonly args: readonly Expression[] }
  | { readonly type: 'getline'; readonly place?: Place; readonly from?: Stream };

/** `<`, `>` or `>>` and a file, or `|` and a command. */
export interface Stream {
  readonly operator: string;
  readonly name: Expression;
}

export type Statement =
  | { readonly type: 'expression'; readonly expression: Expression }
  | { readonly type: 'block'; readonly body: readonly Statement[] }
  | {
      readonly type: 'print' | 'printf';
      readonly args: readonly Expression[];
      readonly to?: Stream;
    }
  | {
      readonly type: 'if';
      readonly test: Expression;
      readonly yes: Statement;
      readonly no?: Statement;
    }
  | {
      readonly type: 'loop';
      readonly test?: Expression;
      readonly update?: Statement;
      readonly body: Statement;
      readonly testsFirst: boolean;
    }
  | {
      readonly type: 'each';
      readonly place: Place;
      readonly name: string;
      readonly body: Statement;
    }
  | { readonly type: 'delete'; readonly name: string; readonly keys?: readonly Expression[] }
  | { readonly type: 'exit' | 'return'; readonly value?: Expression }
  | { readonly type: 'break' | 'continue' | 'next' | 'nextfile' };

export interface Rule {
  readonly from?: Expression;
  readonly to?: Expression;
  readonly action: Statement;
}

export interface Program {
  readonly begin: Statement[];
  readonly rules: Rule[];
  readonly end: Statement[];
  readonly functions: Map<string, { parameters: readonly string[]; body: Statement }>;
}

const BUILTIN_NAMES = new Set(
  `and asort asorti atan2 close cos exp fflush gensub gsub index int isarray length log lshift match
  or rand rshift sin split sprintf sqrt srand strtonum sub substr system systime tolower toupper xor`.split(
    /\s+/,
  ),
);

const KEYWORDS = new Set(
  'BEGIN END break continue delete do else exit for func function if in next nextfile print printf return while'.split(
    ' ',
  ),
);

/** What gawk has and this awk has not. Most of them would pass for plain variables. */
const MISSING = new Set(
  'ARGIND BEGINFILE ENDFILE FIELDWIDTHS FUNCTAB SYMTAB compl mktime patsplit strftime switch typeof'.split(
    ' ',
  ),
);

const BLANKS = /([ \t\r]|\\\r?\n|#.*)*/y;
const TOKEN =
  /"(\\[^]|[^"\\\n])*"|0[xX][\da-fA-F]+|(\d+\.?\d*|\.\d+)([eE][-+]?\d+)?|\w+|\*\*=?|&&|\|[|&]|\+\+|--|>>|!~|[-+*/%^<>=!]=|[^]/y;
const REGEX = /\/((?:\\.|\[\^?\]?(?:\[:\w+:\]|\\.|[^\]\n])*\]|[^/\\\n])*)\//y;

/** The binary operators from the loosest to the tightest. */
const LEVELS = [
  ['||'],
  ['&&'],
  ['in'],
  ['~', '!~'],
  ['<', '<=', '>', '>=', '==', '!='],
  ['|'],
  [''],
  ['+', '-'],
  ['*', '/', '%'],
];
const CONCATENATION = LEVELS.findIndex(([operator]) => operator === '');

export function unescaped(text: string): string {
  return text.replace(/\\([0-7]{1,3}|x[\da-fA-F]{1,2}|[^])/g, (_, escape: string) => {
    if (/^[0-7]|^x./.test(escape))
      return byteText(parseInt(escape.replace('x', ''), escape.startsWith('x') ? 16 : 8));
    return CONTROL_ESCAPES[escape] ?? (escape === '\n' ? '' : escape);
  });
}

export function isPlace(expression: Expression): expression is Place {
  return ['variable', 'element', 'field'].includes(expression.type);
}

export function parseProgram(source: string): Program {
  return new Parser(source).program();
}

class Parser {
  /** The next token, and where it starts. It is empty at the end. */
  private token = '';
  private start = 0;
  /** There `>` and `|` redirect, outside parentheses. */
  private isInPrint = false;
  private readonly called = new Set<string>();

  constructor(private readonly source: string) {
    this.seek(0);
  }

  program(): Program {
    const program: Program = { begin: [], rules: [], end: [], functions: new Map() };
    while (this.skip('\n', ';') !== '') {
      if (this.accept('BEGIN')) program.begin.push(this.block());
      else if (this.accept('END')) program.end.push(this.block());
      else if (this.accept('function', 'func')) {
        const name = this.name();
        this.expect('(');
        const parameters = this.separated(')', () => this.name());
        this.skip('\n');
        program.functions.set(name, { parameters, body: this.block() });
      } else {
        const from = this.token === '{' ? undefined : this.expression();
        const to = this.acceptLine(',') ? this.expression() : undefined;
        if (!['{', '\n', ';', ''].includes(this.token)) this.fail();
        program.rules.push({
          from,
          to,
          action: this.token === '{' ? this.block() : { type: 'print', args: [] },
        });
      }
    }
    const missing = [...this.called].find((name) => !program.functions.has(name));
    if (missing) throw new CommandError(`function \`${missing}' not defined`, 2);
    return program;
  }

  private block(): Statement {
    this.expect('{');
    const body: Statement[] = [];
    while (this.skip('\n', ';') !== '}') body.push(this.statement());
    this.advance();
    return { type: 'block', body };
  }

  private statement(): Statement {
    this.skip('\n');
    if (this.token === '{') return this.block();
    if (this.accept(';')) return { type: 'block', body: [] };
    if (this.accept('if')) {
      const [test, yes] = [this.condition(), this.statement()];
      this.skip('\n', ';');
      return { type: 'if', test, yes, no: this.accept('else') ? this.statement() : undefined };
    }
    if (this.accept('while'))
      return { type: 'loop', test: this.condition(), body: this.statement(), testsFirst: true };
    if (this.accept('do')) {
      const body = this.statement();
      this.skip('\n', ';');
      this.expect('while');
      return { type: 'loop', body, test: this.condition(), testsFirst: false };
    }
    if (this.accept('for')) return this.forLoop();
    const statement = this.simple();
    if (!this.accept(';', '\n') && this.token !== '}') this.fail();
    return statement;
  }

  private forLoop(): Statement {
    this.expect('(');
    const first = this.token === ';' ? undefined : this.simple();
    if (first?.type === 'expression' && first.expression.type === 'in' && this.accept(')')) {
      const { keys, name } = first.expression;
      return { type: 'each', place: this.placeOf(keys[0]), name, body: this.statement() };
    }
    if (!this.acceptLine(';')) this.fail();
    const test = this.token === ';' ? undefined : this.expression();
    if (!this.acceptLine(';')) this.fail();
    const update = this.token === ')' ? undefined : this.simple();
    this.expect(')');
    const loop: Statement = {
      type: 'loop',
      test,
      update,
      body: this.statement(),
      testsFirst: true,
    };
    return first ? { type: 'block', body: [first, loop] } : loop;
  }

  private simple(): Statement {
    const type = this.token;
    const isBare = (): boolean => [';', '\n', '}', '>', '>>', '|'].includes(this.token);
    if (type === 'break' || type === 'continue' || type === 'next' || type === 'nextfile') {
      this.advance();
      return { type };
    }
    if (type === 'exit' || type === 'return') {
      this.advance();
      return { type, value: isBare() ? undefined : this.expression() };
    }
    if (this.accept('delete')) {
      const name = this.name();
      return { type: 'delete', name, keys: this.accept('[') ? this.expressions(']') : undefined };
    }
    if (type !== 'print' && type !== 'printf')
      return { type: 'expression', expression: this.expression() };

    this.advance();
    this.isInPrint = true;
    const args = isBare() ? [] : [this.expression()];
    while (this.acceptLine(',')) args.push(this.expression());
    const operator = this.accept('>', '>>', '|');
    const to = operator ? { operator, name: this.binary(CONCATENATION) } : undefined;
    this.isInPrint = false;
    return { type, args: args.length === 1 && args[0]?.type === 'list' ? args[0].items : args, to };
  }

  private condition(): Expression {
    this.expect('(');
    return { type: 'list', items: this.expressions(')') };
  }

  private expression(): Expression {
    const test = this.binary(0);
    if (!this.acceptLine('?')) return test;
    const yes = this.expression();
    this.skip('\n');
    if (!this.acceptLine(':')) this.fail();
    return { type: 'choice', test, yes, no: this.expression() };
  }

  private binary(level: number): Expression {
    const operators = LEVELS[level];
    if (!operators) return this.unary();
    let left = this.binary(level + 1);
    for (;;) {
      const operator = level === CONCATENATION ? '' : this.token;
      const isNext = level === CONCATENATION ? this.startsOperand() : operators.includes(operator);
      if (!isNext || (this.isInPrint && ['>', '|'].includes(operator))) return left;
      if (operator !== '') this.advance();
      if (['&&', '||'].includes(operator)) this.skip('\n');
      if (operator === 'in') {
        left = { type: 'in', keys: left.type === 'list' ? left.items : [left], name: this.name() };
      } else if (operator === '|') {
        this.expect('getline');
        left = { type: 'getline', place: this.optionalPlace(), from: { operator, name: left } };
      } else left = { type: 'binary', operator, left, right: this.binary(level + 1) };
    }
  }

  private startsOperand(): boolean {
    return /^(["\w$(]|\.\d|!$|\+\+|--)/.test(this.token) && !KEYWORDS.has(this.token);
  }

  private unary(): Expression {
    const operator = this.accept('!', '-', '+');
    if (operator) return { type: 'unary', operator, operand: this.unary() };
    const left = this.postfix();
    return this.accept('^', '**')
      ? { type: 'binary', operator: '^', left, right: this.unary() }
      : left;
  }

  private postfix(): Expression {
    const place = this.primary();
    if (!isPlace(place)) return place;
    const step = this.accept('++', '--');
    if (step) return { type: 'step', place, by: step === '++' ? 1 : -1, isPrefix: false };
    const operator = this.acceptLine('=', '+=', '-=', '*=', '/=', '%=', '^=', '**=');
    if (!operator) return place;
    return {
      type: 'assign',
      place,
      operator: operator.slice(0, -1).replace('**', '^'),
      value: this.expression(),
    };
  }

  private primary(): Expression {
    const { token } = this;
    if (token.startsWith('/')) {
      REGEX.lastIndex = this.start;
      const [, source = ''] = REGEX.exec(this.source) ?? this.fail();
      this.seek(REGEX.lastIndex);
      return { type: 'regex', source };
    }
    if (/^("[^]|\.?\d)/.test(token)) {
      this.advance();
      const value = token.startsWith('"')
        ? unescaped(token.slice(1, -1))
        : Number(token.replace(/^0(?=[0-7]+$)/, '0o'));
      return { type: 'constant', value };
    }
    if (this.accept('(')) return { type: 'list', items: this.expressions(')') };
    if (this.accept('$'))
      return {
        type: 'field',
        index: ['-', '+', '!'].includes(this.token) ? this.unary() : this.primary(),
      };
    if (this.accept('++', '--')) {
      return {
        type: 'step',
        place: this.placeOf(this.primary()),
        by: token === '++' ? 1 : -1,
        isPrefix: true,
      };
    }
    if (this.accept('getline')) {
      const place = this.optionalPlace();
      return {
        type: 'getline',
        place,
        from: this.accept('<') ? { operator: '<', name: this.primary() } : undefined,
      };
    }

    const isCall = this.source.charAt(this.start + token.length) === '(';
    const name = this.name();
    if (isCall && !BUILTIN_NAMES.has(name)) this.called.add(name);
    if (isCall || BUILTIN_NAMES.has(name)) {
      if (this.token !== '(' && name !== 'length') this.fail();
      return { type: 'call', name, args: this.accept('(') ? this.expressions(')') : [] };
    }
    if (!this.accept('[')) return { type: 'variable', name };
    const keys = this.expressions(']');
    if (this.token === '[') throw unsupported('An array of arrays');
    return { type: 'element', name, keys };
  }

  private optionalPlace(): Place | undefined {
    return /^[a-zA-Z_$]/.test(this.token) && !KEYWORDS.has(this.token)
      ? this.placeOf(this.primary())
      : undefined;
  }

  private placeOf(expression: Expression | undefined): Place {
    return expression && isPlace(expression) ? expression : this.fail();
  }

  private expressions(closing: string): Expression[] {
    const { isInPrint } = this;
    this.isInPrint = false;
    const items = this.separated(closing, () => this.expression());
    this.isInPrint = isInPrint;
    return items;
  }

  private separated<T>(closing: string, item: () => T): T[] {
    const items = this.token === closing ? [] : [item()];
    while (this.acceptLine(',')) items.push(item());
    this.expect(closing);
    return items;
  }

  private name(): string {
    if (MISSING.has(this.token)) throw unsupported(this.token);
    return /^[a-zA-Z_]/.test(this.token) && !KEYWORDS.has(this.token)
      ? this.advance()
      : this.fail();
  }

  private seek(position: number): void {
    BLANKS.lastIndex = position;
    TOKEN.lastIndex = this.start = position + (BLANKS.exec(this.source)?.[0].length ?? 0);
    this.token = TOKEN.exec(this.source)?.[0] ?? '';
  }

  private advance(): string {
    const { token } = this;
    this.seek(this.start + token.length);
    return token;
  }

  private accept(...tokens: string[]): string | null {
    return tokens.includes(this.token) ? this.advance() : null;
  }

  /** For a token after which the line may break. */
  private acceptLine(...tokens: string[]): string | null {
    const token = this.accept(...tokens);
    if (token) this.skip('\n');
    return token;
  }

  /** Gives the token after them. */
  private skip(...tokens: string[]): string {
    while (this.accept(...tokens));
    return this.token;
  }

  private expect(token: string): void {
    if (!this.accept(token)) this.fail();
  }

  private fail(): never {
    const line = this.source.slice(0, this.start).split('\n').length;
    const rest = this.source.slice(this.start).split('\n', 1).join('');
    throw new CommandError(`line ${line}: syntax error at ${rest || 'the end of the line'}`, 1);
  }
}
