import type { Bytes } from '../../../../base/hash';
import { SystemError } from '../../errno';

const encoder = new TextEncoder();
const decoder = new TextDecoder('utf-8', { ignoreBOM: true });

/** A C program's memory. A pointer past 2 GB arrives as a negative number. */
export class Memory {
  constructor(private readonly heap: () => Bytes) {}

  /** A view, which is good until the program next allocates. */
  bytes(pointer: number, length: number): Bytes {
    return this.heap().subarray(pointer >>> 0, (pointer >>> 0) + (length >>> 0));
  }

  /** A view of the structure that starts at a pointer. Its numbers are little-endian. */
  at(pointer: number): DataView {
    return new DataView(this.heap().buffer, pointer >>> 0);
  }

  int(pointer: number): number {
    return this.at(pointer).getInt32(0, true);
  }

  setInts(pointer: number, ...values: number[]): void {
    const view = this.at(pointer);
    values.forEach((value, index) => view.setInt32(4 * index, value, true));
  }

  /** Without a length, it ends at a zero. */
  text(pointer: number, length = this.heap().indexOf(0, pointer >>> 0) - (pointer >>> 0)): string {
    return decoder.decode(this.bytes(pointer, length));
  }

  /** Writes it with a zero after it, and gives the length with that. */
  setText(pointer: number, text: string, room: number): number {
    const bytes = encoder.encode(`${text}\0`);
    if (bytes.length > room) throw new SystemError('ERANGE');
    this.bytes(pointer, room).set(bytes);
    return bytes.length;
  }

  /** The buffers that an array of `iovec` names. */
  vectors(pointer: number, count: number): Bytes[] {
    return Array.from({ length: count }, (_, index) =>
      this.bytes(this.int(pointer + 8 * index), this.int(pointer + 8 * index + 4)),
    );
  }
}
