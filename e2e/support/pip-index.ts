// A package index on loopback, which speaks the simple repository API well enough for the real pip.
import { createHash } from 'node:crypto';
import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { strToU8, unzipSync, zipSync } from 'fflate';
import { listen } from './loopback';

export interface Release {
  name: string;
  version: string;
  requires?: string[];
  /** By default one module, which holds its version. */
  files?: Record<string, string | Uint8Array>;
  entryPoints?: string;
  tag?: string;
  requiresPython?: string;
  isYanked?: boolean;
}

const JSON_TYPE = 'application/vnd.pypi.simple.v1+json';
const sha256 = (bytes: Uint8Array): string => createHash('sha256').update(bytes).digest('hex');
const normal = (name: string): string => name.toLowerCase().replace(/[-_.]+/g, '-');

export function wheelOf(release: Release): [filename: string, bytes: Uint8Array] {
  const { name, version, requires = [], entryPoints, tag = 'py3-none-any' } = release;
  const module = name.replaceAll('-', '_');
  const info = `${module}-${version}.dist-info`;
  const fields = requires.map((line) => `Requires-Dist: ${line}\n`).join('');
  const files = {
    ...(release.files ?? { [`${module}/__init__.py`]: `VERSION = "${version}"\n` }),
    [`${info}/METADATA`]: `Metadata-Version: 2.1\nName: ${name}\nVersion: ${version}\n${fields}`,
    [`${info}/WHEEL`]: `Wheel-Version: 1.0\nRoot-Is-Purelib: true\nTag: ${tag}\n`,
    [`${info}/RECORD`]: '',
    ...(entryPoints && { [`${info}/entry_points.txt`]: entryPoints }),
  };
  const entries = Object.entries(files).map(([path, content]): [string, Uint8Array] => [
    path,
    typeof content === 'string' ? strToU8(content) : content,
  ]);
  return [`${module}-${version}-${tag}.whl`, zipSync(Object.fromEntries(entries))];
}

interface File extends Pick<Release, 'requiresPython' | 'isYanked'> {
  readonly filename: string;
  readonly bytes: Uint8Array;
  readonly metadata: Uint8Array;
  /** `false` if it is only served, as Pyodide's distribution does it. */
  readonly isListed?: boolean;
}

/** @param format `json` also serves each wheel's metadata apart. `html` is the oldest form. */
export async function startIndex(format: 'json' | 'html' = 'json') {
  const files: File[] = [];
  /** The path of each request so far. */
  const requests: string[] = [];
  /** The files that are sent with a byte too many. */
  const corrupt = new Set<string>();

  function listingOf(name: string, own: File[]): string {
    const entries = own.map(({ filename, bytes, metadata, requiresPython, isYanked }) => ({
      filename,
      url: `../../files/${filename}`,
      hashes: { sha256: sha256(bytes) },
      'core-metadata': { sha256: sha256(metadata) },
      'requires-python': requiresPython,
      yanked: isYanked ?? false,
    }));
    if (format === 'json')
      return JSON.stringify({ meta: { 'api-version': '1.0' }, name, files: entries });
    const links = entries.map(
      ({ filename, url, hashes, yanked, 'requires-python': python = '' }) => {
        const range = python.replaceAll('>', '&gt;').replaceAll('<', '&lt;');
        return `<a href="${url}#sha256=${hashes.sha256}" data-requires-python="${range}"${yanked ? ' data-yanked' : ''}>${filename}</a><br>`;
      },
    );
    return `<!DOCTYPE html><html><body>${links.join('\n')}</body></html>`;
  }

  const server = await listen(({ url = '', headers }, response) => {
    requests.push(url);
    response.setHeader('access-control-allow-origin', '*');
    const name = /^\/simple\/([^/]+)\/$/.exec(url)?.[1];
    const own = files.filter(
      ({ filename, isListed = true }) => isListed && normal(filename.split('-')[0] ?? '') === name,
    );
    const file = files.find(
      ({ filename }) => url.replace(/\.metadata$/, '') === `/files/${filename}`,
    );
    if (name && own.length > 0) {
      const type = format === 'json' ? JSON_TYPE : 'text/html';
      response.writeHead(headers.accept?.includes(type) ? 200 : 406, { 'content-type': type });
      response.end(listingOf(name, own));
    } else if (!file) response.writeHead(404).end();
    else if (url.endsWith('.metadata')) response.end(file.metadata);
    else
      response.end(
        corrupt.has(file.filename) ? Buffer.concat([file.bytes, Buffer.of(0)]) : file.bytes,
      );
  });

  function add(filename: string, bytes: Uint8Array, more = {}): void {
    const filter = ({ name }: { name: string }): boolean =>
      /^[^/]+\.dist-info\/METADATA$/.test(name);
    const [metadata = new Uint8Array()] = Object.values(unzipSync(bytes, { filter }));
    files.push({ ...more, filename, bytes, metadata });
  }

  return {
    ...server,
    url: `${server.origin}/simple/`,
    requests,
    corrupt,
    add,
    publish(...releases: Release[]): void {
      for (const { requiresPython, isYanked, ...release } of releases)
        add(...wheelOf(release), { requiresPython, isYanked });
    },
    publishFolder(folder: string): void {
      for (const name of readdirSync(folder).filter((each) => each.endsWith('.whl')))
        add(name, readFileSync(join(folder, name)));
    },
  };
}
