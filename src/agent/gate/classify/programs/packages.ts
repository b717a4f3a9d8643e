import { critical, heavy, runs, script, touches, when, type Program } from '../effects';
import { listed, readArguments } from '../options';
import { network } from './network';

const LIGHT_SCRIPTS = 'build lint test typecheck';
const FOLDERS = '-C -w --prefix --workspace --dir --cwd';
const VALUES = `${FOLDERS} --loglevel --registry --filter`;
const HARMLESS = `${FOLDERS} -s -q -d --loglevel --silent --quiet --verbose --if-present --workspaces --ws
  --color --no-color --ignore-scripts --include-workspace-root --offline`;
const CHOOSE_CODE = '--script-shell --node-options --userconfig --globalconfig';

/** Package managers have many names for going online, so the subcommands that do not are listed. */
const OFFLINE = `run run-script test t tst start stop restart ls list ll la why explain config get set
  pkg prefix root bin help version pack cache freeze build lint typecheck dev format`;
/** No package manager has a command of its own such as `test:unit` or `build.js`. */
const SCRIPT_OR_FILE = /^[\w-]+:[\w:-]+$|\.[cm]?[jt]sx?$/;

export const npx: Program = (args, name) => {
  const syntax = { values: `${VALUES} -p -c --package --call`, ordered: true };
  const { operands, valuesOf } = readArguments(args, syntax);
  return [
    heavy(`${name} may download a package, and runs it.`),
    network(valuesOf('--registry -p --package')),
    ...valuesOf('-c --call').flatMap((code) => [
      critical(`${name} runs code given on the command line.`),
      script(code),
    ]),
    // `tool@2` and `@scope/tool` are packages that run as `tool`.
    runs(operands.map((word, index) => (index ? word : word.replace(/^@[^/]*\/|@.*/g, '')))),
  ];
};

export const packageManager: Program = (args, name) => {
  const [subcommand, ...rest] = readArguments(args, { values: VALUES, ordered: true }).operands;
  if (listed('exec x dlx', subcommand ?? '')) return npx(rest, `${name} ${subcommand ?? ''}`);
  // Yarn alone installs, and `npm init` downloads only when it is given a template.
  const isOffline =
    subcommand === undefined
      ? name !== 'yarn' || args.includes('--version')
      : listed(OFFLINE, subcommand) ||
        SCRIPT_OR_FILE.test(subcommand) ||
        (subcommand === 'init' && readArguments(rest).operands.length === 0);
  const called = [name, subcommand].join(' ').trim();
  return [
    heavy(`${called} can change the project or run any code.`),
    ...when(!isOffline, network(args)),
  ];
};

export const npm: Program = (args, name) => {
  const own = args.includes('--') ? args.slice(0, args.indexOf('--')) : args;
  const { operands, options, has, valuesOf } = readArguments(own, { values: VALUES });
  const [subcommand = '', scriptName = ''] = operands;
  const isRun = listed('run run-script', subcommand);
  if (listed('ls list', own[0] ?? '')) return valuesOf(FOLDERS).map(touches);
  if (subcommand !== 'test' && !isRun) return packageManager(args, name);
  if (isRun && !listed(LIGHT_SCRIPTS, scriptName)) {
    return [heavy(`npm run ${scriptName} is not one of build, lint, test and typecheck.`)];
  }
  // In `npm --tag test publish`, the word that looks like the subcommand is an option's value.
  const isUnclear =
    operands.length > (isRun ? 2 : 1) &&
    options.some((option) => option.value === undefined && !listed(HARMLESS, option.name)) &&
    own.slice(0, own.indexOf(isRun ? scriptName : subcommand)).some((arg) => arg.startsWith('-'));
  return [
    ...when(isUnclear, heavy('The options of npm hide which command it runs.')),
    ...when(has(CHOOSE_CODE), heavy('npm is told to run other code.')),
    ...valuesOf(FOLDERS).map(touches),
  ];
};
