// Puts a resolved graph on disk. New packages are unpacked to one side first, so a failure or a
// stop on the way leaves the last install as it was.
import { dirname, join } from 'pathe';
import type { Bytes } from '../../../../base/hash';
import { counted } from '../../../../base/wording';
import { createProgress, type Context } from '../context';
import { NpmError } from '../errors';
import { makeFolder, namesIn, remove } from '../files';
import { installScriptsOf, type Entry } from '../graph/entry';
import { isInstalled, nameAt, parentOf, type Graph } from '../graph/graph';
import type { FileSystem } from '../host';
import { binsOf, readManifest } from '../manifest';
import { integrityOf, type Catalogue } from '../registry/catalogue';
import {
  isSame,
  readInstalled,
  swapIn,
  type Installed,
  type Receipt,
  type Staged,
} from './modules-folder';
import { BROWSER, LINUX, nearestRelease, runsOn, wantedAt, type Wanted } from './native';
import { patchesOf, patchFolder, patchFor, type Patch } from './patches';
import { planFallbacks, planOf, type Plan } from './plan';
import { filesOf } from './unpack';

const NO_NATIVE_CODE = 'a browser cannot run native code';

/** What a shell gives for a program that exists and cannot be run. */
const CANNOT_RUN_EXIT_CODE = 126;

export interface Outcome {
  readonly added: number;
  readonly removed: number;
  readonly changed: number;
}

export interface WriteOptions {
  /** Whether to keep nothing that is already installed. */
  readonly clean?: boolean;
  /** The packages that the command names. One that cannot run here is refused, not just reported. */
  readonly asked?: readonly string[];
}

export async function writePackages(
  context: Context,
  graph: Graph,
  catalogue: Catalogue,
  { clean = false, asked = [] }: WriteOptions = {},
): Promise<Outcome> {
  const { fs } = context.host;
  const root = graph.project.root.folder;
  const omit = omittedKinds(context);
  const unusable = new Set<string>();
  const reject = (location: string, code: string, problem: string): void => {
    const entry = graph.entries.get(location) ?? {};
    const isFatal = asked.includes(nameAt(location)) || !runsOn(LINUX, entry);
    if (entry.optional) unusable.add(location);
    else reportNative(context, code, `${graph.label(location)} ${problem}`, isFatal);
  };

  for (const [location, entry] of planOf(graph, omit, unusable)) {
    const platform = [...(entry.os ?? []), ...(entry.cpu ?? [])].join(', ');
    if (!runsOn(BROWSER, entry)) reject(location, 'EBADPLATFORM', `is built for ${platform}`);
  }
  const fallbacks = await planFallbacks(context, graph, catalogue, planOf(graph, omit, unusable));
  const plan = (): Plan => new Map([...planOf(graph, omit, unusable), ...fallbacks.added]);
  const before: Installed = clean ? new Map() : readInstalled(fs, root);
  const patches = patchesOf(fs, graph);

  try {
    remove(fs, join(root, STAGING));
    const staged = await stageAll(context, root, catalogue, stalePartOf(plan(), before, patches));
    for (const [location, unpacked] of staged) {
      const patch = patchAt(patches, location, graph.entries.get(location) ?? {});
      if (patch) patchFolder(fs, unpacked.folder, patch);
      if (unpacked.isAddon) reject(location, 'ENATIVE', 'is a native addon');
      else if (fallbacks.lacking.has(location) && !unpacked.hasWasm) {
        const problem = `${graph.label(location)} has native code with no WebAssembly build`;
        reportNative(context, 'ENATIVE', problem, false);
        replaceCommands(fs, unpacked, problem);
      }
    }

    const planned = plan();
    const after = new Map<string, Receipt>();
    for (const [location, entry] of planned) {
      const { name, version } = staged.get(location)?.manifest ?? {};
      const isOther = wantedAt(location, entry).standsInFor && version !== entry.version;
      const own = isOther ? `${name ?? ''}@${version ?? ''}` : undefined;
      const substitute = staged.has(location) ? own : before.get(location)?.substitute;
      after.set(location, {
        ...receiptFor(patches, location, entry),
        substitute: fallbacks.older.get(location) ?? substitute,
      });
    }
    const arrived = new Map([...staged].filter(([location]) => after.has(location)));
    if (clean) emptyModules(fs, root);
    swapIn(fs, graph, { before, after, staged: arrived });
    report(context, graph, arrived, after);
    return compare(before, after);
  } finally {
    remove(fs, join(root, STAGING));
  }
}

export function summarise(outcome: Outcome): string {
  const parts = (['added', 'removed', 'changed'] as const)
    .filter((verb) => outcome[verb] > 0)
    .map((verb) => `${verb} ${counted(outcome[verb], 'package')}`);
  return parts.join(', ') || 'up to date';
}

function omittedKinds({ options, host }: Context): string[] {
  const omit = [...options.all('omit'), ...(host.env.NODE_ENV === 'production' ? ['dev'] : [])];
  return omit.filter((kind) => !options.all('include').includes(kind));
}

/** A patch is made for the real package's files, so a stand-in gets none. */
function patchAt(patches: readonly Patch[], location: string, entry: Entry): Patch | undefined {
  const { name, version, standsInFor } = wantedAt(location, entry);
  return standsInFor ? undefined : patchFor(patches, name, version);
}

function receiptFor(patches: readonly Patch[], location: string, entry: Entry): Receipt {
  const { link, resolved, version, integrity } = entry;
  if (link) return { target: resolved };
  return { version, integrity, patch: patchAt(patches, location, entry)?.hash };
}

/** What has to be unpacked. Replacing a package's folder also takes away what was nested in it. */
function stalePartOf(plan: Plan, before: Installed, patches: readonly Patch[]): Plan {
  const isStale = (location = ''): boolean => {
    const entry = plan.get(location);
    if (!entry) return false;
    return (
      !isSame(before.get(location), receiptFor(patches, location, entry)) ||
      isStale(parentOf(location))
    );
  };
  return new Map([...plan].filter(([location, { link }]) => !link && isStale(location)));
}

/** Projects list native packages that their tests never load, so one need not end the install. */
function reportNative(context: Context, code: string, problem: string, isFatal: boolean): void {
  const message = `${problem}, and ${NO_NATIVE_CODE}.`;
  if (isFatal && !context.options.isOn('force')) {
    throw new NpmError(
      code,
      `${message}\nUse a JavaScript or WebAssembly alternative, or retry with --force if your code never loads it.`,
    );
  }
  context.log('warn', message);
}

/** Such a command would only look for its native program, and end in a stack trace. */
function replaceCommands(fs: FileSystem, { folder, manifest }: Staged, problem: string): void {
  const message = `${manifest.name ?? ''}: cannot run: ${problem}, and ${NO_NATIVE_CODE}.`;
  const script = [
    '#!/usr/bin/env node',
    `console.error(${JSON.stringify(message)});`,
    `process.exitCode = ${CANNOT_RUN_EXIT_CODE};\n`,
  ].join('\n');
  for (const file of binsOf(manifest).values()) {
    makeFolder(fs, dirname(join(folder, file)));
    fs.writeFileSync(join(folder, file), script);
  }
}

function emptyModules(fs: FileSystem, root: string): void {
  for (const name of namesIn(fs, join(root, 'node_modules'))) {
    if (`node_modules/${name}` !== STAGING) remove(fs, join(root, 'node_modules', name));
  }
}

function report(
  { log }: Context,
  graph: Graph,
  arrived: ReadonlyMap<string, Staged>,
  after: Installed,
): void {
  const skipped: string[] = [];
  for (const [location, { manifest }] of arrived) {
    const entry = graph.entries.get(location) ?? {};
    const label = graph.label(location);
    const { name, version, standsInFor } = wantedAt(location, entry);
    const standIn = after.get(location)?.substitute ?? (standsInFor && `${name}@${version}`);
    if (standIn) log('notice', `${standIn} stands in for ${label}, which is native code`);
    if (entry.deprecated) log('warn', `deprecated ${label}: ${entry.deprecated}`);
    const scripts = installScriptsOf(manifest);
    if (scripts.length > 0) skipped.push(`  ${label} (${scripts.join(', ')})`);
  }
  for (const { from, name, spec, source, pin } of graph.allEdges()) {
    if (source.kind !== 'elsewhere' || pin) continue;
    const needed = `${name}@${spec}, which ${graph.label(from)} needs`;
    log(
      'warn',
      `Left out ${needed}: packages from git, a URL or a tarball cannot be installed here.`,
    );
  }
  if (skipped.length > 0) log('warn', ['Skipped the install scripts of:', ...skipped].join('\n'));
}

function compare(before: Installed, after: Installed): Outcome {
  // A link to an installed package is not one more package.
  const packagesIn = (installed: Installed): [string, Receipt][] =>
    [...installed].filter(([, { target = '' }]) => !isInstalled(target));
  const kept = packagesIn(after).filter(([location]) => before.has(location));
  return {
    added: packagesIn(after).length - kept.length,
    removed: packagesIn(before).filter(([location]) => !after.has(location)).length,
    changed: kept.filter(([location, now]) => !isSame(before.get(location), now)).length,
  };
}

const STAGING = 'node_modules/.staging';

/** Fetches packages and unpacks them beside the install, where nothing imports them yet. */
async function stageAll(
  context: Context,
  root: string,
  catalogue: Catalogue,
  plan: Plan,
): Promise<Map<string, Staged>> {
  const { fs, createFiles } = context.host;
  const total = counted(plan.size, 'package');
  const progress = createProgress(context);
  if (plan.size > 0) progress(`fetching ${total}`);

  const downloads = [...plan].map(([location, entry]) => {
    const wanted = wantedAt(location, entry);
    return { location, wanted, download: fetchTarball(catalogue, wanted) };
  });
  const all = Promise.all(downloads.map(({ download }) => download));
  const staged = new Map<string, Staged>();
  for (const { location, wanted, download } of downloads) {
    // Any failure ends the install at once, even while this download stalls.
    await Promise.race([all, download]);
    const folder = join(root, STAGING, String(staged.size));
    const files = await filesOf(`${wanted.name}@${wanted.version}`, await download);
    createFiles(files.map((file) => ({ ...file, path: `${folder}/${file.path}` })));
    staged.set(
      location,
      inspect(
        fs,
        folder,
        files.map(({ path }) => path),
      ),
    );
    progress(`unpacked ${staged.size} of ${total}`);
  }
  return staged;
}

async function fetchTarball(catalogue: Catalogue, wanted: Wanted): Promise<Bytes> {
  const { name, version, integrity, standsInFor } = wanted;
  if (integrity) return catalogue.tarball(name, version, integrity);
  const release = await (standsInFor
    ? nearestRelease(catalogue, wanted)
    : catalogue.exact(name, version));
  return catalogue.tarball(name, release.version, integrityOf(release));
}

function inspect(fs: FileSystem, folder: string, files: readonly string[]): Staged {
  const manifest = readManifest(fs, folder);
  const compiles = files.includes('binding.gyp') && manifest.gypfile !== false;
  return {
    folder,
    manifest,
    isAddon: compiles || manifest.main?.endsWith('.node') === true,
    hasWasm: files.some((file) => file.endsWith('.wasm')),
  };
}
