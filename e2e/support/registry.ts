import { createHash } from 'node:crypto';
import { gzipSync } from 'node:zlib';
import { packTar } from 'modern-tar';
import { listen } from './loopback';

export interface Manifest {
  name: string;
  version: string;
  [field: string]: unknown;
}

/** How the registry misbehaves when a package's tarball is asked for. */
export type Fault = 'stall' | 'corrupt' | 'redirect' | 'drop';

export type LoopbackRegistry = Awaited<ReturnType<typeof startRegistry>>;

export function integrityOf(bytes: Uint8Array) {
  return `sha512-${createHash('sha512').update(bytes).digest('base64')}`;
}

/** An npm registry on loopback, good enough for the real npm client. It starts empty. */
export async function startRegistry() {
  const packuments = new Map<string, { versions: object; 'dist-tags': object; time: object }>();
  const tarballs = new Map<string, { name: string; read: () => Uint8Array | undefined }>();
  const faults = new Map<string, Fault>();
  /** The path of each request so far. */
  const requests: string[] = [];

  const server = await listen((request, response) => {
    const [path, isMoved] = decodeURIComponent(request.url).slice(1).split('?');
    requests.push(path);
    response.setHeader('access-control-allow-origin', '*');
    if (request.method !== 'GET') return response.writeHead(405).end();
    if (packuments.has(path)) {
      response.setHeader('content-type', 'application/json');
      return response.end(JSON.stringify({ _id: path, name: path, ...packuments.get(path) }));
    }
    const bytes = tarballs.get(path)?.read();
    if (!bytes) return response.writeHead(404).end('{"error":"Not found"}');
    switch (faults.get(tarballs.get(path).name)) {
      case 'stall':
        return response.write(bytes.subarray(0, 10));
      case 'corrupt':
        return response.end(bytes.subarray(1));
      case 'redirect':
        if (isMoved) return response.end(bytes);
        return response.writeHead(302, { location: `/${path}?moved` }).end();
      case 'drop':
        return response.destroy();
      default:
        return response.end(bytes);
    }
  });
  const url = `${server.origin}/`;

  /** Lists a release, and moves `tag` to it. */
  function add(
    manifest: Manifest,
    integrity: string,
    read: () => Uint8Array | undefined,
    tag = 'latest',
  ) {
    const { name, version } = manifest;
    const path = `${name}/-/${name.split('/').at(-1)}-${version}.tgz`;
    const packument = packuments.get(name) ?? { versions: {}, 'dist-tags': {}, time: {} };
    packument.versions[version] = { ...manifest, dist: { integrity, tarball: url + path } };
    packument.time[version] = manifest.published ?? '2020-01-01T00:00:00.000Z';
    packument['dist-tags'][tag] = version;
    packuments.set(name, packument);
    tarballs.set(path, { name, read });
  }

  return {
    url,
    requests,
    faults,
    add,
    /** Packs and lists a package of the test's own. Its `index.js` exports `name@version`. */
    async publish(manifest: Manifest, files: Record<string, string> = {}, tag?: string) {
      const entries = Object.entries({
        'package.json': JSON.stringify(manifest),
        'index.js': `module.exports = '${manifest.name}@${manifest.version}';`,
        ...files,
      }).map(([path, body]) => ({
        header: { name: `package/${path}`, size: Buffer.byteLength(body), mtime: new Date(0) },
        body,
      }));
      const bytes = gzipSync(await packTar(entries));
      add(manifest, integrityOf(bytes), () => bytes, tag);
    },
    close: server.close,
  };
}
