import { exitCodeOf, SIGINT } from '../abi';
import type { ChildRequest } from '../kernel/process-calls';
import type { ChildOptions } from '../npm/host';
import type { System } from './system';

/** Runs npm or one of its kin. Only such a process may reach the registry, and it runs no project code. */
export async function runPackageTool(system: System): Promise<never> {
  const { kernel, node, launch, library, loop } = system;

  async function spawn(
    command: ChildRequest['command'],
    { cwd, env }: ChildOptions,
  ): Promise<number> {
    // Ctrl-C is for the child to handle, and ending now would take the child along.
    kernel.notify('trap', SIGINT, true);
    const { pid } = kernel.call('spawn', { command, cwd, env, stdio: [0, 1, 2] });
    kernel.notify('release', pid);
    const ending = await kernel.promise('wait', pid);
    kernel.notify('trap', SIGINT, false);
    return exitCodeOf(ending);
  }

  const running = library.load('npm').runPackageTool(launch.argv, {
    fs: node.require('fs'),
    createFiles: (files) => kernel.call('createFiles', files),
    cwd: launch.cwd,
    env: launch.env,
    nodeVersion: node.process.version,
    registry: (request) => kernel.promise('registry', request),
    print: (stream, text) => kernel.print(stream === 'stdout' ? 1 : 2, text),
    runShell: spawn,
    spawn,
  });
  try {
    return kernel.exit(await loop.track(running));
  } catch (error) {
    return kernel.fault(node.require('util').inspect(error));
  }
}
