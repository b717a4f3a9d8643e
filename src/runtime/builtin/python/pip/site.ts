// The installed packages, and the wheels that become them.
import { unzipSync } from 'fflate';
import { dirname, join, relative } from 'pathe';
import type { Bytes } from '../../../../base/hash';
import type { NewFile } from '../../abi';
import { isFolder, namesIn, readText, remove } from '../../npm/files';
import type { ToolHost } from '../host';
import { PYTHON_PATH, SITE_PACKAGES } from '../names';
import { normalName, PipError } from './protocol';

const SCRIPTS = '/usr/bin';
/** Where each folder of a wheel's `.data` goes. Its headers are of no use without a compiler. */
const DATA_FOLDERS: Readonly<Record<string, string>> = {
  purelib: SITE_PACKAGES,
  platlib: SITE_PACKAGES,
  scripts: SCRIPTS,
  data: '/usr',
};
/** Far above any wheel that a tab could run, and a bound on what a zip bomb can take. */
const MAX_UNPACKED_BYTES = 2 ** 30;

/** The files of a wheel, by their paths in it. */
export type Wheel = Readonly<Record<string, Bytes>>;

export interface Metadata {
  readonly name: string;
  /** As its authors spell it. */
  readonly title: string;
  readonly version: string;
  readonly summary: string;
  readonly requires: readonly string[];
}

export interface Installed extends Metadata {
  readonly infoFolder: string;
  /** The project's folder, if it is installed from there. */
  readonly source?: string;
}

const encode = (text: string): Bytes => new TextEncoder().encode(text);
const decode = (bytes?: Bytes): string => new TextDecoder().decode(bytes);

export function parseMetadata(text: string): Metadata {
  const [head = ''] = text.split(/\r?\n\r?\n/, 1);
  const all = (field: string): string[] =>
    [...head.matchAll(new RegExp(`^${field}: *(.*)`, 'gim'))].map(([, value = '']) => value.trim());
  const [[title = ''], [version = ''], [summary = '']] = [
    all('Name'),
    all('Version'),
    all('Summary'),
  ];
  return { name: normalName(title), title, version, summary, requires: all('Requires-Dist') };
}

export function openWheel(filename: string, bytes: Uint8Array): Wheel {
  let size = 0;
  const filter = ({ name, originalSize }: { name: string; originalSize: number }): boolean => {
    if (/^\/|(^|\/)\.\.(\/|$)/.test(name)) throw new Error(`${name} lies outside it`);
    if ((size += originalSize) > MAX_UNPACKED_BYTES) throw new Error('it is too large');
    return !name.endsWith('/');
  };
  try {
    const wheel = unzipSync(bytes, { filter });
    infoFolderOf(wheel);
    return wheel;
  } catch (error) {
    throw new PipError(`${filename} is not a valid wheel. ${String(error)}`);
  }
}

export function infoFolderOf(wheel: Wheel): string {
  const path = Object.keys(wheel).find((each) => /^[^/]+\.dist-info\/METADATA$/.test(each));
  if (!path) throw new Error('it has no METADATA');
  return dirname(path);
}

export function metadataOf(wheel: Wheel): Metadata {
  return parseMetadata(decode(wheel[`${infoFolderOf(wheel)}/METADATA`]));
}

export function installedPackages({ fs }: ToolHost): Installed[] {
  const folders = namesIn(fs, SITE_PACKAGES).map((name) => join(SITE_PACKAGES, name));
  return folders
    .filter((folder) => folder.endsWith('.dist-info') && fs.existsSync(`${folder}/METADATA`))
    .map((infoFolder) => {
      const origin = `${infoFolder}/direct_url.json`;
      const source = /"file:\/\/([^"]*)"/.exec(fs.existsSync(origin) ? readText(fs, origin) : '');
      const metadata = parseMetadata(readText(fs, `${infoFolder}/METADATA`));
      return { ...metadata, infoFolder, source: source?.[1] };
    })
    .sort((a, b) => a.name.localeCompare(b.name, 'en'));
}

export function uninstall({ fs }: ToolHost, { infoFolder }: Installed): void {
  const record = fs.existsSync(`${infoFolder}/RECORD`) ? readText(fs, `${infoFolder}/RECORD`) : '';
  const paths = [...record.matchAll(/^"((?:[^"]|"")+)",,$/gm)].map(([, path = '']) =>
    join(SITE_PACKAGES, path.replaceAll('""', '"')),
  );
  for (const path of paths) if (path.startsWith('/usr/')) remove(fs, path);
  remove(fs, infoFolder);
  // What is left of a package's folder would be imported as a namespace package.
  for (let folder of [...new Set(paths.map(dirname))].sort().reverse()) {
    for (; folder.startsWith(`${SITE_PACKAGES}/`); folder = dirname(folder)) {
      if (namesIn(fs, folder).some((name) => name !== '__pycache__')) break;
      remove(fs, folder);
    }
  }
}

export function install(host: ToolHost, wheel: Wheel): void {
  const info = infoFolderOf(wheel);
  const unpacked = Object.entries(wheel).flatMap(([path, bytes]): NewFile[] => {
    const [, kind, rest = ''] = /^[^/]+\.data\/([^/]+)\/(.+)/.exec(path) ?? [];
    if (!kind) return [{ path: join(SITE_PACKAGES, path), bytes, mode: 0o644 }];
    const folder = Object.hasOwn(DATA_FOLDERS, kind) ? DATA_FOLDERS[kind] : undefined;
    if (folder !== SCRIPTS) return folder ? [{ path: join(folder, rest), bytes, mode: 0o644 }] : [];
    return [script(rest, decode(bytes).replace(/^#!pythonw?/, `#!${PYTHON_PATH}`))];
  });
  // A package replaces neither one of the runtime's programs nor the standard library.
  const files = [...unpacked, ...scriptsOf(decode(wheel[`${info}/entry_points.txt`]))].filter(
    ({ path }) =>
      path.startsWith(`${SITE_PACKAGES}/`) ? !isFolder(host.fs, path) : !host.fs.existsSync(path),
  );
  const record = files.map(
    ({ path }) => `"${relative(SITE_PACKAGES, path).replaceAll('"', '""')}",,\n`,
  );
  host.createFiles([
    ...files,
    { path: join(SITE_PACKAGES, info, 'INSTALLER'), bytes: encode('pip\n'), mode: 0o644 },
    { path: join(SITE_PACKAGES, info, 'RECORD'), bytes: encode(record.join('')), mode: 0o644 },
  ]);
}

function script(name: string, text: string): NewFile {
  return { path: join(SCRIPTS, name), bytes: encode(text), mode: 0o755 };
}

function scriptsOf(entryPoints: string): NewFile[] {
  const sections = entryPoints
    .split(/^(?=\[)/m)
    .filter((it) => /^\[(console|gui)_scripts]/.test(it));
  const entries = sections.join('\n').matchAll(/^(\w[\w.-]*) *= *([\w.]+) *: *(\w+)([\w.]*)/gm);
  return [...entries].map(([, name = '', module = '', first = '', rest = '']) =>
    script(
      name,
      `#!${PYTHON_PATH}\nimport sys\nfrom ${module} import ${first}\nif __name__ == "__main__":\n    sys.exit(${first}${rest}())\n`,
    ),
  );
}
