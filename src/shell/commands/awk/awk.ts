// POSIX awk, with those of gawk's additions that one-liners use.
import { toText } from '../../../base/utf8';
import { codeOf, CommandError, reasonOf } from '../../kernel/errors';
import type { Command, Process } from '../../kernel/process';
import { parseOptions } from '../options';
import type { Regex } from '../regex';
import type { Records } from '../text';
import { callBuiltin, RECORD, type Evaluator, type Reference } from './functions';
import { Machine, type Cell } from './machine';
import { Streams } from './streams';
import {
  parseProgram,
  unescaped,
  type Expression,
  type Place,
  type Program,
  type Rule,
  type Statement,
  type Stream,
} from './syntax';
import { fatal, Input, isTrue, numberOf, sprintf, textOf, UNSET, type Value } from './values';

const ASSIGNMENT = /^([a-zA-Z_]\w*)=(.*)/s;
const MAX_CALL_DEPTH = 10_000;

export const awk: Command = async (process) => {
  const options = parseOptions(process, 'F|field-separator= v|assign= f|file=', { inOrder: true });
  const operands = [...options.operands];
  const sources = options.has('f') ? [] : operands.splice(0, 1);
  for (const file of options.all('f')) sources.push(toText(await process.read(file)));
  if (sources.length === 0) throw new CommandError('no program was given', 2);

  const interpreter = new Interpreter(process, parseProgram(sources.join('\n')));
  const { machine } = interpreter;
  for (const [name, value] of Object.entries(process.env))
    machine.table('ENVIRON').set(name, new Input(value));
  for (const [index, word] of ['awk', ...operands].entries())
    machine.table('ARGV').set(String(index), new Input(word));
  machine.set('ARGC', operands.length + 1);
  for (const [name, value] of options.entries) {
    if (name !== 'f' && !interpreter.assign(name === 'F' ? `FS=${value}` : value)) {
      throw fatal(`\`${value}' is not a legal variable assignment`);
    }
  }
  return interpreter.run();
};

/** Why a statement was left early. */
type Jump = 'break' | 'continue' | 'return' | 'next' | 'nextfile' | 'exit';

/** Carries a jump out of a function, through the expression that called it. */
class Unwinding extends Error {
  constructor(readonly jump: Jump) {
    super(jump);
  }
}

const COMPARISONS: Readonly<Record<string, readonly number[]>> = {
  '<': [-1],
  '<=': [-1, 0],
  '==': [0],
  '!=': [-1, 1],
  '>=': [0, 1],
  '>': [1],
};

function calculate(operator: string, a: number, b: number): number {
  if (b === 0 && '/%'.includes(operator)) throw fatal('division by zero attempted');
  switch (operator) {
    case '+':
      return a + b;
    case '-':
      return a - b;
    case '*':
      return a * b;
    case '/':
      return a / b;
    case '%':
      return a % b;
    default:
      return a ** b;
  }
}

class Interpreter implements Evaluator {
  readonly machine = new Machine();
  readonly streams: Streams;
  private readonly openRanges = new Set<Rule>();
  private records: Records | null = null;
  private nextOperand = 1;
  private hasOpened = false;
  private returned: Value = UNSET;
  private depth = 0;
  private exitCode = 0;

  constructor(
    readonly process: Process,
    private readonly program: Program,
  ) {
    this.streams = new Streams(process);
  }

  async run(): Promise<number> {
    const { begin, rules, end } = this.program;
    try {
      let jump = await this.unwound(this.execute({ type: 'block', body: begin }));
      while (jump !== 'exit' && rules.length + end.length > 0) {
        const record = await this.nextRecord();
        if (record === null) break;
        this.machine.setField(0, record);
        jump = await this.unwound(this.applyRules());
        if (jump === 'nextfile') this.records = null;
      }
      await this.unwound(this.execute({ type: 'block', body: end }));
    } finally {
      await this.streams.closeAll();
    }
    return this.exitCode;
  }

  /** Takes `name=value` from the command line. Says whether it was one. */
  assign(text: string): boolean {
    const [, name, value = ''] = ASSIGNMENT.exec(text) ?? [];
    if (name) this.machine.set(name, new Input(unescaped(value)));
    return name !== undefined;
  }

  private unwound(running: Promise<Jump | undefined>): Promise<Jump | undefined> {
    return running.catch((error: unknown) => {
      if (error instanceof Unwinding) return error.jump;
      throw error;
    });
  }

  private async applyRules(): Promise<Jump | undefined> {
    for (const rule of this.program.rules) {
      const { from, to, action } = rule;
      if (from && !this.openRanges.has(rule) && !isTrue(await this.evaluate(from))) continue;
      if (to && isTrue(await this.evaluate(to))) this.openRanges.delete(rule);
      else if (to) this.openRanges.add(rule);
      const jump = await this.execute(action);
      if (jump) return jump;
    }
    return undefined;
  }

  private async read(records: Records): Promise<string | null> {
    const record = await records.next(this.machine.recordSeparator());
    if (!record) return null;
    this.machine.set('RT', record.ending);
    if (this.machine.setting('RS') !== '') return record.text;
    return record.text.replace(/^\n+/, '') || this.read(records);
  }

  private count(name: string): void {
    this.machine.set(name, numberOf(this.machine.get(name)) + 1);
  }

  /** From the operands in turn, or from the input if they name no file. */
  private async nextRecord(): Promise<string | null> {
    const { machine } = this;
    for (;;) {
      const record = this.records && (await this.read(this.records));
      if (record !== null) {
        this.count('NR');
        this.count('FNR');
        return record;
      }
      const isPast = this.nextOperand >= numberOf(machine.get('ARGC'));
      if (isPast && this.hasOpened) return null;
      const name = isPast
        ? '-'
        : textOf(machine.table('ARGV').get(String(this.nextOperand++)) ?? '');
      if (name === '' || this.assign(name)) continue;
      this.hasOpened = true;
      this.records = await this.streams.open(name).catch(async (error: unknown) => {
        if (codeOf(error) !== 'EISDIR')
          throw fatal(`cannot open file \`${name}' for reading: ${reasonOf(error)}`);
        await this.process.warn(
          `warning: command line argument \`${name}' is a directory: skipped`,
        );
        return null;
      });
      machine.set('FILENAME', name);
      machine.set('FNR', 0);
    }
  }

  private async execute(statement: Statement): Promise<Jump | undefined> {
    const { machine } = this;
    switch (statement.type) {
      case 'expression':
        await this.evaluate(statement.expression);
        return undefined;
      case 'block':
        for (const inner of statement.body) {
          const jump = await this.execute(inner);
          if (jump) return jump;
        }
        return undefined;
      case 'print':
      case 'printf':
        await this.print(statement.type, statement.args, statement.to);
        return undefined;
      case 'if': {
        const branch = isTrue(await this.evaluate(statement.test)) ? statement.yes : statement.no;
        return branch && this.execute(branch);
      }
      case 'loop':
        for (let tests = statement.testsFirst; ; tests = true) {
          if (tests && statement.test && !isTrue(await this.evaluate(statement.test)))
            return undefined;
          const jump = await this.execute(statement.body);
          if (jump && jump !== 'continue') return jump === 'break' ? undefined : jump;
          if (statement.update) await this.execute(statement.update);
          await this.process.breathe();
        }
      case 'each':
        for (const key of machine.keysOf(machine.table(statement.name))) {
          (await this.referenceTo(statement.place)).set(key);
          const jump = await this.execute(statement.body);
          if (jump && jump !== 'continue') return jump === 'break' ? undefined : jump;
        }
        return undefined;
      case 'delete':
        if (statement.keys) machine.table(statement.name).delete(await this.keyOf(statement.keys));
        else machine.table(statement.name).clear();
        return undefined;
      case 'exit':
        if (statement.value) this.exitCode = numberOf(await this.evaluate(statement.value)) & 0xff;
        return 'exit';
      case 'return':
        this.returned = statement.value ? await this.evaluate(statement.value) : UNSET;
        return 'return';
      default:
        return statement.type;
    }
  }

  private async print(how: string, args: readonly Expression[], to?: Stream): Promise<void> {
    const { machine, streams } = this;
    const values = await this.evaluateAll(args.length > 0 ? args : [RECORD]);
    const text =
      how === 'printf'
        ? sprintf(machine.text(values[0] ?? ''), values.slice(1))
        : values
            .map((value) => textOf(value, machine.setting('OFMT')))
            .join(machine.setting('OFS')) + machine.setting('ORS');
    const output = to
      ? await streams.output(to.operator, machine.text(await this.evaluate(to.name)))
      : streams.stdout;
    await output.write(text);
  }

  async evaluateAll(expressions: readonly Expression[]): Promise<Value[]> {
    const values: Value[] = [];
    for (const expression of expressions) values.push(await this.evaluate(expression));
    return values;
  }

  async regexOf(expression: Expression): Promise<Regex> {
    const { machine } = this;
    return machine.regex(
      expression.type === 'regex'
        ? expression.source
        : machine.text(await this.evaluate(expression)),
    );
  }

  private async keyOf(keys: readonly Expression[]): Promise<string> {
    const values = await this.evaluateAll(keys);
    return values.map((value) => this.machine.text(value)).join(this.machine.setting('SUBSEP'));
  }

  async referenceTo(place: Place): Promise<Reference> {
    const { machine } = this;
    if (place.type === 'variable') {
      return { get: () => machine.get(place.name), set: (value) => machine.set(place.name, value) };
    }
    if (place.type === 'field') {
      const index = Math.trunc(numberOf(await this.evaluate(place.index)));
      return { get: () => machine.field(index), set: (value) => machine.setField(index, value) };
    }
    const [key, table] = [await this.keyOf(place.keys), machine.table(place.name)];
    if (!table.has(key)) table.set(key, UNSET);
    return { get: () => table.get(key) ?? UNSET, set: (value) => void table.set(key, value) };
  }

  async evaluate(expression: Expression): Promise<Value> {
    const { machine } = this;
    switch (expression.type) {
      case 'constant':
        return expression.value;
      case 'variable':
        return machine.get(expression.name);
      case 'element':
      case 'field':
        return (await this.referenceTo(expression)).get();
      case 'regex':
        return Number(machine.regex(expression.source).test(textOf(machine.field(0))));
      case 'list': {
        const [only, ...others] = expression.items;
        if (!only || others.length > 0) throw new CommandError('syntax error in parentheses', 1);
        return this.evaluate(only);
      }
      case 'unary': {
        const value = await this.evaluate(expression.operand);
        if (expression.operator === '!') return Number(!isTrue(value));
        return calculate(expression.operator, 0, numberOf(value));
      }
      case 'binary':
        return this.binary(
          expression.operator,
          await this.evaluate(expression.left),
          expression.right,
        );
      case 'in':
        return Number(machine.table(expression.name).has(await this.keyOf(expression.keys)));
      case 'choice':
        return this.evaluate(
          isTrue(await this.evaluate(expression.test)) ? expression.yes : expression.no,
        );
      case 'assign': {
        const { operator, place } = expression;
        const given = await this.evaluate(expression.value);
        const reference = await this.referenceTo(place);
        const value = operator
          ? calculate(operator, numberOf(reference.get()), numberOf(given))
          : given;
        reference.set(value);
        return value;
      }
      case 'step': {
        const reference = await this.referenceTo(expression.place);
        const before = numberOf(reference.get());
        reference.set(before + expression.by);
        return before + (expression.isPrefix ? expression.by : 0);
      }
      case 'call':
        return this.call(expression.name, expression.args);
      case 'getline':
        return this.getline(expression.place ?? RECORD, expression.from);
    }
  }

  private async binary(operator: string, left: Value, operand: Expression): Promise<Value> {
    const { machine } = this;
    if (operator === '&&') return Number(isTrue(left) && isTrue(await this.evaluate(operand)));
    if (operator === '||') return Number(isTrue(left) || isTrue(await this.evaluate(operand)));
    if (operator.endsWith('~')) {
      return Number((await this.regexOf(operand)).test(machine.text(left)) === (operator === '~'));
    }
    const right = await this.evaluate(operand);
    if (operator === '') return machine.text(left) + machine.text(right);
    const accepted = COMPARISONS[operator];
    if (accepted) return Number(accepted.includes(machine.compare(left, right)));
    return calculate(operator, numberOf(left), numberOf(right));
  }

  private async getline(place: Place, from?: Stream): Promise<number> {
    const records =
      from &&
      (await this.streams.input(from.operator, this.machine.text(await this.evaluate(from.name))));
    if (records === null) return -1;
    const record = await (records ? this.read(records) : this.nextRecord());
    if (record !== null) (await this.referenceTo(place)).set(new Input(record));
    return Number(record !== null);
  }

  private async call(name: string, args: readonly Expression[]): Promise<Value> {
    const { machine } = this;
    const definition = this.program.functions.get(name);
    if (!definition) return callBuiltin(this, name, args);
    const locals = new Map<string, Cell>();
    for (const [index, parameter] of definition.parameters.entries()) {
      const arg = args[index];
      const origin =
        arg?.type === 'variable' && arg.name !== 'NF' ? machine.cell(arg.name) : undefined;
      locals.set(parameter, {
        value: origin?.value ?? (arg ? await this.evaluate(arg) : UNSET),
        origin,
      });
    }
    if (this.depth >= MAX_CALL_DEPTH) throw fatal('calls are nested too deeply');
    await this.process.breathe();
    const outer = machine.locals;
    machine.locals = locals;
    this.depth++;
    const jump = await this.execute(definition.body).finally(() => {
      machine.locals = outer;
      this.depth--;
    });
    if (jump && jump !== 'return') throw new Unwinding(jump);
    return jump ? this.returned : UNSET;
  }
}
