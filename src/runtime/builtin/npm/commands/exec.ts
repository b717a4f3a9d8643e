import { basename, join } from 'pathe';
import semver from 'semver';
import { z } from 'zod';
import { hashOf } from '../../../../base/hash';
import type { Command, Context } from '../context';
import { NpmError, unsupported } from '../errors';
import { readJson, readText, upwardsFrom, writeJson } from '../files';
import { splitArgument } from '../graph/spec';
import { graphFor, withCatalogue } from '../install/installer';
import { restoreFromCache } from '../install/restore';
import { writePackages } from '../install/write-packages';
import { binsOf, manifestPath, readManifest } from '../manifest';
import { PACKAGE_TOOLS } from '../names';
import { findProject, selectPackages } from '../project';
import { binFoldersOf, childEnvironment } from '../scripts';
import { noteAllSubstitutes, noteSubstitutes } from '../substitutes';

interface Request {
  readonly name: string;
  readonly spec: string;
}

/** `npx` and `npm exec`. Nobody can answer a prompt, so what is missing is installed unasked. */
export const exec: Command = async (context, words) => {
  const { host, options } = context;
  const project = findProject(host.fs, context.folder);
  if (project) {
    await restoreFromCache(context, project);
    const line = [options.get('call'), ...options.all('package'), ...words].join(' ');
    for (const { location } of selectPackages(context, project)) {
      noteSubstitutes(context, project, location, line);
    }
  }
  const inWorkspaces =
    options.isOn('workspaces') ||
    ['workspace', 'filter'].some((name) => options.get(name) !== undefined);
  const folders =
    project && inWorkspaces
      ? selectPackages(context, project).map(({ folder }) => folder)
      : [host.cwd];
  let exitCode = 0;
  for (const cwd of folders) exitCode = (await execIn(context, cwd, words)) || exitCode;
  return exitCode;
};

async function execIn(
  context: Context,
  cwd: string,
  [word, ...args]: readonly string[],
): Promise<number> {
  const { host, options } = context;
  const line = options.get('call');
  const packages = options.all('package').map(requestOf);
  const holders = await Promise.all(packages.map((request) => provide(context, cwd, request)));
  const binFolders = [
    ...holders.map((holder) => join(holder, 'node_modules/.bin')),
    ...binFoldersOf(cwd),
  ];
  const start = (program: string): Promise<number> =>
    host.spawn([program, ...args], { cwd, env: childEnvironment(context, binFolders) });

  if (line !== undefined)
    return host.runShell(line, { cwd, env: childEnvironment(context, binFolders) });
  if (word === undefined) throw new NpmError('EUSAGE', 'Name a command to run: npx <command>');

  const isAtHand =
    ['node', ...PACKAGE_TOOLS].includes(word) ||
    binFolders.some((folder) => host.fs.existsSync(join(folder, word)));
  if (packages.length > 0 || isAtHand) return start(word);

  const own = findProject(host.fs, cwd)?.current;
  const ownFile = own && binsOf(own.manifest).get(word);
  if (own && ownFile) {
    return host.spawn(['node', join(own.folder, ownFile), ...args], {
      cwd,
      env: childEnvironment(context, binFolders),
    });
  }

  const request = requestOf(word);
  const holder = await provide(context, cwd, request);
  binFolders.unshift(join(holder, 'node_modules/.bin'));
  return start(mainCommand(context, join(holder, 'node_modules', request.name)));
}

function requestOf(word: string): Request {
  const { name, spec } = splitArgument(word);
  if (name === undefined)
    throw unsupported(`running a package from git, a URL or a folder: ${word}`);
  return { name, spec };
}

/** The folder whose `node_modules` has the package: the project's, else a temporary one. */
async function provide(context: Context, cwd: string, { name, spec }: Request): Promise<string> {
  const { host, options } = context;
  const local = upwardsFrom(cwd).find((folder) => {
    const installed = join(folder, 'node_modules', name);
    if (!host.fs.existsSync(manifestPath(installed))) return false;
    return !spec || semver.satisfies(readManifest(host.fs, installed).version ?? '', spec);
  });
  if (local !== undefined) return local;
  if (options.isOff('yes')) {
    throw new NpmError(
      'ENOENT',
      `${name} is neither a script nor installed. Run \`npm install\` first.`,
    );
  }

  context.log('notice', `${name} is not installed in the project, so a temporary copy is used`);
  const key = hashOf(new TextEncoder().encode(`${name}@${spec}`)).slice(0, 16);
  const folder = join(host.env.TMPDIR ?? '/tmp', 'npx', key);
  await withCatalogue(context, async (catalogue) => {
    const graph = await graphFor(context, catalogue, folder, { [name]: spec });
    await writePackages(context, graph, catalogue, { asked: [name] });
    noteAllSubstitutes(context, folder);
  });
  return folder;
}

/** A package's only command, or the one that has its name. */
function mainCommand({ host }: Context, folder: string): string {
  const manifest = readManifest(host.fs, folder);
  const name = manifest.name ?? basename(folder);
  const bins = binsOf(manifest);
  const commands = [...bins.keys()];
  const command =
    new Set(bins.values()).size === 1
      ? commands[0]
      : commands.find((one) => one === basename(name));
  if (command !== undefined) return command;
  const advice =
    commands.length > 0 ? `Choose one: npx -p ${name} <${commands.join('|')}>` : 'It has none.';
  throw new NpmError('ENOEXEC', `Cannot tell which command of ${name} to run. ${advice}`);
}

/** `npm init` writes a `package.json`, asking nothing. `npm create x` runs `create-x`. */
export const init: Command = (context, [initializer, ...args]) => {
  if (initializer !== undefined) return exec(context, [creatorOf(initializer), ...args]);

  const { host, folder, options, say } = context;
  if (options.get('workspace') !== undefined) throw unsupported('`npm init --workspace`');
  const path = manifestPath(folder);
  const existing = host.fs.existsSync(path)
    ? readJson(host.fs, path, z.record(z.string(), z.unknown()))
    : {};
  const scope = options.get('scope')?.replace(/^@?(.*)/, '@$1/') ?? '';
  const defaults = {
    name:
      scope +
      basename(folder)
        .toLowerCase()
        .replace(/[^\w.-]+/g, '-')
        .replace(/^[._]+/, ''),
    version: '1.0.0',
    description: '',
    main: 'index.js',
    scripts: { test: 'echo "Error: no test specified" && exit 1' },
    keywords: [],
    author: '',
    license: 'ISC',
    type: 'commonjs',
  };
  // What the file already has keeps both its place and its value.
  writeJson(host.fs, path, { ...existing, ...defaults, ...existing });
  say(`Wrote to ${path}:\n\n${readText(host.fs, path)}`);
  return 0;
};

/** `vite@6` gives `create-vite@6`, `@scope` gives `@scope/create`, `@scope/x` gives `@scope/create-x`. */
function creatorOf(initializer: string): string {
  if (!initializer.startsWith('@')) return `create-${initializer}`;
  return initializer.includes('/')
    ? initializer.replace('/', '/create-')
    : initializer.replace(/^@[^@]+/, '$&/create');
}
