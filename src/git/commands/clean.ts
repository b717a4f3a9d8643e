import { ignoreRules } from '../../fs/ignore-rules';
import { fatal } from '../errors';
import type { Subcommand } from '../git';
import { isRepository, strangers, type Stranger } from '../untracked';

export const clean: Subcommand = {
  options: '-f|--force -n|--dry-run -d -x -X -e|--exclude= -q|--quiet',
  async run(git, given) {
    if (!given.has('--force', '--dry-run'))
      throw fatal('neither -n nor -f given; refusing to clean');
    if (given.has('-x') && given.has('-X')) throw fatal('-x and -X cannot be used together');
    const pathspec = git.pathspec(given.words.length > 0 ? given.words : ['.']);
    const entersFolders = given.has('-d') || given.words.length > 0;
    const excluded = ignoreRules(given.values('--exclude'));

    function isDoomed({ path, isIgnored }: Stranger): boolean {
      const isSpared = excluded.ignores(path) || (isIgnored && !given.has('-x'));
      return isSpared === given.has('-X') && pathspec.matches(path.replace(/\/$/, ''));
    }

    /** A folder goes whole only if all that it holds goes. */
    function doomed(stranger: Stranger): string[] {
      const { path, children } = stranger;
      if (!children && isRepository(stranger)) {
        if (entersFolders && path.slice(0, -1).includes('/') && isDoomed(stranger)) {
          const verb = given.has('--dry-run') ? 'Would skip' : 'Skipping';
          git.say(`${verb} repository ${git.shown(path.slice(0, -1))}`);
        }
        return [];
      }
      if (!children || (entersFolders && children.length === 0))
        return isDoomed(stranger) ? [path] : [];
      const holdsCwd = `${git.cwd}/`.startsWith(path);
      if (!entersFolders && !holdsCwd && (!given.has('-X') || stranger.isIgnored)) return [];
      const inside = children.flatMap(doomed);
      const isEmptied =
        inside.length === children.length &&
        children.every((child, index) => child.path === inside[index]);
      return isEmptied && entersFolders && !holdsCwd && pathspec.matches(path.slice(0, -1))
        ? [path]
        : inside;
    }

    const paths = (await strangers(git)).flatMap(doomed);
    for (const path of paths)
      git.say(`${given.has('--dry-run') ? 'Would remove' : 'Removing'} ${git.shown(path)}`);
    if (!given.has('--dry-run')) git.worktree.removeWhole(paths);
  },
};
