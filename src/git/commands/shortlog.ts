import { toRawName } from '../bytes';
import { misuse } from '../errors';
import type { Subcommand } from '../git';
import { readMailmap } from '../history/mailmap';
import { addressOf } from '../history/pretty';
import { limited, SELECTION_OPTIONS, visit } from '../history/select';
import { subjectOf } from '../wording';

export const shortlog: Subcommand = {
  options: `-s|--summary -n|--numbered -e|--email ${SELECTION_OPTIONS.replace('-n|', '')}`,
  async run(git, given) {
    if (given.operands.length === 0 && git.host.stdin.length > 0) {
      throw misuse('here git shortlog does not read a log. Name the revisions.');
    }
    const mailmap = await readMailmap(git);
    const subjects = new Map<string, string[]>();
    for (const { commit, isShown } of await limited(visit(git, given), given)) {
      if (!isShown) continue;
      const author = mailmap(commit.author);
      const name = given.has('--email') ? addressOf(author) : author.name;
      const own = subjects.get(name) ?? [];
      own.push(subjectOf(commit.message).replace(/^\[PATCH[^\]]*\]\s*/, ''));
      subjects.set(name, own);
    }

    const groups = [...subjects].sort(([a], [b]) => (toRawName(a) < toRawName(b) ? -1 : 1));
    if (given.has('--numbered')) groups.sort(([, a], [, b]) => b.length - a.length);
    for (const [name, own] of groups) {
      const lines = own.toReversed().map((subject) => `      ${subject}\n`);
      if (given.has('--summary')) git.say(`${String(own.length).padStart(6)}\t${name}`);
      else git.say(`${name} (${own.length}):\n${lines.join('')}`);
    }
  },
};
