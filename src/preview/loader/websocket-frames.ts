// The framing of RFC 6455, as a client needs it.
import { concatBytes } from '../../base/bytes';
import type { Bytes } from '../../base/hash';

export const OPCODES = { continuation: 0, text: 1, binary: 2, close: 8, ping: 9, pong: 10 };

const FINAL = 0x80;
const MASKED = 0x80;
/** Lengths that say that the true one follows, in two bytes or in eight. */
const [IN_TWO_BYTES, IN_EIGHT_BYTES] = [126, 127];

export interface Message {
  readonly opcode: number;
  readonly payload: Bytes;
}

/** A client must mask. No proxy lies on the way, so a mask of zeros will do. */
export function encodeMessage({ opcode, payload }: Message): Bytes {
  const { length } = payload;
  const extra = length < IN_TWO_BYTES ? 0 : length < 2 ** 16 ? 2 : 8;
  const head = new DataView(new ArrayBuffer(2 + extra + 4));
  head.setUint8(0, FINAL | opcode);
  head.setUint8(1, MASKED | { 0: length, 2: IN_TWO_BYTES, 8: IN_EIGHT_BYTES }[extra]);
  if (extra === 2) head.setUint16(2, length);
  if (extra === 8) head.setBigUint64(2, BigInt(length));
  return concatBytes([new Uint8Array(head.buffer), payload]);
}

/** Puts a server's messages together, from bytes that may be cut anywhere. */
export class MessageReader {
  private unread: Bytes = new Uint8Array();
  private fragments: Message[] = [];

  read(bytes: Bytes): Message[] {
    this.unread = concatBytes([this.unread, bytes]);
    const messages: Message[] = [];
    for (let frame = this.takeFrame(); frame; frame = this.takeFrame()) {
      // A control frame may come between the fragments of a message.
      const parts = frame.opcode >= OPCODES.close ? [] : this.fragments;
      parts.push(frame);
      if (!frame.isFinal) continue;
      const { opcode } = parts[0] ?? frame;
      messages.push({ opcode, payload: concatBytes(parts.splice(0).map((part) => part.payload)) });
    }
    return messages;
  }

  private takeFrame(): (Message & { readonly isFinal: boolean }) | null {
    const { unread } = this;
    const [first = 0, short = 0] = unread;
    const start = short === IN_EIGHT_BYTES ? 10 : short === IN_TWO_BYTES ? 4 : 2;
    if (unread.length < start) return null;
    const view = new DataView(unread.buffer, unread.byteOffset);
    const length =
      start === 2 ? short : start === 4 ? view.getUint16(2) : Number(view.getBigUint64(2));
    if (unread.length < start + length) return null;
    this.unread = unread.subarray(start + length);
    const payload = unread.subarray(start, start + length);
    return { opcode: first & 0x0f, isFinal: (first & FINAL) !== 0, payload };
  }
}
