// A command that the host runs: a program on the runtime, git, or one that knows of jobs.
import { concatBytes } from '../../base/bytes';
import type { Bytes } from '../../base/hash';
import { onAbort } from '../../base/waiting';
import { CHUNK_BYTES, MAX_HELD_BYTES, NO_BYTES, readAll } from '../kernel/descriptors';
import { saveOpenFiles } from '../kernel/file-system';
import { callFor, passOutput } from '../kernel/host-call';
import type { Process } from '../kernel/process';
import { Signalled } from '../kernel/signals';
import type { ProgramCall } from '../interpreter/protocol';

/**
 * A runtime cannot say how much a program has read. So it is fed at a pace that few readers fall
 * behind, and an endless writer does not fill the tab's memory before the program has started.
 */
const FEED_BYTES_PER_MS = 32 * 1024;
const MAX_FED_BYTES = 4 * MAX_HELD_BYTES;

/** Up to this much of a pipe is left for the next command too, as the program may not have read it. */
const MAX_REPLAYED_BYTES = 16 * 2 ** 20;

/** @param input Whether it gets its input as that arrives, all at once, or not at all. */
export async function callProgram(
  process: Process,
  input: 'streamed' | 'whole' | 'none' = 'streamed',
): Promise<number> {
  const { kernel, name, args, cwd, env, stdin, signal } = process;
  const { host, streams } = kernel;
  const call = callFor(process);
  const { id } = call;

  const isLines = stdin === streams.stdin;
  const hasInput = input !== 'none' && stdin.kind !== 'device';
  const isFed = hasInput && input === 'streamed' && stdin.kind === 'pipe' && !isLines;
  const whole = hasInput && !isFed ? await process.wait(readAll(stdin)) : NO_BYTES;
  stdin.unread(whole);
  const moreInput: ProgramCall['moreInput'] = isFed ? 'fed' : isLines ? 'line' : 'none';

  await saveOpenFiles(kernel.mounts);
  signal.throwIfAborted();
  const argv = [name, ...args];
  const exit = host.runProgram({ ...call, argv, cwd, env, stdin: whole, moreInput });
  const failure = new AbortController();
  const fail = (error: unknown): void => failure.abort(error);
  const killed = new AbortController();
  const kill = (): void => killed.abort();
  const subscriptions = [
    onAbort(killed.signal, () => void host.cancel(id)),
    onAbort(failure.signal, kill),
  ];
  subscriptions.push(
    onAbort(signal, () => {
      const reason: unknown = signal.reason;
      if (reason instanceof Signalled) {
        void host.interrupt(id, reason.signal);
        subscriptions.push(onAbort(reason.killed, kill));
      } else kill();
    }),
  );
  const stopFeeding = isFed ? feed(process, id, fail) : undefined;
  try {
    const output = passOutput(process.with({ signal: killed.signal }), call, fail);
    const [exitCode] = await Promise.all([exit, output]);
    failure.signal.throwIfAborted();
    // A killed job is ended at its next command, too soon for the file's own delayed save.
    await saveOpenFiles(kernel.mounts);
    return exitCode;
  } catch (error) {
    throw failure.signal.aborted ? failure.signal.reason : error;
  } finally {
    for (const unsubscribe of subscriptions) unsubscribe();
    await stopFeeding?.();
  }
}

/** Gives what stops it. */
function feed(
  { stdin, kernel }: Process,
  id: number,
  fail: (error: unknown) => void,
): () => Promise<void> {
  const start = Date.now();
  let kept: Bytes[] = [];
  let fed = 0;
  const stop = new AbortController();

  async function pump(): Promise<void> {
    for (;;) {
      const chunk = await stdin.read(CHUNK_BYTES, stop.signal);
      fed += chunk.length;
      if (fed > MAX_FED_BYTES) throw new Error('Its input is too long to hold.');
      if (fed > MAX_REPLAYED_BYTES) kept = [];
      else kept.push(chunk);
      await kernel.host.feed(id, chunk.length > 0 ? chunk.slice() : null);
      const ahead = fed / FEED_BYTES_PER_MS - (Date.now() - start);
      if (ahead > 1) await new Promise((resolve) => setTimeout(resolve, ahead));
      if (chunk.length === 0 || stop.signal.aborted) return;
    }
  }

  const pumping = pump().catch(fail);
  return async () => {
    stop.abort();
    await pumping;
    stdin.unread(concatBytes(kept));
  };
}
