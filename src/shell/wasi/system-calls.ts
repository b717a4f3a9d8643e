// WASI preview 1, and the calls that the builds of uutils add to it for modes, users and children.
import { concatBytes } from '../../base/bytes';
import type { Bytes } from '../../base/hash';
import { toBytes, toText } from '../../base/utf8';
import { CHUNK_BYTES, NULL_DEVICE, OpenFile, type Descriptor } from '../kernel/descriptors';
import { BROKEN_PIPE, codeOf, ERRORS, isExplained, reasonOf, systemError } from '../kernel/errors';
import type { Status } from '../kernel/file-system';
import type { Process, Start } from '../kernel/process';
import type { Listed } from '../interpreter/protocol';
import type { Answer, Call, Signatures } from './guest';

/** The calls that take more than numbers. */
export const SIGNATURES: Signatures = {
  chmod: 'nb',
  fd_read: 'nr',
  fd_write: 'ng',
  path_create_directory: 'nb',
  path_filestat_get: 'nnb',
  path_filestat_set_times: 'nnb',
  path_mode: 'nb',
  path_open: 'nnb',
  path_readlink: 'nb',
  path_remove_directory: 'nb',
  path_rename: 'nbnb',
  path_size: 'nb',
  path_symlink: 'bnb',
  path_unlink_file: 'nb',
  proc_spawn_v3: 'bbbbb',
};

export class Exit extends Error {
  constructor(readonly code: number) {
    super(`It exited with ${code}.`);
  }
}

interface Folder {
  readonly kind: 'directory';
  readonly path: string;
  readonly preopenedAs?: string;
  entries?: readonly Listed[];
}

export const USER = { id: 1000, name: 'user' };

const FILE_TYPES = { pipe: 0, device: 2, directory: 3, file: 4, symlink: 7 };
const MODE_TYPES = { pipe: 1, device: 2, directory: 4, file: 8, symlink: 10 };
const OPEN = { create: 1, directory: 2, exclusive: 4, truncate: 8 };
const RIGHTS = { read: 2, write: 64, all: 2 ** 30 - 1 };
const APPEND = 1;
const FOLLOW = 1;
const SPAWN_ACTIONS = { duplicate: 2, open: 3 };
/** The builds of uutils set this bit in the number of a folder that they started with. */
const PREOPEN_TAG = 2 ** 30;
/** Without the bit, the first one stands for the folder that the program runs in. */
const WORKING_FOLDER = 3;
const NOT_IMPLEMENTED = 52;

/** Little-endian fields, each of a width in bytes. */
function struct(...fields: (readonly [width: number, value: number | bigint])[]): Bytes {
  const bytes = new Uint8Array(fields.reduce((sum, [width]) => sum + width, 0));
  const view = new DataView(bytes.buffer);
  let offset = 0;
  for (const [width, value] of fields) {
    if (width === 8) view.setBigUint64(offset, BigInt(value), true);
    else view.setUint32(offset, Number(value), true);
    offset += width;
  }
  return bytes;
}

const terminated = (texts: readonly string[]): Bytes[] => texts.map((text) => toBytes(`${text}\0`));
const textsIn = (bytes: Bytes): string[] => toText(bytes).split('\0').slice(0, -1);
const sizeOf = (texts: readonly Bytes[]): number => texts.reduce((n, { length }) => n + length, 0);
const nanoseconds = (ms: number): bigint => BigInt(Math.round(ms * 1000)) * 1000n;
const modeOf = ({ kind, mode }: Status): number =>
  (MODE_TYPES[kind] << 12) | (kind === 'symlink' ? 0o777 : mode);

/** One program's calls. Each is the method of its name, and gives its result, or nothing for 0. */
export class SystemCalls {
  private readonly argv: Bytes[];
  private readonly env: Bytes[];
  private readonly table: Map<number, Descriptor | Folder>;
  private readonly opened = new Set<Descriptor | Folder>();
  private readonly inodes = new Map<string, number>();
  private readonly exitCodes = new Map<number, number>();
  /** A program prints only an error's code, and some not even that. */
  private readonly explanations = new Set<string>();
  /** The tree keeps no times, so every file has this one. */
  private readonly time = nanoseconds(Date.now());
  private creationMode = 0o666;
  private lastCalls: [current?: string, previous?: string] = [];
  private writes: [number, Uint8Array][] = [];

  constructor(
    private readonly process: Process,
    private readonly start: Start,
  ) {
    const { argv, preopens = { '/': '/' } } = start;
    const env = Object.entries({ ...process.env, PWD: process.cwd });
    this.argv = terminated(argv);
    this.env = terminated(env.map(([name, value]) => `${name}=${value}`));
    this.table = new Map([process.stdin, process.stdout, process.stderr].entries());
    for (const [name, path] of Object.entries(preopens)) {
      this.add({ kind: 'directory', path, preopenedAs: name });
    }
  }

  /** The most that an answer about its arguments or its environment can take. */
  get startBytes(): number {
    return 5 * (sizeOf(this.argv) + sizeOf(this.env));
  }

  async answer({ name, args }: Call): Promise<Answer> {
    this.process.signal.throwIfAborted();
    this.writes = [];
    this.lastCalls = [name, this.lastCalls[0]];
    const method: unknown = Reflect.get(this, name);
    if (typeof method !== 'function') return { result: NOT_IMPLEMENTED, writes: [] };
    try {
      const result: unknown = await Reflect.apply(method, this, args);
      return { result: typeof result === 'number' ? result : 0, writes: this.writes };
    } catch (error) {
      const code = codeOf(error);
      if (!code) throw error;
      if (code === 'EPIPE') throw new Exit(BROKEN_PIPE);
      if (isExplained(error)) this.explanations.add(reasonOf(error));
      return { result: ERRORS[code][0], writes: [] };
    }
  }

  /** Closes what it left open. A program that was refused something has failed. */
  async finish(exitCode: number): Promise<number> {
    for (const entry of this.opened) if (entry.kind !== 'directory') await entry.close();
    this.opened.clear();
    for (const explanation of this.explanations) await this.process.warn(explanation);
    return exitCode || Math.sign(this.explanations.size);
  }

  args_sizes_get(count: number, size: number): void {
    this.put(count, this.argv.length);
    this.put(size, sizeOf(this.argv));
  }

  args_get(pointers: number, buffer: number): void {
    this.putTexts(this.argv, pointers, buffer);
  }

  environ_sizes_get(count: number, size: number): void {
    this.put(count, this.env.length);
    this.put(size, sizeOf(this.env));
  }

  environ_get(pointers: number, buffer: number): void {
    this.putTexts(this.env, pointers, buffer);
  }

  clock_time_get(_clock: number, _precision: number, time: number): void {
    this.put(time, struct([8, nanoseconds(performance.timeOrigin + performance.now())]));
  }

  random_get(buffer: number, length: number): void {
    this.put(buffer, crypto.getRandomValues(new Uint8Array(length)));
  }

  sched_yield(): void {}

  proc_exit(code: number): never {
    throw new Exit(code);
  }

  fd_prestat_get(fd: number, result: number): void {
    this.put(result, struct([4, 0], [4, this.preopenName(fd).length]));
  }

  fd_prestat_dir_name(fd: number, buffer: number): void {
    this.put(buffer, this.preopenName(fd));
  }

  fd_fdstat_get(fd: number, result: number): void {
    // A device that can be sought is no terminal.
    const type = FILE_TYPES[this.entry(fd).kind];
    this.put(result, struct([8, type], [8, RIGHTS.all], [8, RIGHTS.all]));
  }

  async fd_filestat_get(fd: number, result: number): Promise<void> {
    this.putStatus(result, await this.statusOf(fd));
  }

  fd_filestat_set_size(fd: number, size: number): void {
    const file = this.entry(fd);
    if (!(file instanceof OpenFile)) throw systemError('EINVAL');
    file.resize(size);
  }

  async fd_read(fd: number, buffer: number, room: number, count: number): Promise<void> {
    const bytes = await this.process.wait(this.stream(fd).read(Math.min(room, CHUNK_BYTES)));
    this.put(buffer, bytes);
    this.put(count, bytes.length);
  }

  async fd_write(fd: number, bytes: Bytes, count: number): Promise<void> {
    await this.process.print(bytes, this.stream(fd));
    this.put(count, bytes.length);
  }

  fd_seek(fd: number, offset: number, whence: number, result: number): void {
    const file = this.entry(fd);
    if (!(file instanceof OpenFile)) throw systemError('ESPIPE');
    const position = offset + ([0, file.position, file.size][whence] ?? 0);
    if (position < 0) throw systemError('EINVAL');
    file.position = position;
    this.put(result, struct([8, position]));
  }

  fd_tell(fd: number, result: number): void {
    this.fd_seek(fd, 0, 1, result);
  }

  fd_sync(): void {}

  async fd_close(fd: number): Promise<void> {
    const entry = this.entry(fd);
    this.table.delete(fd);
    if ([...this.table.values()].includes(entry) || !this.opened.delete(entry)) return;
    if (entry.kind !== 'directory') await entry.close();
  }

  async fd_readdir(
    fd: number,
    buffer: number,
    room: number,
    first: number,
    used: number,
  ): Promise<void> {
    const folder = this.folder(fd);
    if (first === 0 || !folder.entries) folder.entries = await this.process.fs.list(folder.path);
    const records: Bytes[] = [];
    let length = 0;
    for (const [index, { name, kind }] of folder.entries.slice(first).entries()) {
      if (length >= room) break;
      const text = toBytes(name);
      const inode = this.inodeOf(`${folder.path}/${name}`);
      const head = struct(
        [8, first + index + 1],
        [8, inode],
        [4, text.length],
        [4, FILE_TYPES[kind]],
      );
      records.push(head, text);
      length += head.length + text.length;
    }
    this.put(buffer, concatBytes(records).subarray(0, room));
    this.put(used, Math.min(length, room));
  }

  async path_open(
    fd: number,
    lookup: number,
    name: Bytes,
    flags: number,
    rights: number,
    _inherited: number,
    fdFlags: number,
    result: number,
  ): Promise<void> {
    const { fs } = this.process;
    const path = this.pathOf(fd, name);
    const mode = this.creationMode & ~(this.start.umask ?? 0o022);
    this.creationMode = 0o666;
    const write = (rights & RIGHTS.write) !== 0;
    const status = await fs.find(path, lookup & FOLLOW ? 'follow' : 'keep');
    if (status?.kind === 'symlink') throw systemError(flags & OPEN.exclusive ? 'EEXIST' : 'ELOOP');
    if (status?.kind === 'directory' && (flags & OPEN.directory || !write)) {
      this.put(result, this.add({ kind: 'directory', path: status.path || '/' }));
      return;
    }
    if (flags & OPEN.directory) throw systemError(status ? 'ENOTDIR' : 'ENOENT');
    const descriptor = await fs.open(path, {
      read: (rights & RIGHTS.read) !== 0,
      write,
      append: (fdFlags & APPEND) !== 0,
      create: flags & OPEN.create ? mode : undefined,
      exclusive: (flags & OPEN.exclusive) !== 0,
      truncate: (flags & OPEN.truncate) !== 0,
    });
    this.put(result, this.add(descriptor));
  }

  async path_filestat_get(fd: number, lookup: number, name: Bytes, result: number): Promise<void> {
    this.putStatus(result, await this.statusAt(this.pathOf(fd, name), lookup));
  }

  async path_filestat_set_times(fd: number, lookup: number, name: Bytes): Promise<void> {
    await this.statusAt(this.pathOf(fd, name), lookup);
  }

  path_create_directory(fd: number, name: Bytes): Promise<void> {
    return this.process.fs.makeDirectory(this.pathOf(fd, name));
  }

  async path_readlink(
    fd: number,
    name: Bytes,
    buffer: number,
    room: number,
    used: number,
  ): Promise<void> {
    const path = this.pathOf(fd, name);
    if ((await this.statusAt(path, 0)).kind !== 'symlink') throw systemError('EINVAL');
    const target = toBytes(await this.process.fs.readLink(path)).subarray(0, room);
    this.put(buffer, target);
    this.put(used, target.length);
  }

  async path_remove_directory(fd: number, name: Bytes): Promise<void> {
    const path = this.pathOf(fd, name);
    if ((await this.statusAt(path, 0)).kind !== 'directory') throw systemError('ENOTDIR');
    await this.process.fs.remove(path);
  }

  async path_unlink_file(fd: number, name: Bytes): Promise<void> {
    const path = this.pathOf(fd, name);
    if ((await this.statusAt(path, 0)).kind === 'directory') throw systemError('EISDIR');
    await this.process.fs.remove(path);
  }

  path_rename(fd: number, from: Bytes, toFd: number, to: Bytes): Promise<void> {
    return this.process.fs.move(this.pathOf(fd, from), this.pathOf(toFd, to));
  }

  path_symlink(target: Bytes, fd: number, name: Bytes): Promise<void> {
    return this.process.fs.makeLink(this.pathOf(fd, name), toText(target));
  }

  path_link(): never {
    throw systemError('ENOTSUP', 'A project holds no hard links. Use ln -s or cp.');
  }

  // The calls that the builds add.

  set_open_mode(mode: number): void {
    this.creationMode = mode & 0o777;
  }

  path_mode(fd: number, name: Bytes, lookup: number): Promise<number> {
    return this.statusAt(this.writtenPathOf(fd, name), lookup).then(modeOf, () => 0);
  }

  async path_size(fd: number, name: Bytes, lookup: number): Promise<number> {
    const status = await this.statusAt(this.writtenPathOf(fd, name), lookup).catch(() => null);
    return status?.size ?? -1;
  }

  path_rdev(): void {}

  fd_mode(fd: number): Promise<number> {
    return this.statusOf(fd).then(modeOf, () => 0);
  }

  async fd_size(fd: number): Promise<number> {
    return (await this.statusOf(fd).catch(() => null))?.size ?? -1;
  }

  ftruncate(fd: number, size: number): void {
    this.fd_filestat_set_size(fd, size);
  }

  async chmod(fd: number, name: Bytes, mode: number): Promise<void> {
    const path = this.writtenPathOf(fd, name);
    // `cp` gives a link that it has copied the mode of a link, which must not reach its target.
    const isLink =
      this.start.argv[0] !== 'chmod' && (await this.statusAt(path, 0)).kind === 'symlink';
    if (!isLink) await this.process.fs.setMode(path, mode);
  }

  isatty(_fd: number, result: number): void {
    this.put(result, 0);
  }

  getuid(result: number): void {
    this.put(result, USER.id);
  }

  getpwuid(_id: number, buffer: number, _room: number, used: number): void {
    const record = toBytes(`${USER.name}:x:${USER.id}:${USER.id}::/project:/bin/bash`);
    this.put(buffer, record);
    this.put(used, record.length);
  }

  getgrgid(_id: number, buffer: number, _room: number, used: number): void {
    const record = toBytes(`${USER.name}:x:${USER.id}:`);
    this.put(buffer, record);
    this.put(used, record.length);
  }

  fd_dup(fd: number, result: number): void {
    this.put(result, this.place(this.entry(fd)));
  }

  fd_setfd(): void {}

  proc_signal_mask_v2(): void {}

  /** The child runs to its end here: `find` and `xargs` do nothing but wait for it. */
  async proc_spawn_v3(
    _program: Bytes,
    argv: Bytes,
    env: Bytes,
    actions: Bytes,
    cwd: Bytes,
    ...rest: number[]
  ): Promise<void> {
    const descriptors = new Map(this.process.descriptors);
    const view = new DataView(actions.buffer);
    for (let at = 0; at < actions.length; at += 24 + view.getUint32(at + 20, true)) {
      const field = (index: number): number => view.getUint32(at + index * 4, true);
      if (field(0) === SPAWN_ACTIONS.open) descriptors.set(field(1), NULL_DEVICE);
      if (field(0) === SPAWN_ACTIONS.duplicate) descriptors.set(field(1), this.stream(field(2)));
    }
    const exitCode = await this.process.spawn(textsIn(argv), {
      cwd: (await this.process.fs.status(toText(cwd))).path || '/',
      env: Object.fromEntries(textsIn(env).map(splitAssignment)),
      descriptors,
    });
    const pid = this.exitCodes.size + 2;
    this.exitCodes.set(pid, exitCode);
    this.put(rest.at(-1) ?? 0, pid);
  }

  proc_waitpid_v2(
    pid: number,
    _options: number,
    code: number,
    signal: number,
    waited: number,
  ): void {
    this.put(code, this.exitCodes.get(pid) ?? 0);
    this.put(signal, 0);
    this.put(waited, pid);
  }

  private put(address: number, value: number | Uint8Array): void {
    this.writes.push([address, typeof value === 'number' ? struct([4, value]) : value]);
  }

  private putTexts(texts: readonly Bytes[], pointers: number, buffer: number): void {
    let next = buffer;
    const addresses = Uint32Array.from(texts, ({ length }) => (next += length) - length);
    this.put(pointers, new Uint8Array(addresses.buffer));
    this.put(buffer, concatBytes(texts));
  }

  private putStatus(address: number, { path, kind, size }: Status): void {
    const { time } = this;
    const fields = [1, this.inodeOf(path), FILE_TYPES[kind], 1, size, time, time, time];
    this.put(address, struct(...fields.map((value) => [8, value] as const)));
  }

  private inodeOf(path: string): number {
    const inode = this.inodes.get(path) ?? this.inodes.size + 1;
    this.inodes.set(path, inode);
    return inode;
  }

  private add(entry: Descriptor | Folder): number {
    this.opened.add(entry);
    return this.place(entry);
  }

  private place(entry: Descriptor | Folder): number {
    let fd = 3;
    while (this.table.has(fd)) fd++;
    this.table.set(fd, entry);
    return fd;
  }

  private entry(fd: number): Descriptor | Folder {
    const entry = this.table.get(fd & ~PREOPEN_TAG);
    if (!entry) throw systemError('EBADF');
    return entry;
  }

  private stream(fd: number): Descriptor {
    const entry = this.entry(fd);
    if (entry.kind === 'directory') throw systemError('EISDIR');
    return entry;
  }

  private folder(fd: number): Folder {
    const entry = this.entry(fd);
    if (entry.kind !== 'directory') throw systemError('ENOTDIR');
    return entry;
  }

  private preopenName(fd: number): Bytes {
    const entry = this.entry(fd);
    if (entry.kind !== 'directory' || !entry.preopenedAs) throw systemError('EBADF');
    return toBytes(entry.preopenedAs);
  }

  private pathOf(fd: number, name: Bytes): string {
    const path = toText(name);
    return path.startsWith('/') ? path : `${this.folder(fd).path}/${path}`;
  }

  private writtenPathOf(fd: number, name: Bytes): string {
    // A `stat` of the C library ends with `path_size`. Rust's library then asks for the mode once
    // more, by the path as it was written but with the number of the root.
    const isRepeat = this.lastCalls[1] === 'path_size' && fd === (WORKING_FOLDER | PREOPEN_TAG);
    const isWritten = fd === WORKING_FOLDER || (isRepeat && this.lastCalls[0] === 'path_mode');
    return isWritten ? toText(name) : this.pathOf(fd, name);
  }

  private async statusAt(path: string, lookup: number): Promise<Status> {
    const status = await this.process.fs.status(path, lookup & FOLLOW ? 'follow' : 'keep');
    const isStream = status.kind === 'pipe' || status.kind === 'device';
    return isStream && this.start.seesStreamsAsFiles ? { ...status, kind: 'file' } : status;
  }

  private async statusOf(fd: number): Promise<Status> {
    const entry = this.entry(fd);
    if (entry.kind === 'directory') return this.process.fs.status(entry.path);
    const path = `/dev/fd/${fd}`;
    if (entry instanceof OpenFile) {
      return { path: entry.path ?? path, kind: 'file', size: entry.size, mode: entry.mode };
    }
    return { path, kind: entry.kind === 'device' ? 'device' : 'pipe', size: 0, mode: 0o600 };
  }
}

export function splitAssignment(text: string): [name: string, value: string] {
  const at = text.indexOf('=');
  return [text.slice(0, at), text.slice(at + 1)];
}
