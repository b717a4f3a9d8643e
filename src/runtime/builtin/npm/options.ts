// npm's settings, from `.npmrc`, then `npm_config_*` variables, then the command line.
import { parse as parseIni } from 'ini';
import { operandsOf, readCommandLine, type Argument } from '../../../base/command-line';
import { NpmError } from './errors';
import type { Environment } from './host';

export type Setting = readonly [name: string, value: string];

const SHORTHANDS = new Map<string, string>([
  ['-a', '--all'],
  ['-c', '--call'],
  ['-C', '--prefix'],
  ['-D', '--save-dev'],
  ['-E', '--save-exact'],
  ['-f', '--force'],
  ['-g', '--global'],
  ['-h', '--help'],
  ['-O', '--save-optional'],
  ['-p', '--package'],
  ['-P', '--save-prod'],
  ['-q', '--loglevel=warn'],
  ['-s', '--loglevel=silent'],
  ['-S', '--save'],
  ['-v', '--version'],
  ['-w', '--workspace'],
  ['-ws', '--workspaces'],
  ['-y', '--yes'],
  ['--no', '--no-yes'],
  ['--no-install', '--no-yes'],
  ['--production', '--omit=dev'],
  ['--quiet', '--loglevel=warn'],
  ['--silent', '--loglevel=silent'],
  ['--ws', '--workspaces'],
]);

/** Any other flag is a switch, unless it is written `--flag=value`. */
const TAKES_VALUE = [
  ...['before', 'cache', 'call', 'depth', 'filter', 'include', 'loglevel', 'min-release-age'],
  ...['omit', 'package', 'prefix', 'preid', 'registry', 'save-prefix', 'scope', 'script-shell'],
  ...['tag', 'workspace'],
].map((name) => `--${name}`);

/** These say where one command acts. Passed on, they would redirect the commands in its scripts. */
const NOT_INHERITED = new Set([
  'call',
  'filter',
  'include-workspace-root',
  'if-present',
  'package',
  'prefix',
  'workspace',
  'workspaces',
]);

export interface CommandLine {
  readonly words: readonly string[];
  readonly flags: readonly Setting[];
}

/** Flags end at `--`, or with `untilFirstWord` at the first word, as they do for `npx`. */
export function parseCommandLine(args: readonly string[], untilFirstWord = false): CommandLine {
  const line = readCommandLine(args, { valued: TAKES_VALUE, inOrder: untilFirstWord, respell });
  return { words: operandsOf(line), flags: line.parsed.filter(({ name }) => name).map(settingOf) };
}

/** One dash does for a long name too, so only switches that are known can be grouped. */
function respell(word: string): string {
  if (/^-[DEOPSfgsy]{2,}$/.test(word)) return word;
  return (SHORTHANDS.get(word) ?? word).replace(/^-+(?=[^-])/, '--');
}

function settingOf({ name: flag, value }: Argument): Setting {
  const [name = '', assigned = value] = respell(flag).slice(2).split('=');
  if (assigned !== undefined) return [name, assigned];
  if (TAKES_VALUE.includes(flag)) throw new NpmError('EUSAGE', `${flag} needs a value.`);
  return name.startsWith('no-') ? [name.slice('no-'.length), 'false'] : [name, 'true'];
}

/** Fills in `${NAME}`. One that is not set stays as it is, unless it is written `${NAME?}`. */
function withVariables(value: string, env: Environment): string {
  return value.replace(
    /\$\{([^${}?]+)(\?)?\}/g,
    (whole, name: string, optional?: string) => env[name] ?? (optional ? '' : whole),
  );
}

export class Options {
  private readonly settings: readonly Setting[];

  constructor(
    npmrc: string,
    env: Environment,
    private readonly flags: readonly Setting[],
  ) {
    const fromFile = Object.entries<unknown>(parseIni(npmrc)).flatMap(([name, value]) =>
      [value].flat().flatMap((one): Setting[] => {
        if (typeof one === 'object') return [];
        return [[name, withVariables(typeof one === 'string' ? one : JSON.stringify(one), env)]];
      }),
    );
    const fromEnv = Object.entries(env).flatMap(([variable, value]): Setting[] => {
      const name = /^npm_config_(.+)/.exec(variable.toLowerCase())?.[1]?.replaceAll('_', '-');
      return name && value && !NOT_INHERITED.has(name) ? [[name, value]] : [];
    });
    this.settings = [...fromFile, ...fromEnv, ...flags];
  }

  all(name: string): string[] {
    return this.settings.filter(([key]) => key === name).map(([, value]) => value);
  }

  get(name: string): string | undefined {
    return this.all(name).at(-1);
  }

  isOn(name: string): boolean {
    return this.get(name) === 'true';
  }

  isOff(name: string): boolean {
    return this.get(name) === 'false';
  }

  /** The command line's flags, as the variables in which scripts see them. */
  toEnvironment(): Environment {
    return Object.fromEntries(
      this.flags
        .filter(([name]) => !NOT_INHERITED.has(name))
        .map(([name, value]) => [
          `npm_config_${name.replaceAll('-', '_')}`,
          value === 'false' ? '' : value,
        ]),
    );
  }
}
