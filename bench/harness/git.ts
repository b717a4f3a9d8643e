// Git in the real shell, on a stored project.
import { newCause } from '../../src/fs/journal';
import { importArchive } from '../../src/archive/archive';
import { adoptImport } from '../../src/git/checkout/adopt';
import { createProject } from '../../src/store/catalog';
import { openDatabase } from '../../src/store/database';
import { Project } from '../../src/store/project';
import { connectSandbox } from '../../src/shell/connect';
import { GitCommand } from '../../src/shell/git/git-command';
import { hostRuntimes } from '../../src/runtime/host/host';
import { NO_GUARD } from '../../src/shell/lines/line';

/** Gives what runs a line, and times it. */
export async function openShell(zip: File) {
  const database = await openDatabase();
  const id = await createProject(database, {
    ...(await adoptImport(await importArchive(zip))),
    name: 'corpus',
  });
  const project = await Project.open(database, id);
  const runtimes = hostRuntimes({ choice: 'builtin', npmRegistry: '', onStatus: () => {} });
  const sandbox = connectSandbox(runtimes)(new GitCommand());

  return async (line: string) => {
    const { signal } = new AbortController();
    const settings = {
      line,
      cwd: '',
      cause: newCause(line),
      timeoutMs: 600_000,
      signal,
      guard: NO_GUARD,
    };
    const start = performance.now();
    const result = await sandbox.run(settings, project.main, () => {});
    return { ...result, ms: performance.now() - start };
  };
}
