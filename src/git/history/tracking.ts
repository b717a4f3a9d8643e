// How a branch stands to its upstream, in each of the ways that git says it.
import type { Git } from '../git';
import { BRANCHES, shortName } from '../store/refs';
import { counted } from '../wording';
import { divergence } from './ancestry';

interface Standing {
  readonly upstream: string;
  /** Ahead and behind, unless the upstream is gone. */
  readonly counts?: readonly [number, number];
}

export async function standingOf(git: Git, branch: string | undefined): Promise<Standing | null> {
  const ref = git.upstreamOf(branch)?.ref;
  if (!ref) return null;
  const [ours, theirs] = [git.refs.get(BRANCHES + (branch ?? '')), git.refs.get(ref)];
  const counts = ours && theirs ? await divergence(git, ours, theirs) : undefined;
  return { upstream: shortName(ref), counts };
}

/** As in `ahead 1, behind 2`. */
export function briefly({ counts }: Standing): string {
  if (!counts) return 'gone';
  const [ahead, behind] = counts;
  return [ahead && `ahead ${ahead}`, behind && `behind ${behind}`].filter(Boolean).join(', ');
}

export function atLength({ upstream, counts }: Standing): string {
  if (!counts) {
    return `Your branch is based on '${upstream}', but the upstream is gone.\n  (use "git branch --unset-upstream" to fixup)`;
  }
  const [ahead, behind] = counts;
  if (ahead && behind) {
    return `Your branch and '${upstream}' have diverged,\nand have ${ahead} and ${behind} different commits each, respectively.\n  (use "git pull" to merge the remote branch into yours)`;
  }
  if (ahead) {
    return `Your branch is ahead of '${upstream}' by ${counted(ahead, 'commit')}.\n  (use "git push" to publish your local commits)`;
  }
  if (behind) {
    return `Your branch is behind '${upstream}' by ${counted(behind, 'commit')}, and can be fast-forwarded.\n  (use "git pull" to update your local branch)`;
  }
  return `Your branch is up to date with '${upstream}'.`;
}
