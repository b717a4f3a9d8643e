// Stands in for `c8`, which reads counters that V8 does not give to a page.
import { join, resolve } from 'pathe';
import { z } from 'zod';
import { NOT_CHECKED } from '../../notices';
import { readJson, upwardsFrom } from './files';
import type { NpmHost } from './host';
import { manifestPath } from './manifest';
import { binFoldersOf } from './scripts';

const THRESHOLDS = ['branches', 'functions', 'lines', 'statements'];

/** The flags that are followed by a value, which is then not the command. */
const TAKES_VALUE = new Set(
  [
    ['c', 'config', 'src', 'resolve', 'wrapper-length'],
    ['r', 'reporter', 'o', 'reports-dir', 'report-dir', 'temp-directory'],
    ['x', 'exclude', 'n', 'include', 'e', 'extension'],
    THRESHOLDS,
  ].flat(),
);

/** In c8's own order. It takes the first of the nearest folder that has one. */
const CONFIG_FILES = ['.c8rc', '.c8rc.json', '.nycrc', '.nycrc.json'];

const configSchema = z.record(z.string(), z.unknown());

type Config = z.infer<typeof configSchema>;

/** Runs the command that c8 wraps, and says so if a threshold goes unchecked. */
export async function runWithoutCoverage(args: readonly string[], host: NpmHost): Promise<number> {
  const { flags, command } = parse(args);
  const [program] = command;
  if (program === undefined) {
    host.print('stderr', 'c8: name a command to run.\n');
    return 1;
  }
  const isSubcommand = program === 'report' || program === 'check-coverage';
  const given = { ...flags, ...(isSubcommand ? parse(command.slice(1)).flags : {}) };
  const config = { ...configOf(host, given), ...given };
  host.print(
    'stderr',
    hasThreshold(program === 'check-coverage' ? { ...config, [program]: true } : config)
      ? `${NOT_CHECKED} c8's coverage threshold, as the built-in runtime cannot measure coverage for c8\n`
      : 'c8: the built-in runtime cannot measure coverage for c8, so there is no report.\n',
  );
  if (isSubcommand) return 0;
  const PATH = [...binFoldersOf(host.cwd), host.env.PATH].filter(Boolean).join(':');
  return host.spawn(command, { cwd: host.cwd, env: { ...host.env, PATH } });
}

function parse(args: readonly string[]): { flags: Config; command: string[] } {
  const flags: Config = {};
  const command = [...args];
  while (command[0]?.startsWith('-')) {
    const flag = command.shift() ?? '';
    if (flag === '--') break;
    const [word = '', assigned] = flag.replace(/^-+/, '').split(/=(.*)/);
    const name = dashed(word);
    const hasValue = TAKES_VALUE.has(name) || /^(true|false)$/.test(command.at(0) ?? '');
    if (name.startsWith('no-')) flags[name.slice('no-'.length)] = false;
    else flags[name] = assigned ?? (hasValue ? command.shift() : true);
  }
  return { flags, command };
}

/** A config file wins over `c8` in the `package.json`. */
function configOf({ fs, cwd }: NpmHost, flags: Config): Config {
  const folders = upwardsFrom(cwd);
  const exists = (path: string): boolean => fs.existsSync(path);
  const named = flags.config ?? flags.c;
  const file =
    typeof named === 'string'
      ? resolve(cwd, named)
      : folders.flatMap((folder) => CONFIG_FILES.map((name) => join(folder, name))).find(exists);
  const manifest = folders.map(manifestPath).find(exists);
  const settings = {
    ...(manifest ? readJson(fs, manifest, z.object({ c8: configSchema.optional() })).c8 : {}),
    ...(file ? readJson(fs, file, configSchema) : {}),
  };
  return Object.fromEntries(Object.entries(settings).map(([name, value]) => [dashed(name), value]));
}

/** c8 checks only when told to, and then wants 90% of lines unless it is given another figure. */
function hasThreshold(config: Config): boolean {
  const isOn = (name: string): boolean => config[name] === true || config[name] === 'true';
  if (isOn('100')) return true;
  const isSet = (name: string): boolean =>
    config[name] === undefined ? name === 'lines' : Number(config[name]) > 0;
  // What a config file extends is not read, and may turn the check on.
  const mayCheck = config['check-coverage'] === undefined && config.extends !== undefined;
  return (isOn('check-coverage') || mayCheck) && THRESHOLDS.some(isSet);
}

function dashed(name: string): string {
  return name.replace(/(?<=[a-z])[A-Z]/g, (letter) => `-${letter.toLowerCase()}`);
}
