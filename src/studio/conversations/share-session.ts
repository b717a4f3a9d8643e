import type { Credentials } from '../../share/find-secrets';
import { EMPTY_TREE, type Tree } from '../../fs/tree';
import { EMPTY_SNAPSHOT, snapshotOf, textAt } from '../../fs/snapshot';
import { packSession, type PackedSession, type ShareOptions } from '../../share/pack';
import type { Background } from '../../share/private-files';
import { readJournal } from '../../store/journal';
import type { OpenProject } from '../projects/open-project';
import type { Studio } from '../studio';

const NO_PROJECT = {
  ...EMPTY_SNAPSHOT,
  treeAt: () => EMPTY_TREE,
  record: { name: 'conversation', isTour: false, imported: '' },
};

/** Packs the open conversation as it now stands, with its project if it has one. */
export async function shareSession(
  { open, conversation }: Studio,
  options: ShareOptions,
  credentials: Credentials,
): Promise<PackedSession> {
  await open?.sandbox.sync();
  const branch = conversation?.log.branch() ?? [];
  if (!open) return packSession({ branch, project: NO_PROJECT, credentials }, options);
  const background = await backgroundOf(open, branch[0]?.time ?? Infinity);
  const { record, main } = open.project;
  const cited = [
    record.imported,
    ...branch.flatMap((event) => ('tree' in event && event.tree) || []),
  ];
  const trees = new Map<string, Tree>();
  for (const hash of new Set(cited)) trees.set(hash, await open.project.treeAt(hash));
  const project = {
    ...snapshotOf(main),
    record,
    treeAt: (hash: string) => trees.get(hash) ?? EMPTY_TREE,
  };
  return packSession({ branch, project, credentials, ...background }, options);
}

/** People blank a key, or delete its file, just before they share a conversation that quotes it. */
async function backgroundOf(
  { project, database }: OpenProject,
  since: number,
): Promise<Background> {
  const points = await readJournal(database, project.record.id);
  return {
    meanwhile: points.filter(({ time }) => time >= since).flatMap(({ changes }) => changes),
    excluded:
      (await textAt(snapshotOf(project.main, project.main.repository), 'info/exclude')) ?? '',
  };
}
