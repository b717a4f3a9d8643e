// The check and the dependencies that a project declares. No check is ever guessed.
import { z } from 'zod';
import { jsonIn } from '../../base/parsing';
import { joinPath, nameOf, parentOf } from '../../fs/paths';
import { textAt, type Snapshot } from '../../fs/snapshot';
import { walk } from '../../fs/tree';
import type { Sandbox } from '../../shell/sandbox';

import * as python from './python';

export interface Check {
  readonly command: string;
  /** The program that it needs and that no runtime has. */
  readonly lacks?: string;
}

const names = z.record(z.string(), z.unknown()).catch({});
const globs = z.array(z.string());

const manifestSchema = z.object({
  scripts: z.record(z.string(), z.string().catch('')).catch({}),
  workspaces: z
    .union([globs, z.object({ packages: globs }).transform(({ packages }) => packages)])
    .catch([]),
  dependencies: names,
  devDependencies: names,
});

export type Manifest = z.infer<typeof manifestSchema>;

const PYTEST: Check = { command: python.PYTEST };
const MAKE: Check = { command: 'make test' };
const MAKE_TARGET = /^(?:[\w.-]+[ \t]+)*test(?:[ \t]+[\w.-]+)*[ \t]*:(?!=)/m;

/** A file, what it must hold, and the check that it then declares. */
const FOREIGN: readonly (readonly [string, RegExp, Check])[] = [
  ['Cargo.toml', /^/, { command: 'cargo test', lacks: 'cargo' }],
  ['go.mod', /^/, { command: 'go test ./...', lacks: 'Go' }],
  ['pytest.ini', /^/, PYTEST],
  ['conftest.py', /^/, PYTEST],
  ['tests/conftest.py', /^/, PYTEST],
  ...['pyproject.toml', 'setup.cfg', 'tox.ini', 'requirements.txt', 'requirements-dev.txt'].map(
    (path) => [path, /\bpytest\b/, PYTEST] as const,
  ),
  ...['GNUmakefile', 'makefile', 'Makefile'].map((path) => [path, MAKE_TARGET, MAKE] as const),
];

export async function declaredCheck(snapshot: Snapshot): Promise<Check | null> {
  const manifest = await manifestOf(snapshot);
  // A package.json that cannot be read is a failure, and npm says why.
  if (!manifest || !isPlaceholder(manifest.scripts.test ?? '')) return { command: 'npm test' };
  for (const [path, holds, check] of FOREIGN) {
    const text = await textAt(snapshot, path);
    if (text !== null && holds.test(text)) return check;
  }
  const command = await python.checkOfTestFiles(snapshot);
  return command ? { command } : null;
}

/** npm's own, and any other script that only prints or exits. */
function isPlaceholder(script: string): boolean {
  const commands = script.replace(/"[^"]*"|'[^']*'/g, '').split(/[;&|\n]/);
  return commands.every((command) =>
    /^(echo\b.*|exit( +\d+)?|true|false|:)?$/.test(command.trim()),
  );
}

/** Every package.json that can be read, by its folder. */
export async function manifestsOf(snapshot: Snapshot): Promise<Map<string, Manifest>> {
  const manifests = new Map<string, Manifest>();
  for (const [path] of walk(snapshot.tree)) {
    const manifest = nameOf(path) === 'package.json' && (await manifestOf(snapshot, path));
    if (manifest) manifests.set(parentOf(path), manifest);
  }
  return manifests;
}

/** Empty if there is no package.json, and `null` if it is malformed. */
async function manifestOf(snapshot: Snapshot, path = 'package.json'): Promise<Manifest | null> {
  const text = (await textAt(snapshot, path)) ?? '{}';
  return manifestSchema.safeParse(jsonIn(text)).data ?? null;
}

const PACKAGE_NAME = /^(@\w[\w.-]*\/)?\w[\w.-]*$/;

export interface Dependency {
  readonly name: string;
  /** The folder of the package.json that asks for it. */
  readonly folder: string;
}

/** What every package.json asks for, since a check may run the tests of workspaces. */
export async function dependenciesOf(snapshot: Snapshot): Promise<Dependency[]> {
  return [...(await manifestsOf(snapshot))].flatMap(([folder, manifest]) =>
    Object.keys({ ...manifest.dependencies, ...manifest.devDependencies })
      .filter((name) => PACKAGE_NAME.test(name))
      .map((name) => ({ name, folder })),
  );
}

export async function missingAmong(
  dependencies: readonly Dependency[],
  mounts: Pick<Sandbox, 'readOwned'>,
): Promise<Dependency[]> {
  async function isInstalled({ name, folder }: Dependency): Promise<boolean> {
    if (await mounts.readOwned(joinPath(folder, `node_modules/${name}`))) return true;
    return folder !== '' && isInstalled({ name, folder: parentOf(folder) });
  }
  const installed = await Promise.all(dependencies.map(isInstalled));
  return dependencies.filter((_, index) => !installed[index]);
}
