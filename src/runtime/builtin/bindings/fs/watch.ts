import { statusOf } from '../../errno';
import type { Task } from '../../process/loop';
import type { System } from '../../process/system';
import { Handle } from '../streams/stream';
import { encodedName, located, packed, STAT_FIELDS, statFields } from './calls';

/** `fs.watch`. */
export function fsEventBinding(system: System): object {
  const { kernel } = system;

  class FSEvent extends Handle {
    declare onchange: (status: number, event: string, name: string | Buffer) => void;
    #fd: number | undefined;

    constructor() {
      super(system, 'FSEventWrap');
    }

    get initialized(): boolean {
      return this.#fd !== undefined && !this.isClosed;
    }

    start(path: string, isPersistent: boolean, isRecursive: boolean, encoding: unknown): number {
      return statusOf(() => {
        this.#fd = kernel.call('watch', located(system, path), isRecursive);
        this.setActive(true);
        if (!isPersistent) this.unref();
        this.#follow(this.#fd, encoding);
      });
    }

    override close(callback?: Task): void {
      if (this.#fd !== undefined && !this.isClosed) kernel.notify('close', this.#fd);
      super.close(callback);
    }

    #follow(fd: number, encoding: unknown): void {
      kernel.request('nextWatchEvent', [fd], (result) => {
        const event = result();
        if (!event || this.isClosed) return;
        this.#follow(fd, encoding);
        this.onchange(0, event[0], encodedName(system, event[1], encoding));
      });
    }
  }
  return { FSEvent };
}

/** `fs.watchFile`, which looks at a file's status from time to time. */
export function statWatcher(system: System): object {
  return class StatWatcher extends Handle {
    declare onchange: (status: number, both: Float64Array | BigInt64Array) => void;
    readonly #isBig: boolean;

    constructor(isBig: boolean) {
      super(system, 'StatWatcher');
      this.#isBig = isBig;
    }

    start(path: string, intervalMs: number): number {
      const none = Array<number>(STAT_FIELDS).fill(0);
      let [lastSeen, last]: [number[], string | undefined] = [none, undefined];
      const look = system.loop.bind((): void => {
        if (this.isClosed) return;
        let fields = none;
        const status = statusOf(
          () => (fields = statFields(system.kernel.call('stat', located(system, path), true))),
        );
        // A file that is missing at first is reported. One that is there is not.
        const hasChanged = last === undefined ? status < 0 : last !== fields.join();
        const both = packed([...fields, ...lastSeen], this.#isBig);
        [lastSeen, last] = [status < 0 ? lastSeen : fields, fields.join()];
        setTimeout(() => system.loop.report(look), intervalMs);
        if (hasChanged) system.loop.report(() => !this.isClosed && this.onchange(status, both));
      });
      this.setActive(true);
      look();
      return 0;
    }
  };
}
