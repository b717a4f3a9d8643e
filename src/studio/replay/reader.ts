import { wrap } from 'comlink';
import type { Commands } from '../../protocol/protocol';
import type { SessionAddress } from '../../share/link';
import type { SharedSession } from '../../share/timeline';

export interface ReadSession {
  readonly session: SharedSession;
  /** What a fork is made from. */
  readonly file: Blob;
}

/** Stands where the agent would, behind a replay. It reads contents and refuses all else. */
export interface ReaderCommands extends Commands {
  /** @param page The page's own address, which a relative one starts from. */
  openSession(address: SessionAddress, page: string): Promise<ReadSession>;
}

export interface SessionReader {
  readonly commands: ReaderCommands;
  /** Rejects if the worker cannot run. */
  readonly failed: Promise<never>;
  close(): void;
}

/** Starts the worker that unpacks a session. This file runs on the page. */
export function startReader(): SessionReader {
  const worker = new Worker(new URL('./reader-worker.ts', import.meta.url), { type: 'module' });
  return {
    commands: wrap<ReaderCommands>(worker),
    failed: new Promise((_, reject) => {
      worker.addEventListener('error', () =>
        reject(new Error('Part of Sandlark did not load. Reload the page.')),
      );
    }),
    close: () => worker.terminate(),
  };
}
