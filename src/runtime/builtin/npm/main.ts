import { basename, join, resolve } from 'pathe';
import { messageOf } from '../../../base/errors';
import { toNpmArguments } from './clients/command-line';
import { versionOf, type Client } from './clients/manager';
import { exec, init } from './commands/exec';
import { ci, install, uninstall, update } from './commands/install';
import { outdated, view } from './commands/lookup';
import { ls } from './commands/ls';
import { pkg } from './commands/pkg';
import { run, runOwnName } from './commands/run';
import { version } from './commands/version';
import type { Command, Context } from './context';
import { runWithoutCoverage } from './coverage';
import { NpmError, unsupported } from './errors';
import { readText, upwardsFrom } from './files';
import type { NpmHost } from './host';
import { restore } from './install/restore';
import { NODE_RUN_TOOL, RESTORE_TOOL } from './names';
import { Options, parseCommandLine, type CommandLine } from './options';
import { findProject } from './project';
import { quote, runForNode } from './scripts';

/** Each command's own name comes first, then its aliases. */
const COMMANDS: readonly (readonly [Command, string, ...string[]])[] = [
  [install, 'install', 'i', 'add'],
  [ci, 'ci', 'clean-install'],
  [uninstall, 'uninstall', 'remove', 'rm', 'r', 'un'],
  [update, 'update', 'up', 'upgrade'],
  [ls, 'ls', 'list'],
  [outdated, 'outdated'],
  [view, 'view', 'info', 'show', 'v'],
  [run, 'run', 'run-script'],
  [runOwnName, 'test', 't', 'tst'],
  [runOwnName, 'start'],
  [runOwnName, 'stop'],
  [exec, 'exec', 'x'],
  [init, 'init', 'create'],
  [pkg, 'pkg'],
  [version, 'version'],
];

/** Real npm's, so whoever types one does not mean a script. */
const MISSING_COMMANDS = ['audit', 'dedupe', 'fund', 'link', 'pack', 'publish', 'search'];

/** Runs one of `PACKAGE_TOOLS` and gives its exit code. */
export async function runPackageTool(argv: readonly string[], host: NpmHost): Promise<number> {
  const [program = 'npm', ...args] = argv;
  const tool = basename(program);
  try {
    if (tool === 'c8') return await runWithoutCoverage(args, host);
    if (tool === NODE_RUN_TOOL) return await runForNode(args, host);
    if (tool === RESTORE_TOOL) return await restore(createContext(host, 'npm', tool, []));
    return await runNpm(clientOf(tool), commandLineOf(tool, args, host), host);
  } catch (error) {
    // Shown even under `--silent`: a failure without a cause leaves nothing to act on.
    const code = error instanceof NpmError ? `code ${error.code}\n` : '';
    host.print('stderr', prefixed('error', code + messageOf(error)));
    return 1;
  }
}

function clientOf(tool: string): Client {
  if (tool === 'yarn') return tool;
  return tool === 'pnpm' || tool === 'pnpx' ? 'pnpm' : 'npm';
}

function commandLineOf(tool: string, args: readonly string[], host: NpmHost): CommandLine {
  if (tool === 'npm') return parseCommandLine(args);
  if (tool === 'npx') {
    const { words, flags } = parseCommandLine(args, true);
    return { words: ['exec', ...words], flags };
  }
  const mapped = toNpmArguments(clientOf(tool), tool === 'pnpx' ? ['dlx', ...args] : args, host);
  const line = mapped.map(quote).join(' ');
  host.print(
    'stderr',
    `${tool}: the built-in runtime has only npm, so this runs as: npm ${line}\n`,
  );
  return parseCommandLine(mapped);
}

async function runNpm(
  client: Client,
  { words, flags }: CommandLine,
  host: NpmHost,
): Promise<number> {
  const [name, ...rest] = words;
  const context = createContext(host, client, name ?? '', flags);
  const { options } = context;

  if (options.isOn('version')) {
    host.print(
      'stdout',
      `${versionOf(client, findProject(host.fs, context.folder)?.root.manifest)}\n`,
    );
    return 0;
  }
  if (name === undefined || name === 'help' || options.isOn('help')) {
    const names = COMMANDS.map(([, own]) => own).join(', ');
    host.print('stdout', `Usage: npm <command>\nThe built-in npm has: ${names}\n`);
    return name === undefined && !options.isOn('help') ? 1 : 0;
  }
  if (options.isOn('global')) throw unsupported('global packages (use npx, or drop --global)');

  const found = COMMANDS.find(([, ...names]) => names.includes(name));
  if (!found) {
    const hint = MISSING_COMMANDS.includes(name) ? '' : ` (for a script, use: npm run ${name})`;
    throw unsupported(`the command "${name}"${hint}`);
  }
  const [perform, command] = found;
  return perform({ ...context, command }, rest);
}

function createContext(
  host: NpmHost,
  client: Client,
  command: string,
  flags: CommandLine['flags'],
): Context {
  const folder = resolve(host.cwd, new Map(flags).get('prefix') ?? '.');
  const npmrc = upwardsFrom(folder)
    .map((above) => join(above, '.npmrc'))
    .find((path) => host.fs.existsSync(path));
  const options = new Options(npmrc ? readText(host.fs, npmrc) : '', host.env, flags);
  const silent = options.get('loglevel') === 'silent';
  return {
    host,
    client,
    command,
    options,
    folder,
    say: (text) => {
      if (!silent) host.print('stdout', `${text}\n`);
    },
    log: (level, text) => {
      if (!silent || level === 'error') host.print('stderr', prefixed(level, text));
    },
  };
}

function prefixed(level: string, text: string): string {
  return `${text.replace(/^/gm, `npm ${level} `)}\n`;
}
