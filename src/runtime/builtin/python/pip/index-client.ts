// The page's end of pip's channel: the only code that talks to a package index.
import { parseFragment, type DefaultTreeAdapterTypes } from 'parse5';
import { z } from 'zod';
import { messageOf } from '../../../../base/errors';
import { hashOf, type Bytes } from '../../../../base/hash';
import { NpmError } from '../../npm/errors';
import type { DownloadCache } from '../../npm/registry/cache';
import type { Registry } from '../../npm/registry/client';
import { download } from '../../npm/registry/download';
import { PYODIDE_VERSION } from '../names';
import { indexRequestSchema, normalName, type IndexRequest, type ListedFile } from './protocol';

const PUBLIC_INDEX = 'https://pypi.org/simple/';
const PUBLIC_DISTRIBUTION = `https://cdn.jsdelivr.net/pyodide/v${PYODIDE_VERSION}/full/`;
const ACCEPT_LISTING = 'application/vnd.pypi.simple.v1+json, text/html;q=0.1';
const STALL_MS = 30_000;

export interface IndexSettings {
  /** An index that speaks the simple repository API, in JSON or in HTML. */
  readonly pipIndex?: string;
  /** The folder that holds Pyodide's builds of compiled packages. */
  readonly pyodideIndex?: string;
}

interface RemoteFile extends ListedFile {
  readonly url: string;
  readonly metadataSha256?: string;
}

const hashes = z.object({ sha256: z.string().optional() });
const listingSchema = z.object({
  files: z.array(
    z.object({
      filename: z.string(),
      url: z.string(),
      hashes,
      'requires-python': z.string().nullish(),
      yanked: z.unknown().optional(),
      'core-metadata': z.union([z.boolean(), hashes]).nullish(),
    }),
  ),
});
const distributionSchema = z.object({
  packages: z.record(
    z.string(),
    z.object({ name: z.string(), file_name: z.string(), sha256: z.string() }),
  ),
});

/** @param loadDistribution Gives `pyodide-lock.json`, whose hashes therefore come with the app. */
export function createIndex(
  { pipIndex = PUBLIC_INDEX, pyodideIndex = PUBLIC_DISTRIBUTION }: IndexSettings,
  cache: DownloadCache,
  loadDistribution: () => Promise<string>,
): Registry {
  const listings = new Map<string, RemoteFile[]>();
  let distribution: z.infer<typeof distributionSchema> | undefined;
  // The cache only saves time: with storage full or blocked, an install still works.
  const recall = (key: string): Promise<Bytes | undefined> => cache.get(key).catch(() => undefined);
  const keep = (key: string, bytes: Bytes): Promise<void> =>
    cache.set(key, bytes).catch(() => undefined);

  async function compiled(name: string): Promise<RemoteFile[]> {
    distribution ??= distributionSchema.parse(JSON.parse(await loadDistribution()));
    return Object.values(distribution.packages)
      .filter((each) => normalName(each.name) === name && each.file_name.endsWith('wasm32.whl'))
      .map(({ file_name: filename, sha256 }) => {
        const { href: url } = new URL(filename, folderOf(pyodideIndex, 'pyodideIndex'));
        return { filename, url, sha256, isYanked: false, hasMetadata: false };
      });
  }

  async function cachedOf(files: readonly RemoteFile[]): Promise<RemoteFile[]> {
    const wheels = files.filter(({ filename }) => /(any|wasm32)\.whl$/.test(filename));
    const kept = await Promise.all(wheels.map(({ sha256 = '' }) => recall(`sha256:${sha256}`)));
    return wheels.filter((_, at) => kept[at]).map((file) => ({ ...file, hasMetadata: false }));
  }

  async function answer(request: IndexRequest, get: Get): Promise<Bytes> {
    const { name } = request;
    if (request.kind === 'python-listing') {
      const url = new URL(`${name}/`, folderOf(pipIndex, 'pipIndex'));
      const own = await compiled(name);
      const page = await get(url, name, ACCEPT_LISTING).then(
        (bytes) => keep(url.href, bytes).then(() => bytes),
        async (error: unknown) => {
          const code = error instanceof NpmError ? error.code : '';
          const kept = code === 'ENETWORK' ? await recall(url.href) : undefined;
          if (kept || ((code === 'E404' || request.isOffline) && own.length > 0)) return kept;
          throw error;
        },
      );
      const files = [...(page ? filesIn(new TextDecoder().decode(page), url) : []), ...own];
      listings.set(name, files);
      const listed = request.isOffline ? await cachedOf(files) : files;
      return new TextEncoder().encode(JSON.stringify(listed));
    }

    const file = listings.get(name)?.find(({ filename }) => filename === request.filename);
    if (!file) throw new Error(`The index does not list ${request.filename}.`);
    const isWheel = request.kind === 'python-wheel';
    const sha256 = isWheel ? file.sha256 : file.metadataSha256;
    const isSound = (bytes: Bytes): boolean => hashOf(bytes) === sha256;
    if (!sha256) throw new Error(`The index gives no SHA-256 for ${file.filename} to check it by.`);
    const kept = await recall(`sha256:${sha256}`);
    if (kept && isSound(kept)) return kept;

    const url = new URL(file.url);
    if (!/^https?:$/.test(url.protocol)) throw new Error(`${file.filename} has no web address.`);
    if (!isWheel) url.pathname += '.metadata';
    const bytes = await get(url, file.filename, '*/*');
    if (!isSound(bytes))
      throw new Error(
        `What ${url.host} sent for ${file.filename} does not match its hash, so it was discarded.`,
      );
    await keep(`sha256:${sha256}`, bytes);
    return bytes;
  }

  return {
    async request(message, signal, beforeDownload) {
      const get: Get = async (url, label, accept) => {
        beforeDownload?.();
        return download({ url, label, accept, signal, stallMs: STALL_MS }).catch(
          (error: unknown) => {
            throw reworded(error, label, url);
          },
        );
      };
      try {
        const request = indexRequestSchema.parse(message);
        return { ok: true, bytes: await answer(request, request.isOffline ? refuse : get) };
      } catch (error) {
        return { ok: false, code: 'EINDEX', message: messageOf(error) };
      }
    },
  };
}

type Get = (url: URL, label: string, accept: string) => Promise<Bytes>;

const refuse: Get = (_url, label) =>
  Promise.reject(new NpmError('ENETWORK', `${label} is not in the cache.`));

function folderOf(address: string, setting: string): string {
  if (/^https?:\/\//i.test(address) && URL.canParse(address)) return address.replace(/\/*$/, '/');
  throw new Error(`The ${setting} setting is not an http or https URL. Correct it.`);
}

/** The downloader speaks of npm. */
function reworded(error: unknown, label: string, { host }: URL): unknown {
  if (!(error instanceof NpmError)) return error;
  const refused = `${host} refused ${label}. This pip sends no credentials.`;
  const messages: Record<string, string> = {
    E401: refused,
    E403: refused,
    E404: `No matching distribution found for ${label}: ${host} does not have it. Check its name.`,
    ENETWORK: `Could not fetch ${label} from ${host}. Either there is no such package, or the host is unreachable or does not allow requests from web pages (CORS). Check the name, the connection and the pipIndex setting.`,
  };
  return new NpmError(error.code, messages[error.code] ?? error.message);
}

function filesIn(page: string, base: URL): RemoteFile[] {
  if (!page.trimStart().startsWith('{')) return linksIn(parseFragment(page), base);
  return listingSchema.parse(JSON.parse(page)).files.map((file) => {
    const metadata = file['core-metadata'];
    const metadataSha256 = typeof metadata === 'object' ? metadata?.sha256 : undefined;
    return {
      filename: file.filename,
      url: new URL(file.url, base).href,
      sha256: file.hashes.sha256,
      requiresPython: file['requires-python'] ?? undefined,
      isYanked: Boolean(file.yanked),
      hasMetadata: metadataSha256 !== undefined,
      metadataSha256,
    };
  });
}

function linksIn(node: DefaultTreeAdapterTypes.Node, base: URL): RemoteFile[] {
  if (!('childNodes' in node)) return [];
  if (node.nodeName !== 'a') return node.childNodes.flatMap((child) => linksIn(child, base));
  const attribute = (name: string): string | undefined =>
    node.attrs.find((each) => each.name === name)?.value;
  const sha256In = (text = ''): string | undefined => /^#?sha256=(\w+)$/.exec(text)?.[1];
  const url = new URL(attribute('href') ?? '', base);
  const metadataSha256 = sha256In(attribute('data-core-metadata'));
  const file: RemoteFile = {
    filename: decodeURIComponent(url.pathname.replace(/.*\//, '')),
    url: url.href,
    sha256: sha256In(url.hash),
    requiresPython: attribute('data-requires-python'),
    isYanked: attribute('data-yanked') !== undefined,
    hasMetadata: metadataSha256 !== undefined,
    metadataSha256,
  };
  return [file];
}
