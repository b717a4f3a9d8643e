// What a wire format must provide, and the pieces that the three have in common.
import CRC32 from 'crc-32';
import type { PastedImage } from '../../session/content/message';
import type { PartialReply } from '../../protocol/protocol';
import type { Usage } from '../../session/events';
import type { Endpoint } from './endpoint';
import type { Extra, Message, ModelRequest } from './model';

/** Joins a stream's events into one reply. */
export interface Assembler {
  /** Throws a `ZodError` for an event of another format, and a `StreamError` for one that is an error. */
  add(event: unknown): void;
  /** `null` until the provider has said that the reply is over. */
  readonly finish: 'complete' | 'length' | 'filtered' | 'malformed' | null;
  reply(): PartialReply;
  usage(): Usage | undefined;
  /** What the provider needs back with this reply, if anything. */
  echo(): object | undefined;
}

/** An error event that the SDK passes on like any other. */
export class StreamError extends Error {
  constructor(readonly error: unknown) {
    super('The stream reported an error.');
  }
}

/** A request whose messages hold only the echoes and images that this endpoint takes. */
export interface WireRequest extends Omit<ModelRequest, 'onProgress' | 'signal'> {
  readonly endpoint: Endpoint;
  readonly refused: ReadonlySet<Extra>;
  /** The limit on the reply to name, if any. */
  readonly replyTokens?: number;
}

export interface Wire {
  /** For each extra that the format sends, how an error that refuses it reads. */
  readonly extras: readonly (readonly [Extra, RegExp])[];
  readonly path: string;
  /** The body without the history. Its last field is the list that the history is added to. */
  headOf(request: WireRequest): object;
  /**
   * A stretch of the history, which is cut only between a result and the next reply. A format whose
   * echoes depend on all before them keeps a running `checksum`, which is absent at the start.
   */
  encode(
    messages: readonly Message[],
    request: WireRequest,
    checksum?: number,
  ): { readonly items: readonly object[]; readonly checksum?: number };
  /** @param checksum That of the whole request. */
  assembler(checksum: number): Assembler;
}

/** A call's id if the provider takes it, or else nine letters and digits, the same each time. */
export function wireId(id: string, accepted: RegExp): string {
  if (accepted.test(id)) return id;
  const digits = (text: string): string => (CRC32.str(text) >>> 0).toString(36);
  return (digits(id) + digits(id + id)).padEnd(9, '0').slice(0, 9);
}

export function dataUrl({ mediaType, data }: PastedImage): string {
  return `data:${mediaType};base64,${data}`;
}
