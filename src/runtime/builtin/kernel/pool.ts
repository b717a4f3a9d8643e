import { RUNTIME_URL, type Boot } from '../abi';
import { createReplyBuffer } from '../reply-buffer';
import { FrameWorker } from './frame-worker';

/** Enough for `node --test`, which is a runner and a test file at once. */
const WARM_WORKERS = 2;

export interface Booted {
  readonly worker: FrameWorker;
  readonly replies: SharedArrayBuffer;
}

/** Workers that have loaded an engine and wait for a program. None is ever used twice. */
export class Pool {
  private readonly script: string;
  private warm: Booted[] = [];

  /** @param shared What each worker's first message holds, beside its reply buffer. */
  constructor(
    script: string,
    private readonly shared: object,
  ) {
    this.script = `${script}\n//# sourceURL=${RUNTIME_URL}`;
    this.fill();
  }

  take(): Booted {
    const booted = this.warm.shift() ?? this.boot();
    setTimeout(() => this.fill());
    return booted;
  }

  private fill(): void {
    while (this.warm.length < WARM_WORKERS) {
      const booted = this.boot();
      // One that fails to load would never answer. A cold start then shows the program why.
      booted.worker.onError = () => (this.warm = this.warm.filter((other) => other !== booted));
      this.warm.push(booted);
    }
  }

  private boot(): Booted {
    const [worker, replies] = [new FrameWorker(this.script), createReplyBuffer()];
    worker.port.postMessage({ ...this.shared, replies });
    return { worker, replies };
  }
}

/** Puts the texts where every worker can read them without a copy of its own. */
export function share(texts: Readonly<Record<string, string>>): Pick<Boot, 'library' | 'index'> {
  const encoder = new TextEncoder();
  const encoded = Object.entries(texts).map(([id, text]) => [id, encoder.encode(text)] as const);
  const library = new SharedArrayBuffer(encoded.reduce((sum, [, { length }]) => sum + length, 0));
  const index: Record<string, [number, number]> = {};
  let end = 0;
  for (const [id, bytes] of encoded) {
    new Uint8Array(library).set(bytes, end);
    index[id] = [end, (end += bytes.length)];
  }
  return { library, index };
}
