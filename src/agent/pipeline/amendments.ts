import { structuredPatch } from 'diff';
import { amend, type Amendment } from '../../fs/amend';
import type { Branch } from '../../fs/branch';
import type { ChangeSet } from '../../fs/change-set';
import type { Snapshot } from '../../fs/snapshot';
import { decodeText } from '../../fs/text';
import type { AmendedCommits } from '../../git/amend-commits';
import { withoutMiddle } from './bounds';

const DIFF_TIMEOUT_MS = 500;

/** What is left to land of a program's changes, in the files and in the commits that it made. */
export async function amendWithCommits(
  proposed: ChangeSet,
  amendments: readonly Amendment[],
  onto: Branch,
): Promise<AmendedCommits> {
  const changeSet = amend(proposed, amendments);
  if (amendments.length === 0 || !proposed.repository?.length) return { changeSet, notes: [] };
  const { amendCommits } = await import('../../git/amend-commits');
  return amendCommits(onto, proposed, changeSet);
}

/** Tells the model how what landed differs from what it proposed. Empty if it does not. */
export async function amendmentsInWords(
  proposed: ChangeSet,
  amendments: readonly Amendment[],
  files: Snapshot,
): Promise<string> {
  async function inWords({ path, bytes }: Amendment): Promise<string> {
    const after = proposed.changes.find((change) => change.path === path)?.after;
    if (!bytes || after?.kind !== 'file') return `The user rejected the change to ${path}.`;
    const own = proposed.contents.get(after.hash) ?? (await files.read(after.hash));
    const [from = '', to = ''] = [own, bytes].map((each) => decodeText(each)?.text);
    const hunks = hunksBetween(from, to);
    if (hunks === null) return `The user amended ${path}. Read it for what landed.`;
    return `The user amended ${path}. From your version to what landed:\n${hunks}`.trimEnd();
  }
  return withoutMiddle((await Promise.all(amendments.map(inWords))).join('\n'), 'the amendments');
}

/** A diff as a model is shown it. `null` if it takes too long to find. */
export function hunksBetween(from: string, to: string): string | null {
  const options = { context: 1, timeout: DIFF_TIMEOUT_MS };
  const patch = structuredPatch('', '', from, to, '', '', options);
  const lines = patch?.hunks.flatMap(({ newStart, lines }) => [`@@ line ${newStart}`, ...lines]);
  return lines?.join('\n') ?? null;
}
