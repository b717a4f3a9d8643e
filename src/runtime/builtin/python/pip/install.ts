// `pip install`. Nothing that is installed changes until every wheel has been fetched and opened.
import { explain, rcompare, valid, validRange } from '@renovatebot/pep440';
import { basename, dirname, join, resolve as resolvePath } from 'pathe';
import type { Bytes } from '../../../../base/hash';
import { decodeText } from '../../../../fs/text';
import { isFolder, makeFolder, readText, remove } from '../../npm/files';
import { readCommandLine, type CommandLine, type ToolHost } from '../host';
import { PYTHON_MINOR, PYTHON_TOOLS, PYTHON_VERSION, WHEEL_PLATFORM } from '../names';
import {
  declaredWheel,
  dynamicFieldsOf,
  groupOf,
  needsBackend,
  readPyproject,
  type Pyproject,
} from './project';
import { normalName, PipError, type IndexRequest, type ListedFile } from './protocol';
import { allows, requirementsIn, type Requirement } from './requirements';
import { resolve, type Candidate } from './resolve';
import * as site from './site';

const SYNTAX = {
  values: `-r --requirement -c --constraint -e --editable --group --hash --progress-bar
    --root-user-action --upgrade-strategy --only-binary`,
  flags: `-U --upgrade --pre --no-deps --dry-run --force-reinstall -q --quiet -v --verbose --user
    --system --no-cache-dir --no-input --break-system-packages --disable-pip-version-check
    --no-warn-script-location --no-build-isolation --prefer-binary --no-compile`,
};
const MAX_INCLUDE_DEPTH = 20;
const BUILD_FOLDER = '/var/cache/pip-build';
const LEGACY_BACKEND = { requires: ['setuptools'], name: 'setuptools.build_meta:__legacy__' };

export interface Request {
  readonly wanted: Requirement[];
  readonly constraints: Requirement[];
  /** Projects' folders and wheel files, each with the extras that are asked for. */
  readonly local: { readonly path: string; readonly extras: readonly string[] }[];
}

export interface Preferences {
  readonly has: CommandLine['has'];
  /** Versions to take where they serve, by name, as from a lock file. */
  readonly locked?: ReadonlyMap<string, string>;
}

interface Package extends Candidate {
  /** Absent on what is already installed. */
  readonly wheel?: () => Promise<site.Wheel>;
}

export async function installCommand(
  args: readonly string[],
  host: ToolHost,
  locked?: Preferences['locked'],
): Promise<void> {
  const line = readCommandLine(args, SYNTAX);
  if (line.operands.length === 0 && !line.has('-r', '--requirement', '-e', '--editable', '--group'))
    throw new PipError('You must give at least one requirement to install.');
  const request: Request = { wanted: [], constraints: [], local: [] };
  gather(line, host, request);
  await install(request, { has: (...names) => line.has(...names), locked }, host);
}

/** A line of a requirements file takes the options of the command itself. */
function gather(
  line: CommandLine,
  host: ToolHost,
  request: Request,
  from = host.cwd,
  depth = 0,
): void {
  const hashes = line.valuesOf('--hash').map((hash) => hash.replace('sha256:', ''));
  for (const operand of [...line.operands, ...line.valuesOf('-e', '--editable')]) {
    const [, path, extras = ''] =
      /^(\.[^[]*|[^[@;]*\/[^[]*|\S+\.whl)(?:\[(.*)])?$/.exec(operand) ?? [];
    if (path && !path.includes('://')) {
      const names = extras.split(/[ ,]+/).filter(Boolean).map(normalName);
      request.local.push({ path: resolvePath(host.cwd, path), extras: names });
    } else {
      const found = requirementsIn([operand]);
      request.wanted.push(...found.map((each) => (hashes.length > 0 ? { ...each, hashes } : each)));
    }
  }
  for (const group of line.valuesOf('--group')) {
    const [name = '', file = 'pyproject.toml'] = group.split(':').reverse();
    const pyproject = readPyproject(host, dirname(resolvePath(host.cwd, file)));
    request.wanted.push(...requirementsIn(groupOf(pyproject, name)));
  }
  const read = (into: Request, file: string): void => {
    const path = resolvePath(from, file);
    if (!host.fs.existsSync(path) || isFolder(host.fs, path))
      throw new PipError(`Could not open the requirements file ${file}.`);
    if (depth > MAX_INCLUDE_DEPTH) throw new PipError(`${file} includes itself.`);
    // PowerShell writes `pip freeze > requirements.txt` in UTF-16.
    const decoded = decodeText(host.fs.readFileSync(path));
    if (!decoded) throw new PipError(`The requirements file ${file} is not text.`);
    for (const words of linesOf(decoded.text))
      gather(readCommandLine(words, SYNTAX), host, into, dirname(path), depth + 1);
  };
  for (const file of line.valuesOf('-r', '--requirement')) read(request, file);
  for (const file of line.valuesOf('-c', '--constraint'))
    read({ ...request, wanted: request.constraints }, file);
}

/** Each line as arguments. */
function linesOf(text: string): string[][] {
  return text
    .replace(/(^|\s)#.*/gm, '$1')
    .replace(/\\\r?\n/g, ' ')
    .split(/\r\n?|\n/)
    .map((line) => {
      const [requirement = '', options = ''] = line.trim().split(/(?:^|\s)(?=-)(.*)/);
      return [requirement.trim(), ...options.split(/\s+/)].filter(Boolean);
    });
}

export async function install(
  request: Request,
  preferences: Preferences,
  host: ToolHost,
): Promise<void> {
  const { has } = preferences;
  const say = (text: string): void => {
    if (!has('-q', '--quiet')) host.print('stdout', `${text}\n`);
  };
  const local: Package[] = [];
  const wanted = [...request.wanted];
  for (const { path, extras } of request.local) {
    const own = packageOf(await localWheel(path, host));
    local.push(own);
    wanted.unshift({ name: own.name, extras, range: '' });
  }
  const chosen = await choose({ ...request, wanted }, local, preferences, host);
  for (const { name, version, wheel } of chosen) {
    if (PYTHON_TOOLS.includes(name))
      say(`${name} is built in, so no other version of it is installed.`);
    else if (!wheel) say(`Requirement already satisfied: ${name} (${version})`);
  }
  const fresh = chosen.filter(({ wheel }) => wheel).sort((a, b) => a.name.localeCompare(b.name));
  if (fresh.length === 0) return;
  const names = fresh.map(({ name, version }) => `${name}-${version}`).join(' ');
  if (has('--dry-run')) {
    say(`Would install ${names}`);
    return;
  }
  const wheels = await Promise.all(fresh.flatMap(({ wheel }) => wheel?.() ?? []));
  for (const old of site.installedPackages(host))
    if (fresh.some(({ name }) => name === old.name)) site.uninstall(host, old);
  for (const wheel of wheels) site.install(host, wheel);
  say(`Successfully installed ${names}`);
}

function packageOf(wheel: site.Wheel): Package {
  const { name, version, requires } = site.metadataOf(wheel);
  return {
    name,
    version,
    requires: () => Promise.resolve(requires),
    wheel: () => Promise.resolve(wheel),
  };
}

/** What is installed is tried alone first, so that an install with nothing to do needs no network. */
async function choose(
  { wanted, constraints }: Omit<Request, 'local'>,
  local: readonly Package[],
  { has, locked }: Preferences,
  host: ToolHost,
): Promise<Package[]> {
  const isRenewed = (name: string): boolean =>
    has('--force-reinstall') || (has('-U', '--upgrade') && wanted.some((it) => it.name === name));
  const installed = site.installedPackages(host).map(({ name, version, requires }): Package => ({
    name,
    version,
    requires: () => Promise.resolve(requires),
  }));

  async function candidatesOf(name: string, mayFetch: boolean): Promise<Package[]> {
    const given = local.filter((each) => each.name === name).slice(0, 1);
    if (given.length > 0) return given;
    const own = installed.filter((each) => each.name === name);
    if (!mayFetch) return isRenewed(name) ? [] : own;
    // A project that was installed from its folder need not be on the index.
    const listed = await listedPackages(name, has('--pre'), host).catch((error: unknown) => {
      if (own.length === 0 || isRenewed(name)) throw error;
      return [];
    });
    const kept = has('--force-reinstall') ? [] : own;
    const ordered = [
      ...listed.filter(({ version }) => version === locked?.get(name)),
      ...(isRenewed(name) ? [...listed, ...kept] : [...kept, ...listed]),
    ];
    const versions = new Set(ordered.map(({ version }) => version));
    return [...versions].flatMap(
      (it) => [...kept, ...listed].find(({ version }) => version === it) ?? [],
    );
  }

  const isOurs = (line: string): boolean =>
    PYTHON_TOOLS.includes(normalName(/^[\w.-]*/.exec(line)?.[0] ?? ''));
  const attempt = (mayFetch: boolean): Promise<Package[]> =>
    resolve({
      wanted: wanted.filter(({ name }) => !isOurs(name)),
      constraints,
      candidatesOf: async (name) =>
        (await candidatesOf(name, mayFetch)).map((each) => ({
          ...each,
          requires: async () =>
            has('--no-deps') ? [] : (await each.requires()).filter((line) => !isOurs(line)),
        })),
    });
  const builtIn = wanted.filter(({ name }) => isOurs(name));
  const chosen = await attempt(false).catch(() => attempt(true));
  return [
    ...chosen,
    ...builtIn.map(({ name }) => ({ name, version: '', requires: () => Promise.resolve([]) })),
  ];
}

const [, MINOR] = PYTHON_MINOR.split('.');

/** Whether a wheel's tags fit. One for WebAssembly ranks above a pure one, as in pip. */
function rankOf(filename: string): number {
  const [python = '', abi = '', platform = ''] = filename
    .replace(/\.whl$/, '')
    .split('-')
    .slice(-3);
  const minors = python.split('.').flatMap((tag) => /^(?:py|cp)3(\d*)$/.exec(tag)?.[1] ?? []);
  if (!filename.endsWith('.whl') || !minors.some((minor) => Number(minor) <= Number(MINOR)))
    return 0;
  if (platform === 'any') return abi === 'none' ? 1 : 0;
  return platform.includes(WHEEL_PLATFORM) && [`cp3${MINOR ?? ''}`, 'abi3', 'none'].includes(abi)
    ? 2
    : 0;
}

/** The newest first, and pre-releases after all others unless they are asked for. */
async function listedPackages(name: string, takesPre: boolean, host: ToolHost): Promise<Package[]> {
  async function ask(request: IndexRequest): Promise<Bytes> {
    const reply = await host.registry(request);
    if (!reply.ok) throw new PipError(reply.message);
    return reply.bytes;
  }
  const listing = new TextDecoder().decode(await ask({ kind: 'python-listing', name }));
  const files = (JSON.parse(listing) as ListedFile[])
    .map((file) => ({
      ...file,
      version: file.filename.split('-')[1] ?? '',
      rank: rankOf(file.filename),
    }))
    .filter(({ version, rank }) => rank > 0 && valid(version));
  if (files.length === 0) {
    throw new PipError(
      `${name} has no wheel that runs here. That takes a pure Python wheel, or one that Pyodide has built for WebAssembly. Source archives and native code cannot be installed.`,
    );
  }
  const usable = files.filter(
    ({ requiresPython: range = '' }) => !validRange(range) || allows(range.trim(), PYTHON_VERSION),
  );
  if (usable.length === 0)
    throw new PipError(`No version of ${name} supports Python ${PYTHON_VERSION}.`);

  const lateness = (version: string): number =>
    Number(!takesPre && explain(version)?.is_prerelease);
  usable.sort(
    (a, b) =>
      lateness(a.version) - lateness(b.version) ||
      rcompare(a.version, b.version) ||
      b.rank - a.rank,
  );
  return usable.map(({ filename, version, sha256, isYanked, hasMetadata }) => {
    let opening: Promise<site.Wheel> | undefined;
    const wheel = (): Promise<site.Wheel> =>
      (opening ??= ask({ kind: 'python-wheel', name, filename }).then((bytes) =>
        site.openWheel(filename, bytes),
      ));
    async function requires(): Promise<readonly string[]> {
      if (!hasMetadata) return site.metadataOf(await wheel()).requires;
      const bytes = await ask({ kind: 'python-metadata', name, filename });
      return site.parseMetadata(new TextDecoder().decode(bytes)).requires;
    }
    return { name, version, sha256, isYanked, wheel, requires };
  });
}

/** A project is always installed as editable: a copy would go stale, and tests would pass on old code. */
async function localWheel(path: string, host: ToolHost): Promise<site.Wheel> {
  const { fs } = host;
  if (!fs.existsSync(path)) throw new PipError(`${path} does not exist.`);
  if (!isFolder(fs, path)) return site.openWheel(basename(path), fs.readFileSync(path));
  if (!['pyproject.toml', 'setup.py'].some((name) => fs.existsSync(join(path, name))))
    throw new PipError(
      `${path} is not installable: it has neither a pyproject.toml nor a setup.py.`,
    );

  const pyproject = readPyproject(host, path);
  const wheel = !needsBackend(pyproject)
    ? declaredWheel(host, path, pyproject)
    : await builtWheel(path, pyproject, host).catch((error: unknown) => {
        const isKnown = dynamicFieldsOf(pyproject).every((field) => field === 'version');
        if (!isKnown || !(error instanceof PipError)) throw error;
        host.print(
          'stderr',
          `WARNING: ${error.message}\nIt is installed from its [project] table alone, so its version may be wrong.\n`,
        );
        return declaredWheel(host, path, pyproject);
      });
  const origin = JSON.stringify({ url: `file://${path}`, dir_info: { editable: true } });
  return {
    ...wheel,
    [`${site.infoFolderOf(wheel)}/direct_url.json`]: new TextEncoder().encode(origin),
  };
}

/** Runs the project's build backend (PEP 660) in a Python process, which cannot reach the index. */
async function builtWheel(
  folder: string,
  pyproject: Pyproject,
  host: ToolHost,
): Promise<site.Wheel> {
  const { fs } = host;
  const system = pyproject['build-system'];
  const backend = system?.['build-backend'] ?? LEGACY_BACKEND.name;
  const requires = [...(system?.requires ?? LEGACY_BACKEND.requires)];

  async function callHook(hook: string): Promise<string> {
    const request = { wanted: requirementsIn(requires), constraints: [] };
    const has: Preferences['has'] = (...names) => names.includes('--force-reinstall');
    const tools = await choose(request, [], { has }, host);
    for (const wheel of await Promise.all(tools.flatMap((tool) => tool.wheel?.() ?? []))) {
      const files = Object.entries(wheel);
      host.createFiles(
        files.map(([path, bytes]) => ({
          path: join(BUILD_FOLDER, 'site', path),
          bytes,
          mode: 0o644,
        })),
      );
    }
    const argv = ['python3', '-P', '-m', '_sandlark_build', BUILD_FOLDER, hook, backend];
    const code = await host.spawn([...argv, ...(system?.['backend-path'] ?? [])], {
      ...host,
      cwd: folder,
    });
    if (code !== 0) throw new PipError(`${backend} could not build ${folder}.`);
    return readText(fs, join(BUILD_FOLDER, 'result'));
  }

  makeFolder(fs, BUILD_FOLDER);
  try {
    requires.push(
      ...(await callHook('get_requires_for_build_editable')).split('\n').filter(Boolean),
    );
    const filename = await callHook('build_editable');
    return site.openWheel(filename, fs.readFileSync(join(BUILD_FOLDER, filename)));
  } finally {
    remove(fs, BUILD_FOLDER);
  }
}
