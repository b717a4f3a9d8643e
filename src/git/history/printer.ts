import { toBytes, toRaw } from '../bytes';
import { pairsOf } from '../diff/pairs';
import { DiffView } from '../diff/render';
import { misuse } from '../errors';
import type { Git } from '../git';
import type { Given } from '../options';
import type { FilePair } from '../patch/write';
import type { Commit } from '../store/objects';
import type { Oid } from '../version';
import { Pretty } from './pretty';

export async function changesBetween(
  git: Git,
  from: Oid | undefined,
  to: Oid,
  isChosen?: (path: string) => boolean,
): Promise<FilePair[]> {
  return pairsOf(...(await git.objects.differing(from, to)), isChosen);
}

/** Lays out a commit with its changes. */
export class CommitPrinter {
  readonly pretty: Pretty;
  readonly diff: DiffView;

  constructor(git: Git, given: Given, usual?: '--patch') {
    if (given.has('-z')) throw misuse('-z is not supported for commits');
    this.pretty = new Pretty(git, given);
    this.diff = new DiffView(git, given, usual);
  }

  /** Raw. */
  async entry(commit: Commit, pairs: readonly FilePair[], side?: string): Promise<string> {
    const header = toRaw(toBytes(await this.pretty.format(commit, side)));
    const changes = await this.diff.render(pairs);
    if (changes === '' || !this.pretty.isSpaced) return header + changes;
    return `${header}${this.diff.isRuledOff ? '---' : ''}\n${changes}`;
  }
}
