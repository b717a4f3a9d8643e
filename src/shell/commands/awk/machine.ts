// The variables of a running awk program, with the record and its fields.
import { MAX_HELD_BYTES } from '../../kernel/descriptors';
import { escapeRegex, Regex, translate } from '../regex';
import {
  fatal,
  Input,
  isNumeric,
  isTrue,
  numberOf,
  order,
  textOf,
  UNSET,
  type Table,
  type Value,
} from './values';
import { unsupported } from '../../kernel/errors';

/** A variable. One that is passed while unset becomes an array in its caller too. */
export interface Cell {
  value: Value | Table;
  readonly origin?: Cell;
}

const DEFAULTS = {
  CONVFMT: '%.6g',
  FNR: 0,
  FS: ' ',
  NR: 0,
  OFMT: '%.6g',
  OFS: ' ',
  ORS: '\n',
  RLENGTH: -1,
  RS: '\n',
  RSTART: 0,
  SUBSEP: '\x1c',
};

export class Machine {
  locals = new Map<string, Cell>();
  private readonly globals = new Map<string, Cell>();
  private readonly regexes = new Map<string, Regex>();
  private record = '';
  /** Split on first use, by the separator that held when the record was read. */
  private fields: Value[] | null = [];
  private separator = ' ';

  constructor() {
    for (const [name, value] of Object.entries(DEFAULTS)) this.set(name, value);
  }

  cell(name: string): Cell {
    const known = this.locals.get(name) ?? this.globals.get(name);
    if (known) return known;
    const cell = { value: UNSET };
    this.globals.set(name, cell);
    return cell;
  }

  get(name: string): Value {
    if (name === 'NF') return this.split().length;
    const { value } = this.cell(name);
    if (value instanceof Map) throw fatal(`attempt to use array \`${name}' in a scalar context`);
    return value;
  }

  set(name: string, value: Value): void {
    if (name === 'NF') {
      this.resize(numberOf(value));
      return;
    }
    this.get(name);
    if (typeof value === 'string' && value.length > MAX_HELD_BYTES)
      throw fatal('a string is too long to hold');
    this.cell(name).value = value;
  }

  table(name: string): Table {
    const cell = this.cell(name);
    if (cell.value instanceof Map) return cell.value;
    if (cell.value !== UNSET) throw fatal(`attempt to use scalar \`${name}' as an array`);
    const table: Table = new Map();
    for (let each: Cell | undefined = cell; each; each = each.origin) each.value = table;
    return table;
  }

  text(value: Value): string {
    return typeof value === 'number' ? textOf(value, textOf(this.get('CONVFMT'))) : textOf(value);
  }

  setting(name: string): string {
    return this.text(this.get(name));
  }

  get ignoresCase(): boolean {
    return this.globals.has('IGNORECASE') && isTrue(this.get('IGNORECASE'));
  }

  compare(a: Value, b: Value): number {
    if (isNumeric(a) && isNumeric(b)) return order(numberOf(a), numberOf(b));
    const [left, right] = [this.text(a), this.text(b)];
    return this.ignoresCase ? order(left.toLowerCase(), right.toLowerCase()) : order(left, right);
  }

  regex(source: string): Regex {
    const flags = this.ignoresCase ? 'i' : '';
    const key = `${flags}/${source}`;
    const regex = this.regexes.get(key) ?? new Regex(translate(source, 'extended', 'awk'), flags);
    this.regexes.set(key, regex);
    return regex;
  }

  /** What ends a record, as `Records` takes it. */
  recordSeparator(): string | RegExp {
    const separator = this.setting('RS');
    if (separator.length === 1) return separator;
    return separator === ''
      ? /\n\n+|\n$/g
      : new RegExp(`(?:${translate(separator, 'extended', 'awk')})`, 'gsu');
  }

  field(index: number): Value {
    if (index < 0) throw fatal(`attempt to access field ${index}`);
    return index === 0 ? new Input(this.record) : (this.split()[index - 1] ?? '');
  }

  setField(index: number, value: Value): void {
    if (index === 0) {
      [this.record, this.fields, this.separator] = [this.text(value), null, this.setting('FS')];
      return;
    }
    if (index < 0) throw fatal(`attempt to access field ${index}`);
    this.split()[index - 1] = value;
    this.resize(this.split().length);
  }

  /** Splits as the fields are: a space stands for any blanks, and more than a character is a pattern. */
  pieces(text: string, separator: string | Regex): string[] {
    if (text === '') return [];
    if (separator === ' ') return text.match(/[^ \t\n]+/g) ?? [];
    if (separator === '') return Array.from(text);
    if (typeof separator === 'string' && separator.length === 1) return text.split(separator);
    const pieces: string[] = [];
    let done = 0;
    for (const { start, end } of (typeof separator === 'string'
      ? this.regex(separator)
      : separator
    ).findAll(text)) {
      if (end === start) continue;
      pieces.push(text.slice(done, start));
      done = end;
    }
    return [...pieces, text.slice(done)];
  }

  /** The keys in the order of `for (key in table)`, or in the order that gawk knows by `how`. */
  keysOf(table: Table, how = textOf(this.table('PROCINFO').get('sorted_in') ?? '')): string[] {
    const keys = [...table.keys()];
    if (how === '' || how === '@unsorted') {
      return keys.every((key) => /^\d+$/.test(key))
        ? keys.sort((a, b) => Number(a) - Number(b))
        : keys;
    }
    const [, side, kind, direction] = /^@(ind|val)_(str|num|type)_(asc|desc)$/.exec(how) ?? [];
    if (!side) throw unsupported(`The order ${how}`);
    const of = (key: string): Value => (side === 'ind' ? key : (table.get(key) ?? UNSET));
    keys.sort((a, b) => {
      const [left, right] = [of(a), of(b)];
      const byType = kind === 'type' ? order(isNumeric(right), isNumeric(left)) : 0;
      const isByNumber = kind === 'num' || (kind === 'type' && isNumeric(left));
      const byNumber = isByNumber ? order(numberOf(left), numberOf(right)) : 0;
      return byType || byNumber || order(this.text(left), this.text(right)) || order(a, b);
    });
    return direction === 'asc' ? keys : keys.reverse();
  }

  private split(): Value[] {
    return (this.fields ??= this.fieldTexts().map((text) => new Input(text)));
  }

  private fieldTexts(): string[] {
    const { record, separator } = this;
    if (this.globals.has('FPAT')) {
      return [...this.regex(this.setting('FPAT')).findAll(record)].map(({ groups }) => groups[0]);
    }
    // Between paragraphs a newline parts fields too.
    if (separator.length !== 1 || separator === ' ' || this.setting('RS') !== '')
      return this.pieces(record, separator);
    return this.pieces(record, `${escapeRegex(separator)}|\n`);
  }

  private resize(count: number): void {
    const fields = this.split();
    this.fields = Array.from({ length: count }, (_, index) => fields[index] ?? '');
    this.record = this.fields.map((field) => this.text(field)).join(this.setting('OFS'));
  }
}
