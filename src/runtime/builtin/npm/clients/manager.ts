// Which package manager a project belongs to, and what its files tell that manager.
import { join } from 'pathe';
import { z } from 'zod';
import { readText, readYaml } from '../files';
import type { FileSystem } from '../host';
import { pnpmFields, type Manifest } from '../manifest';

/** The program that was typed. */
export type Client = 'npm' | 'pnpm' | 'yarn';

/** Yarn from version 2 on is Berry. It differs from Yarn 1 as much as from the others. */
export type Manager = Client | 'berry';

export const PNPM_LOCK = 'pnpm-lock.yaml';
export const YARN_LOCK = 'yarn.lock';
const PNPM_SETTINGS = 'pnpm-workspace.yaml';
const BERRY_SETTINGS = '.yarnrc.yml';

const LOCK_FILES: readonly (readonly [Client, string])[] = [
  ['npm', 'npm-shrinkwrap.json'],
  ['npm', 'package-lock.json'],
  ['pnpm', PNPM_LOCK],
  ['yarn', YARN_LOCK],
];

/** The version that each reports, unless `packageManager` names one. npm's comes with the runtime's Node. */
const VERSIONS = { npm: '11.13.0', pnpm: '10.0.0', yarn: '1.22.22' };

interface Root {
  readonly folder: string;
  readonly manifest: Manifest;
}

/** A lock file decides, whatever was typed. Among several, `packageManager` and then `typed` do. */
export function managerOf(fs: FileSystem, { folder, manifest }: Root, typed: Client): Manager {
  const has = (name: string): boolean => fs.existsSync(join(folder, name));
  const locked = LOCK_FILES.filter(([, name]) => has(name)).map(([client]) => client);
  const declared = declaredIn(manifest);
  const client =
    [declared?.client, typed, ...locked].find((one) => one && locked.includes(one)) ??
    declared?.client ??
    (has(PNPM_SETTINGS) ? 'pnpm' : typed);
  if (client !== 'yarn') return client;

  const isBerry = has(YARN_LOCK)
    ? /^__metadata:/m.test(readText(fs, join(folder, YARN_LOCK)))
    : has(BERRY_SETTINGS) || parseInt(declared?.version ?? '1') > 1;
  return isBerry ? 'berry' : 'yarn';
}

export function hasLockFile(fs: FileSystem, folder: string): boolean {
  return LOCK_FILES.some(([, name]) => fs.existsSync(join(folder, name)));
}

/** Tools read a client's version to choose their flags. */
export function versionOf(client: Client, root: Manifest = {}): string {
  const declared = declaredIn(root);
  return client !== 'npm' && declared?.client === client ? declared.version : VERSIONS[client];
}

function declaredIn({
  packageManager = '',
}: Manifest): { client: Client; version: string } | undefined {
  const [, client, version = ''] = /^(\w+)@([^+]+)/.exec(packageManager) ?? [];
  return client === 'npm' || client === 'pnpm' || client === 'yarn'
    ? { client, version }
    : undefined;
}

const specs = z.record(z.string(), z.string());

const settingsSchema = z.object({
  ...pnpmFields,
  packages: z.array(z.string()).nullish(),
  catalog: specs.nullish(),
  catalogs: z.record(z.string(), specs.nullable()).nullish(),
  linkWorkspacePackages: z.string().optional(),
});

export type Settings = z.infer<typeof settingsSchema>;

/** What `pnpm-workspace.yaml` or `.yarnrc.yml` says. The two name their catalogs alike. */
export function settingsOf(fs: FileSystem, folder: string, manager: Manager): Settings {
  if (manager !== 'pnpm' && manager !== 'berry') return {};
  const path = join(folder, manager === 'pnpm' ? PNPM_SETTINGS : BERRY_SETTINGS);
  return fs.existsSync(path) ? readYaml(fs, path, settingsSchema) : {};
}
