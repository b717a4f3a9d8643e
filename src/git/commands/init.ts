import { PROJECT_ROOT } from '../../fs/paths';
import { fatal } from '../errors';
import type { Subcommand } from '../git';
import { rootedPath } from '../pathspec';
import { assertNewBranch } from './branch';

export const init: Subcommand = {
  options: '-b|--initial-branch= -q|--quiet',
  standsAlone: true,
  run(git, given) {
    const [folder = '.'] = given.atMost(1);
    if (rootedPath(folder, git.cwd) !== '')
      throw fatal(`a project has one repository, at ${PROJECT_ROOT}`);
    const branch = given.value('--initial-branch');
    if (git.exists) {
      if (branch !== undefined) git.warn(`warning: re-init: ignored --initial-branch=${branch}`);
      git.say(`Reinitialized existing Git repository in ${PROJECT_ROOT}/.git/`);
      return;
    }
    const name = branch ?? git.config.get('init.defaultBranch') ?? 'main';
    assertNewBranch(git, name, true);
    git.create(name);
    git.say(`Initialized empty Git repository in ${PROJECT_ROOT}/.git/`);
  },
};
