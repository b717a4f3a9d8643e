import { structuredPatch } from 'diff';
import type { Amendment } from '../../fs/amend';
import type { ChangeSet } from '../../fs/change-set';
import type { Snapshot } from '../../fs/snapshot';
import { decodeText } from '../../fs/text';
import { withoutMiddle } from './bounds';

const DIFF_TIMEOUT_MS = 500;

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
    const patch = structuredPatch('', '', from, to, '', '', {
      context: 1,
      timeout: DIFF_TIMEOUT_MS,
    });
    if (!patch) return `The user amended ${path}. Read it for what landed.`;
    const hunks = patch.hunks.flatMap(({ newStart, lines }) => [`@@ line ${newStart}`, ...lines]);
    return [`The user amended ${path}. From your version to what landed:`, ...hunks].join('\n');
  }
  return withoutMiddle((await Promise.all(amendments.map(inWords))).join('\n'), 'the amendments');
}
