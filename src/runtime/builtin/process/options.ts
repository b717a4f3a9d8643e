// The command line of `node`, read by the reference Node's own table of options.
import type { Environment } from '../abi';
import type { Facts } from './library';

export const OPTION_TYPES = {
  kNoOp: 0,
  kV8Option: 1,
  kBoolean: 2,
  kInteger: 3,
  kUInteger: 4,
  kString: 5,
  kHostPort: 6,
  kStringList: 7,
};
const ALLOWED_IN_ENVIRONMENT = 0;

/** The switch that giving an option also turns on. */
const IMPLIED: Readonly<Record<string, string>> = {
  '--eval': '[has_eval_string]',
  '--watch-path': '--watch',
  '--experimental-transform-types': '--enable-source-maps',
  '--test-random-seed': '[has_test_random_seed]',
};

/** The variables that turn an option on when they are `1`. */
const SWITCH_VARIABLES = [
  'NODE_PENDING_DEPRECATION',
  'NODE_PRESERVE_SYMLINKS',
  'NODE_PRESERVE_SYMLINKS_MAIN',
];

/** Each asks for another main script. */
const EXCLUSIVE = [
  ['--check', '--eval'],
  ['--test', '--check'],
  ['--test', '--eval'],
  ['--test', '--interactive'],
] as const;

/** These need the engine's own debugger or profiler, or a sandbox of Node's that is not there. */
const UNSUPPORTED =
  /^--(inspect(-brk|-wait)?|cpu-prof|heap-prof|prof(-process)?|permission|build-snapshot(-config)?|completion-bash|snapshot-blob|experimental-sea-config|experimental(-default)?-config-file)$/;

export class OptionError extends Error {}

export interface CommandLine {
  /** Every option's value, given or not, under its long name. */
  readonly values: Record<string, unknown>;
  readonly execArgv: readonly string[];
  /** The script and its arguments. */
  readonly rest: readonly string[];
}

/** Reads the arguments of `node`, after those in `NODE_OPTIONS`. */
export function parseCommandLine(
  facts: Facts,
  args: readonly string[],
  env: Environment = {},
): CommandLine {
  const values: Record<string, unknown> = {};
  for (const [name, [, , , value]] of Object.entries(facts.options)) values[name] = value;
  for (const name of SWITCH_VARIABLES.filter((each) => env[each] === '1'))
    values[name.toLowerCase().replace('node', '-').replaceAll('_', '-')] = true;
  const words = env.NODE_OPTIONS?.match(/(?:[^\s"]|"(?:\\.|[^"\\])*")+/g) ?? [];
  readOptions(facts, words.map(unquoted), values, true);
  const rest = readOptions(facts, args, values, false);

  if (values['--experimental-require-module'] === false) values['--require-module'] = false;
  for (const [name, value] of Object.entries(values)) {
    if (typeof value === 'boolean') values[`--no${name.slice(1)}`] = !value;
  }
  const execArgv = args.slice(0, args.length - rest.length).filter((word) => word !== '--');
  const clash = EXCLUSIVE.find((pair) => pair.every((name) => values[IMPLIED[name] ?? name]));
  if (clash) throw new OptionError(`either ${clash.join(' or ')} can be used, not both`);
  return { values, execArgv, rest };
}

function unquoted(word: string): string {
  return word.replace(/"((?:\\.|[^"\\])*)"/g, (_, text: string) => text.replace(/\\(.)/g, '$1'));
}

/** Gives the arguments that follow the options. */
function readOptions(
  facts: Facts,
  args: readonly string[],
  values: Record<string, unknown>,
  isEnvironment: boolean,
): string[] {
  const rest = [...args];
  const isOption = (word = ''): boolean => word.startsWith('-') && word !== '-';
  while (isOption(rest[0])) {
    const word = rest.shift() ?? '';
    if (word === '--') break;
    const [spelling = '', inline] = word.startsWith('--') ? word.split(/=(.*)/s) : [word];
    const isNegated = /^--no[-_]/.test(spelling);
    let name = spelling.replaceAll('_', '-').replace(/^--no-/, '--');

    // An alias may stand for several options, or apply only before an operand.
    for (let previous = ''; name !== previous;) {
      const hasOperand = rest[0] !== undefined && !isOption(rest[0]);
      const [first, ...more] =
        facts.aliases[name] ?? (hasOperand ? facts.aliases[`${name} <arg>`] : undefined) ?? [];
      rest.unshift(...more);
      [previous, name] = [name, first ?? name];
    }

    const [type, inEnvironment] = facts.options[name] ?? [];
    const isEngines = type === undefined || type === OPTION_TYPES.kV8Option;
    if (UNSUPPORTED.test(name)) {
      throw new OptionError(`${name} is not available in Sandlark's built-in runtime.`);
    }
    if (isEnvironment && inEnvironment !== ALLOWED_IN_ENVIRONMENT) {
      throw new OptionError(`${spelling} is not allowed in NODE_OPTIONS`);
    }
    if (type === undefined && !` ${facts.engineFlags} `.includes(` ${name} `)) {
      throw new OptionError(`bad option: ${word}`);
    }
    if (isEngines || type === OPTION_TYPES.kNoOp || type === OPTION_TYPES.kBoolean) {
      values[name] = !isNegated;
    } else {
      const text = inline ?? (isOption(rest[0]) ? undefined : rest.shift()?.replace(/^\\-/, '-'));
      if (text === undefined) throw new OptionError(`${spelling} requires an argument`);
      values[name] = valueOf(type, text, values[name]);
    }
    const implied = IMPLIED[name];
    if (implied && !isNegated) values[implied] = true;
  }
  return rest;
}

function valueOf(type: number, text: string, before: unknown): unknown {
  if (type === OPTION_TYPES.kStringList) return [before, text].flat();
  if (type === OPTION_TYPES.kHostPort) return before;
  return type === OPTION_TYPES.kString ? text : parseInt(text);
}
