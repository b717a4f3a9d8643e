import { concatBytes } from '../../../base/bytes';
import { noop } from '../process/functions';
import { absolute, type System } from '../process/system';
import { bytesOf } from './codecs';

const [END, MORE] = [0, 1];

/** The content of a `Blob`. Its one field is what lets it pass to another thread. */
export class BlobContent {
  constructor(readonly bytes: Uint8Array) {}

  slice(start: number, end: number): BlobContent {
    return new BlobContent(this.bytes.subarray(start, end));
  }

  getReader(): object {
    let isRead = this.bytes.length === 0;
    const pull = (callback: (status: number, content?: ArrayBufferLike) => void): void => {
      const content = isRead ? undefined : this.bytes.slice().buffer;
      isRead = true;
      callback(content ? MORE : END, content);
    };
    return { pull, setWakeup: noop };
  }
}

export function blobBinding(system: System): object {
  const objectUrls = new Map<string, unknown[]>();
  const join = (parts: (BlobContent | ArrayBufferView | ArrayBuffer)[]): Uint8Array =>
    concatBytes(parts.map((part) => (part instanceof BlobContent ? part.bytes : bytesOf(part))));
  return {
    createBlob: (parts: Parameters<typeof join>[0]) => new BlobContent(join(parts)),
    concat: (parts: ArrayBuffer[]) => join(parts).buffer,
    createBlobFromFilePath(path: string) {
      const bytes = system.kernel.call('readFile', absolute(system, path), 0);
      return { blob: new BlobContent(bytes), size: bytes.length };
    },
    storeDataObject: (id: string, ...blob: unknown[]) => void objectUrls.set(id, blob),
    getDataObject: (id: string) => objectUrls.get(id),
    revokeObjectURL: (url: string) => void objectUrls.delete(url.replace('blob:nodedata:', '')),
  };
}
