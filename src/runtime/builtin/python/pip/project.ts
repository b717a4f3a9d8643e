// A project in a folder: what it asks for, and the wheel that makes it importable from where it lies.
import { clean } from '@renovatebot/pep440';
import { join } from 'pathe';
import { z } from 'zod';
import type { Bytes } from '../../../../base/hash';
import { isFolder, readText } from '../../npm/files';
import { readToml, type ToolHost } from '../host';
import { normalName, PipError } from './protocol';
import type { Wheel } from './site';

const lines = z.array(z.string()).default([]);
const texts = z.record(z.string(), z.string()).default({});
const optionalText = z.string().optional().catch(undefined);

const pyprojectSchema = z.object({
  project: z
    .object({
      name: z.string().regex(/^\w[\w.-]*$/),
      version: z.string().optional(),
      description: z.string().default(''),
      dynamic: lines,
      dependencies: lines,
      'optional-dependencies': z.record(z.string(), lines).default({}),
      scripts: texts,
      'gui-scripts': texts,
      'entry-points': z.record(z.string(), texts).default({}),
    })
    .optional(),
  'dependency-groups': z
    .record(z.string(), z.array(z.union([z.string(), z.object({ 'include-group': z.string() })])))
    .default({}),
  'build-system': z
    .object({ requires: lines, 'build-backend': optionalText, 'backend-path': lines })
    .optional(),
  tool: z.record(z.string(), z.unknown()).default({}),
});
export type Pyproject = z.infer<typeof pyprojectSchema>;

export function readPyproject(host: ToolHost, folder: string): Pyproject {
  return readToml(host, join(folder, 'pyproject.toml'), pyprojectSchema);
}

const lockSchema = z.object({
  package: z.array(z.object({ name: z.string(), version: z.string().default('') })).default([]),
});

/** By name, from `uv.lock`. */
export function lockedVersions(host: ToolHost, folder: string): Map<string, string> {
  const lock = readToml(host, join(folder, 'uv.lock'), lockSchema);
  return new Map(lock.package.map(({ name, version }) => [name, version]));
}

/** The lines of a dependency group (PEP 735), with those of the groups that it includes. */
export function groupOf(pyproject: Pyproject, name: string, within: string[] = []): string[] {
  const groups = Object.entries(pyproject['dependency-groups']);
  const entries = groups.find(([each]) => normalName(each) === normalName(name))?.[1];
  if (!entries) throw new PipError(`pyproject.toml has no dependency group "${name}".`);
  if (within.includes(name)) throw new PipError(`The dependency group "${name}" includes itself.`);
  return entries.flatMap((entry) =>
    typeof entry === 'string'
      ? entry
      : groupOf(pyproject, entry['include-group'], [...within, name]),
  );
}

/** The fields that an install depends on. If one is dynamic, only the build backend knows it. */
const DECIDING = /^(version|(optional-)?dependencies|(gui-)?scripts|entry-points)$/;
/** With these the backend's settings move packages, or write files as it builds. */
const UNUSUAL_LAYOUT =
  /"(package-dir|where|from|sources|hooks|packages":\["[^"]*\/)(?!":(\{"":|\[)?"(src|\.)")/;

export function dynamicFieldsOf({ project }: Pyproject): string[] {
  return project ? project.dynamic.filter((field) => DECIDING.test(field)) : ['name'];
}

/** Most projects say all in `pyproject.toml`, which spares the download and the run of a backend. */
export function needsBackend(pyproject: Pyproject): boolean {
  const { setuptools, hatch, poetry, pdm } = pyproject.tool;
  const layout = JSON.stringify([setuptools, hatch, poetry, pdm]);
  return dynamicFieldsOf(pyproject).length > 0 || UNUSUAL_LAYOUT.test(layout);
}

/** A wheel from the `[project]` table alone. */
export function declaredWheel(host: ToolHost, folder: string, { project }: Pyproject): Wheel {
  if (!project) throw new PipError(`${folder} has no [project] table in a pyproject.toml.`);
  const module = normalName(project.name).replaceAll('-', '_');
  const root = isFolder(host.fs, join(folder, 'src')) ? join(folder, 'src') : folder;
  const version = clean(project.version ?? versionIn(host, join(root, module))) ?? '0';

  const extras = Object.entries(project['optional-dependencies']).flatMap(([extra, list]) => [
    `Provides-Extra: ${extra}`,
    ...list.map((line) => {
      const [requirement = '', marker] = line.split(/;(.*)/s);
      const condition = marker ? `(${marker.trim()}) and ` : '';
      return `Requires-Dist: ${requirement} ; ${condition}extra == "${extra}"`;
    }),
  ]);
  const metadata = [
    'Metadata-Version: 2.1',
    `Name: ${project.name}`,
    `Version: ${version}`,
    `Summary: ${project.description.replace(/\s+/g, ' ')}`,
    ...project.dependencies.map((line) => `Requires-Dist: ${line}`),
    ...extras,
  ];
  const groups = {
    console_scripts: project.scripts,
    gui_scripts: project['gui-scripts'],
    ...project['entry-points'],
  };
  const entryPoints = Object.entries(groups).flatMap(([group, entries]) => [
    `[${group}]`,
    ...Object.entries(entries).map(([name, target]) => `${name} = ${target}`),
  ]);
  const file = (all: string[]): Bytes => new TextEncoder().encode(`${all.join('\n')}\n`);
  const info = `${module}-${version}.dist-info`;
  return {
    [`__editable__.${module}.pth`]: file([root]),
    [`${info}/METADATA`]: file(metadata),
    [`${info}/entry_points.txt`]: file(entryPoints),
  };
}

function versionIn({ fs }: ToolHost, module: string): string {
  const path = [`${module}/__init__.py`, `${module}.py`].find((each) => fs.existsSync(each));
  return /^__version__\b.*= *['"]([^'"]+)/m.exec(path ? readText(fs, path) : '')?.[1] ?? '0';
}
