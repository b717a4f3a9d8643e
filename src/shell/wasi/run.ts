// Runs WASI programs, whose calls block, on a kernel that is asynchronous. Where the browser can
// suspend WebAssembly (JSPI) a program runs in the shell's thread, and elsewhere in one of its own.
import { onAbort } from '../../base/waiting';
import { CHUNK_BYTES } from '../kernel/descriptors';
import type { Process, Start, WasmRunner } from '../kernel/process';
import { deliver, Guest, type Call, type Launch } from './guest';
import { Exit, SIGNATURES, SystemCalls } from './system-calls';

export interface GuestThread {
  launch(launch: Launch, onMessage: (message: Call | string | null) => void): void;
  terminate(): void;
}

/** What differs between a browser and a test. */
export interface Platform {
  /** The WebAssembly of one of the programs that the build has copied. */
  load(name: string): Promise<BufferSource>;
  startThread(): GuestThread;
}

/** As many as a usual pipeline needs. */
const MAX_IDLE_THREADS = 4;

interface Suspension {
  Suspending: new (call: (...raw: (number | bigint)[]) => Promise<unknown>) => () => unknown;
  promising(start: () => unknown): () => Promise<unknown>;
}

function canSuspend(namespace: object): namespace is Suspension {
  return 'Suspending' in namespace;
}

const suspension = Array.of<object>(WebAssembly).find(canSuspend);

export class Wasm implements WasmRunner {
  private readonly modules = new Map<string, Promise<WebAssembly.Module>>();
  private readonly idle: GuestThread[] = [];

  constructor(private readonly platform: Platform) {}

  module(process: Process, name: string): Promise<WebAssembly.Module> {
    const known = this.modules.get(name);
    if (known) return known;
    const loading = process.loading(async () =>
      WebAssembly.compile(await this.platform.load(name)),
    );
    this.modules.set(name, loading);
    loading.catch(() => this.modules.delete(name));
    return loading;
  }

  async run(process: Process, start: Start): Promise<number> {
    const module = await this.module(process, start.argv[0]);
    const calls = new SystemCalls(process, start);
    try {
      if (suspension) await runSuspending(suspension, module, calls);
      else await this.runOnThread(module, calls, process.signal);
      return await calls.finish(0);
    } catch (error) {
      const exitCode = await calls.finish(error instanceof Exit ? error.code : 1);
      if (error instanceof Exit) return exitCode;
      throw error;
    }
  }

  private runOnThread(
    module: WebAssembly.Module,
    calls: SystemCalls,
    signal: AbortSignal,
  ): Promise<void> {
    if (typeof SharedArrayBuffer === 'undefined') {
      throw new Error('This browser runs it only on a page that is cross-origin isolated.');
    }
    const thread = this.idle.pop() ?? this.platform.startThread();
    const mailbox = new SharedArrayBuffer(2 * CHUNK_BYTES + calls.startBytes);
    let ending: Error | undefined;
    return new Promise((resolve, reject) => {
      const forget = onAbort(signal, () => {
        thread.terminate();
        reject(new Error('It was stopped.'));
      });
      thread.launch({ module, signatures: SIGNATURES, mailbox }, (message) => {
        if (message !== null && typeof message === 'object') {
          calls.answer(message).then(
            (answer) => deliver(mailbox, answer),
            (error: unknown) => {
              ending = error instanceof Error ? error : new Error(String(error));
              deliver(mailbox, null);
            },
          );
          return;
        }
        forget();
        // A thread that failed by itself may not have loaded at all.
        const isSound = message === null || ending !== undefined;
        if (isSound && this.idle.length < MAX_IDLE_THREADS) this.idle.push(thread);
        else thread.terminate();
        if (message === null) resolve();
        else reject(ending ?? new Error(message));
      });
    });
  }
}

async function runSuspending(
  suspension: Suspension,
  module: WebAssembly.Module,
  calls: SystemCalls,
): Promise<void> {
  const guest = new Guest(module, SIGNATURES);
  const start = guest.instantiate(
    (name) =>
      new suspension.Suspending(async (...raw) =>
        guest.accept(name, await calls.answer(guest.callOf(name, raw))),
      ),
  );
  await suspension.promising(start)();
}
