import { EMPTY_TREE } from '../../fs/tree';
import { EMPTY_SNAPSHOT, textAt } from '../../fs/workspace';
import type { Credentials } from '../../share/find-secrets';
import { packSession, type PackedSession, type ShareOptions } from '../../share/pack';
import type { Background } from '../../share/private-files';
import { readUndoPoints } from '../../session/history/undo-points';
import type { OpenProject } from '../projects/open-project';
import type { Studio } from '../studio';

const NO_PROJECT = {
  ...EMPTY_SNAPSHOT,
  treeAt: () => EMPTY_TREE,
  record: { name: 'conversation', isTour: false },
};

/** Packs the open conversation as it now stands, with its project if it has one. */
export async function shareSession(
  { open, conversation }: Studio,
  options: ShareOptions,
  credentials: Credentials,
): Promise<PackedSession> {
  await open?.sandbox.sync();
  const branch = conversation?.setting.log.branch() ?? [];
  if (!open) return packSession({ branch, project: NO_PROJECT, credentials }, options);
  const background = await backgroundOf(open, branch[0]?.time ?? Infinity);
  return packSession({ branch, project: open.project, credentials, ...background }, options);
}

/** People blank a key, or delete its file, just before they share a conversation that quotes it. */
async function backgroundOf(
  { project, services }: OpenProject,
  since: number,
): Promise<Background> {
  const points = await readUndoPoints(services.database, project.record.id);
  return {
    meanwhile: points.filter(({ time }) => time >= since).flatMap(({ changes }) => changes),
    excluded: (await textAt(project.repository, 'info/exclude')) ?? '',
  };
}
