// A project's folder, which is only ever read.
import { cpSync, existsSync, lstatSync, readdirSync, readFileSync, readlinkSync } from 'node:fs';
import { join, relative } from 'node:path';
import { zipSync, type Zippable } from 'fflate';
import { z } from 'zod';

export interface PackageManager {
  readonly command: 'npm' | 'pnpm' | 'yarn';
  /** The npm package that holds it. npm itself comes with Node. */
  readonly spec?: string;
}

/** The pnpm that writes each major version of its lock file, and that runs on Node 24. */
const PNPM_BY_LOCK: Record<string, string> = { '5': '7', '6': '8' };

const manifestSchema = z.object({ packageManager: z.string().default('') });

/** The one that package.json names, or else the one whose lock file is there. */
export function packageManagerOf(folder: string): PackageManager {
  const read = (name: string): string | null =>
    existsSync(join(folder, name)) ? readFileSync(join(folder, name), 'utf8') : null;
  const { packageManager } = manifestSchema.parse(JSON.parse(read('package.json')?.trim() ?? '{}'));
  const [, name, version = ''] = /^(npm|pnpm|yarn)@(\d[\w.-]*)/.exec(packageManager) ?? [];
  if (name === 'npm') return { command: 'npm' };
  if (name === 'pnpm') return { command: 'pnpm', spec: `pnpm@${version}` };
  if (name === 'yarn') return yarn(version);

  const [pnpmLock, yarnLock] = [read('pnpm-lock.yaml'), read('yarn.lock')];
  if (pnpmLock !== null) {
    const format = /^lockfileVersion: '?(\d+)/m.exec(pnpmLock)?.[1] ?? '';
    return { command: 'pnpm', spec: `pnpm@${PNPM_BY_LOCK[format] ?? '10'}` };
  }
  if (yarnLock !== null) return yarn(/^__metadata:/m.test(yarnLock) ? '4' : '1');
  return { command: 'npm' };
}

function yarn(version: string): PackageManager {
  const name = /^1\b/.test(version) ? 'yarn' : '@yarnpkg/cli-dist';
  return { command: 'yarn', spec: `${name}@${version}` };
}

/**
 * Leaves out what an install made, and a `.git` that only points to a repository elsewhere, which a
 * script such as husky's would change. A `node_modules` among a test's fixtures stays.
 */
export function copyProject(folder: string, copy: string): void {
  function isKept(source: string): boolean {
    const names = relative(folder, source).split(/[\\/]/);
    if (names.at(-1) === '.git') return lstatSync(source).isDirectory();
    return names.at(-1) !== 'node_modules' || names.some((name) => /^_*(test|fixture)/.test(name));
  }
  cpSync(folder, copy, { recursive: true, verbatimSymlinks: true, filter: isKept });
}

const UNIX = 3;

/** With modes and symlinks, as `zip -ry` would make it. */
export function zipOf(folder: string): Buffer {
  function entriesIn(parent: string): Zippable {
    const entries: Zippable = {};
    for (const name of readdirSync(parent)) {
      const path = join(parent, name);
      const stats = lstatSync(path);
      const options = { os: UNIX, attrs: stats.mode * 2 ** 16 };
      if (stats.isDirectory()) entries[name] = entriesIn(path);
      else if (stats.isFile()) entries[name] = [readFileSync(path), options];
      else if (stats.isSymbolicLink()) entries[name] = [readlinkSync(path, 'buffer'), options];
    }
    return entries;
  }
  return Buffer.from(zipSync({ project: entriesIn(folder) }, { level: 0 }));
}
