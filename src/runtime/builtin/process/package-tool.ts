import { SIGINT } from '../../port';
import { exitCodeOf } from '../abi';
import type { ChildRequest } from '../kernel/process-calls';
import type { ChildOptions, NpmHost } from '../npm/host';
import type { RegistryRequest } from '../npm/registry/protocol';
import type { ToolHost } from '../python/host';
import { PYTHON_TOOLS } from '../python/names';
import type { IndexRequest } from '../python/pip/protocol';
import type { System } from './system';

/** Runs npm, pip or one of their kin. Only such a process may reach the registry, and it runs no project code. */
export async function runPackageTool(system: System, argv: readonly string[]): Promise<never> {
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

  const host: NpmHost & ToolHost = {
    fs: node.require('fs'),
    createFiles: (files) => kernel.call('createFiles', files),
    cwd: launch.cwd,
    env: launch.env,
    nodeVersion: node.process.version,
    registry: (request: RegistryRequest | IndexRequest) => kernel.promise('registry', request),
    part: (name) => kernel.call('part', name),
    print: (stream, text) => kernel.print(stream === 'stdout' ? 1 : 2, text),
    runShell: spawn,
    spawn,
  };
  async function run([name = '']: readonly string[]): Promise<number> {
    if (!PYTHON_TOOLS.includes(name)) return library.load('npm').runPackageTool(argv, host);
    return library.load(name === 'ruff' ? 'ruff' : 'pip').runTool(argv, host);
  }
  try {
    return kernel.exit(await loop.track(run(argv)));
  } catch (error) {
    return kernel.fault(node.require('util').inspect(error));
  }
}
