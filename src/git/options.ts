import { operandsOf, readCommandLine, type Argument } from '../base/command-line';
import { misuse } from './errors';

/**
 * A command's arguments, read by its list of options. There each option's names are joined by `|`,
 * and end in `=` if it takes a value, or in `=?` if it may. It is asked for by its last name.
 */
export class Given {
  /** The words before `--`. */
  readonly operands: string[];
  /** The words after `--`, if there is one. */
  paths: string[] | undefined;
  /** Every option, in order. */
  readonly options: Argument[];

  constructor(
    args: readonly string[],
    known: string,
    private readonly command: string,
  ) {
    const table = [...known.matchAll(/([^\s=]+)(=\??)?/g)].map(([, names = '', takes]) => ({
      names: names.split('|'),
      takes,
    }));
    const namesOf = (kind: string): string[] =>
      table.flatMap(({ names, takes }) => (takes === kind ? names : []));
    const { parsed, rest } = readCommandLine(args, {
      valued: namesOf('='),
      attached: namesOf('=?'),
      respell: (word) =>
        known.includes('--max-count') ? word.replace(/^-(?=\d+$)/, '--max-count=') : word,
    });

    this.operands = operandsOf({ parsed });
    this.paths = rest;
    this.options = parsed
      .filter(({ name }) => name)
      .map(({ name: written, value }) => {
        const option = table.find(({ names }) => names.includes(written));
        if (!option) throw misuse(`unsupported option '${written}'\n${usageOf(command, known)}`);
        const name = option.names.at(-1) ?? written;
        if (!option.takes && value !== undefined) throw misuse(`${written} takes no value`);
        if (option.takes === '=' && value === undefined) throw misuse(`${name} requires a value`);
        return { name, value };
      });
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
}

export function usageOf(command: string, known: string): string {
  const options = known
    .trim()
    .replace(/\s+/g, ' ')
    .replaceAll('=?', '[=…]')
    .replace(/=( |$)/g, '=…$1');
  return `Here ${command} supports: ${options || 'no options'}`;
}
