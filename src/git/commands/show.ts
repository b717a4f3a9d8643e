import { isWithin } from '../../fs/paths';
import { toBytes, toRaw } from '../bytes';
import { DIFF_OPTIONS } from '../diff/render';
import type { Git, Subcommand } from '../git';
import { lookUpFile, namesFile, noSuchFile } from '../history/named-file';
import { addressOf, PRETTY_OPTIONS } from '../history/pretty';
import { changesBetween, CommitPrinter } from '../history/printer';
import { resolve, resolveCommit, revisionsAndPaths } from '../history/revisions';

export const show: Subcommand = {
  options: `${PRETTY_OPTIONS} ${DIFF_OPTIONS}`,
  async run(git, given) {
    const files = given.operands.filter(namesFile);
    const operands = given.operands.filter((word) => !files.includes(word));
    for (const word of files) await showFile(git, word);
    if (files.length > 0 && operands.length === 0) return;

    const { revisions, pathspec } = await revisionsAndPaths(git, { operands, paths: given.paths });
    const printer = new CommitPrinter(git, given, '--patch');
    const entries: string[] = [];
    for (const name of revisions.length > 0 ? revisions : ['HEAD']) {
      const commit = await resolveCommit(git, name);
      const tag = await git.objects.tag((await resolve(git, name)) ?? commit.oid);
      if (tag) {
        const date = printer.pretty.date(tag.tagger);
        const heading = `tag ${tag.tag}\nTagger: ${addressOf(tag.tagger)}\nDate:   ${date}\n`;
        entries.push(toRaw(toBytes(`${heading}\n${tag.message.trimEnd()}\n`)));
      }
      const [first, ...others] = commit.parent;
      let pairs = await changesBetween(git, first, commit.oid, pathspec.matches);
      // Of a merge, a table counts all that it brought. The rest shows only what neither side had.
      for (const parent of given.has('--stat', '--numstat', '--shortstat') ? [] : others) {
        const paths = new Set(
          (await changesBetween(git, parent, commit.oid)).map(({ path }) => path),
        );
        pairs = pairs.filter(({ path }) => paths.has(path));
      }
      if (!pathspec.isEmpty && pairs.length === 0) continue;
      entries.push(await printer.entry(commit, await printer.diff.select(pairs)));
    }
    git.printRaw(entries.join(printer.pretty.separator));
  },
};

async function showFile(git: Git, word: string): Promise<void> {
  const { path, version, revision, files } = await lookUpFile(git, word);
  if (version) {
    if (await git.mayShow(path)) git.printRaw(toRaw(await version.read()));
    return;
  }
  const below = [...files.keys()].filter((other) => revision && isWithin(other, path));
  if (below.length === 0) throw noSuchFile({ path, revision });
  const names = below.map((other) => other.slice(path ? path.length + 1 : 0).replace(/\/.*/s, '/'));
  git.print(`tree ${word}\n\n${[...new Set(names)].sort().join('\n')}\n`);
}
