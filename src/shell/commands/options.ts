import { readCommandLine, type Argument } from '../../base/command-line';
import { CommandError, unsupported } from '../kernel/errors';

/** Ends a command that was asked about itself. The message is the answer. */
export class Help extends Error {}

type Entry = readonly [name: string, value: string];

export class Options {
  /** Each option under the first of its names, in the order given. A flag's value is empty. */
  readonly entries: readonly Entry[];
  readonly operands: readonly string[];

  /** @param everything With the operands in their places, under an empty name. */
  constructor(readonly everything: readonly Entry[]) {
    this.entries = everything.filter(([name]) => name !== '');
    this.operands = everything.flatMap(([name, value]) => (name === '' ? [value] : []));
  }

  has(...names: string[]): boolean {
    return this.entries.some(([name]) => names.includes(name));
  }

  all(wanted: string): string[] {
    return this.entries.flatMap(([name, value]) => (name === wanted ? [value] : []));
  }

  get(name: string): string | undefined {
    return this.all(name).at(-1);
  }

  /** Which of several options, each of which undoes the others, came last. */
  last(...names: string[]): string | undefined {
    return this.entries.findLast(([name]) => names.includes(name))?.[0];
  }

  number(name: string): number | undefined {
    const value = this.get(name);
    if (value !== undefined && !/^\d+$/.test(value)) {
      throw new CommandError(`invalid number for ${dashed(name)}: '${value}'`, 2);
    }
    return value === undefined ? undefined : Number(value);
  }
}

export const dashed = (name: string): string => (name.length === 1 ? `-${name}` : `--${name}`);

/**
 * Reads a command's arguments. Any option that `spec` does not name is an error.
 *
 * @param spec Options between spaces, each with its names between bars. A final `=` marks one that
 *   takes a value, and `?` one that may have a value joined to it: `n|quiet e= i|in-place?`.
 * @param inOrder Options end at the first operand, as for a command that runs another.
 */
export function parseOptions(
  { name: command, args }: { readonly name: string; readonly args: readonly string[] },
  spec: string,
  { inOrder = false } = {},
): Options {
  const known = (spec.match(/\S+/g) ?? []).map((text) => ({
    names: text.replace(/[=?]$/, '').split('|'),
    needsValue: text.endsWith('='),
    takesValue: /[=?]$/.test(text),
  }));
  const namesOf = (options: typeof known): string[] =>
    options.flatMap(({ names }) => names.map(dashed));
  const { parsed, rest = [] } = readCommandLine(args, {
    valued: namesOf(known.filter(({ needsValue }) => needsValue)),
    attached: namesOf(known.filter(({ takesValue }) => takesValue)),
    inOrder,
  });

  function entryOf({ name, value }: Argument): Entry {
    if (!name) return ['', value ?? ''];
    const option = known.find(({ names }) => names.map(dashed).includes(name));
    if (!option && name === '--version') throw new Help(`${command} (Sandlark's shell)\n`);
    if (!option && name === '--help') {
      const lines = known.map(
        (it) => `  ${it.names.map(dashed).join(', ')}${it.needsValue ? ' VALUE' : ''}\n`,
      );
      throw new Help(`${command} takes these options here:\n${lines.join('')}`);
    }
    if (!option) throw unsupported(`The option ${name}`);
    if (value === undefined ? option.needsValue : !option.takesValue) {
      const fault = option.needsValue ? 'requires an argument' : "doesn't allow an argument";
      throw new CommandError(`option ${name} ${fault}`, 2);
    }
    return [option.names[0] ?? name, value ?? ''];
  }

  return new Options([...parsed.map(entryOf), ...rest.map((word) => ['', word] as const)]);
}
