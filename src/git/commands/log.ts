import { toRawName } from '../bytes';
import { DIFF_OPTIONS } from '../diff/render';
import { fatal, misuse } from '../errors';
import type { Subcommand } from '../git';
import { Graph } from '../history/graph';
import { readMailmap } from '../history/mailmap';
import { addressOf, PRETTY_OPTIONS } from '../history/pretty';
import { CommitPrinter } from '../history/printer';
import { sidesOf } from '../history/revisions';
import { limited, SELECTION_OPTIONS, visit, type Visited } from '../history/select';
import { readReflog } from '../store/reflog';
import { abbreviate } from '../version';
import { subjectOf } from '../wording';

export const log: Subcommand = {
  options: `--graph ${PRETTY_OPTIONS} ${SELECTION_OPTIONS} ${DIFF_OPTIONS}`,
  async run(git, given) {
    const printer = new CommitPrinter(git, given);
    const sideOf = given.has('--left-right') ? await sidesOf(git, given.operands) : undefined;
    const { diff, pretty } = printer;
    const hasChanges = async ({ changes }: Visited): Promise<boolean> =>
      !given.has('--diff-filter') || (await diff.select(await changes())).length > 0;
    const entryOf = async ({ commit, changes }: Visited): Promise<string> =>
      printer.entry(
        commit,
        diff.isShown ? await diff.select(await changes()) : [],
        sideOf?.(commit.oid),
      );

    if (!given.has('--graph')) {
      const entries: string[] = [];
      for (const visited of await limited(visit(git, given), given, hasChanges)) {
        if (visited.isShown) entries.push(await entryOf(visited));
      }
      git.printRaw(entries.join(pretty.separator));
      return;
    }

    if (given.has('--reverse'))
      throw fatal("options '--reverse' and '--graph' cannot be used together");
    if (given.has('--left-right')) throw misuse('--left-right is not supported with --graph');
    const graph = new Graph();
    let gap = false;
    for (const visited of await limited(visit(git, given), given, hasChanges)) {
      const entry = visited.isShown ? await entryOf(visited) : '';
      if (entry && gap) git.printRaw(`${graph.idle}\n`);
      if (entry) gap = pretty.separator !== '' && entry.endsWith('\n');
      const lines = entry ? entry.replace(/\n$/, '').split('\n') : [];
      for (const row of graph.draw(visited, lines)) git.printRaw(`${row}\n`);
    }
  },
};

export const revList: Subcommand = {
  options: `--count ${SELECTION_OPTIONS}`,
  async run(git, given) {
    if (given.operands.length === 0 && !given.has('--all', '--branches', '--remotes', '--tags')) {
      throw misuse('git rev-list needs a revision');
    }
    const shown = (await limited(visit(git, given), given)).filter(({ isShown }) => isShown);
    const sideOf = given.has('--left-right') ? await sidesOf(git, given.operands) : undefined;
    if (!given.has('--count')) {
      shown.forEach(({ oid }) => git.say((sideOf?.(oid) ?? '') + oid));
      return;
    }
    const left = shown.filter(({ oid }) => sideOf?.(oid) === '<').length;
    git.say(sideOf ? `${left}\t${shown.length - left}` : String(shown.length));
  },
};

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
