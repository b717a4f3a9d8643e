import { newCause } from '../../src/fs/journal';
import { connectSandbox } from '../../src/shell/connect';
import { hostRuntimes } from '../../src/runtime/host/host';
import { projectOn, writeFiles } from '../../src/shell/project.fixture';

/** An empty project on the real shell and the built-in runtime. Contents cross as base64. */
export async function openProject(npmRegistry?: string, pipIndex?: string) {
  const port = hostRuntimes({ choice: 'builtin', npmRegistry, pipIndex, onStatus() {} });
  const project = await projectOn(connectSandbox(port)(), {});
  let running = new AbortController();

  return {
    write(files: Record<string, string>) {
      const decoded = Object.entries(files).map(([path, content]) => [
        path,
        Uint8Array.from(atob(content), (character) => character.charCodeAt(0)),
      ]);
      return writeFiles(project.workspace, Object.fromEntries(decoded));
    },
    read: project.text,
    /** @param onFork Rehearses it on a fork, which then lands. */
    async run(line: string, cwd: string, onFork = false) {
      running = new AbortController();
      const start = performance.now();
      const branch = onFork ? project.workspace.fork() : project.workspace;
      const settings = {
        cwd,
        branch,
        isRehearsal: onFork,
        timeoutMs: 100_000,
        signal: running.signal,
      };
      const result = await project.run(line, settings);
      if (onFork) {
        await branch.land(branch.diff(), newCause(line));
        await project.sandbox.mount(branch).land();
      }
      return { ...result, ms: performance.now() - start };
    },
    stop: () => running.abort(),
  };
}
