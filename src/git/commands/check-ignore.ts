import { nameOf } from '../../fs/paths';
import { lookup } from '../../fs/tree';
import { toText } from '../bytes';
import { fatal } from '../errors';
import type { Subcommand } from '../git';
import { rootedPath } from '../pathspec';
import { decidingRule } from '../untracked';

export const checkIgnore: Subcommand = {
  options: '-q|--quiet -v|--verbose -n|--non-matching --stdin --no-index',
  async run(git, given) {
    const isVerbose = given.has('--verbose');
    if (given.has('--stdin')) given.atMost(0);
    else if (given.words.length === 0) throw fatal('no path specified');
    if (given.has('--non-matching') && !isVerbose) {
      throw fatal('--non-matching is only valid with --verbose');
    }
    const piped = toText(git.host.stdin).split('\n').filter(Boolean);
    const tracked = given.has('--no-index') ? [] : git.stage.paths();

    git.exitCode = 1;
    for (const written of given.has('--stdin') ? piped : given.words) {
      const path = rootedPath(written, git.cwd);
      // The tree holds no `node_modules`, which is a folder wherever it is.
      const isFolder =
        written.endsWith('/') ||
        nameOf(path) === 'node_modules' ||
        lookup(git.worktree.tree, path)?.kind === 'directory';
      const isTracked = tracked.some(git.pathspec([written]).matches);
      const rule = isTracked ? undefined : await decidingRule(git, path, isFolder);
      const name = git.quoted(written);
      if (rule && (isVerbose || !rule.isNegated)) {
        git.say(
          isVerbose ? `${git.quoted(rule.source)}:${rule.line}:${rule.written}\t${name}` : name,
        );
        git.exitCode = 0;
      } else if (given.has('--non-matching')) git.say(`::\t${name}`);
    }
  },
};
