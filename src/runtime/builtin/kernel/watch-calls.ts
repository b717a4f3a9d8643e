import type { Process } from './process';
import { Queue } from './queue';
import type { VolumeListener } from './volume';

export type WatchEvent = readonly [event: 'rename' | 'change', name: string];

export interface WatchCalls {
  /** Gives a descriptor. Closing it ends the watch. */
  watch(path: string, recursive: boolean): number;
  nextWatchEvent(fd: number): Promise<WatchEvent | null> | null;
}

export function watchCalls({ descriptors, job }: Process): WatchCalls {
  const watches = new Map<number, Queue<WatchEvent>>();
  return {
    watch(path, recursive) {
      let { volume } = job.mount;
      const node = volume.get(path);
      const watched = volume.pathOf(node) ?? path;
      const events = new Queue<WatchEvent>();
      const listener: VolumeListener = (event, changed) => {
        if (job.hides?.(changed)) return;
        const name = changed.slice(watched.length + 1);
        if (changed === watched) events.push([event, node.name]);
        else if (changed.startsWith(`${watched}/`) && (recursive || !name.includes('/'))) {
          events.push([event, name]);
        }
      };
      volume.listeners.add(listener);
      const fd = descriptors.add({
        moveTo(next) {
          volume.listeners.delete(listener);
          volume = next;
          volume.listeners.add(listener);
        },
        close() {
          volume.listeners.delete(listener);
          watches.delete(fd);
          events.end();
        },
      });
      watches.set(fd, events);
      return fd;
    },
    nextWatchEvent: (fd) => watches.get(fd)?.take() ?? null,
  };
}
