// pip, and the commands of uv and venv that map onto it. There is one environment, on the mount.
import { join, resolve as resolvePath } from 'pathe';
import { z } from 'zod';
import { quoted } from '../../../../base/quoting';
import type { NewFile } from '../../abi';
import { upwardsFrom } from '../../npm/files';
import { readCommandLine, type CommandLine, type ToolHost } from '../host';
import { PIP_RESTORE, PYTHON_MINOR, PYTHON_PATH, SITE_PACKAGES } from '../names';
import { install, installCommand, type Request } from './install';
import { groupOf, lockedVersions, readPyproject } from './project';
import { normalName, PipError } from './protocol';
import { allows, requirementsIn, textOf } from './requirements';
import { restore } from './restore';
import { installedPackages, uninstall, type Installed } from './site';

type Command = (args: readonly string[], host: ToolHost) => Promise<number> | number;

const QUIET = '-q --quiet --disable-pip-version-check';

export async function runTool(
  [name = '', ...args]: readonly string[],
  host: ToolHost,
): Promise<number> {
  if (name === PIP_RESTORE[0] && args[0] === PIP_RESTORE[1]) return restore(host);
  try {
    return await (name === 'uv' ? uv : name.startsWith('pip') ? pip : venv)(args, host);
  } catch (error) {
    if (!(error instanceof PipError)) throw error;
    host.print('stderr', `ERROR: ${error.message}\n`);
    return 1;
  }
}

function print(host: ToolHost, lines: readonly string[]): number {
  host.print('stdout', lines.map((line) => `${line}\n`).join(''));
  return 0;
}

function subcommands(tool: string, commands: Readonly<Record<string, Command>>): Command {
  const names = Object.keys(commands).join(', ');
  return (all, host) => {
    const [name = '--help', ...args] = all.slice(
      all.findIndex((arg) => !QUIET.split(' ').includes(arg)),
    );
    if (['--version', '-V', '--help', '-h', 'help'].includes(name))
      return print(host, [
        `${tool} (Sandlark's own, for python ${PYTHON_MINOR}). It has: ${names}.`,
      ]);
    const command = Object.hasOwn(commands, name) ? commands[name] : undefined;
    if (command) return command(args, host);
    throw new PipError(
      `${tool} ${name} is not available in Sandlark's built-in runtime. It has: ${names}.`,
    );
  };
}

const pinOf = ({ title, version, source }: Installed): string =>
  source ? `-e ${source}` : `${title}==${version}`;

function named(names: readonly string[], host: ToolHost): Installed[] {
  if (names.length === 0) throw new PipError('Name at least one package.');
  const installed = installedPackages(host);
  return names.flatMap((name) => {
    const found = installed.filter((each) => each.name === normalName(name));
    if (found.length === 0) host.print('stderr', `WARNING: ${name} is not installed.\n`);
    return found;
  });
}

const pip = subcommands('pip', {
  install: (args, host) => installCommand(args, host).then(() => 0),
  uninstall(args, host) {
    const { operands } = readCommandLine(args, {
      flags: `-y --yes --break-system-packages ${QUIET}`,
    });
    for (const each of named([...new Set(operands.map(normalName))], host)) {
      uninstall(host, each);
      print(host, [`Successfully uninstalled ${each.title}-${each.version}`]);
    }
    return 0;
  },
  list(args, host) {
    const [format] = readCommandLine(args, { flags: QUIET, values: '--format' }).valuesOf(
      '--format',
    );
    const all = installedPackages(host).map(({ title: name, version }) => ({ name, version }));
    if (format === 'json') return print(host, [JSON.stringify(all)]);
    if (format === 'freeze')
      return print(
        host,
        all.map(({ name, version }) => `${name}==${version}`),
      );
    const width = Math.max(7, ...all.map(({ name }) => name.length));
    const head = [
      { name: 'Package', version: 'Version' },
      { name: '-'.repeat(width), version: '-------' },
    ];
    return print(
      host,
      [...head, ...all].map(({ name, version }) => `${name.padEnd(width)} ${version}`),
    );
  },
  freeze(args, host) {
    const line = readCommandLine(args, { flags: `--all --exclude-editable ${QUIET}` });
    const isShown = ({ source }: Installed): boolean => !source || !line.has('--exclude-editable');
    return print(host, installedPackages(host).filter(isShown).map(pinOf));
  },
  show(args, host) {
    const found = named(readCommandLine(args, { flags: QUIET }).operands, host);
    for (const [index, { title, version, summary, requires, source }] of found.entries()) {
      const needs = requirementsIn(requires).map(({ name }) => name);
      print(host, [
        ...(index > 0 ? ['---'] : []),
        `Name: ${title}`,
        `Version: ${version}`,
        `Summary: ${summary}`,
        `Location: ${SITE_PACKAGES}`,
        ...(source ? [`Editable project location: ${source}`] : []),
        `Requires: ${needs.join(', ')}`,
      ]);
    }
    return found.length > 0 ? 0 : 1;
  },
  check(_args, host) {
    const all = installedPackages(host);
    const broken = all.flatMap(({ name, version, requires }) =>
      requirementsIn(requires)
        .filter(
          (need) => !all.some((it) => it.name === need.name && allows(need.range, it.version)),
        )
        .map((need) => `${name} ${version} requires ${textOf(need)}, which is not installed.`),
    );
    print(host, broken.length > 0 ? broken : ['No broken requirements found.']);
    return broken.length > 0 ? 1 : 0;
  },
});

const ACTIVATE = 'export VIRTUAL_ENV\ndeactivate() { unset VIRTUAL_ENV; }\n';
const VENV_PROGRAMS = {
  python: '',
  python3: '',
  pip: '-m pip ',
  pip3: '-m pip ',
  pytest: '-m pytest ',
  ruff: '-m ruff ',
};

/** Makes the few files that scripts and habits expect. Each leads to the one environment. */
const venv: Command = (args, host) => {
  const flags = `--clear --seed --upgrade-deps --system-site-packages --without-pip ${QUIET}`;
  const [name = '.venv'] = readCommandLine(args, { flags, values: '--prompt' }).operands;
  const folder = resolvePath(host.cwd, name);
  if (host.cwd.startsWith(folder)) throw new PipError('Name a new folder for the environment.');
  const file = (path: string, text: string, mode = 0o644): NewFile => ({
    path: join(folder, path),
    bytes: new TextEncoder().encode(text),
    mode,
  });
  host.createFiles([
    file('.gitignore', '*\n'),
    file('bin/activate', `VIRTUAL_ENV=${quoted(folder)}\n${ACTIVATE}`),
    ...Object.entries(VENV_PROGRAMS).map(([program, options]) =>
      file(`bin/${program}`, `#!/bin/sh\n${PYTHON_PATH} ${options}"$@"\n`, 0o755),
    ),
  ]);
  host.print(
    'stderr',
    `${name} leads to the sandbox's one Python environment. Packages go to ${SITE_PACKAGES}, outside the project, so there is no need to activate it.\n`,
  );
  return 0;
};

const SYNC = {
  flags: `--all-extras --all-groups --dev --no-dev --no-default-groups --frozen --locked --no-sync --inexact ${QUIET}`,
  values: '--extra --group --with',
};
const uvSchema = z.object({
  'default-groups': z.array(z.string()).default(['dev']),
  'dev-dependencies': z.array(z.string()).default([]),
});

/** What `uv sync` would install, as a request to pip. It takes nothing away, and writes no lock file. */
async function sync(line: CommandLine, host: ToolHost, isQuiet: boolean): Promise<void> {
  const request: Request = {
    wanted: requirementsIn(line.valuesOf('--with')),
    constraints: [],
    local: [],
  };
  const root = upwardsFrom(host.cwd).find((it) => host.fs.existsSync(join(it, 'pyproject.toml')));
  if (!root && !isQuiet)
    throw new PipError('There is no pyproject.toml here or in a folder above.');
  const pyproject = readPyproject(host, root ?? host.cwd);
  const settings = uvSchema.safeParse(pyproject.tool.uv).data ?? uvSchema.parse({});

  const takesDefaults = !line.has('--no-dev', '--no-default-groups');
  const isDefault = (group: string): boolean =>
    takesDefaults && settings['default-groups'].includes(group);
  const declared = Object.keys(pyproject['dependency-groups']);
  const groups = [
    ...declared.filter((it) => line.has('--all-groups') || isDefault(it)),
    ...line.valuesOf('--group'),
  ];
  request.wanted.push(
    ...requirementsIn(groups.flatMap((group) => groupOf(pyproject, group))),
    ...requirementsIn(takesDefaults ? settings['dev-dependencies'] : []),
  );
  if (root && pyproject.project) {
    const all = Object.keys(pyproject.project['optional-dependencies']);
    request.local.push({
      path: root,
      extras: (line.has('--all-extras') ? all : line.valuesOf('--extra')).map(normalName),
    });
  }
  const locked = lockedVersions(host, root ?? host.cwd);
  await install(request, { locked, has: (...names) => isQuiet && names.includes('-q') }, host);
}

const uvCommands = subcommands('uv', {
  pip,
  venv,
  sync: (args, host) => sync(readCommandLine(args, SYNC), host, false).then(() => 0),
  async run(args, host) {
    const line = readCommandLine(args, { ...SYNC, flags: `${SYNC.flags} -m`, isOrdered: true });
    const [program] = line.operands;
    if (!program) throw new PipError('Name a command to run.');
    if (!line.has('--no-sync')) await sync(line, host, true);
    const python = line.has('-m') ? ['python3', '-m'] : program.endsWith('.py') ? ['python3'] : [];
    return host.spawn([...python, ...line.operands], host);
  },
});

const uv: Command = (args, host) => {
  host.print('stderr', "uv: this runs as Sandlark's pip, in the sandbox's one environment.\n");
  return uvCommands(args, host);
};
