// `v8.Serializer` and `v8.Deserializer`.
import type { System } from '../../process/system';
import { codedError } from '../../process/values';
import { bytesOf } from '../codecs';
import { Reader } from './deserializer';
import { FORMAT_VERSION, Writer } from './serializer';

const VERSION_TAG = 0xff;

function viewIn(value: unknown, name: string): Uint8Array {
  if (ArrayBuffer.isView(value)) return bytesOf(value);
  throw codedError('ERR_INVALID_ARG_TYPE', `${name} must be a TypedArray or a DataView`, TypeError);
}

export function serdesBinding({ node }: System): object {
  class Serializer {
    declare _getDataCloneError: (message: string) => Error;
    declare _writeHostObject: (value: object) => void;
    declare _getSharedArrayBufferId: ((value: object) => number) | undefined;
    #hostsViews = false;
    readonly #transferred = new Map<object, number>();
    readonly #writer = new Writer({
      isHostObject: (value) => this.#hostsViews && ArrayBuffer.isView(value),
      writeHostObject: (value) => this._writeHostObject(value),
      idOf: (value) =>
        value instanceof SharedArrayBuffer
          ? this._getSharedArrayBufferId?.(value)
          : this.#transferred.get(value),
      refuse: (message) => {
        throw this._getDataCloneError(message);
      },
    });

    _setTreatArrayBufferViewsAsHostObjects(hostsViews: boolean): void {
      this.#hostsViews = hostsViews;
    }

    transferArrayBuffer(id: number, buffer: ArrayBuffer): void {
      this.#transferred.set(buffer, id);
    }

    writeHeader(): void {
      this.#writer.raw([VERSION_TAG, FORMAT_VERSION]);
    }

    writeValue(value: unknown): boolean {
      this.#writer.value(value);
      return true;
    }

    writeUint32(value: number): void {
      this.#writer.varint(value >>> 0);
    }

    writeUint64(high: number, low: number): void {
      this.#writer.varint((BigInt(high >>> 0) << 32n) | BigInt(low >>> 0));
    }

    writeDouble(value: number): void {
      this.#writer.double(value);
    }

    writeRawBytes(source: unknown): void {
      this.#writer.raw(viewIn(source, 'source'));
    }

    releaseBuffer(): Buffer {
      return node.buffer(this.#writer.release());
    }
  }

  class Deserializer {
    declare _readHostObject: () => unknown;
    #version = 0;
    readonly #transferred = new Map<number, unknown>();
    readonly #reader: Reader;

    constructor(readonly buffer: unknown) {
      this.#reader = new Reader(viewIn(buffer, 'buffer'), {
        readHostObject: () => this._readHostObject(),
        objectOf: (id) => this.#transferred.get(id),
      });
    }

    transferArrayBuffer(id: number, buffer: unknown): void {
      this.#transferred.set(id, buffer);
    }

    readHeader(): boolean {
      const [tag, version = Infinity] = this.#reader.raw(2);
      if (tag !== VERSION_TAG || version > FORMAT_VERSION) {
        throw new Error('Unable to deserialize cloned data due to invalid or unsupported version.');
      }
      this.#version = version;
      return true;
    }

    getWireFormatVersion(): number {
      return this.#version;
    }

    readValue(): unknown {
      return this.#reader.value();
    }

    readUint32(): number {
      return this.#reader.varint();
    }

    readUint64(): [high: number, low: number] {
      const value = this.#reader.bigVarint();
      return [Number(value >> 32n), Number(value & 0xffffffffn)];
    }

    readDouble(): number {
      return this.#reader.double();
    }

    /** Gives where the bytes start. */
    _readRawBytes(length: number): number {
      this.#reader.raw(length);
      return this.#reader.offset - length;
    }
  }
  return { Serializer, Deserializer };
}
