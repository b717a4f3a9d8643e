// Takes the credentials out of a repository that is about to be exported.
import { Draft } from '../../fs/draft';
import { walk } from '../../fs/tree';
import type { Snapshot } from '../../fs/snapshot';
import { fromRaw, toRaw } from '../../git/bytes';
import { parseConfig } from '../../git/store/config';
import { isSecretName, likelySecrets } from '../../settings/private/secret-values';

/** A submodule's repository is below `modules`, and has all of these again. */
const CONFIG = /^((modules|worktrees)\/.+\/)?[^/]*(config|\.inc)[^/]*$/;
const RECORD = /^(modules\/.+\/)?(FETCH_HEAD$|logs\/)/;
/** Where `credential.helper store --file` is commonly pointed. */
const CREDENTIAL_STORE = /^[^/]*credentials[^/]*$/;

/** A user's name alone may be a token. Over SSH it is not, and the remote needs it. */
const IN_ADDRESS = /(?<=\b(?:https?|socks\w*):\/\/)[^/\s"]*@/gi;
const IN_PROXY = /(?<=^\s*proxy\s*=\s*)[^/\s"]*@/i;

export interface Stripped {
  readonly repository: Snapshot;
  /** The files that had any, relative to `.git`. */
  readonly paths: readonly string[];
}

export async function withoutGitSecrets(repository: Snapshot): Promise<Stripped> {
  const draft = new Draft(repository);
  const paths: string[] = [];
  for (const [path, node] of walk(repository.tree)) {
    if (node.kind !== 'file') continue;
    const isConfig = CONFIG.test(path) && !/(^|\/)(refs|hooks)\//.test(path);
    if (CREDENTIAL_STORE.test(path) && !isConfig) {
      draft.remove(path);
      paths.push(path);
    } else if (isConfig || RECORD.test(path)) {
      const text = toRaw(await repository.read(node.hash));
      const plain = text.replace(IN_ADDRESS, '');
      const stripped = isConfig ? withoutSecretSettings(plain) : plain;
      if (stripped === text) continue;
      draft.writeFile(path, fromRaw(stripped));
      paths.push(path);
    }
  }
  return { repository: draft, paths };
}

/** Every other line stays as it was written. One that is commented out is judged as the others are. */
function withoutSecretSettings(config: string): string {
  const lines = config.split(/(?<=(?<!\\\r?)\n)/).map((line) => line.replace(IN_PROXY, ''));
  return lines
    .map((line) => {
      const [setting] = parseConfig(`[any]\n${line.replace(/^[\s#;]+/, '')}`);
      if (!setting || !isSecretSetting(...setting)) return line;
      // A setting may share its line with the header of its section.
      return /^\s*\[.*?\]/.exec(line)?.[0].concat('\n') ?? '';
    })
    .join('');
}

function isSecretSetting(key: string, value: string): boolean {
  const name = key.slice(key.lastIndexOf('.') + 1);
  if (name === 'extraheader' || isSecretName(name)) return true;
  return /\bpassword=[^$]/.test(value) || likelySecrets(value).length > 0;
}
