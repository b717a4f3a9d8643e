// `git`, for the shell. A command works on drafts, and what it did is saved whole or not at all.
import { resolve } from 'pathe';
import { messageOf } from '../base/errors';
import { isWithin, PROJECT_ROOT } from '../fs/paths';
import { lookup } from '../fs/tree';
import { toBytes } from './bytes';
import { foldersOf } from './switch-files';
import { holdsRepository } from './checkout/nested';
import { SUBCOMMANDS } from './commands';
import { fatal, GitError, misuse } from './errors';
import { Git } from './git';
import type { GitHost } from './host';
import { Given, usageOf } from './options';
import { normalKey, type Setting } from './store/config';
import { VERSION } from './wording';

const NAMES = [...SUBCOMMANDS.keys()].filter((name) => !name.includes(' ')).join(', ');
const OVERVIEW = `This git supports: ${NAMES}.\n'git COMMAND -h' lists a command's options.`;

/** Nothing is paged, and nothing takes a lock. */
const MOOT_OPTIONS = ['--no-pager', '-P', '--no-optional-locks'];

/** What `git -c` may set: the keys that are heeded, and those of things that are never done. */
const OVERRIDABLE =
  /^(user\.(name|email)|core\.(quotepath|filemode|autocrlf|pager|editor)|init\.defaultbranch|pull\.rebase|rebase\.autostash|push\.autosetupremote|safe\.directory|(color|pager|advice)\..*)=|^(commit|tag)\.gpgsign=false$/;

/** Gives the exit code. It rejects only if it is stopped. */
export async function runGit(args: readonly string[], host: GitHost): Promise<number> {
  try {
    return await run([...args], host);
  } catch (error) {
    host.signal.throwIfAborted();
    const { message, exitCode } = error instanceof GitError ? error : fatal(messageOf(error));
    host.print('stderr', toBytes(`${message}\n`));
    return exitCode;
  }
}

async function run(words: string[], host: GitHost): Promise<number> {
  const { cwd, overrides } = takeGlobalOptions(words, host.cwd);
  const answer = (text: string): number => {
    host.print('stdout', toBytes(`${text}\n`));
    return 0;
  };
  const [first = 'help', second = ''] = words;
  if (['help', '--help', '-h'].includes(first)) return answer(OVERVIEW);
  if (['version', '--version', '-v'].includes(first)) return answer(`git version ${VERSION}`);

  const name = SUBCOMMANDS.has(`${first} ${second}`) ? `${first} ${second}` : first;
  const subcommand = SUBCOMMANDS.get(name);
  if (first === 'clone')
    throw new GitError(
      'git: a project has one repository. The user can clone another from the project menu.',
    );
  if (first.startsWith('-')) throw misuse(`unsupported option '${first}' to git`);
  if (!subcommand) throw new GitError(`git: '${name}' is not supported here. ${OVERVIEW}`);
  const rest = words.slice(name.split(' ').length);
  if (rest.length === 1 && ['-h', '--help'].includes(rest.join()))
    return answer(usageOf(`git ${name}`, subcommand.options));

  const given = new Given(rest, subcommand.options, `git ${name}`);
  if (given.has('--color') && !given.choice('--color', ['never', 'auto']))
    throw misuse('this git prints no colours');
  if (!isWithin(cwd, PROJECT_ROOT))
    throw fatal(`not a git repository: git works only in ${PROJECT_ROOT}`);
  const git = new Git({ ...host, cwd }, overrides);
  if (lookup(host.files.tree, git.cwd)?.kind !== 'directory')
    throw fatal(`cannot change to '${cwd}': git does not see it`);
  const nested = foldersOf(`${git.cwd}/`).find((at) =>
    holdsRepository(lookup(host.files.tree, at)),
  );
  if (nested)
    throw fatal(`${nested} is a repository of its own, and this git works only on the project's`);
  if (!subcommand.standsAlone) git.assertExists();
  await git.load();
  git.isQuiet = given.has('--quiet');
  await subcommand.run(git, given);
  await git.save();
  return git.exitCode;
}

function takeGlobalOptions(words: string[], start: string): { cwd: string; overrides: Setting[] } {
  let cwd = start;
  const overrides: Setting[] = [];
  while (['-C', '-c', ...MOOT_OPTIONS].includes(words[0] ?? '')) {
    const option = words.shift();
    if (option === '-C') cwd = resolve(cwd, words.shift() ?? '');
    if (option !== '-c') continue;
    const [, key = '', value = 'true'] = /^([^=]*)(?:=(.*))?$/s.exec(words.shift() ?? '') ?? [];
    if (!OVERRIDABLE.test(`${normalKey(key)}=${value}`))
      throw misuse(`unsupported setting '${key}'`);
    overrides.push([normalKey(key), value]);
  }
  return { cwd, overrides };
}
