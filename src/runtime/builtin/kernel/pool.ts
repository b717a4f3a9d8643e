import { RUNTIME_URL, type Boot } from '../abi';
import { createReplyBuffer } from '../reply-buffer';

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

/**
 * A worker that the frame starts for the kernel, and that then talks to the kernel directly.
 *
 * The kernel does not start it itself because, while a debugger such as WebDriver BiDi listens for
 * workers, Firefox can block for good in a `new Worker` that a worker calls.
 */
class FrameWorker {
  /** Leads to the worker. */
  readonly port: MessagePort;
  /** Told of an error that the worker did not catch, or that it did not load. */
  onError: ((message: string) => void) | undefined;
  /** Leads to the frame, whose half is in `bridge.html`. */
  private readonly control: MessagePort;

  constructor(script: string) {
    const [line, control] = [new MessageChannel(), new MessageChannel()];
    this.port = line.port1;
    this.control = control.port1;
    this.control.onmessage = ({ data }: MessageEvent<string>) => this.onError?.(data);
    self.postMessage(script, { transfer: [line.port2, control.port2] });
  }

  /** A worker that spins outlives this by seconds, so it is cut off first. */
  terminate(): void {
    this.port.onmessage = this.control.onmessage = null;
    this.port.close();
    this.control.postMessage('terminate');
  }
}
