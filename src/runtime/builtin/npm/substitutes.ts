// Says when a command can use a package that is installed at another version than the project's.
// What passes on TypeScript 6, or on an older WebAssembly build, may fail on the real one.
import { basename, join } from 'pathe';
import { z } from 'zod';
import { NOT_CHECKED } from '../../notices';
import { hasLockFile } from './clients/manager';
import type { Context } from './context';
import { isFolder, namesIn, readJson, readText } from './files';
import { isInstalled, isPeer, nameAt, type Edge, type Graph } from './graph/graph';
import { fits, splitArgument } from './graph/spec';
import type { FileSystem } from './host';
import { installedGraph } from './install/installer';
import { readInstalled } from './install/modules-folder';
import { binsOf, manifestPath } from './manifest';
import type { Project } from './project';

const SOURCE_FILE = /\.([cm]?[jt]sx?|vue|svelte)$/;

/** `.mocharc.yml` or `vite.config.ts`, with the name of the tool that reads it. */
const CONFIG_FILE = /^\.(\w+?)rc\b|^([\w-]+)\.config\./;

interface Substitute {
  readonly location: string;
  /** The version that the project should have there. */
  readonly version: string;
  /** The `name@version` that it has. */
  readonly substitute: string;
}

/** Prints a line for each substitute that a shell line, run in the package at `from`, can reach. */
export function noteSubstitutes(
  context: Context,
  project: Project,
  from: string,
  line: string,
): void {
  const { fs } = context.host;
  const root = project.root.folder;
  const substitutes = substitutesIn(fs, root);
  if (substitutes.length === 0) return;

  const graph = installedGraph(context, project);
  const reached = reachOf(fs, graph, from, line);
  const isLocked = hasLockFile(fs, root);
  const matters = ({ location, substitute }: Substitute): boolean =>
    reached.has(location) && (isLocked || !suitsAll(graph, location, substitute));
  print(context, substitutes.filter(matters));
}

/** Prints a line for each substitute in a folder that holds nothing but a tool about to run. */
export function noteAllSubstitutes(context: Context, root: string): void {
  print(context, substitutesIn(context.host.fs, root));
}

function substitutesIn(fs: FileSystem, root: string): Substitute[] {
  return [...readInstalled(fs, root)].flatMap(([location, { substitute, version = '' }]) =>
    substitute ? [{ location, substitute, version }] : [],
  );
}

function print({ host }: Context, substitutes: readonly Substitute[]): void {
  const notes = substitutes.map(
    ({ location, substitute, version }) =>
      `${NOT_CHECKED} ${nameAt(location)}@${version}, which is native code: ${substitute} is used in its place\n`,
  );
  for (const note of new Set(notes)) host.print('stderr', note);
}

/** Without a lock file, a project asks for no more than a version in every range. */
function suitsAll(graph: Graph, location: string, substitute: string): boolean {
  const version = splitArgument(substitute).spec;
  return graph
    .edgesOn(nameAt(location), '')
    .filter((edge) => graph.target(edge) === location)
    .every(({ source }) => source.kind === 'registry' && fits(version, source.wanted));
}

/**
 * The packages that a line can load: the tools that it names, their plugins, what their settings
 * and the project's code name, and all that those depend on. It errs towards too many.
 */
function reachOf(fs: FileSystem, graph: Graph, from: string, line: string): Set<string> {
  const namedIn = (text: string, before: string, among: Iterable<string>): string[] => {
    const words = wordsIn(text, before);
    return [...among].filter((location) => {
      const name = nameAt(location);
      const commands = binsOf({ name, bin: graph.packageAt(location)?.bin }).keys();
      return [name, ...commands].some((word) => words.has(word));
    });
  };
  const installed = [...graph.entries.keys()].filter(isInstalled);
  const visible = installed.filter((location) => graph.find(from, nameAt(location)) === location);
  const tools = namedIn(line, '', visible);
  if (tools.length === 0 && !wordsIn(line, '').has('node')) return new Set();

  const direct = graph
    .allEdges()
    .flatMap((edge) => (isInstalled(edge.from) ? [] : (graph.target(edge) ?? [])))
    .filter(isInstalled);
  const isForTool = (edge: Edge): boolean =>
    isPeer(edge) && tools.includes(graph.target(edge) ?? '');
  const plugins = direct.filter((location) =>
    [...graph.edgesFrom(location).values()].some(isForTool),
  );
  const started = closureOf(graph, [...tools, ...plugins]);
  const names = new Set([...started].map(nameAt));

  const named = filesIn(fs, graph.project.root.folder).flatMap((path) => {
    const [isConfig, dotted, plain] = CONFIG_FILE.exec(basename(path)) ?? [];
    const isRead = isConfig ? names.has(dotted ?? plain ?? '') : SOURCE_FILE.test(path);
    return isRead ? namedIn(readText(fs, path), isConfig ? '' : '[\'"`]', direct) : [];
  });
  const manifest = manifestPath(join(graph.project.root.folder, from));
  const fields = readJson(fs, manifest, z.record(z.string(), z.unknown()));
  const settings = JSON.stringify(tools.map((location) => fields[nameAt(location)]));
  return closureOf(graph, [...started, ...named, ...namedIn(settings, '', direct)]);
}

/** The names of the packages and commands that a text may mean, where `before` precedes them. */
function wordsIn(text: string, before: string): Set<string> {
  const pattern = new RegExp(String.raw`${before}((?:@[\w.-]+/)?\w[\w.-]*)`, 'g');
  return new Set(Array.from(text.matchAll(pattern), ([, word = '']) => word));
}

function closureOf(graph: Graph, locations: readonly string[]): Set<string> {
  const reached = new Set(locations);
  for (const location of reached) {
    for (const edge of graph.edgesFrom(graph.follow(location)).values()) {
      const target = edge.kind === 'dev' ? undefined : graph.target(edge);
      if (target !== undefined) reached.add(target);
    }
  }
  return reached;
}

function filesIn(fs: FileSystem, folder: string): string[] {
  return namesIn(fs, folder).flatMap((name) => {
    const path = join(folder, name);
    if (!isFolder(fs, path)) return fs.existsSync(path) ? [path] : [];
    return name === 'node_modules' || name.startsWith('.') ? [] : filesIn(fs, path);
  });
}
