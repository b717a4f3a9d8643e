import { join } from 'pathe';
import type { Command } from '../context';
import { isOptional, nameAt, type Edge, type Graph } from '../graph/graph';
import { splitArgument } from '../graph/spec';
import { installedGraph } from '../install/installer';
import { requireProject } from '../project';

interface Listed {
  readonly name: string;
  readonly version?: string;
  /** What follows the name and version, such as `deduped`. */
  readonly note: string;
  readonly problem?: string;
  readonly children: readonly Listed[];
}

/** `npm ls`: what is really on disk, against what each `package.json` asks for. */
export const ls: Command = (context, words) => {
  const { host, options, log } = context;
  const project = requireProject(context);
  const graph = installedGraph(context, project);
  const names = words.map((word) => splitArgument(word).name);
  const depth = Number(
    options.get('depth') ?? (options.isOn('all') || names.length > 0 ? Infinity : 0),
  );

  const { location, folder, name, manifest } = project.current;
  const all = [
    ...list(graph, location, depth, options.all('omit'), new Set()),
    ...extraneous(graph, location),
  ];
  const shown = names.length > 0 ? leadingTo(names, all) : all;
  const text = options.isOn('json')
    ? JSON.stringify({ version: manifest.version, name, dependencies: toJson(shown) }, null, 2)
    : [
        `${graph.label(location)} ${folder}`,
        ...(shown.length > 0 ? draw(shown) : ['└── (empty)']),
      ].join('\n');
  host.print('stdout', `${text}\n`);

  const problems = problemsIn(shown);
  if (problems.length > 0)
    log('error', ['code ELSPROBLEMS', ...problems, 'Run `npm install`.'].join('\n'));
  return problems.length > 0 || (names.length > 0 && shown.length === 0) ? 1 : 0;
};

function list(
  graph: Graph,
  from: string,
  depth: number,
  omit: readonly string[],
  seen: Set<string>,
): Listed[] {
  const edges = [...graph.edgesFrom(from).values()]
    .filter((edge) => !omit.includes(edge.kind))
    .sort((a, b) => a.name.localeCompare(b.name, 'en'));
  // A package is expanded where it is nearest to the root, so a whole level is claimed first.
  const level = edges.map((edge) => {
    const location = graph.find(from, edge.name);
    const isRepeat = location !== undefined && seen.has(location);
    if (location !== undefined) seen.add(location);
    return { edge, location, isRepeat };
  });

  return level.flatMap(({ edge, location, isRepeat }): Listed[] => {
    if (location === undefined) return isOptional(edge) ? [] : [missing(graph, edge)];
    const target = graph.follow(location);
    const isMet = graph.isMet(edge);
    const notes = [
      target !== location && `-> ./${target}`,
      isRepeat && 'deduped',
      !isMet && `invalid: "${edge.spec}"`,
    ];
    return [
      {
        name: edge.name,
        version: graph.packageAt(location)?.version,
        note: notes.filter(Boolean).join(' '),
        problem: isMet
          ? undefined
          : `invalid: ${graph.label(location)}, as ${graph.label(from)} needs ${edge.spec}`,
        children: depth > 0 && !isRepeat ? list(graph, target, depth - 1, omit, seen) : [],
      },
    ];
  });
}

function missing(graph: Graph, { name, spec, from }: Edge): Listed {
  const problem = `missing: ${name}@${spec}, required by ${graph.label(from)}`;
  return { name, note: `UNMET DEPENDENCY ${spec}`, problem, children: [] };
}

function extraneous(graph: Graph, holder: string): Listed[] {
  const needed = graph.reachable(() => true);
  return [...graph.entries]
    .filter(([at]) => !needed.has(at) && at === join(holder, 'node_modules', nameAt(at)))
    .map(([at, { version }]) => ({ name: nameAt(at), version, note: 'extraneous', children: [] }));
}

function leadingTo(names: readonly (string | undefined)[], items: readonly Listed[]): Listed[] {
  return items
    .map((item) => ({ ...item, children: leadingTo(names, item.children) }))
    .filter(({ name, children }) => names.includes(name) || children.length > 0);
}

function problemsIn(items: readonly Listed[]): string[] {
  return items.flatMap(({ problem, children }) => [
    ...(problem ? [problem] : []),
    ...problemsIn(children),
  ]);
}

function draw(items: readonly Listed[]): string[] {
  return items.flatMap(({ name, version, note, children }, index) => {
    const isLast = index === items.length - 1;
    const branch = `${isLast ? '└' : '├'}─${children.length > 0 ? '┬' : '─'}`;
    const line = [branch, version ? `${name}@${version}` : name, note].join(' ').trimEnd();
    return [line, ...draw(children).map((inner) => `${isLast ? ' ' : '│'} ${inner}`)];
  });
}

function toJson(items: readonly Listed[]): object | undefined {
  if (items.length === 0) return undefined;
  return Object.fromEntries(
    items.map(({ name, version, problem, children }) => [
      name,
      { version, problems: problem && [problem], dependencies: toJson(children) },
    ]),
  );
}
