/** Gives a callback a browser task of its own. */
export interface BrowserTasks {
  /** Before any that was given to `last`. */
  first(task: () => void): void;
  /** Once the browser has settled promises and reported the rejections that nothing handled. */
  last(task: () => void): void;
}

export function browserTasks(): BrowserTasks {
  if (typeof scheduler === 'undefined') return tasksByMessage(new MessageChannel());
  return {
    first: (task) => void scheduler.postTask(task, { priority: 'user-blocking' }),
    last: (task) => void scheduler.postTask(task, { priority: 'background' }),
  };
}

/** Safari has no priorities. There a task goes last by going round the queue until it finds it quiet. */
export function tasksByMessage({ port1, port2 }: MessageChannel): BrowserTasks {
  const waiting: (() => void)[] = [];
  let firsts = 0;
  port1.onmessage = () => waiting.shift()?.();

  function post(task: () => void): void {
    waiting.push(task);
    port2.postMessage(null);
  }

  function last(task: () => void): void {
    const before = firsts;
    // What the running task leaves behind is queued after the first round, and so before the second.
    post(() => post(() => (firsts === before ? task() : last(task))));
  }

  return {
    last,
    first(task) {
      firsts++;
      post(task);
    },
  };
}
