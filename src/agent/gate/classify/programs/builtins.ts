import { critical, heavy, script, sets, touches, when, type Claim, type Program } from '../effects';
import { readArguments } from '../options';
import { scriptFile } from './interpreters';

export const cd: Program = (args) => [{ kind: 'cd', path: readArguments(args).operands[0] ?? '~' }];

export const read: Program = (args) => {
  const { operands, valuesOf } = readArguments(args, { values: '-a -d -i -n -N -p -t -u' });
  return [...operands, ...valuesOf('-a')].map(sets);
};

/** The parser flattens an array here to text, and loses the substitutions in it. */
const ARRAY = /^\w+\+?=\(/;

export const declare: Program = (args, name) => [
  heavy(`${name} changes the shell's variables.`),
  ...when(
    args.some((arg) => ARRAY.test(arg)),
    critical(`${name} is given an array, whose contents cannot be checked.`),
  ),
  ...readArguments(args).operands.map(sets),
];

export const source: Program = (args, name) => [scriptFile(readArguments(args).operands[0], name)];

export const evaluate: Program = (args) => [
  critical('eval runs text as code.'),
  script(args.join(' ')),
];

export const trap: Program = (args) => {
  const [code = '-', ...signals] = readArguments(args).operands;
  return [
    heavy('trap changes how the shell ends.'),
    ...when(signals.length > 0 && code !== '-', script(code)),
  ];
};

const FILE_TEST = /^-[bcdefghkprsuwxGLNOS]$/;
const FILE_COMPARISON = /^-(nt|ot|ef)$/;

/** The files that `test`, `[` or `[[` looks at. Its other operands are only text. */
export function testedPaths(args: readonly string[]): Claim[] {
  const isPath = (index: number): boolean => {
    const [before = '', after = ''] = [args[index - 1], args[index + 1]];
    return FILE_TEST.test(before) || FILE_COMPARISON.test(before) || FILE_COMPARISON.test(after);
  };
  return args.filter((_, index) => isPath(index)).map(touches);
}
