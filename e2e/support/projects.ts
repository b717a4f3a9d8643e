// The small projects in `e2e/projects`, each pinned by its lock file. The real npm client downloads
// what they need, once; from then on the loopback registry serves it from that client's cache.
import { execFile } from 'node:child_process';
import { createHash } from 'node:crypto';
import {
  cpSync,
  existsSync,
  mkdirSync,
  mkdtempSync,
  readFileSync,
  renameSync,
  rmSync,
  writeFileSync,
} from 'node:fs';
import { join, resolve } from 'node:path';
import { promisify } from 'node:util';
import semver from 'semver';
import { wantedAt } from '../../src/runtime/builtin/npm/install/native';
import type { LoopbackRegistry } from './registry';

const NPM_CACHE = resolve('.cache/npm');
const INSTALLS = resolve('.cache/installs');

export function projectFolder(name: string) {
  return resolve('e2e/projects', name);
}

async function npm(cwd: string, ...args: string[]) {
  const flags = ['--cache', NPM_CACHE, '--prefer-offline', '--no-audit', '--no-fund'];
  return (await promisify(execFile)('npm', [...args, ...flags], { cwd })).stdout;
}

function readJson(path: string) {
  return JSON.parse(readFileSync(path, 'utf8'));
}

function lockedPackages(name: string) {
  const { packages } = readJson(join(projectFolder(name), 'package-lock.json'));
  return Object.keys(packages)
    .filter((location) => packages[location].integrity)
    .map((location) => ({ location, entry: packages[location] }));
}

/** A folder in which real npm has installed a project's dependencies. Do not change it. */
export async function realInstall(name: string) {
  const lock = readFileSync(join(projectFolder(name), 'package-lock.json'));
  const wantedStandIns = lockedPackages(name)
    .map(({ location, entry }) => wantedAt(location, entry))
    .filter((wanted) => wanted.standsInFor);
  const hash = createHash('sha256').update(lock);
  for (const wanted of wantedStandIns) hash.update(`${wanted.name}@${wanted.version}`);
  const folder = join(INSTALLS, `${name}-${hash.digest('hex').slice(0, 12)}`);
  if (existsSync(folder)) return folder;

  mkdirSync(INSTALLS, { recursive: true });
  const draft = mkdtempSync(join(INSTALLS, 'draft-'));
  for (const file of ['package.json', 'package-lock.json']) {
    cpSync(join(projectFolder(name), file), join(draft, file));
  }
  // Building a harness sets NODE_ENV to production, which would leave development packages out.
  const ci = ['ci', '--ignore-scripts', '--include=dev'];
  // The page takes the wasm builds of native addons, so those must reach the cache too.
  if (lock.includes('"wasm32"')) await npm(draft, ...ci, '--cpu=wasm32');
  await npm(draft, ...ci);

  const standIns = [];
  for (const wanted of wantedStandIns) {
    const output = await npm(draft, 'pack', '--json', `${wanted.name}@${wanted.version}`);
    standIns.push({
      name: wanted.name,
      version: wanted.version,
      integrity: JSON.parse(output)[0].integrity,
    });
  }
  writeFileSync(join(draft, 'stand-ins.json'), JSON.stringify(standIns));

  // Another test worker may have got there first.
  if (existsSync(folder)) rmSync(draft, { recursive: true });
  else renameSync(draft, folder);
  return folder;
}

/** Lists in `registry` each package that a project needs, the wasm stand-ins included. */
export async function fillRegistry(registry: LoopbackRegistry, name: string) {
  const standIns = readJson(join(await realInstall(name), 'stand-ins.json'));
  const locked = lockedPackages(name).map(({ location, entry }) => ({
    name: location.split('node_modules/').at(-1),
    ...entry,
  }));
  // In order, so that `latest` ends on the highest version.
  for (const entry of [...locked, ...standIns].sort((a, b) =>
    semver.compare(a.version, b.version),
  )) {
    registry.add(entry, entry.integrity, () => cachedTarball(entry.integrity));
  }
}

/** npm's cache files content under its hash. It lacks the packages of other platforms. */
function cachedTarball(integrity: string) {
  const [algorithm, digest] = integrity.split('-');
  const hex = Buffer.from(digest, 'base64').toString('hex');
  const path = join(
    NPM_CACHE,
    '_cacache/content-v2',
    algorithm,
    hex.slice(0, 2),
    hex.slice(2, 4),
    hex.slice(4),
  );
  return existsSync(path) ? readFileSync(path) : undefined;
}
