import type { Bytes } from '../../base/hash';
import { isWithin, nameOf, parentOf } from '../../fs/paths';
import { DEFAULT_MODE } from '../../fs/tree';
import type { Listed } from '../interpreter/protocol';
import { failure, type Content, type Standing, type Volume } from './volume';

export const TEMP_ROOT = '/tmp';

/** All of it is in the tab's memory. */
const MAX_TEMP_BYTES = 256 * 2 ** 20;

/** `/tmp`: shared by a project's lines, and never saved. */
export class TempVolume implements Volume {
  private readonly contents = new Map<string, Content>([[TEMP_ROOT, { kind: 'directory' }]]);
  private bytes = 0;

  bytesAt(path: string): Bytes | null {
    const content = this.contents.get(path);
    return content?.kind === 'file' ? content.bytes : null;
  }

  /** Writes a file of the sandbox's own, with its folder, however full the volume is. */
  keep(path: string, bytes: Bytes): void {
    this.set(parentOf(path), { kind: 'directory' });
    this.set(path, { kind: 'file', bytes, mode: DEFAULT_MODE });
  }

  at(path: string): Promise<Standing | null> {
    const content = this.contents.get(path) ?? null;
    return Promise.resolve(
      content?.kind === 'file'
        ? { kind: 'file', size: sizeOf(content), mode: content.mode }
        : content,
    );
  }

  list(folder: string): Promise<Listed[]> {
    const children = [...this.contents].filter(([path]) => parentOf(path) === folder);
    return Promise.resolve(children.map(([path, { kind }]) => ({ name: nameOf(path), kind })));
  }

  read(path: string): Promise<Bytes> {
    return Promise.resolve(this.bytesAt(path) ?? new Uint8Array());
  }

  put(path: string, content: Content): Promise<void> {
    if (this.bytes - sizeOf(this.contents.get(path)) + sizeOf(content) > MAX_TEMP_BYTES) {
      return Promise.reject(failure('ENOSPC', '/tmp is full. Remove files from it.'));
    }
    this.set(path, content);
    return Promise.resolve();
  }

  remove(folder: string): Promise<void> {
    for (const [path, content] of this.contents) {
      if (path === TEMP_ROOT || !isWithin(path, folder)) continue;
      this.bytes -= sizeOf(content);
      this.contents.delete(path);
    }
    return Promise.resolve();
  }

  private set(path: string, content: Content): void {
    this.bytes += sizeOf(content) - sizeOf(this.contents.get(path));
    this.contents.set(path, content);
  }
}

function sizeOf(content: Content | undefined): number {
  return content?.kind === 'file' ? content.bytes.length : 0;
}
