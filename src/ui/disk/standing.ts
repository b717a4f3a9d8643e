import type { DiskStatus } from '../../protocol/disk';
import type { ProjectSummary } from '../../protocol/protocol';
import { counted } from '../page/wording';

export interface Standing {
  readonly tone: 'ready' | 'starting' | 'unavailable';
  readonly text: string;
}

const FAULTS = { 'no-permission': 'Needs permission', gone: 'Not found', other: 'Stopped' };

/** Whether disk and project agree, in a few words. */
export function standingOf(
  project: ProjectSummary,
  status: DiskStatus | null,
  isReadOnly: boolean,
): Standing {
  if (isReadOnly) {
    const text = project.disk?.known === project.tree ? 'All on disk' : 'Not all on disk';
    return { tone: 'starting', text: `${text}, by the other tab` };
  }
  if (!status) return { tone: 'starting', text: 'Not checked yet' };
  const { fault, activity, unwritten } = status;
  const behind = unwritten.length > 0 ? `${counted(unwritten.length, 'change')} not on disk` : '';
  if (fault) {
    return { tone: 'unavailable', text: [FAULTS[fault.kind], behind].filter(Boolean).join(', ') };
  }
  if (activity === 'reading') return { tone: 'starting', text: 'Checking the disk' };
  if (activity) return { tone: 'starting', text: 'Writing to disk' };
  return behind
    ? { tone: 'unavailable', text: behind }
    : { tone: 'ready', text: 'Matches the disk' };
}
