import type { Bytes } from '../../base/hash';
import { isWithin, nameOf, ownerOf, parentOf, PROJECT_ROOT } from '../../fs/paths';
import { DEFAULT_MODE } from '../../fs/tree';
import type { Files, FileStatus, Listed, Narrowed, Sought } from '../interpreter/protocol';
import {
  borrowed,
  device,
  NO_BYTES,
  NULL_DEVICE,
  OpenFile,
  readAll,
  type Access,
  type Descriptor,
  type Descriptors,
} from './descriptors';
import { systemError } from './errors';

export interface Status extends Omit<FileStatus, 'kind'> {
  readonly kind: FileStatus['kind'] | Descriptor['kind'];
}

export interface Opening extends Access {
  /** The mode of a file that is made. Without it the file must exist. */
  readonly create?: number;
  readonly exclusive?: boolean;
  readonly truncate?: boolean;
}

export const READING: Opening = { read: true };
export const WRITING: Opening = { write: true, create: DEFAULT_MODE, truncate: true };
export const APPENDING: Opening = { write: true, create: DEFAULT_MODE, append: true };

export const COMMAND_FOLDERS = ['/usr/bin', '/bin'];
const SYSTEM_PATH = /^\/(bin|usr|dev)(\/|$)/;
const STANDARD_STREAMS = ['/dev/stdin', '/dev/stdout', '/dev/stderr'];
const randomDevice = device((max) => crypto.getRandomValues(new Uint8Array(max)));
const DEVICES = new Map([
  ['/dev/null', NULL_DEVICE],
  ['/dev/random', randomDevice],
  ['/dev/urandom', randomDevice],
  ['/dev/zero', device((max) => new Uint8Array(max))],
]);

/** What the processes of one line share. */
export interface Mounts {
  readonly files: Files;
  /** What `/usr/bin` lists. */
  readonly commandNames: readonly string[];
  readonly openFiles: Set<OpenFile>;
}

/** Brings the host up to date with the files that are being written. */
export async function saveOpenFiles({ openFiles }: Mounts): Promise<void> {
  await Promise.all([...openFiles].map((file) => file.save()));
}

/** The files as one process sees them: from its folder, and with its descriptors in `/dev`. */
export class FileSystem {
  /** Whether a listing has left something out, after `narrow`. */
  hasRuledOut = false;
  private readonly narrowed = new Map<string, Narrowed>();
  /** The names in each folder that has been listed, by the path that it was listed by. */
  private readonly listed = new Map<string, ReadonlySet<string>>();
  private readonly files: Files;
  /** A program asks about one path several times over, and each question crosses threads. */
  private readonly known = new Map<string, Promise<FileStatus | null>>();

  constructor(
    private readonly mounts: Mounts,
    private readonly cwd: string,
    private readonly descriptors: Descriptors,
  ) {
    this.files = mounts.files;
  }

  /** Keeps `..` and a final slash, whose meaning depends on what stands before them. */
  absolute(path: string): string {
    if (path === '') throw systemError('ENOENT');
    const whole = path.startsWith('/') ? path : `${this.cwd}/${path}`;
    return whole.replace(/\/(\.?\/)+/g, '/');
  }

  /** Call it when something else may have changed the files. */
  forget(): void {
    this.known.clear();
    this.listed.clear();
  }

  async find(written: string, last: 'follow' | 'keep' = 'follow'): Promise<Status | null> {
    if (written === '') return null;
    const path = this.absolute(written);
    if (SYSTEM_PATH.test(path)) return this.systemStatus(path);
    const needsFolder = /\/\.?$/.test(path);
    const status = await this.hostStatus(path, needsFolder ? 'follow' : last);
    if (status && needsFolder && status.kind !== 'directory') throw systemError('ENOTDIR');
    return status;
  }

  async status(path: string, last: 'follow' | 'keep' = 'follow'): Promise<Status> {
    const status = await this.find(path, last);
    if (!status) throw systemError('ENOENT');
    return status;
  }

  async list(written: string): Promise<Listed[]> {
    const path = this.absolute(written);
    if (SYSTEM_PATH.test(path)) return this.systemListing((await this.status(path)).path);
    const folder = await this.status(path);
    const { kept, listings } = this.narrowedAround(folder.path) ?? {};
    const all = listings?.get(folder.path) ?? (await this.files.list(path));
    this.listed.set(path.replace(/\/\.?$/, ''), new Set(all.map(({ name }) => name)));
    for (const { name, status } of all) {
      if (!status || status.kind === 'symlink') continue;
      const child = this.absolute(`${path}/${name}`);
      for (const last of ['follow', 'keep'])
        this.known.set(`${last} ${child}`, Promise.resolve(status));
    }
    const listed = all.filter(({ name }) => {
      const child = `${folder.path}/${name}`;
      return !kept || kept.has(child) || ownerOf(child.slice(PROJECT_ROOT.length + 1)) !== 'tree';
    });
    this.hasRuledOut ||= listed.length < all.length;
    return listed;
  }

  /** From now on, listings below a folder leave out what the index knows to hold none of the texts. */
  async narrow(folder: string, sought: Sought): Promise<void> {
    await saveOpenFiles(this.mounts);
    const narrowed = await this.files.narrow(folder, sought);
    if (narrowed) this.narrowed.set(folder, narrowed);
  }

  async open(written: string, how: Opening): Promise<Descriptor> {
    const path = this.absolute(written);
    const stream = this.streamAt(path);
    if (stream) return borrowed(stream);
    const status = await this.find(path);
    if (status && how.exclusive) throw systemError('EEXIST');
    if (!status && how.create === undefined) throw systemError('ENOENT');
    if (status ? status.kind === 'directory' : path.endsWith('/')) throw systemError('EISDIR');

    const isKept = status !== null && !how.truncate && (how.read === true || !how.append);
    const sent = status && this.narrowedAround(status.path)?.contents.get(status.path);
    const bytes = isKept ? (sent ?? (await this.contents(path))) : NO_BYTES;
    if (how.write || !status) {
      await this.change(this.files.write(path, NO_BYTES, how.truncate ? 'replace' : 'append'));
    }
    if (!status && how.create !== DEFAULT_MODE) await this.setMode(path, how.create ?? 0);
    const found = status ?? (await this.status(path));
    const { openFiles } = this.mounts;
    const file: OpenFile = new OpenFile(
      found.path,
      found.mode,
      bytes,
      how,
      (...saved) => this.change(this.files.write(...saved)),
      () => openFiles.delete(file),
    );
    if (how.write) openFiles.add(file);
    return file;
  }

  async read(written: string): Promise<Bytes> {
    const path = this.absolute(written);
    const stream = this.streamAt(path);
    if (stream) return readAll(stream);
    if (path.endsWith('/') || this.mounts.openFiles.size > 0) await this.status(path);
    return this.contents(path);
  }

  async write(written: string, bytes: Bytes): Promise<void> {
    const path = this.absolute(written);
    if (path.endsWith('/')) throw systemError('EISDIR');
    await (this.streamAt(path)?.write(bytes) ??
      this.change(this.files.write(path, bytes, 'replace')));
  }

  /** The device or the open descriptor that a path in `/dev` stands for. */
  streamAt(path: string): Descriptor | undefined {
    const number = /^\/dev\/fd\/(\d+)$/.exec(path)?.[1] ?? STANDARD_STREAMS.indexOf(path);
    return DEVICES.get(path) ?? this.descriptors.get(Number(number));
  }

  readLink(path: string): Promise<string> {
    return this.files.readLink(this.absolute(path));
  }

  /** Rejects if a rule keeps anything in a folder from being read. */
  assertReadable(path: string): Promise<void> {
    return this.files.assertReadable(this.absolute(path));
  }

  makeDirectory(path: string, recursive = false): Promise<void> {
    return this.change(this.files.makeDirectory(this.absolute(path), recursive));
  }

  async makeLink(path: string, target: string): Promise<void> {
    if (path.endsWith('/')) throw systemError((await this.find(path)) ? 'EEXIST' : 'ENOENT');
    await this.change(this.files.makeLink(this.absolute(path), target));
  }

  setMode(path: string, mode: number): Promise<void> {
    return this.change(this.files.setMode(this.absolute(path), mode));
  }

  async remove(path: string, recursive = false): Promise<void> {
    const gone = await this.entry(path);
    await this.change(this.files.remove(gone.path, recursive));
    for (const file of this.openWithin(gone.path)) file.path = null;
  }

  async move(from: string, to: string): Promise<void> {
    const source = await this.entry(from);
    if (to.endsWith('/') && source.kind !== 'directory') throw systemError('ENOTDIR');
    const replaced = await this.find(to, 'keep');
    if (replaced?.path === source.path) return;
    const moving = this.openWithin(source.path);
    await Promise.all(moving.map((file) => file.save()));
    await this.change(this.files.move(source.path, this.absolute(to)));
    for (const file of replaced ? this.openWithin(replaced.path) : []) file.path = null;
    for (const file of moving) {
      const rest = file.path?.slice(source.path.length) ?? '';
      file.path = (await this.status(to, 'keep')).path + rest;
    }
  }

  /** What a path names in its folder. With a final slash, a link to a folder names nothing. */
  private async entry(path: string): Promise<Status> {
    if (/(^|\/)\.\.?\/*$/.test(path)) throw systemError('EINVAL');
    const status = await this.status(path.replace(/(?<=[^/])\/+$/, ''), 'keep');
    if (path.endsWith('/') && status.kind !== 'directory') throw systemError('ENOTDIR');
    return status;
  }

  private narrowedAround(path: string): Narrowed | undefined {
    return [...this.narrowed].find(([folder]) => isWithin(path, folder))?.[1];
  }

  private async contents(path: string): Promise<Bytes> {
    return (await this.systemStatus(path))?.kind === 'file' ? NO_BYTES : this.files.read(path);
  }

  private async hostStatus(path: string, last: 'follow' | 'keep'): Promise<FileStatus | null> {
    // Packages can stand in a folder that does not list them.
    const isName = !/^(\.{0,2}|node_modules)$/.test(nameOf(path));
    if (isName && this.listed.get(parentOf(path))?.has(nameOf(path)) === false) return null;
    const key = `${last} ${path}`;
    const asked = this.known.get(key) ?? this.files.status(path, last);
    this.known.set(key, asked);
    const status = await asked;
    const unsaved = [...this.mounts.openFiles].filter(
      (file) => file.isUnsaved && file.path === status?.path,
    );
    if (unsaved.length === 0) return status;
    await this.change(Promise.all(unsaved.map((file) => file.save())));
    return this.files.status(path, last);
  }

  private openWithin(path: string): OpenFile[] {
    return [...this.mounts.openFiles].filter((file) => file.path && isWithin(file.path, path));
  }

  private async change(operation: Promise<unknown>): Promise<void> {
    await operation.finally(() => this.forget());
  }

  private async systemStatus(written: string): Promise<Status | null> {
    const path = written.replace(/\/\.?$/, '');
    const stream = this.streamAt(path);
    // A file behind a descriptor is read from where that stands, so it cannot be sought.
    if (stream) {
      return {
        path,
        kind: stream.kind === 'device' ? 'device' : 'pipe',
        size: 0,
        mode: DEFAULT_MODE,
      };
    }
    if (['/usr', '/dev', '/dev/fd', ...COMMAND_FOLDERS].includes(path)) {
      return { path, kind: 'directory', size: 0, mode: 0o755 };
    }
    const isCommand =
      COMMAND_FOLDERS.includes(parentOf(path)) &&
      (this.mounts.commandNames.includes(nameOf(path)) ||
        (await this.files.programNames()).includes(nameOf(path)));
    return isCommand ? { path, kind: 'file', size: 0, mode: 0o755 } : null;
  }

  private async systemListing(path: string): Promise<Listed[]> {
    if (path === '/usr') return [{ name: 'bin', kind: 'directory' }];
    const devices = path === '/dev' ? [...DEVICES.keys(), ...STANDARD_STREAMS].map(nameOf) : [];
    const names = COMMAND_FOLDERS.includes(path)
      ? [...new Set([...this.mounts.commandNames, ...(await this.files.programNames())])]
      : devices;
    return names.toSorted().map((name) => ({ name, kind: 'file' }));
  }
}
