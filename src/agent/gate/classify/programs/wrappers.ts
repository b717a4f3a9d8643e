import { computed } from '../computed';
import { critical, heavy, runs, script, sets, touches, when, within } from '../effects';
import type { Claim, Program } from '../effects';
import { readArguments, type Arguments } from '../options';

interface Wrapper {
  /** Options that take a value, and those whose value is a file to write. */
  readonly values?: string;
  readonly writes?: string;
  /** How many operands come before the command, as `timeout`'s duration does. */
  readonly operands?: number;
  readonly isHeavy?: boolean;
}

function readOwn(args: readonly string[], values: string, attached = ''): Arguments {
  return readArguments(args, { values, attached, ordered: true, abbreviated: true });
}

/** A command that may start with `NAME=value` words. */
function withVariables(words: readonly string[]): Claim[] {
  const found = words.findIndex((word) => !/^\w+=/.test(word));
  const start = found < 0 ? words.length : found;
  return [...words.slice(0, start).map(sets), runs(words.slice(start))];
}

/** A program that runs the command in its arguments. */
export function wrapper({ values = '', writes = '', operands = 0, isHeavy }: Wrapper): Program {
  return (args, name) => {
    const given = readOwn(args, `${values} ${writes}`);
    const words = given.operands.slice(operands);
    return [
      ...when(isHeavy ?? false, heavy(`${name} is not known to be read-only.`)),
      ...when(given.has(writes), heavy(`${name} writes to a file.`)),
      ...withVariables(words),
    ];
  };
}

export const command: Program = (args) => {
  const { operands, has } = readOwn(args, '');
  return when(!has('-v -V'), runs(operands));
};

export const env: Program = (args) => {
  const given = readOwn(args, '-u -C -S -a -P --unset --chdir --split-string --argv0');
  const words = given.operands.slice(given.operands[0] === '-' ? 1 : 0);
  const split = given.valuesOf('-S --split-string');
  if (split.length > 0) {
    const line = [...split, ...words].join(' ');
    return [heavy('env -S makes a command out of text.'), script(`env ${line}`)];
  }
  return [
    ...when(given.has('-P'), sets('PATH')),
    ...within(given.valuesOf('-C --chdir'), withVariables(words)),
  ];
};

export const xargs: Program = (args) => {
  const { operands, has, valuesOf } = readOwn(
    args,
    '-a -d -E -I -J -L -n -P -s --arg-file --delimiter --max-args --max-procs --max-chars --process-slot-var',
    '-e -i -l',
  );
  const input = computed('…');
  const [placeholder = '{}'] = valuesOf('-I -J -i --replace');
  const words = has('-I -J -i --replace')
    ? operands.map((word) => word.replaceAll(placeholder, computed(placeholder)))
    : [...operands, input];
  return [...valuesOf('-a --arg-file').map(touches), ...when(operands.length > 0, runs(words))];
};

export const sudo: Program = (args, name) => [
  critical(`${name} runs a command as another user.`),
  ...withVariables(readOwn(args, '-u -g -h -p -C -D --user --group').operands),
];
