import { isWithin } from '../../fs/paths';
import { fatal } from '../errors';
import type { Subcommand } from '../git';
import { relativePath } from '../pathspec';
import { filesAmong, strangers } from '../untracked';
import { isSameVersion } from '../version';

export const lsFiles: Subcommand = {
  options: `-c|--cached -o|--others -m|--modified -d|--deleted -s|--stage -u|--unmerged -i|--ignored
    --exclude-standard --error-unmatch --full-name -z -v`,
  async run(git, given) {
    const { stage, worktree } = git;
    const pathspec = git.pathspec(given.words);
    const isChosen = (path: string): boolean =>
      pathspec.matches(path) && (pathspec.includes.length > 0 || isWithin(path, git.cwd));
    if (given.has('--ignored')) {
      given.only('-i', '--ignored', '--others', '--exclude-standard', '--full-name', '-z');
      if (!given.has('--others') || !given.has('--exclude-standard'))
        throw fatal('ls-files -i needs -o and --exclude-standard');
    }

    if (given.has('-v')) given.only('-v', '-v', '--cached', '--stage', '--full-name', '-z');

    const rows: { path: string; prefix?: string }[] = [];
    const others = given.has('--others') ? filesAmong(await strangers(git)) : [];
    for (const { path, isIgnored } of others) {
      const isListed = !given.has('--exclude-standard') || isIgnored === given.has('--ignored');
      if (isListed && isChosen(path)) rows.push({ path });
    }
    const listsAll =
      given.has('--cached', '--stage') || !given.has('--others', '--modified', '--deleted');
    for (const entry of stage.entries().filter(({ path }) => isChosen(path))) {
      const { path, mode, oid } = entry;
      const tag = entry.stage > 0 ? 'M ' : entry.isSkipped ? 'S ' : 'H ';
      const prefix =
        (given.has('-v') ? (entry.isAssumed ? tag.toLowerCase() : tag) : '') +
        (given.has('--stage', '--unmerged') ? `${mode.toString(8)} ${oid} ${entry.stage}\t` : '');
      if (given.has('--unmerged') ? entry.stage > 0 : listsAll) rows.push({ path, prefix });
      if (!given.has('--modified', '--deleted')) continue;
      const working = await worktree.version(path);
      if (given.has('--deleted') && !working) rows.push({ path, prefix });
      if (given.has('--modified') && !isSameVersion(working, stage.files.get(path)))
        rows.push({ path, prefix });
    }

    if (given.has('--error-unmatch')) pathspec.assertKnown(rows.map(({ path }) => path));
    for (const { path, prefix = '' } of rows) {
      const name = given.has('--full-name') ? path : relativePath(path, git.cwd);
      git.print(given.has('-z') ? `${prefix}${name}\0` : `${prefix}${git.quoted(name)}\n`);
    }
  },
};
