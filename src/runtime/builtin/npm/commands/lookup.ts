// `npm view` and `npm outdated`: what the registry has, with nothing installed or written.
import { basename, join } from 'pathe';
import { z } from 'zod';
import type { Command } from '../context';
import { NpmError } from '../errors';
import { parseSpec, splitArgument } from '../graph/spec';
import { installedGraph, withCatalogue } from '../install/installer';
import { requireProject, selectPackages } from '../project';
import { valuesOf, type Json } from './pkg';

/** What `npm view` shows when no field is named. */
const SUMMARY = 'name version description license deprecated homepage dependencies dist-tags';

export const view: Command = async (context, [argument, ...fields]) => {
  const { name = '', spec } = splitArgument(argument ?? requireProject(context).current.name);
  const source = parseSpec(name, spec || 'latest');
  if (source.kind !== 'registry') throw new NpmError('EUSAGE', 'Usage: npm view <name> [<field>…]');
  const releases = await withCatalogue(context, (catalogue) =>
    catalogue.describe(source.name, source.wanted),
  );

  const paths = fields.length > 0 ? fields : SUMMARY.split(' ');
  const found = releases.map(({ version, fields: all }) => {
    const json = z.json().parse(all);
    return {
      id: `${source.name}@${version}`,
      values: paths.flatMap((path) => valuesOf(json, path)),
    };
  });
  if (found.every(({ values }) => values.length === 0)) return 0;

  const isAlone = paths.length === 1 && found.every(({ values }) => values.length <= 1);
  const isOfOne = found.length === 1;
  const show = (value: Json): string =>
    typeof value === 'string' && !(isAlone && isOfOne) ? `'${value}'` : asText(value);
  const results = found.map(({ values }) =>
    isAlone ? values[0]?.[1] : Object.fromEntries(values),
  );
  const lines = context.options.isOn('json')
    ? [JSON.stringify(isOfOne ? results[0] : results, null, 2)]
    : found.flatMap(({ id, values }) =>
        values.map(
          ([path, value]) =>
            `${isOfOne ? '' : `${id} `}${isAlone ? '' : `${path} = `}${show(value)}`,
        ),
      );
  context.host.print('stdout', `${lines.join('\n')}\n`);
  return 0;
};

function asText(value: Json): string {
  return typeof value === 'string' ? value : JSON.stringify(value, null, 2);
}

export const outdated: Command = async (context, names) => {
  const { host, options } = context;
  const project = requireProject(context);
  const graph = installedGraph(context, project);
  const edges = selectPackages(context, project)
    .flatMap(({ location }) => [...graph.edgesFrom(location).values()])
    .filter(({ name }) => names.length === 0 || names.includes(name))
    .sort((a, b) => a.name.localeCompare(b.name, 'en'));

  const rows = await withCatalogue(context, async (catalogue) => {
    const looked = edges.map(async ({ from, name, source, kind }) => {
      const location = graph.find(from, name);
      const current = location === undefined ? undefined : graph.packageAt(location)?.version;
      const isLocal = location !== undefined && graph.follow(location) !== location;
      const isListed = current !== undefined || (kind === 'prod' && names.length === 0);
      if (source.kind !== 'registry' || isLocal || !isListed) return [];
      const [{ version: wanted }, { version: latest }] = await Promise.all([
        catalogue.pick(source.name, source.wanted),
        catalogue.pick(source.name, 'latest'),
      ]);
      if (current === wanted && wanted === latest) return [];
      const label = source.name === name ? name : `${name}:${source.name}@${source.wanted}`;
      const dependent = basename(join(project.root.folder, from));
      return [{ label, current, wanted, latest, dependent, location }];
    });
    return (await Promise.all(looked)).flat();
  });

  if (options.isOn('json')) {
    const entries = rows.map(({ label, location, ...row }) => [
      label,
      { ...row, location: location && join(project.root.folder, location) },
    ]);
    host.print('stdout', `${JSON.stringify(Object.fromEntries(entries), null, 2)}\n`);
  } else if (rows.length > 0) {
    const cells = rows.map(
      ({ label, current = 'MISSING', wanted, latest, location = '-', dependent }) => [
        label,
        current,
        wanted,
        latest,
        location,
        dependent,
      ],
    );
    const heads = ['Package', 'Current', 'Wanted', 'Latest', 'Location', 'Depended by'];
    host.print('stdout', table([heads, ...cells]));
  }
  return rows.length > 0 ? 1 : 0;
};

/** The three columns of versions are aligned on the right. */
function table(rows: readonly (readonly string[])[]): string {
  const pad = (cell: string, column: number): string => {
    const width = Math.max(...rows.map((row) => row[column]?.length ?? 0));
    return column >= 1 && column <= 3 ? cell.padStart(width) : cell.padEnd(width);
  };
  return rows.map((row) => `${row.map(pad).join('  ').trimEnd()}\n`).join('');
}
