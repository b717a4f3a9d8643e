// The File System Access API over a real folder, as Chromium 156 on Linux was seen to behave:
// symlinks are not found, unsafe names are left out and refused, a file is made empty and then
// replaced by a `.crswap` copy with its mode, and a `File` cannot be read once its file has changed.
import * as fs from 'node:fs';
import { basename, dirname, join } from 'node:path';
import { vi } from 'vitest';
import type { FencedDatabase } from '../store/database';

const UNSAFE = /^aux(\.|$)|\.lnk$|[:\\]|~$/i;
const CODES = {
  ENOENT: 'NotFoundError',
  ENOTDIR: 'NotFoundError',
  EISDIR: 'NotFoundError',
  ENOTEMPTY: 'InvalidModificationError',
  ENAMETOOLONG: 'InvalidStateError',
};

export const failure = (name: string) => new DOMException(name, name);

/** One tab's access to a folder. */
export class Access {
  permission = 'granted';
  /** As on macOS and Windows. */
  ignoresCase = false;
  /** Called before each operation, which fails if this throws. */
  before: (operation: string, path: string) => unknown = () => undefined;
  /** Called just before what stands at a path is replaced or removed. */
  onDestroy: (path: string) => void = () => undefined;
  readonly root: DirectoryHandle;

  constructor(readonly folder: string) {
    this.root = new DirectoryHandle(this, folder);
    vi.stubGlobal('FileSystemDirectoryHandle', DirectoryHandle);
  }

  /** A browser can store a handle. This gives this tab's in the place of any. */
  through(database: FencedDatabase): FencedDatabase {
    const get = async (key: string) => {
      const value = await database.get(key);
      return value && key.endsWith('/handle') ? this.root : value;
    };
    return { ...database, get };
  }

  async run<Result>(operation: string, path: string, work: () => Result) {
    await this.before(operation, path.slice(this.folder.length + 1));
    if (this.permission !== 'granted') throw failure('NotAllowedError');
    try {
      return work();
    } catch (error) {
      throw error.code in CODES ? failure(CODES[error.code]) : error;
    }
  }
}

function kindAt(path: string) {
  const stat = fs.lstatSync(path, { throwIfNoEntry: false });
  if (stat?.isSymbolicLink()) throw failure('NotFoundError');
  return stat && (stat.isDirectory() ? 'directory' : 'file');
}

function assertIs(kind: string, path: string) {
  if (kindAt(path) !== kind) throw failure(kindAt(path) ? 'TypeMismatchError' : 'NotFoundError');
}

class DirectoryHandle {
  readonly kind = 'directory';
  readonly name: string;
  readonly #access: Access;
  readonly #path: string;

  constructor(access: Access, path: string) {
    [this.#access, this.#path, this.name] = [access, path, basename(path)];
  }

  async queryPermission() {
    return this.#access.permission;
  }

  async isSameEntry(other: DirectoryHandle) {
    return other.#path === this.#path;
  }

  async *values() {
    const entries = await this.#access.run('list', this.#path, () => {
      assertIs('directory', this.#path);
      return fs.readdirSync(this.#path, { withFileTypes: true });
    });
    for (const entry of entries) {
      if (entry.isSymbolicLink() || UNSAFE.test(entry.name)) continue;
      const Handle = entry.isDirectory() ? DirectoryHandle : FileHandle;
      yield new Handle(this.#access, join(this.#path, entry.name));
    }
  }

  async *keys() {
    for await (const { name } of this.values()) yield name;
  }

  async *[Symbol.asyncIterator]() {
    for await (const handle of this.values()) yield [handle.name, handle];
  }

  getFileHandle(name: string, { create = false } = {}) {
    return this.#at(create ? 'create' : 'find', name, (path) => {
      if (create && !kindAt(path)) fs.writeFileSync(path, '', { mode: 0o600 });
      assertIs('file', path);
      return new FileHandle(this.#access, path);
    });
  }

  getDirectoryHandle(name: string, { create = false } = {}) {
    return this.#at(create ? 'create' : 'find', name, (path) => {
      if (create && !kindAt(path)) fs.mkdirSync(path);
      assertIs('directory', path);
      return new DirectoryHandle(this.#access, path);
    });
  }

  removeEntry(name: string, { recursive = false } = {}) {
    return this.#at('remove', name, (path) => {
      if (kindAt(path) === 'directory')
        return recursive ? fs.rmSync(path, { recursive }) : fs.rmdirSync(path);
      this.#access.onDestroy(path);
      fs.unlinkSync(path);
    });
  }

  #at<Result>(operation: string, name: string, work: (path: string) => Result) {
    return this.#access.run(operation, join(this.#path, name), () => {
      if (UNSAFE.test(name)) throw new TypeError('Name is not allowed.');
      if (kindAt(this.#path) !== 'directory') throw failure('NotFoundError');
      const names = this.#access.ignoresCase ? fs.readdirSync(this.#path) : [];
      const spelt = names.find((other) => other.toLowerCase() === name.toLowerCase()) ?? name;
      return work(join(this.#path, spelt));
    });
  }
}

class FileHandle {
  readonly kind = 'file';
  readonly name: string;

  constructor(
    private readonly access: Access,
    private readonly path: string,
  ) {
    this.name = basename(path);
  }

  getFile() {
    const { access, path } = this;
    return access.run('stat', path, () => {
      assertIs('file', path);
      const { size, mtimeMs, ctimeMs } = fs.statSync(path);
      const arrayBuffer = () =>
        access.run('read', path, () => {
          const now = fs.statSync(path);
          if (now.ctimeMs !== ctimeMs || now.size !== size) throw failure('NotReadableError');
          return new Uint8Array(fs.readFileSync(path)).buffer;
        });
      return { size, lastModified: Math.floor(mtimeMs), arrayBuffer };
    });
  }

  createWritable() {
    const { access, path } = this;
    const copy = join(dirname(path), `${this.name}.crswap`);
    return access.run('open', path, () => {
      assertIs('file', path);
      fs.writeFileSync(copy, '');
      return {
        write: (bytes: Uint8Array) =>
          access.run('write', path, () => fs.writeFileSync(copy, bytes)),
        abort: () => access.run('abort', path, () => fs.rmSync(copy, { force: true })),
        close: () =>
          access.run('close', path, () => {
            fs.chmodSync(copy, fs.statSync(path).mode);
            access.onDestroy(path);
            fs.renameSync(copy, path);
          }),
      };
    });
  }
}
