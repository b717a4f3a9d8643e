// Turns a `pnpm` or `yarn` command into the npm command that does the same job.
import { resolve } from 'pathe';
import type { NpmHost } from '../host';
import { scriptOf } from '../manifest';
import { findProject } from '../project';
import { hasLockFile, type Client } from './manager';

/** A flag that maps to nothing only changes how the real client works or prints. */
const SHARED_FLAGS: Record<string, string[]> = {
  '--dev': ['--save-dev'],
  '--exact': ['--save-exact'],
  '--optional': ['--save-optional'],
  '--peer': ['--save-peer'],
  '--prod': ['--omit=dev'],
  '--recursive': ['--workspaces'],
  '--immutable': ['--frozen-lockfile'],
};

const FLAGS: Record<Client, Record<string, string[]>> = {
  npm: {},
  pnpm: {
    ...SHARED_FLAGS,
    '-r': ['--workspaces'],
    '--parallel': ['--workspaces'],
    '-w': ['--workspace-root'],
    '--workspace': ['--from-workspace'],
    '--lockfile-only': ['--package-lock-only'],
  },
  yarn: {
    ...SHARED_FLAGS,
    '-P': ['--save-peer'],
    '-W': [],
    '-T': ['--workspace-root'],
    '--top-level': ['--workspace-root'],
  },
};

/** The flags that take a value, and what goes before that value for npm. */
const VALUE_FLAGS: Record<string, string | null> = {
  '--filter': '--filter=',
  '-F': '--filter=',
  '--include': '--filter=',
  '--exclude': '--filter=!',
  '--cwd': '--prefix=',
  '--dir': '--prefix=',
  '-C': '--prefix=',
  '--package': '--package=',
  '--loglevel': '--loglevel=',
  '--jobs': null,
  '--mode': null,
  '--network-timeout': null,
  '--reporter': null,
  '--workspace-concurrency': null,
};

const COMMANDS = new Map([
  ...['install', 'i', 'add'].map((name) => [name, 'install'] as const),
  ...['remove', 'rm', 'uninstall'].map((name) => [name, 'uninstall'] as const),
  ...['update', 'up', 'upgrade'].map((name) => [name, 'update'] as const),
  ...['list', 'ls', 'why'].map((name) => [name, 'ls'] as const),
  ...['view', 'info'].map((name) => [name, 'view'] as const),
  ...['init', 'outdated', 'pkg', 'version'].map((name) => [name, name] as const),
]);

export function toNpmArguments(client: Client, args: readonly string[], host: NpmHost): string[] {
  const rest = [...args];
  const flags = takeFlags(client, rest);
  if (client === 'yarn' && rest[0] === 'workspace') {
    flags.push(`--workspace=${rest.splice(0, 2)[1] ?? ''}`, ...takeFlags(client, rest));
  } else if (client === 'yarn' && rest[0] === 'workspaces') {
    rest.splice(0, rest[1] === 'foreach' ? 2 : 1);
    // The other flags of `foreach` only say in what order to run, and how to print.
    const filters = takeFlags(client, rest).filter((flag) => flag.startsWith('--filter='));
    flags.push('--workspaces', ...filters);
  }
  const command = rest.shift() ?? 'install';
  const isRun = command === 'run' || command === 'run-script';
  if (isRun || command === 'exec' || command === 'dlx') flags.push(...takeFlags(client, rest));

  const prefix = flags.findLast((flag) => flag.startsWith('--prefix='))?.slice('--prefix='.length);
  const project = findProject(host.fs, resolve(host.cwd, prefix ?? '.'));

  const mapped = COMMANDS.get(command);
  const words: string[] = [];
  while (mapped && rest.length > 0) {
    flags.push(...takeFlags(client, rest));
    words.push(...rest.splice(0, 1));
  }
  const inRoot = flags.includes('--workspace-root');
  const local = inRoot ? project?.root : project?.current;
  const own = flags.filter((flag) => flag !== '--workspace-root' && flag !== '--frozen-lockfile');
  if (local && local !== project?.current) own.push(`--prefix=${local.folder}`);

  if (mapped) {
    const isLocked = project && hasLockFile(host.fs, project.root.folder);
    return [isLocked && flags.includes('--frozen-lockfile') ? 'ci' : mapped, ...own, ...words];
  }
  if (command === 'create') return ['create', ...own, ...passOn(client, rest)];
  if (command === 'dlx') return ['exec', ...own, ...passOn(client, rest)];
  if (command === 'exec') return ['exec', '--no', ...own, ...passOn(client, rest)];

  // Both run a script by its bare name, and failing that a package's command.
  const target = isRun ? rest : [client === 'pnpm' && command === 't' ? 'test' : command, ...rest];
  const [name] = target;
  const isForMany = own.some((flag) => /^--(workspaces$|filter=)/.test(flag));
  const named = project?.workspaces.find((one) => own.includes(`--workspace=${one.name}`));
  const isScript =
    name === undefined ||
    isForMany ||
    (client === 'pnpm' && (isRun || name === 'test')) ||
    scriptOf((named ?? local)?.manifest ?? {}, name) !== undefined;
  const start = isScript ? ['run', ...(isForMany ? ['--if-present'] : [])] : ['exec', '--no'];
  return [...start, ...own, ...passOn(client, target)];
}

/** Removes the flags at the start of `rest`, and gives them as npm's. */
function takeFlags(client: Client, rest: string[]): string[] {
  const flags: string[] = [];
  while (/^-(?!-$)./.test(rest[0] ?? '')) {
    const flag = rest.shift() ?? '';
    const [name = '', assigned] = flag.split(/=(.*)/);
    const start = VALUE_FLAGS[name];
    const value = start === undefined ? undefined : (assigned ?? rest.shift() ?? '');
    if (value === undefined) flags.push(...(FLAGS[client][flag] ?? [flag]));
    else if (start) flags.push(start + value);
  }
  return flags;
}

/** Unlike npm, both give a script all that follows its name. Yarn drops a `--` at the start. */
function passOn(client: Client, [name, ...args]: readonly string[]): string[] {
  if (name === undefined) return [];
  if (name === '--') return passOn(client, args);
  const own = client === 'yarn' && args[0] === '--' ? args.slice(1) : args;
  return own.length > 0 ? [name, '--', ...own] : [name];
}
