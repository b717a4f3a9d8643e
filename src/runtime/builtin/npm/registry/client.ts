// The page's end of npm's channel: the only code that talks to a registry.
import { toBase64 } from '../../../../base/bytes';
import { messageOf } from '../../../../base/errors';
import type { Bytes } from '../../../../base/hash';
import { NpmError } from '../errors';
import { openCache, type DownloadCache } from './cache';
import { download } from './download';
import { requestSchema, type RegistryReply, type RegistryRequest } from './protocol';

/** The registry that npm was configured with when the page was built. */
declare const BUILD_NPM_REGISTRY: string;

/** Long enough for a proxy to fetch a package that it has not seen yet. */
const STALL_MS = 30_000;

/** The short form of a packument, where the registry has one. */
const ACCEPT_PACKUMENT = 'application/vnd.npm.install-v1+json, application/json;q=0.8';

export interface Registry {
  /**
   * Answers a message from the sandbox, which is not trusted. It never rejects.
   *
   * @param beforeDownload Throws to keep it from the network.
   */
  request(
    message: unknown,
    signal?: AbortSignal,
    beforeDownload?: () => void,
  ): Promise<RegistryReply>;
}

export function openRegistry(address: string = BUILD_NPM_REGISTRY): Registry {
  return createRegistry(address, openCache());
}

export function createRegistry(
  address: string,
  cache: DownloadCache,
  stallMs = STALL_MS,
): Registry {
  // The cache only saves time: with storage full or blocked, an install still works.
  const recall = (key: string): Promise<Bytes | undefined> => cache.get(key).catch(() => undefined);
  const keep = (key: string, bytes: Bytes): Promise<void> =>
    cache.set(key, bytes).catch(() => undefined);

  async function answer(
    request: RegistryRequest,
    signal?: AbortSignal,
    beforeDownload?: () => void,
  ): Promise<Bytes> {
    const { url, label, key, accept } = locate(request, address);
    const isSound = async (bytes: Bytes): Promise<boolean> =>
      request.kind === 'packument' || matchesIntegrity(bytes, request.integrity);

    const cached = await recall(key);
    const mayBeStale = request.kind === 'packument' && request.source === 'fresh';
    if (cached && !mayBeStale && (await isSound(cached))) return cached;
    if (request.source === 'offline') {
      throw new NpmError('ENOTCACHED', `${label} is not in the cache. Try without --offline.`);
    }

    beforeDownload?.();
    let bytes: Bytes;
    try {
      const attempt = (): Promise<Bytes> => download({ url, label, accept, stallMs, signal });
      // Among the thousands of requests of an install, one connection may well drop.
      bytes = await attempt().catch((error: unknown) => {
        if (isOutage(error)) return attempt();
        throw error;
      });
    } catch (error) {
      if (cached && mayBeStale && isOutage(error)) return cached;
      throw error;
    }
    if (!(await isSound(bytes))) {
      throw new NpmError(
        'EINTEGRITY',
        `What the registry sent for ${label} does not match its integrity hash, so it was discarded. Try again; if it lasts, check the registry and the package's entry in the lock file.`,
      );
    }
    await keep(key, bytes);
    return bytes;
  }

  return {
    async request(message, signal, beforeDownload) {
      const request = requestSchema.safeParse(message);
      if (!request.success) {
        return { ok: false, code: 'EINVALID', message: 'That is not a package name and version.' };
      }
      try {
        return { ok: true, bytes: await answer(request.data, signal, beforeDownload) };
      } catch (error) {
        const code = error instanceof NpmError ? error.code : 'EUNKNOWN';
        return { ok: false, code, message: messageOf(error) };
      }
    },
  };
}

function isOutage(error: unknown): boolean {
  return error instanceof NpmError && error.code === 'ENETWORK';
}

interface Resource {
  readonly url: URL;
  readonly label: string;
  readonly key: string;
  readonly accept: string;
}

/** Addresses in packuments and lock files are never used: they could point anywhere. */
function locate(request: RegistryRequest, address: string): Resource {
  if (!/^https?:\/\//i.test(address) || !URL.canParse(address)) {
    throw new NpmError(
      'ECONFIG',
      'The npmRegistry setting is not an http or https URL. Correct it.',
    );
  }
  const base = address.replace(/\/*$/, '/');
  const { name } = request;
  if (request.kind === 'packument') {
    const url = new URL(name.replace('/', '%2f'), base);
    if (request.withTimes) {
      return { url, label: name, key: `${url.href} with times`, accept: 'application/json' };
    }
    return { url, label: name, key: url.href, accept: ACCEPT_PACKUMENT };
  }
  const url = new URL(`${name}/-/${name.replace(/^@.*\//, '')}-${request.version}.tgz`, base);
  return { url, label: `${name}@${request.version}`, key: request.integrity, accept: '*/*' };
}

/** Strongest first. Packages from before 2017 have only SHA-1. */
const ALGORITHMS = ['512', '384', '256', '1'];

/** Whether bytes match the strongest hash in a Subresource Integrity string. */
async function matchesIntegrity(bytes: Bytes, integrity: string): Promise<boolean> {
  const hashes = integrity.split(/\s+/);
  const bits = ALGORITHMS.find((size) => hashes.some((hash) => hash.startsWith(`sha${size}-`)));
  if (bits === undefined) return false;
  const digest = new Uint8Array(await crypto.subtle.digest(`SHA-${bits}`, bytes));
  return hashes.includes(`sha${bits}-${toBase64(digest)}`);
}
