import semver from 'semver';
import { z } from 'zod';
import { versionOf } from '../clients/manager';
import type { Command, Context } from '../context';
import { NpmError } from '../errors';
import { readJson, writeJson } from '../files';
import { readLock } from '../graph/lock';
import { updateManifest } from '../manifest';
import { requireProject, selectPackages, type LocalPackage, type Project } from '../project';
import { runScripts } from '../scripts';

const fields = z.record(z.string(), z.unknown());

/** `npm version`. It changes the files and runs the scripts, but makes no commit and no tag. */
export const version: Command = async (context, [wanted]) => {
  const { host, options, log, say } = context;
  const project = requireProject(context);
  const packages = selectPackages(context, project);
  if (wanted === undefined) {
    const own = packages.map(({ name, manifest }) => [name, manifest.version] as const);
    const tools = { npm: versionOf('npm'), node: semver.clean(host.nodeVersion) };
    say(JSON.stringify({ ...Object.fromEntries(own), ...tools }, null, 2));
    return 0;
  }

  for (const local of packages) {
    const next = nextVersion(context, local, wanted);
    const refused = await runScripts(context, local, ['preversion']);
    if (refused !== 0) return refused;
    updateManifest(host.fs, local.folder, { version: next });
    updateLock(context, project, local, next);
    const bumped = { ...local, manifest: { ...local.manifest, version: next } };
    const exitCode = await runScripts(context, bumped, ['version', 'postversion']);
    if (exitCode !== 0) return exitCode;
    if (local.location !== '') say(local.name);
    say(`${options.get('tag-version-prefix') ?? 'v'}${next}`);
  }
  if (!options.isOff('git-tag-version')) log('notice', 'The built-in npm makes no commit or tag.');
  return 0;
};

function nextVersion({ options }: Context, { manifest }: LocalPackage, wanted: string): string {
  const { version: current = '0.0.0' } = manifest;
  const step = semver.RELEASE_TYPES.find((type) => type === wanted);
  const next = step
    ? semver.inc(current, step, options.get('preid') ?? '')
    : semver.clean(wanted, true);
  if (next === null) throw new NpmError('EUSAGE', `Invalid version: ${step ? current : wanted}`);
  if (next === current && !options.isOn('allow-same-version')) {
    throw new NpmError('EUSAGE', 'Version not changed');
  }
  return next;
}

function updateLock({ host }: Context, { root }: Project, local: LocalPackage, next: string): void {
  const { path, exists } = readLock(host.fs, root.folder);
  if (!exists) return;
  const lock = readJson(host.fs, path, fields);
  const packages = z.record(z.string(), fields).optional().parse(lock.packages);
  const entry = packages?.[local.location];
  if (entry) entry.version = next;
  const own = local.location === '' ? next : lock.version;
  writeJson(host.fs, path, { ...lock, version: own, packages });
}
