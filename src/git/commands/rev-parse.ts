import { PROJECT_ROOT } from '../../fs/paths';
import { fatal, misuse } from '../errors';
import type { Git, Subcommand } from '../git';
import { isAncestor, mergeBases } from '../history/ancestry';
import { namesFile, resolveFile } from '../history/named-file';
import { refOf, resolve, resolveCommit } from '../history/revisions';
import { shortName } from '../store/refs';

const wayUp = (folder: string): string => folder.replace(/[^/]+\/?/g, '../');

const FACTS: Readonly<Record<string, (git: Git) => string | boolean>> = {
  '--show-toplevel': () => PROJECT_ROOT,
  '--git-common-dir': ({ cwd }) => `${wayUp(cwd)}.git`,
  '--git-dir': ({ cwd }) => (cwd ? `${PROJECT_ROOT}/.git` : '.git'),
  '--absolute-git-dir': () => `${PROJECT_ROOT}/.git`,
  '--show-prefix': ({ cwd }) => cwd && `${cwd}/`,
  '--show-cdup': ({ cwd }) => wayUp(cwd),
  '--is-inside-work-tree': () => true,
  '--is-bare-repository': () => false,
  '--is-shallow-repository': ({ folder }) => folder.has('shallow'),
};

export const revParse: Subcommand = {
  options: `--short=? --abbrev-ref --symbolic-full-name --verify -q|--quiet ${Object.keys(FACTS).join(' ')}`,
  async run(git, given) {
    for (const { name } of given.options) {
      const fact = FACTS[name];
      if (fact) git.print(`${fact(git)}\n`);
    }
    if (given.has('--verify') && given.words.length !== 1) throw fatal('Needed a single revision');
    for (const name of given.words) {
      const found = namesFile(name) ? (await resolveFile(git, name)).oid : await resolve(git, name);
      if (!found && given.has('--verify') && git.isQuiet) {
        git.exitCode = 1;
        return;
      }
      const oid = found ?? (await resolveCommit(git, name)).oid;
      if (given.has('--abbrev-ref', '--symbolic-full-name')) {
        const named = refOf(git, name);
        const ref = named && (git.refs.targetOf(named) ?? named);
        if (ref) git.print(`${given.has('--abbrev-ref') ? shortName(ref) : ref}\n`);
      } else {
        const length = given.has('--short') ? Math.max(given.number('--short') ?? 7, 4) : undefined;
        git.print(`${oid.slice(0, length)}\n`);
      }
    }
  },
};

export const mergeBaseCommand: Subcommand = {
  options: '--is-ancestor -a|--all',
  async run(git, given) {
    const [a, b] = await Promise.all(given.atMost(2).map((name) => resolveCommit(git, name)));
    if (!a || !b) throw misuse('git merge-base needs two commits');
    if (given.has('--is-ancestor')) {
      git.exitCode = (await isAncestor(git, a.oid, b.oid)) ? 0 : 1;
      return;
    }
    const bases = await mergeBases(git, [a.oid], b.oid);
    for (const oid of bases.slice(0, given.has('--all') ? undefined : 1)) git.say(oid);
    if (bases.length === 0) git.exitCode = 1;
  },
};
