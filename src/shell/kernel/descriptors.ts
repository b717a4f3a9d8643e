// What a file descriptor can stand for. Whoever opens one closes it; the others only borrow it.
import { concatBytes } from '../../base/bytes';
import type { Bytes } from '../../base/hash';
import { unlessAborted } from '../../base/waiting';
import { systemError } from './errors';

export const NO_BYTES = new Uint8Array();

/** The size of a pipe on Linux, and of one read. */
export const CHUNK_BYTES = 65_536;

/** The worker shares the tab's memory, so running out of it would take the page along. */
export const MAX_HELD_BYTES = 128 * 2 ** 20;
const HELD_LIMIT = `${MAX_HELD_BYTES / 2 ** 20} MB`;

/**
 * A real reader takes a while to start, so a short output mostly gets into the pipe before the
 * reader leaves, and `pipefail` sees no failure. Here the writer gets that head start afterwards.
 */
const PIPE_GRACE_MS = 100;

/** Each save of a file in the tree hashes and stores all of it. */
const SAVE_DELAY_MS = 250;

export interface Descriptor {
  readonly kind: 'file' | 'pipe' | 'device';
  /** At most `max` bytes, as soon as there are any. None means the end, or that it was called off. */
  read(max: number, calledOff?: AbortSignal): Promise<Bytes>;
  /** Hands back the end of what was read, for the next reader. */
  unread(bytes: Bytes): void;
  write(bytes: Bytes): Promise<void>;
  close(): Promise<void>;
  /** Another writer of the same pipe, whose reader then waits until both are closed. */
  duplicate?(): Descriptor;
}

export type Descriptors = ReadonlyMap<number, Descriptor>;

const refuse = (): Promise<never> => Promise.reject(systemError('EBADF'));

export const CLOSED: Descriptor = {
  kind: 'device',
  read: refuse,
  unread: () => undefined,
  write: refuse,
  close: () => Promise.resolve(),
};

/** A device that discards what is written, and reads as `produce` says. */
export function device(produce: (max: number) => Bytes): Descriptor {
  return {
    ...CLOSED,
    read: (max) => Promise.resolve(produce(max)),
    write: () => Promise.resolve(),
  };
}

export const NULL_DEVICE = device(() => NO_BYTES);

/** The same stream, which stays open when this is closed. */
export function borrowed(descriptor: Descriptor): Descriptor {
  return {
    kind: descriptor.kind,
    read: (...request) => descriptor.read(...request),
    unread: (bytes) => descriptor.unread(bytes),
    write: (bytes) => descriptor.write(bytes),
    close: () => Promise.resolve(),
  };
}

export async function readAll(descriptor: Descriptor): Promise<Bytes> {
  const chunks: Bytes[] = [];
  for (let length = 0; length <= MAX_HELD_BYTES;) {
    const chunk = await descriptor.read(CHUNK_BYTES);
    if (chunk.length === 0) return concatBytes(chunks);
    chunks.push(chunk);
    length += chunk.length;
  }
  throw systemError('EFBIG', `The input is over ${HELD_LIMIT}, which is too much to hold.`);
}

/** A pipe that holds `bytes` and has no writer, as a here-document is. */
export function pipeOf(bytes: Bytes): Descriptor {
  const { reader, writer } = new Pipe();
  reader.unread(bytes);
  void writer.close();
  return reader;
}

export class Pipe {
  private readonly chunks: Bytes[] = [];
  private held = 0;
  private readonly writers = new Set<Descriptor>();
  private readerLeftAt: number | null = null;
  private waiting: (() => void)[] = [];

  readonly reader: Descriptor = {
    ...CLOSED,
    kind: 'pipe',
    read: (...request) => this.read(...request),
    unread: (bytes) => {
      if (bytes.length > 0) this.chunks.unshift(bytes);
      this.held += bytes.length;
    },
    close: () => this.change(() => (this.readerLeftAt ??= Date.now())),
  };

  readonly writer = this.openWriter();

  private openWriter(): Descriptor {
    const writer: Descriptor = {
      ...CLOSED,
      kind: 'pipe',
      write: (bytes) => this.write(bytes),
      close: () => this.change(() => this.writers.delete(writer)),
      duplicate: () => this.openWriter(),
    };
    this.writers.add(writer);
    return writer;
  }

  private async read(max: number, calledOff?: AbortSignal): Promise<Bytes> {
    while (this.held === 0 && this.writers.size > 0 && this.readerLeftAt === null) {
      await (calledOff
        ? unlessAborted(this.changed(), calledOff).catch(() => null)
        : this.changed());
      if (calledOff?.aborted) return NO_BYTES;
    }
    const chunk = this.chunks.shift() ?? NO_BYTES;
    if (chunk.length > max) this.chunks.unshift(chunk.subarray(max));
    await this.change(() => (this.held -= Math.min(max, chunk.length)));
    return chunk.subarray(0, max);
  }

  private async write(bytes: Bytes): Promise<void> {
    if (bytes.length === 0) return;
    await this.change(() => {
      this.chunks.push(bytes);
      this.held += bytes.length;
    });
    while (this.held > CHUNK_BYTES && this.readerLeftAt === null) await this.changed();
    if (this.readerLeftAt === null) return;
    if (this.held > CHUNK_BYTES || Date.now() - this.readerLeftAt > PIPE_GRACE_MS) {
      throw systemError('EPIPE');
    }
  }

  private change(make: () => unknown): Promise<void> {
    make();
    for (const wake of this.waiting) wake();
    this.waiting = [];
    return Promise.resolve();
  }

  private changed(): Promise<void> {
    return new Promise((resolve) => this.waiting.push(resolve));
  }
}

export interface Access {
  readonly read?: boolean;
  readonly write?: boolean;
  readonly append?: boolean;
}

/** Stores a file's bytes, or adds them to its end. */
type Save = (path: string, bytes: Bytes, how: 'replace' | 'append') => Promise<void>;

/** A file in memory, whose changes are saved soon after they are made. */
export class OpenFile implements Descriptor {
  readonly kind = 'file';
  position = 0;
  size: number;
  /** How much of it the host has, or `null` if that is no longer a start of it. */
  private saved: number | null;
  private timer: ReturnType<typeof setTimeout> | undefined;
  private saving = Promise.resolve();

  /**
   * @param path With symlinks resolved. It is `null` once the file has been removed.
   * @param bytes A file that is only added to starts empty: it may be one that cannot be read.
   */
  constructor(
    public path: string | null,
    readonly mode: number,
    private bytes: Bytes,
    private readonly access: Access,
    private readonly store: Save,
    private readonly onClose: () => void,
  ) {
    this.saved = this.size = bytes.length;
  }

  get isUnsaved(): boolean {
    return this.saved !== this.size;
  }

  read(max: number): Promise<Bytes> {
    if (!this.access.read) return refuse();
    const chunk = this.bytes.slice(this.position, Math.min(this.position + max, this.size));
    this.position += chunk.length;
    return Promise.resolve(chunk);
  }

  unread(bytes: Bytes): void {
    this.position -= bytes.length;
  }

  async write(bytes: Bytes): Promise<void> {
    const start = this.access.append ? this.size : this.position;
    this.resize(Math.max(this.size, start + bytes.length));
    this.bytes.set(bytes, start);
    this.position = start + bytes.length;
    if (start < (this.saved ?? 0)) this.saved = null;
    await this.saving;
  }

  resize(size: number): void {
    if (!this.access.write) throw systemError('EBADF');
    if (size > MAX_HELD_BYTES) {
      throw systemError('EFBIG', `The shell writes at most ${HELD_LIMIT} to one file.`);
    }
    if (size > this.bytes.length) {
      const grown = new Uint8Array(Math.min(MAX_HELD_BYTES, size * 2));
      grown.set(this.bytes);
      this.bytes = grown;
    }
    this.bytes.fill(0, size, this.size);
    if (size < (this.saved ?? 0)) this.saved = null;
    this.size = size;
    // The next write, or the close, reports a failure.
    this.timer ??= setTimeout(() => void this.save().catch(() => undefined), SAVE_DELAY_MS);
  }

  save(): Promise<void> {
    clearTimeout(this.timer);
    this.timer = undefined;
    const { path, saved, size } = this;
    if (path !== null && this.isUnsaved) {
      const bytes = this.bytes.slice(saved ?? 0, size);
      this.saving = this.store(path, bytes, saved === null ? 'replace' : 'append');
      this.saved = size;
    }
    return this.saving;
  }

  close(): Promise<void> {
    this.onClose();
    return this.save();
  }
}
