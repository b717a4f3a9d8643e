// npm's end of the channel: the versions that a registry has, and their tarballs.
import { hexToBytes } from '@noble/hashes/utils.js';
import pLimit from 'p-limit';
import semver from 'semver';
import { z } from 'zod';
import { toBase64 } from '../../../../base/bytes';
import type { Bytes } from '../../../../base/hash';
import { NpmError } from '../errors';
import { manifestSchema } from '../manifest';
import type { RegistryChannel, RegistryRequest, Source } from './protocol';

/** As npm's own `maxsockets`: enough to hide latency without flooding a registry. */
const MAX_REQUESTS = 15;

const packumentSchema = z.object({
  'dist-tags': z.record(z.string(), z.string()).default({}),
  modified: z.string().optional(),
  time: z.record(z.string(), z.unknown()).optional(),
  // A packument can hold thousands of versions, so each is parsed only when it is considered.
  versions: z.record(z.string(), z.unknown()).default({}),
});

const releaseSchema = manifestSchema.omit({ devDependencies: true, workspaces: true }).extend({
  name: z.string(),
  version: z.string(),
  deprecated: z.string().optional().catch(undefined),
  bundledDependencies: manifestSchema.shape.bundleDependencies,
  hasInstallScript: z.boolean().optional(),
  dist: z.object({ integrity: z.string().optional(), shasum: z.hex().optional() }),
});

type Packument = z.infer<typeof packumentSchema>;

/** One published version of a package. */
export type Release = z.infer<typeof releaseSchema>;

export function integrityOf({ name, version, dist }: Release): string {
  if (dist.integrity) return dist.integrity;
  if (dist.shasum) return `sha1-${toBase64(hexToBytes(dist.shasum))}`;
  throw new NpmError(
    'EINTEGRITY',
    `The registry gives no hash to check ${name}@${version} against.`,
  );
}

/** Whether the registry lacks a package. To a page, a 404 without CORS headers is an outage. */
export function isAbsence({ code }: NpmError): boolean {
  return ['E404', 'ETARGET', 'ENETWORK', 'ENOTCACHED'].includes(code);
}

export class Catalogue {
  constructor(
    private readonly channel: RegistryChannel,
    private readonly source: Source,
    private readonly nodeVersion: string,
    /** No range or tag gets a release from after this time. */
    private readonly before = Infinity,
    private readonly packuments = new Map<string, Promise<Packument>>(),
    private readonly limit = pLimit(MAX_REQUESTS),
  ) {}

  /** The same catalogue, but that it asks the registry only for what the cache cannot answer. */
  preferringCache(): Catalogue {
    const source = this.source === 'offline' ? 'offline' : 'cached';
    return new Catalogue(
      this.channel,
      source,
      this.nodeVersion,
      this.before,
      this.packuments,
      this.limit,
    );
  }

  /** Starts to fetch what `pick` will need. A failure is left for `pick` to report. */
  prefetch(name: string): void {
    this.packument(name, this.source).catch(() => undefined);
  }

  /** The release for a range or a tag. One that `isPreferred` wins over a newer one. */
  async pick(
    name: string,
    wanted: string,
    isPreferred: (version: string) => boolean = () => false,
  ): Promise<Release> {
    return this.pickFrom(this.source, name, wanted, isPreferred);
  }

  /** A release never changes, so a cached packument that has it is as good as a new one. */
  exact(name: string, version: string): Promise<Release> {
    return this.preferringCache().pick(name, version);
  }

  /** All that the registry says of each release that fits, oldest first. */
  async describe(name: string, wanted: string): Promise<{ version: string; fields: object }[]> {
    const packument = await this.packument(name, this.source, true);
    const fitting = semver.sort([...new Set(candidates(packument, wanted))], true);
    if (fitting.length === 0)
      throw new NpmError('E404', `No version of ${name} matches ${wanted}.`);
    const { 'dist-tags': tags, time = {} } = packument;
    const versions = semver.sort(Object.keys(packument.versions), true);
    return fitting.map((version) => ({
      version,
      fields: Object.assign({ 'dist-tags': tags, time, versions }, packument.versions[version]),
    }));
  }

  tarball(name: string, version: string, integrity: string): Promise<Bytes> {
    return this.fetch({ kind: 'tarball', name, version, integrity, source: this.source });
  }

  /** Drops the requests that have not started. */
  close(): void {
    this.limit.clearQueue();
  }

  private async pickFrom(
    source: Source,
    name: string,
    wanted: string,
    isPreferred: (version: string) => boolean,
  ): Promise<Release> {
    const packument = await this.packument(name, source);
    const versions = await this.oldEnough(source, name, wanted, packument);
    const preferred = versions.filter(isPreferred);
    const release = this.best(packument, preferred.length > 0 ? preferred : versions);
    if (release) return { ...release, name };
    if (source === 'cached') return this.pickFrom('fresh', name, wanted, isPreferred);

    const { latest = 'unknown' } = packument['dist-tags'];
    const age = this.before < Infinity ? ` from before ${new Date(this.before).toISOString()}` : '';
    throw new NpmError(
      'ETARGET',
      `No version of ${name}${age} matches ${wanted}. The latest is ${latest}.`,
    );
  }

  /** The candidates, less any that are too new. A tag then means the last release up to it. */
  private async oldEnough(
    source: Source,
    name: string,
    wanted: string,
    short: Packument,
  ): Promise<string[]> {
    const versions = candidates(short, wanted);
    const mayBeNew = this.before < Infinity && !(Date.parse(short.modified ?? '') <= this.before);
    if (!mayBeNew || semver.valid(wanted)) return versions;

    const { time = {} } = short.time ? short : await this.packument(name, source, true);
    const tagged = short['dist-tags'][wanted];
    return [...versions, ...(tagged ? candidates(short, `<=${tagged}`) : [])].filter((version) => {
      const published = time[version];
      return typeof published !== 'string' || Date.parse(published) <= this.before;
    });
  }

  /** Like npm, it avoids a release that is deprecated or is for another Node, if it can. */
  private best(packument: Packument, versions: readonly string[]): Release | undefined {
    let forThisNode: Release | undefined;
    let any: Release | undefined;
    for (const version of versions) {
      const release = releaseSchema.safeParse(packument.versions[version]).data;
      any ??= release;
      if (!release || !semver.satisfies(this.nodeVersion, release.engines?.node ?? '*')) continue;
      if (!release.deprecated) return release;
      forThisNode ??= release;
    }
    return forThisNode ?? any;
  }

  private packument(name: string, source: Source, withTimes = false): Promise<Packument> {
    const key = [source, name, withTimes].join();
    const packument =
      this.packuments.get(key) ??
      this.fetch({ kind: 'packument', name, source, withTimes }).then((bytes) =>
        parsePackument(name, bytes),
      );
    this.packuments.set(key, packument);
    return packument;
  }

  private async fetch(request: RegistryRequest): Promise<Bytes> {
    const reply = await this.limit(() => this.channel(request));
    if (!reply.ok) throw new NpmError(reply.code, reply.message);
    return reply.bytes;
  }
}

/** The versions that fit, best first: `latest`, then the highest. */
function candidates({ 'dist-tags': tags, versions }: Packument, wanted: string): string[] {
  if (semver.validRange(wanted, true) === null) {
    return Object.entries(tags).flatMap(([tag, version]) => (tag === wanted ? [version] : []));
  }
  const range = new semver.Range(wanted, true);
  const fitting = Object.keys(versions).filter((version) => range.test(version));
  const latest = tags.latest !== undefined && (wanted === '*' || range.test(tags.latest));
  return [...(latest && tags.latest ? [tags.latest] : []), ...semver.rsort(fitting, true)];
}

function parsePackument(name: string, bytes: Bytes): Packument {
  try {
    return packumentSchema.parse(JSON.parse(new TextDecoder().decode(bytes)));
  } catch {
    throw new NpmError(
      'EBADREPLY',
      `The reply for ${name} is not from an npm registry. Check the npmRegistry setting.`,
    );
  }
}
