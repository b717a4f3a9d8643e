import { join } from 'pathe';
import { quoted } from '../../../base/quoting';
import { versionOf } from './clients/manager';
import type { Context } from './context';
import { upwardsFrom } from './files';
import type { Environment, NpmHost } from './host';
import { binsOf, manifestPath, scriptOf } from './manifest';
import { findProject, type LocalPackage } from './project';

/** A word that the shell reads back exactly as it is. */
export function quote(word: string): string {
  return /^[\w@%+=:,./-]+$/.test(word) ? word : quoted(word);
}

/** The `.bin` folders that a command in `folder` sees, nearest first. */
export function binFoldersOf(folder: string): string[] {
  return upwardsFrom(folder).map((above) => join(above, 'node_modules/.bin'));
}

/** What npm adds to the environment of anything that it starts. */
export function childEnvironment(context: Context, binFolders: readonly string[]): Environment {
  const { host, options, client, command } = context;
  const version = versionOf(client, findProject(host.fs, context.folder)?.root.manifest);
  const inherited = Object.entries(host.env).filter(([name]) => !name.startsWith('npm_package_'));
  return {
    ...Object.fromEntries(inherited),
    ...options.toEnvironment(),
    PATH: [...binFolders, host.env.PATH].filter(Boolean).join(':'),
    INIT_CWD: host.cwd,
    NODE: 'node',
    npm_command: command,
    npm_execpath: client,
    npm_node_execpath: 'node',
    npm_config_user_agent: `${client}/${version} node/${host.nodeVersion} linux wasm32`,
  };
}

/** Runs one script of a package and gives its exit code. One that does not exist succeeds. */
export async function runScript(
  context: Context,
  { folder, manifest }: LocalPackage,
  event: string,
  args: readonly string[] = [],
): Promise<number> {
  const script = scriptOf(manifest, event);
  if (!script) return 0;

  const { name, version, config, engines } = manifest;
  const title = name && version ? `${name}@${version} ${event}` : event;
  context.say(`\n> ${title}\n> ${[script.trim().replaceAll('\n', '\n> '), ...args].join(' ')}\n`);

  const bin = Object.fromEntries(binsOf(manifest));
  const env = {
    ...childEnvironment(context, binFoldersOf(folder)),
    ...Object.fromEntries(flatten('npm_package', { name, version, config, engines, bin })),
    npm_package_json: manifestPath(folder),
    npm_lifecycle_event: event,
    npm_lifecycle_script: script,
  };
  return context.host.runShell([script, ...args.map(quote)].join(' '), { cwd: folder, env });
}

/** Runs scripts in order until one fails, and gives that one's exit code. */
export async function runScripts(
  context: Context,
  local: LocalPackage,
  events: readonly string[],
): Promise<number> {
  if (context.options.isOn('ignore-scripts')) return 0;
  for (const event of events) {
    const code = await runScript(context, local, event);
    if (code !== 0) return code;
  }
  return 0;
}

/** `node --run`. It runs no hooks, sets none of npm's variables, and exits with 1 for any failure. */
export async function runForNode(
  [name = '', ...args]: readonly string[],
  host: NpmHost,
): Promise<number> {
  const { folder = host.cwd, manifest = {} } = findProject(host.fs, host.cwd)?.current ?? {};
  const script = scriptOf(manifest, name);
  if (script === undefined) {
    host.print('stderr', `Missing script: "${name}" for ${manifestPath(folder)}\n`);
    return 1;
  }
  const env = {
    ...host.env,
    PATH: [...binFoldersOf(host.cwd), host.env.PATH].filter(Boolean).join(':'),
    NODE_RUN_SCRIPT_NAME: name,
    NODE_RUN_PACKAGE_JSON_PATH: manifestPath(folder),
  };
  return Math.sign(
    await host.runShell([script, ...args.map(quote)].join(' '), { cwd: folder, env }),
  );
}

function flatten(prefix: string, value: unknown): [string, string][] {
  if (value === undefined) return [];
  if (value === null || value === false) return [[prefix, '']];
  if (typeof value !== 'object') {
    return [[prefix, typeof value === 'string' ? value : JSON.stringify(value)]];
  }
  return Object.entries(value).flatMap(([key, inner]) => flatten(`${prefix}_${key}`, inner));
}
