import type { GitCommand } from './git/git-command';
import type { TextIndex } from './files/line-files';
import { ProjectSandbox } from './project-sandbox';
import { remoteMounts } from '../runtime/remote';
import type { Sandbox } from './sandbox';
import { ShellPool, startShellThread } from './interpreter/pool';

/**
 * The agent worker's end of `hostRuntimes`. The function that it returns makes the sandbox for a
 * project that was just opened, and disposes of the one before.
 */
export function connectSandbox(
  port: MessagePort,
  index?: TextIndex,
  startThread = startShellThread,
): (git?: GitCommand) => Sandbox {
  const pool = new ShellPool(startThread);
  const mounts = remoteMounts(port);
  let current: Sandbox | undefined;
  let emptied: Promise<unknown> = Promise.resolve();

  return (git) => {
    const ready = (emptied = Promise.all([emptied, current?.dispose()]));
    current = new ProjectSandbox(
      pool,
      (commands) => ready.then(() => mounts(commands)),
      git,
      index,
    );
    return current;
  };
}
