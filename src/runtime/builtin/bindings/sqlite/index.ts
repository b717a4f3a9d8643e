import type { System } from '../../process/system';

/** `internalBinding('sqlite')`, which is all of `node:sqlite`. */
export function sqliteBinding(system: System): object {
  const { kernel, library, loop, node } = system;
  return library.load('sqlite').createSqlite({
    // A copy, since tests often replace the functions of `fs`.
    fs: { ...node.require('fs') },
    cwd: () => system.cwd,
    lock: (...args) => kernel.call('lock', ...args),
    fillRandomly: (bytes) => void crypto.getRandomValues(bytes),
    enqueue: (task) => loop.enqueue(task),
  });
}
