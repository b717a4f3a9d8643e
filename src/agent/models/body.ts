// Every request holds the whole history. Writing all of it again would make each step slower.
import { isAlike } from '../../base/alike';
import type { Message } from './model';
import type { Wire, WireRequest } from './wire';

/** In characters. A step writes at most about this much of what the step before it sent. */
const BLOCK_LENGTH = 64_000;

/** A stretch of a request, as it is sent. */
interface Part<Json> {
  readonly messages: readonly Message[];
  readonly json: Json;
  /** Of the request up to the part's end. */
  readonly checksum: number;
}

/** Writes the JSON of requests, and keeps the older steps as blobs, which are joined without a copy. */
export class BodyWriter {
  /** The JSON before the history, which `blocks` were written to follow. */
  private opening = '';
  private blocks: Part<Blob>[] = [];

  constructor(private readonly wire: Wire) {}

  write(request: WireRequest): { body: string | Blob; checksum: number } {
    const opening = JSON.stringify(this.wire.headOf(request)).slice(0, -']}'.length);
    this.blocks = opening === this.opening ? blocksThatBegin(request.messages, this.blocks) : [];
    this.opening = opening;

    const covered = this.blocks.reduce((sum, { messages }) => sum + messages.length, 0);
    const rest = request.messages.slice(covered);
    const cut = rest.findLastIndex(
      ({ role }, index) => role === 'assistant' && rest[index - 1]?.role === 'tool',
    );
    let tail = this.partOf(rest, request);
    if (cut > 0 && tail.json.length >= BLOCK_LENGTH) {
      const block = this.partOf(rest.slice(0, cut), request);
      this.blocks.push({ ...block, json: new Blob([block.json]) });
      tail = this.partOf(rest.slice(cut), request);
    }

    const end = `${tail.json}]}`;
    const blobs = this.blocks.map(({ json }) => json);
    const body = blobs.length > 0 ? new Blob([opening, ...blobs, end]) : opening + end;
    return { body, checksum: tail.checksum };
  }

  /** The part that follows the blocks. */
  private partOf(messages: readonly Message[], request: WireRequest): Part<string> {
    const last = this.blocks.at(-1);
    const { items, checksum = 0 } = this.wire.encode(messages, request, last?.checksum);
    const isFirst = !last && this.opening.endsWith('[');
    const comma = isFirst || items.length === 0 ? '' : ',';
    return { messages, json: comma + JSON.stringify(items).slice(1, -1), checksum };
  }
}

/** A block ends in a result, which is written as it was only if a reply still follows it. */
function blocksThatBegin(history: readonly Message[], blocks: Part<Blob>[]): Part<Blob>[] {
  let at = 0;
  for (const [index, { messages }] of blocks.entries()) {
    const isSame = messages.every((message) => isAlike(message, history[at++]));
    if (!isSame || history[at]?.role !== 'assistant') return blocks.slice(0, index);
  }
  return blocks;
}
