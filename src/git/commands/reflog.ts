import { fatal } from '../errors';
import type { Subcommand } from '../git';
import { readReflog } from '../store/reflog';
import { abbreviate } from '../version';

/** Only `HEAD` and the stash have a log. It is how a commit is found after a reset or an amend. */
export const reflog: Subcommand = {
  options: '-n|--max-count=',
  async run(git, given) {
    const [name = 'HEAD'] = given.atMost(1);
    if (name !== 'HEAD') throw fatal(`this git only shows the reflog of HEAD, not '${name}'`);
    const moves = (await readReflog(git.folder, name)).slice(0, given.number('--max-count'));
    for (const [position, { oid, reason }] of moves.entries()) {
      git.say(`${abbreviate(oid)} HEAD@{${position}}: ${reason}`);
    }
  },
};
