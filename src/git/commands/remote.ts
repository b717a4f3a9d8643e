import { fatal, GitError, misuse } from '../errors';
import type { Git, Subcommand } from '../git';
import { withoutCredentials } from '../remote/address';
import { isValidName, REMOTES } from '../store/refs';

/** A subcommand that takes exactly these words. */
function taking(names: readonly string[], run: (git: Git, ...words: string[]) => void): Subcommand {
  return {
    options: '',
    run(git, given) {
      if (given.atMost(names.length).length < names.length)
        throw misuse(`this needs: ${names.join(' ')}`);
      run(git, ...given.words);
    },
  };
}

const remove = taking(['NAME'], (git, name) => move(git, name));

export const REMOTE_COMMANDS: Readonly<Record<string, Subcommand>> = {
  remote: {
    options: '-v|--verbose',
    run(git, given) {
      const [word] = given.words;
      if (word !== undefined) throw misuse(`unsupported subcommand 'git remote ${word}'`);
      for (const name of git.remotes().sort()) {
        const url = urlOf(git, name);
        const pushUrl = git.config.get(`remote.${name}.pushurl`) ?? url;
        const verbose = `${name}\t${url} (fetch)\n${name}\t${pushUrl} (push)`;
        git.say(given.has('--verbose') ? withoutCredentials(verbose) : name);
      }
    },
  },
  'remote add': taking(['NAME', 'URL'], (git, name, url) => {
    assertFree(git, name);
    git.addRemote(name, url);
  }),
  'remote get-url': taking(['NAME'], (git, name) => git.say(withoutCredentials(urlOf(git, name)))),
  'remote set-url': taking(['NAME', 'URL'], (git, name, url) => {
    urlOf(git, name);
    git.config.set(`remote.${name}.url`, url);
  }),
  'remote rename': taking(['OLD', 'NEW'], (git, from, to) => {
    assertFree(git, to);
    move(git, from, to);
  }),
  'remote remove': remove,
  'remote rm': remove,
};

function urlOf(git: Git, name: string): string {
  const url = git.config.get(`remote.${name}.url`);
  if (url === undefined) throw new GitError(`error: No such remote '${name}'`, 2);
  return url;
}

function assertFree(git: Git, name: string): void {
  if (!isValidName(name)) throw fatal(`'${name}' is not a valid remote name`);
  if (git.remotes().includes(name)) throw new GitError(`error: remote ${name} already exists.`, 3);
}

/** With no new name, the remote goes, and so does all that followed it. */
function move(git: Git, from: string, to?: string): void {
  const { config, refs } = git;
  const url = urlOf(git, from);
  config.moveSection(`remote.${from}`, to && `remote.${to}`);
  if (to) git.addRemote(to, url);

  const renamed = (ref: string): string =>
    ref.replace(`${REMOTES}${from}/`, () => `${REMOTES}${to ?? ''}/`);
  for (const { ref, oid } of refs.list(`${REMOTES}${from}/`)) {
    const target = refs.targetOf(ref);
    refs.delete(ref);
    if (to && target) refs.point(renamed(ref), renamed(target));
    else if (to) refs.set(renamed(ref), oid);
  }
  for (const [key, value] of config.all) {
    if (!/^branch\..+\.remote$/.test(key) || value !== from) continue;
    if (to) config.set(key, to);
    else config.moveSection(key.slice(0, -'.remote'.length));
  }
}
