import { misuse } from './errors';

/**
 * A command's arguments, read by its list of options. There each option's names are joined by `|`,
 * and end in `=` if it takes a value, or in `=?` if it may. It is asked for by its last name.
 */
export class Given {
  /** The words before `--`. */
  readonly operands: string[] = [];
  /** The words after `--`, if there is one. */
  paths: string[] | undefined;
  /** Every option, in order. */
  readonly options: { readonly name: string; readonly value?: string }[] = [];

  constructor(
    args: readonly string[],
    private readonly known: string,
    private readonly command: string,
  ) {
    const rest = [...args];
    for (let word = rest.shift(); word !== undefined; word = rest.shift()) {
      if (word === '--') this.paths = rest.splice(0);
      else if (word === '-' || !word.startsWith('-')) this.operands.push(word);
      else if (word.startsWith('--')) this.readLong(word, rest);
      else if (/^-\d+$/.test(word) && known.includes('--max-count'))
        rest.unshift(`--max-count=${word.slice(1)}`);
      else this.readShort(word, rest);
    }
  }

  /** The operands on both sides of `--`. */
  get words(): string[] {
    return [...this.operands, ...(this.paths ?? [])];
  }

  has(...names: string[]): boolean {
    return this.options.some(({ name }) => names.includes(name));
  }

  values(wanted: string): string[] {
    return this.options.flatMap(({ name, value }) => (name === wanted ? (value ?? []) : []));
  }

  value(name: string): string | undefined {
    return this.values(name).at(-1);
  }

  number(name: string): number | undefined {
    const value = this.value(name);
    if (value === undefined) return undefined;
    if (!/^\d+$/.test(value)) throw misuse(`${name} expects a number, not '${value}'`);
    return Number(value);
  }

  choice<Choice extends string>(name: string, choices: readonly Choice[]): Choice | undefined {
    const value = this.value(name);
    const choice = choices.find((candidate) => candidate === value);
    if (choice !== undefined || value === undefined) return choice;
    throw misuse(`${name} supports ${choices.join(', ')}, but not '${value}'`);
  }

  /** The words, of which there may be no more than `count`. */
  atMost(count: number): string[] {
    const extra = this.words[count];
    if (extra !== undefined) throw misuse(`unexpected argument '${extra}' to ${this.command}`);
    return this.words;
  }

  /** For a command with several forms: refuses any option that the form in use would pass over. */
  only(form: string, ...names: string[]): void {
    const other = this.options.find(({ name }) => !names.includes(name));
    if (other) throw misuse(`${other.name} is not supported with ${this.command} ${form}`);
  }

  private readLong(word: string, rest: string[]): void {
    const [, written = '', attached] = /^([^=]*)(?:=(.*))?$/s.exec(word) ?? [];
    const option = this.find(written);
    if (!option.takes && attached !== undefined) throw misuse(`${written} takes no value`);
    this.add(option, attached, rest);
  }

  private readShort(word: string, rest: string[]): void {
    const option = this.find(word.slice(0, 2));
    const tail = word.slice(2) || undefined;
    this.add(option, option.takes ? tail : undefined, rest);
    if (tail && !option.takes) this.readShort(`-${tail}`, rest);
  }

  private add({ name, takes }: Option, attached: string | undefined, rest: string[]): void {
    const value = attached ?? (takes === '=' ? rest.shift() : undefined);
    if (takes === '=' && value === undefined) throw misuse(`${name} requires a value`);
    this.options.push({ name, value });
  }

  private find(written: string): Option {
    for (const [, list = '', takes = ''] of this.known.matchAll(/([^\s=]+)(=\??)?/g)) {
      const names = list.split('|');
      if (names.includes(written)) return { name: names.at(-1) ?? written, takes };
    }
    throw misuse(`unsupported option '${written}'\n${usageOf(this.command, this.known)}`);
  }
}

interface Option {
  readonly name: string;
  readonly takes: string;
}

export function usageOf(command: string, known: string): string {
  const options = known
    .trim()
    .replace(/\s+/g, ' ')
    .replaceAll('=?', '[=…]')
    .replace(/=( |$)/g, '=…$1');
  return `Here ${command} supports: ${options || 'no options'}`;
}
