import { fatal } from '../errors';
import type { Git } from '../git';
import { parseAddress, withoutCredentials } from './address';
import { Connection } from './connection';

/** The remote that a command uses if it names none. */
export function usualRemote(git: Git): string {
  const [only, other] = git.remotes();
  return git.upstreamOf(git.refs.branch)?.remote ?? (only && !other ? only : 'origin');
}

/** An SSH address is reached over HTTPS, as a page has no other way. */
export async function connect(
  git: Git,
  remote: string,
  purpose: 'fetch' | 'push',
): Promise<Connection> {
  const { config, host } = git;
  const url =
    (purpose === 'push' && config.get(`remote.${remote}.pushurl`)) ||
    config.get(`remote.${remote}.url`);
  if (!url)
    throw fatal(
      `'${withoutCredentials(remote)}' is not a remote. Add it with 'git remote add NAME URL'.`,
    );
  // `parseAddress` would take a folder such as `repos/app` for a repository on GitHub.
  if (!/^(https?|ssh|git):\/\/|^[\w.-]+@[\w.-]+:/.test(url)) {
    throw fatal(`the remote '${remote}' needs an HTTPS or SSH address`);
  }
  const address = parseAddress(url);
  await host.beforeConnecting(address.url);
  return new Connection(address, host.user, host.signal);
}
