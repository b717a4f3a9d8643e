import { onTestFinished } from 'vitest';
import { GIT_ENV } from '../../../e2e/support/real-git';
import type { GitUser } from '../../git/remote/user';
import { repositoryOf } from '../../fs/branch.fixture';
import { GitCommand } from './git-command';
import type { FileMap, LineSettings } from '../project.fixture';
import { localSandboxes, openProject } from '../sandbox.fixture';

const EXPORTS = Object.entries(GIT_ENV).map(([name, value]) => `export ${name}='${value}'; `);

/** A project in the real shell, whose lines commit as real git's do in the tests. */
export async function gitProject(files: FileMap, user?: GitUser) {
  const project = await openProject(files, localSandboxes()(new GitCommand(user)));
  onTestFinished(() => project.sandbox.dispose());
  return {
    ...project,
    repository: repositoryOf(project.workspace),
    /** With no name or email set. */
    runBare: project.run,
    run: (line: string, settings?: LineSettings) => project.run(EXPORTS.join('') + line, settings),
  };
}
