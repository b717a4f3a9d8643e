import type { Bytes } from '../../base/hash';
import { isWithin, ownerOf, parentOf, PROJECT_ROOT, segmentsOf, TEMP_ROOT } from '../../fs/paths';
import { DEFAULT_MODE } from '../../fs/tree';
import type { Files, FileStatus, Listed } from '../interpreter/protocol';
import { systemError } from '../kernel/errors';

/** The same bound as Linux. */
const MAX_SYMLINKS = 40;
const FOLDER_MODE = 0o755;
const PERMISSION_BITS = 0o777;
const ROOT_FOLDERS = ['bin', 'dev', 'project', 'tmp', 'usr'];

export type Standing =
  | { readonly kind: 'file'; readonly size: number; readonly mode: number }
  | { readonly kind: 'symlink'; readonly target: string }
  | { readonly kind: 'directory' };

export type Content =
  | { readonly kind: 'file'; readonly bytes: Bytes; readonly mode: number }
  | Exclude<Standing, { kind: 'file' }>;

/** What holds one part of the file table. Paths are absolute, and pass through no symlink. */
export interface Volume {
  at(path: string): Promise<Standing | null>;
  list(path: string): Promise<Listed[]>;
  read(path: string): Promise<Bytes>;
  put(path: string, content: Content): Promise<void>;
  append(path: string, bytes: Bytes): Promise<void>;
  /** Removes a folder with all that it holds. */
  remove(path: string): Promise<void>;
}

/** Rejects unless the shell may read or change what stands at an absolute path. */
export type AccessCheck = (path: string, access: 'read' | 'write') => Promise<void>;

/** A path with its symlinks resolved, and what stands there. The root is `''`. */
interface Place {
  readonly path: string;
  readonly standing: Standing | null;
}

interface Found extends Place {
  readonly standing: Standing;
}

/**
 * File operations across the volumes. Access is checked on resolved paths, and for all that a folder
 * holds before any of it changes.
 */
export class FileTable implements Omit<Files, 'narrow' | 'programNames'> {
  constructor(
    private readonly project: Volume,
    /** A line can move to another mount. */
    private readonly temp: () => Volume,
    private readonly check: AccessCheck,
  ) {}

  async status(written: string, last: 'follow' | 'keep'): Promise<FileStatus | null> {
    return statusOf(await this.resolve(written, last));
  }

  /** @param needsStatus Given a child's path. */
  async list(
    written: string,
    needsStatus = (path: string) => ownerOf(path) !== 'runtime',
  ): Promise<Listed[]> {
    const { path, standing } = await this.find(written, 'follow');
    if (standing.kind !== 'directory')
      throw systemError('ENOTDIR', `not a directory, '${written}'`);
    if (path === '') return ROOT_FOLDERS.map((name) => ({ name, kind: 'directory' }));
    const volume = this.volumeOf(path);
    const children: Listed[] = [];
    for (const child of await volume.list(path)) {
      const inner = `${path}/${child.name}`;
      const standing = needsStatus(inner) ? await volume.at(inner) : null;
      children.push({ ...child, status: statusOf({ path: inner, standing }) });
    }
    return children.sort((a, b) => (a.name < b.name ? -1 : 1));
  }

  async read(written: string): Promise<Bytes> {
    const { path, standing } = await this.find(written, 'follow');
    if (standing.kind !== 'file') throw isFolder(written);
    for (const name of new Set([written, path])) await this.check(name, 'read');
    return this.volumeOf(path).read(path);
  }

  async readLink(path: string): Promise<string> {
    const { standing } = await this.find(path, 'keep');
    if (standing.kind !== 'symlink') throw systemError('EINVAL', `not a symlink, '${path}'`);
    return standing.target;
  }

  async assertReadable(written: string): Promise<void> {
    const found = await this.find(written, 'follow');
    for (const { path } of await this.allIn(found)) await this.check(path, 'read');
  }

  async write(written: string, bytes: Bytes, how: 'replace' | 'append'): Promise<void> {
    const { path, standing } = await this.resolve(written, 'follow');
    if (standing && standing.kind !== 'file') throw isFolder(written);
    for (const name of new Set([written, path])) await this.check(name, 'write');
    if (how === 'replace') {
      await this.put(path, { kind: 'file', bytes, mode: standing?.mode ?? DEFAULT_MODE });
    } else if (!standing || bytes.length > 0) {
      await (await this.volumeFor(path)).append(path, bytes);
    }
  }

  async makeDirectory(written: string, recursive: boolean): Promise<void> {
    const { path, standing } = await this.resolve(written, 'follow');
    if (standing?.kind === 'directory' && recursive) return;
    if (standing) throw exists(written);
    await this.check(path, 'write');
    if (recursive) await this.makeDirectory(parentOf(path), true);
    await this.put(path, { kind: 'directory' });
  }

  async makeLink(written: string, target: string): Promise<void> {
    const { path, standing } = await this.resolve(written, 'keep');
    if (standing) throw exists(written);
    await this.check(path, 'write');
    await this.put(path, { kind: 'symlink', target });
  }

  async setMode(written: string, mode: number): Promise<void> {
    const { path, standing } = await this.find(written, 'follow');
    if (standing.kind !== 'file') return;
    await this.check(path, 'write');
    const bytes = await this.volumeOf(path).read(path);
    await this.put(path, { kind: 'file', bytes, mode: mode & PERMISSION_BITS });
  }

  async remove(written: string, recursive: boolean): Promise<void> {
    const found = await this.find(written, 'keep');
    if (found.path === PROJECT_ROOT)
      throw systemError('EACCES', "The project's root cannot be removed.");
    if (!recursive) await this.assertEmpty(found);
    for (const { path } of await this.allIn(found)) await this.check(path, 'write');
    await this.volumeOf(found.path).remove(found.path);
  }

  async move(from: string, to: string): Promise<void> {
    const [source, target] = [await this.find(from, 'keep'), await this.resolve(to, 'keep')];
    if (source.path === target.path) return;
    await this.assertEmpty(target);
    await this.transfer(source, target);
    await this.volumeOf(source.path).remove(source.path);
  }

  private async transfer(source: Found, target: Place): Promise<void> {
    if (isWithin(target.path, source.path)) {
      throw systemError('EINVAL', `cannot move '${source.path}' into itself`);
    }
    if (source.standing.kind === 'directory' && ownerOf(source.path) === 'runtime') {
      throw systemError('EACCES', 'Folders in node_modules cannot be moved. Use npm.');
    }
    const steps: [Found, Place][] = [];
    for (const found of await this.allIn(source)) {
      const place = await this.resolve(target.path + found.path.slice(source.path.length), 'keep');
      const kinds = [found.standing.kind, place.standing?.kind];
      if (place.standing && kinds.includes('directory') && kinds[0] !== kinds[1]) {
        throw exists(place.path);
      }
      // A move reads too: under a new name, a file would be past its rule.
      await this.check(found.path, 'read');
      await this.check(found.path, 'write');
      await this.check(place.path, 'write');
      steps.push([found, place]);
    }
    for (const [found, place] of steps) await this.put(place.path, await this.contentOf(found));
  }

  private async contentOf({ path, standing }: Found): Promise<Content> {
    if (standing.kind === 'directory') return { kind: 'directory' };
    if (standing.kind === 'symlink') return standing;
    return { kind: 'file', bytes: await this.volumeOf(path).read(path), mode: standing.mode };
  }

  /** `found` and all below it, each folder before its children, but for `node_modules`. */
  private async allIn(found: Found): Promise<Found[]> {
    const all = [found];
    const volume = this.volumeOf(found.path);
    const isOwned = (path: string): boolean =>
      volume === this.project && ownerOf(path) === 'runtime';
    for (const folder of all) {
      if (folder.standing.kind !== 'directory' || isOwned(folder.path)) continue;
      for (const { name } of await volume.list(folder.path)) {
        const path = `${folder.path}/${name}`;
        const standing = isOwned(path) ? null : await volume.at(path);
        if (standing) all.push({ path, standing });
      }
    }
    return all;
  }

  private async assertEmpty({ path, standing }: Place): Promise<void> {
    if (standing?.kind === 'directory' && (await this.list(path)).length > 0) {
      throw systemError('ENOTEMPTY', `directory not empty, '${path}'`);
    }
  }

  private async put(path: string, content: Content): Promise<void> {
    await (await this.volumeFor(path)).put(path, content);
  }

  /** The volume in which a path is written. Its folder must exist. */
  private async volumeFor(path: string): Promise<Volume> {
    const volume = this.volumeOf(path);
    if ((await volume.at(parentOf(path)))?.kind !== 'directory') throw missing(path);
    return volume;
  }

  private async find(written: string, last: 'follow' | 'keep'): Promise<Found> {
    const { path, standing } = await this.resolve(written, last);
    if (!standing) throw missing(written);
    return { path, standing };
  }

  private async resolve(written: string, last: 'follow' | 'keep'): Promise<Place> {
    const pending = segmentsOf(written);
    let path = '';
    let symlinks = 0;
    for (let name = pending.shift(); name !== undefined; name = pending.shift()) {
      if (name === '.') continue;
      if (name === '..' && (await this.at(path))?.kind !== 'directory') throw missing(written);
      const next = name === '..' ? parentOf(path) : `${path}/${name}`;
      const standing = await this.at(next);
      if (standing?.kind !== 'symlink' || (last === 'keep' && pending.length === 0)) {
        path = next;
      } else if (++symlinks > MAX_SYMLINKS) {
        throw systemError('ELOOP', `too many levels of symbolic links, '${written}'`);
      } else {
        if (standing.target.startsWith('/')) path = '';
        pending.unshift(...segmentsOf(standing.target));
      }
    }
    return { path, standing: await this.at(path) };
  }

  private async at(path: string): Promise<Standing | null> {
    return path === '' ? { kind: 'directory' } : ((await this.holderOf(path)?.at(path)) ?? null);
  }

  private holderOf(path: string): Volume | null {
    if (isWithin(path, PROJECT_ROOT)) return this.project;
    return isWithin(path, TEMP_ROOT) ? this.temp() : null;
  }

  private volumeOf(path: string): Volume {
    const volume = this.holderOf(path);
    if (volume) return volume;
    throw systemError(
      'EACCES',
      `${path || '/'} is outside the project. Use a path in it, or in /tmp.`,
    );
  }
}

function statusOf({ path, standing }: Place): FileStatus | null {
  if (!standing) return null;
  const { kind } = standing;
  if (kind === 'file') return { path, kind, size: standing.size, mode: standing.mode };
  const size = kind === 'symlink' ? new TextEncoder().encode(standing.target).length : 0;
  return { path, kind, size, mode: FOLDER_MODE };
}

function missing(path: string): Error {
  return systemError('ENOENT', `no such file or directory, '${path}'`);
}

function exists(path: string): Error {
  return systemError('EEXIST', `file already exists, '${path}'`);
}

function isFolder(path: string): Error {
  return systemError('EISDIR', `illegal operation on a directory, '${path}'`);
}
