// The features of a repository that this git cannot honour.
import { fatal } from '../errors';
import type { Config } from '../store/config';
import type { GitFolder } from '../store/folder';
import type { Stage } from '../store/stage';

interface Parts {
  readonly config: Config;
  readonly folder: GitFolder;
  readonly stage: Stage;
}

/** They change nothing in how objects, refs and the index are read or written. */
const HARMLESS_EXTENSION =
  /^extensions\.((noop|noop-v1|preciousobjects|partialclone|worktreeconfig|relativeworktrees)=.*|objectformat=sha1|refstorage=files)$/;

export function assertReadable(config: Config): void {
  const version = config.get('core.repositoryformatversion') ?? '0';
  const feature = ['0', '1'].includes(version)
    ? config.all
        .map((setting) => setting.join('='))
        .find((setting) => setting.startsWith('extensions.') && !HARMLESS_EXTENSION.test(setting))
    : `format version ${version}`;
  if (feature) throw fatal(`this git cannot work on a repository with ${feature}`);
}

export function assertChangeable(repository: Parts): void {
  const reason = obstacleIn(repository);
  if (reason) throw fatal(`this git cannot change the repository, because ${reason}`);
}

function obstacleIn({ config, folder, stage }: Parts): string | undefined {
  if (config.flag('core.bare')) return 'it is bare (core.bare)';
  if (config.get('core.worktree')) return 'its files are elsewhere (core.worktree)';
  if (!/^utf-?8$/i.test(config.get('i18n.commitEncoding') ?? 'utf8')) {
    return 'its messages are not in UTF-8 (i18n.commitEncoding)';
  }
  if (folder.has('objects/info/alternates')) {
    return "it borrows objects from another. Run 'git repack -a -d' and delete .git/objects/info/alternates before importing it.";
  }
  if (folder.filesIn('rebase-apply').length > 0) {
    return "'git am' or 'git rebase --apply' is under way. Finish that before importing it.";
  }
  return stage.misspelt && `the name of ${stage.misspelt} is not UTF-8`;
}

/** For `commit.gpgSign` and `tag.gpgSign`. */
export function assertUnsigned(config: Config, kind: 'commit' | 'tag'): void {
  if (!config.flag(`${kind}.gpgSign`)) return;
  throw fatal(
    `this repository signs each ${kind} (${kind}.gpgSign), which this git cannot do. To go without, run 'git -c ${kind}.gpgsign=false …'.`,
  );
}
