import { fatal, misuse } from '../errors';
import type { Subcommand } from '../git';
import { rootedPath } from '../pathspec';

export const updateIndex: Subcommand = {
  options: '--assume-unchanged --no-assume-unchanged --skip-worktree --no-skip-worktree',
  run(git, given) {
    const [option, other] = given.options;
    if (!option || other) throw misuse('here git update-index sets or clears one mark');
    const mark = option.name.endsWith('unchanged') ? 'assumed' : 'skipped';
    for (const word of given.words) {
      const path = rootedPath(word, git.cwd);
      if (!git.stage.files.has(path)) throw fatal(`Unable to mark file ${path}`);
      git.stage.mark(path, mark, !option.name.startsWith('--no-'));
    }
  },
};
