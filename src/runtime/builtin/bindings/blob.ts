import { concatBytes } from '../../../base/bytes';
import { statusOf, uvError } from '../errno';
import type { System } from '../process/system';
import { codedError, noop } from '../process/values';
import { bytesOf } from './codecs';
import { located, type Path } from './fs/calls';

const [END, MORE] = [0, 1];

type Part = BlobContent | ArrayBufferView | ArrayBuffer;

/** The content of a `Blob`. One that came from a file cannot be read once that file has changed. */
export class BlobContent {
  constructor(
    readonly bytes: Uint8Array,
    readonly checks: readonly (() => boolean)[] = [],
  ) {}

  slice(start: number, end: number): BlobContent {
    return new BlobContent(this.bytes.subarray(start, end), this.checks);
  }

  getReader(): object {
    let isRead = this.bytes.length === 0;
    const pull = (callback: (status: number, content?: ArrayBufferLike) => void): void => {
      if (!isRead && !this.checks.every((isUnchanged) => isUnchanged())) {
        callback(uvError('EINVAL'));
        return;
      }
      const content = isRead ? undefined : this.bytes.slice().buffer;
      isRead = true;
      callback(content ? MORE : END, content);
    };
    return { pull, setWakeup: noop };
  }
}

export function blobBinding(system: System): object {
  const objectUrls = new Map<string, unknown[]>();
  const join = (parts: Part[]): Uint8Array =>
    concatBytes(parts.map((part) => (part instanceof BlobContent ? part.bytes : bytesOf(part))));

  /** Changes when the file does. `null` if there is no file. */
  function stampOf(path: string): string | null {
    let stamp: string | null = null;
    statusOf(() => {
      const { kind, size, mtimeMs } = system.kernel.call('stat', path, true);
      if (kind === 'file') stamp = `${size} ${mtimeMs}`;
    });
    return stamp;
  }

  return {
    createBlob(parts: Part[]) {
      const checks = parts.flatMap((part) => (part instanceof BlobContent ? part.checks : []));
      return new BlobContent(join(parts), checks);
    },
    concat: (parts: ArrayBuffer[]) => join(parts).buffer,
    createBlobFromFilePath(given: Path) {
      const path = located(system, given);
      const stamp = stampOf(path);
      if (stamp === null)
        throw codedError('ERR_INVALID_ARG_VALUE', 'Unable to open file as blob', TypeError);
      const bytes = system.kernel.call('readFile', path, 0);
      return [new BlobContent(bytes, [() => stampOf(path) === stamp]), bytes.length];
    },
    storeDataObject: (id: string, ...blob: unknown[]) => void objectUrls.set(id, blob),
    getDataObject: (id: string) => objectUrls.get(id),
    revokeObjectURL: (url: string) => void objectUrls.delete(url.replace('blob:nodedata:', '')),
  };
}
