import { decodeText } from '../fs/text';
import type { FileEntry } from '../fs/tree';
import type { Snapshot } from '../fs/snapshot';
import type { Kind } from './outline/rules';

/** Reads go in batches of about this size: few messages, and no second copy of a large project. */
const BATCH_BYTES = 8_000_000;

export interface Definition {
  readonly name: string;
  /** With the names of what holds it, as in `Cart.total`. */
  readonly fullName: string;
  readonly kind: Kind;
  /** The offset of its name. */
  readonly at: number;
  readonly from: number;
  readonly to: number;
}

/** One version of one file, and what has been worked out about it. */
export class Source {
  /** `null` for a binary file, and `undefined` until `loadTexts`. */
  text: string | null | undefined;
  /** `undefined` until `outlineOf`. */
  definitions: readonly Definition[] | undefined;

  constructor(
    readonly path: string,
    readonly entry: FileEntry,
  ) {}
}

export async function loadTexts(snapshot: Snapshot, sources: readonly Source[]): Promise<void> {
  async function load(source: Source): Promise<void> {
    const bytes = await snapshot.read(source.entry.hash);
    source.text ??= decodeText(bytes)?.text ?? null;
  }

  let batch: Promise<void>[] = [];
  let size = 0;
  for (const source of sources) {
    if (source.text !== undefined) continue;
    batch.push(load(source));
    size += source.entry.size;
    if (size < BATCH_BYTES) continue;
    await Promise.all(batch);
    [batch, size] = [[], 0];
  }
  await Promise.all(batch);
}
