// Forks of a project on the built-in runtime.
import { importArchive } from '../../src/archive/archive';
import { hostRuntimes } from '../../src/runtime/host/host';
import { connectSandbox } from '../../src/shell/connect';
import { projectOn } from '../../src/shell/project.fixture';
import { commit } from '../../src/fs/branch.fixture';
import { diffTrees } from '../../src/fs/change-set';
import { EMPTY_TREE } from '../../src/fs/tree';

export async function openInstalled(zip: File, npmRegistry: string) {
  const runtimes = hostRuntimes({ choice: 'builtin', npmRegistry, onStatus() {} });
  const { sandbox, workspace, run } = await projectOn(connectSandbox(runtimes)(), {});
  const { tree, contents } = await importArchive(zip);
  await commit(workspace, { changes: diffTrees(EMPTY_TREE, tree), contents });
  const install = await run('npm ci', { timeoutMs: 600_000 });
  if (install.exitCode !== 0) throw new Error(install.stderr);

  return {
    /** Times a fork until its own mount answers from `node_modules`. It is left open. */
    async fork() {
      const start = performance.now();
      const mount = sandbox.mount(workspace.fork());
      await mount.connect();
      const found = await mount.readOwned('node_modules/tape/package.json');
      if (found?.kind !== 'file') throw new Error('The fork has no packages.');
      return performance.now() - start;
    },
  };
}
