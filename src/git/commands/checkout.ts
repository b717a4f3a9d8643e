import { overwrite, restoreFiles } from '../carry';
import { fatal } from '../errors';
import type { Subcommand } from '../git';
import { resolve } from '../history/revisions';
import { sourceOf, within } from './restore';
import { remoteTwinOf, SWITCH_OPTIONS, switchTo } from './switch';

export const checkout: Subcommand = {
  options: `-b= -B= --ours --theirs ${SWITCH_OPTIONS}`,
  async run(git, given) {
    const [first] = given.operands;
    const created = given.value('-b') ?? given.value('-B');
    const isRevision =
      first !== undefined &&
      (first === '-' ||
        given.paths !== undefined ||
        created !== undefined ||
        Boolean((await resolve(git, first)) ?? remoteTwinOf(git, first)));
    const revision = isRevision ? first : undefined;
    const pathspec = git.pathspec(given.words.slice(isRevision ? 1 : 0));

    if (pathspec.isEmpty) {
      if (given.has('--ours', '--theirs'))
        throw fatal("'--ours/--theirs' needs the paths to check out");
      return switchTo(git, given, {
        name: revision,
        created,
        mayExist: given.has('-B'),
        mayDetach: true,
      });
    }
    given.only('PATHS', '--ours', '--theirs', '--force', '--quiet');
    const source = await sourceOf(git, given, revision, pathspec);
    pathspec.assertKnown([...source.keys()]);
    await (revision ? overwrite : restoreFiles)(git, source, within(source, pathspec));
  },
};
