import { onTestFinished } from 'vitest';
import { GIT_ENV } from '../../../e2e/support/real-git';
import type { GitUser } from '../../git/remote/user';
import { ScratchWorkspace } from '../../fs/workspace';
import { GitCommand } from './git-command';
import type { FileMap, LineSettings } from '../project.fixture';
import { localSandboxes, openProject } from '../sandbox.fixture';

const EXPORTS = Object.entries(GIT_ENV).map(([name, value]) => `export ${name}='${value}'; `);

/** A project in the real shell, whose lines commit as real git's do in the tests. */
export async function gitProject(
  files: FileMap,
  user?: GitUser,
  repository = new ScratchWorkspace(),
) {
  const project = await openProject(files, localSandboxes()(new GitCommand(repository, user)));
  onTestFinished(() => project.sandbox.dispose());
  return {
    ...project,
    repository,
    /** With no name or email set. */
    runBare: project.run,
    run: (line: string, settings?: LineSettings) => project.run(EXPORTS.join('') + line, settings),
  };
}
