// awk's built-in functions.
import { unsupported } from '../../kernel/errors';
import type { Process } from '../../kernel/process';
import type { Match, Regex } from '../regex';
import type { Machine } from './machine';
import type { Streams } from './streams';
import { isPlace, type Expression, type Place } from './syntax';
import { fatal, Input, numberOf, sprintf, type Table, type Value } from './values';

/** A place whose subscripts have been evaluated. */
export interface Reference {
  get(): Value;
  set(value: Value): void;
}

export interface Evaluator {
  readonly process: Process;
  readonly machine: Machine;
  readonly streams: Streams;
  evaluate(expression: Expression): Promise<Value>;
  evaluateAll(expressions: readonly Expression[]): Promise<Value[]>;
  regexOf(expression: Expression): Promise<Regex>;
  referenceTo(place: Place): Promise<Reference>;
}

export const RECORD: Place = { type: 'field', index: { type: 'constant', value: 0 } };

const bitwise =
  (combine: (a: bigint, b: bigint) => bigint) =>
  (...numbers: number[]) =>
    Number(numbers.map((it) => BigInt(Math.trunc(it))).reduce(combine));

const ARITHMETIC: Readonly<Record<string, (...numbers: number[]) => number>> = {
  and: bitwise((a, b) => a & b),
  atan2: Math.atan2,
  cos: Math.cos,
  exp: Math.exp,
  int: Math.trunc,
  log: Math.log,
  lshift: bitwise((a, b) => a << b),
  or: bitwise((a, b) => a | b),
  rand: Math.random,
  rshift: bitwise((a, b) => a >> b),
  sin: Math.sin,
  sqrt: Math.sqrt,
  systime: () => Math.floor(Date.now() / 1000),
  xor: bitwise((a, b) => a ^ b),
};

const lengthOf = (text: string): number => Array.from(text).length;

export async function callBuiltin(
  awk: Evaluator,
  name: string,
  args: readonly Expression[],
): Promise<Value> {
  const { machine, streams } = awk;
  const arg = (index: number): Expression => {
    const found = args[index];
    if (!found) throw fatal(`${name} needs more arguments`);
    return found;
  };
  const text = async (index: number): Promise<string> =>
    machine.text(await awk.evaluate(arg(index)));
  const number = async (index: number): Promise<number> => numberOf(await awk.evaluate(arg(index)));
  const table = (index: number): Table => {
    const found = arg(index);
    if (found.type !== 'variable') throw fatal(`${name}: argument ${index + 1} is not an array`);
    return machine.table(found.name);
  };
  const isTable = args[0]?.type === 'variable' && machine.cell(args[0].name).value instanceof Map;
  const arithmetic = ARITHMETIC[name];
  if (arithmetic) return arithmetic(...(await awk.evaluateAll(args)).map(numberOf));

  switch (name) {
    case 'length':
      return isTable
        ? table(0).size
        : lengthOf(machine.text(await awk.evaluate(args[0] ?? RECORD)));
    case 'isarray':
      return Number(isTable);
    case 'substr': {
      const characters = Array.from(await text(0));
      const start = Math.max(1, Math.trunc(await number(1))) - 1;
      const length = args[2] ? Math.max(0, Math.trunc(await number(2))) : Infinity;
      return characters.slice(start, start + length).join('');
    }
    case 'index': {
      const whole = await text(0);
      const at = whole.indexOf(await text(1));
      return at < 0 ? 0 : lengthOf(whole.slice(0, at)) + 1;
    }
    case 'tolower':
      return (await text(0)).toLowerCase();
    case 'toupper':
      return (await text(0)).toUpperCase();
    case 'strtonum': {
      const written = await text(0);
      return /^0([xX][\da-fA-F]+|[0-7]+)$/.test(written)
        ? Number(written.replace(/^0(?=\d)/, '0o'))
        : numberOf(written);
    }
    case 'sprintf':
      return sprintf(await text(0), await awk.evaluateAll(args.slice(1)));
    case 'split': {
      if (args[3]) throw unsupported('A fourth argument of split');
      const whole = await text(0);
      const separator =
        args[2]?.type === 'regex'
          ? await awk.regexOf(args[2])
          : args[2]
            ? await text(2)
            : machine.setting('FS');
      return fill(
        table(1),
        machine.pieces(whole, separator).map((piece) => new Input(piece)),
      );
    }
    case 'match': {
      const whole = await text(0);
      const match = (await awk.regexOf(arg(1))).find(whole);
      machine.set('RSTART', match ? lengthOf(whole.slice(0, match.start)) + 1 : 0);
      machine.set('RLENGTH', match ? lengthOf(match.groups[0]) : -1);
      if (args[2])
        fill(
          table(2),
          Array.from(match?.groups ?? [], (it: string | undefined) => new Input(it ?? '')),
          0,
        );
      return machine.get('RSTART');
    }
    case 'sub':
    case 'gsub': {
      const [regex, replacement] = [await awk.regexOf(arg(0)), await text(1)];
      const target = args[2] ?? RECORD;
      if (!isPlace(target)) throw fatal(`${name}: third parameter is not a changeable object`);
      const reference = await awk.referenceTo(target);
      const result = substitute(
        machine.text(reference.get()),
        regex,
        name === 'sub' ? 1 : 'all',
        ({ groups }) =>
          replacement.replace(/\\\\\\&|\\\\\\\\|\\\\&|\\&|&/g, (it) => {
            return it === '&'
              ? groups[0]
              : it === '\\\\&'
                ? `\\${groups[0]}`
                : it.replace(/\\(.)/g, '$1');
          }),
      );
      if (result.count > 0) reference.set(result.text);
      return result.count;
    }
    case 'gensub': {
      const [regex, replacement, how] = [await awk.regexOf(arg(0)), await text(1), await text(2)];
      const whole = machine.text(await awk.evaluate(args[3] ?? RECORD));
      return substitute(
        whole,
        regex,
        /^g/i.test(how) ? 'all' : Math.max(1, numberOf(how)),
        ({ groups }) =>
          replacement.replace(/\\(.)|&/gs, (_, quoted: string = '0') =>
            /\d/.test(quoted) ? (groups[Number(quoted)] ?? '') : quoted,
          ),
      ).text;
    }
    case 'asort':
    case 'asorti': {
      const source = table(0);
      const keys = machine.keysOf(
        source,
        args[2] ? await text(2) : name === 'asort' ? '@val_type_asc' : '@ind_str_asc',
      );
      const sorted = name === 'asort' ? keys.map((key) => source.get(key) ?? '') : keys;
      return fill(table(args[1] ? 1 : 0), sorted);
    }
    case 'system':
      await streams.flush();
      return awk.process.spawn(['sh', '-c', await text(0)]);
    case 'close':
      return streams.close(await text(0));
    case 'fflush':
      await streams.flush();
      return 0;
    default:
      if (args[0]) throw unsupported('A seed for srand');
      return 0;
  }
}

function fill(table: Table, values: readonly Value[], first = 1): number {
  table.clear();
  for (const [index, value] of values.entries()) table.set(String(first + index), value);
  return values.length;
}

/** @param which The number of the one match to replace. */
function substitute(
  whole: string,
  regex: Regex,
  which: number | 'all',
  replace: (match: Match) => string,
): { text: string; count: number } {
  let [text, done, count] = ['', 0, 0];
  for (const match of regex.findAll(whole)) {
    count++;
    if (which !== 'all' && count < which) continue;
    text += whole.slice(done, match.start) + replace(match);
    done = match.end;
    if (which !== 'all') break;
  }
  return { text: text + whole.slice(done), count };
}
