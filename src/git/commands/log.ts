import { DIFF_OPTIONS } from '../diff/render';
import { fatal, misuse } from '../errors';
import type { Subcommand } from '../git';
import { Graph } from '../history/graph';
import { PRETTY_OPTIONS } from '../history/pretty';
import { CommitPrinter } from '../history/printer';
import { sidesOf } from '../history/revisions';
import { limited, SELECTION_OPTIONS, visit, type Visited } from '../history/select';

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
