import { GitError, misuse } from '../errors';
import type { Git, Subcommand } from '../git';
import type { Given } from '../options';
import { compile } from '../patterns';
import { withoutCredentials } from '../remote/address';
import { normalKey, type Setting } from '../store/config';

/** Git's exit code for a key that is not there to unset, or that has several values. */
const NOT_ONE_VALUE = 5;

export const config: Subcommand = {
  options:
    '-l|--list --get --get-all --get-regexp --add --unset --unset-all --replace-all --local --global',
  standsAlone: true,
  run(git, given) {
    const words = [...given.words];
    const verb = ['get', 'set', 'unset', 'list'].includes(words[0] ?? '')
      ? words.shift()
      : undefined;
    const [key, value, extra] = words;
    if (extra !== undefined) throw misuse(`unexpected argument '${extra}' to git config`);
    if (verb === 'list' || given.has('--list')) {
      settingsOf(git, given).forEach((setting) => git.say(setting.join('=')));
      return;
    }
    if (key === undefined) throw misuse('git config needs a key, or --list');

    const unsets = verb === 'unset' || given.has('--unset', '--unset-all');
    const reads = verb === 'get' || given.has('--get', '--get-all', '--get-regexp');
    if (value !== undefined && (reads || unsets))
      throw misuse('a pattern for the value is not supported');
    if (value === undefined && !unsets) {
      show(git, given, key);
      return;
    }

    git.assertExists();
    if (given.has('--global'))
      git.warn('note: there is no global config here, so this is kept for this repository.');
    const old = git.config.getAll(key);
    const isAmbiguous = old.length > 1 && !given.has('--add', '--unset-all', '--replace-all');
    if (isAmbiguous) throw new GitError(`warning: ${key} has multiple values`, NOT_ONE_VALUE);
    if (unsets && old.length === 0) git.exitCode = NOT_ONE_VALUE;
    git.config.set(
      key,
      ...(given.has('--add') ? old : []),
      ...(value === undefined ? [] : [value]),
    );
  },
};

/** The name and email in Settings stand where git's global config would. */
function settingsOf(git: Git, given: Given): Setting[] {
  const { identity } = git.host.user.settings();
  const global: Setting[] = identity
    ? [
        ['user.name', identity.name],
        ['user.email', identity.email],
      ]
    : [];
  const all = given.has('--local') ? git.config.all : [...global, ...git.config.all];
  // An imported repository may hold a token in an address or a header.
  return all.map(([key, value]) => [
    withoutCredentials(key),
    /extraheader|password|token|secret|\.helper$/.test(key.replace(/^(branch|remote)\..*/, ''))
      ? '***'
      : withoutCredentials(value),
  ]);
}

function show(git: Git, given: Given, key: string): void {
  const pattern = given.has('--get-regexp') && compile([key], 'extended');
  const wanted = pattern ? key : normalKey(key);
  const found = settingsOf(git, given).filter(([name]) =>
    pattern ? pattern.matcher(name).find() : name === wanted,
  );
  if (found.length === 0) git.exitCode = 1;
  for (const [name, value] of pattern || given.has('--get-all') ? found : found.slice(-1)) {
    git.say(pattern ? `${name} ${value}` : value);
  }
}
