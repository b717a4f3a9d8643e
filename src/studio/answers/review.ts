import { readable } from '../../agent/knowledge/readable';
import type { ProjectSecrets } from '../../agent/secrets/project-secrets';
import { Queue } from '../../base/queue';
import type { Mark } from '../../fs/kept';
import { linesOf } from '../../fs/line-endings';
import { snapshotOf, textAt } from '../../fs/snapshot';
import { lookup } from '../../fs/tree';
import type { Sources } from '../../git/repository';
import type { ReviewCommands } from '../../protocol/review';
import {
  commentSchema,
  lineIn,
  messageFrom,
  type PlacedComment,
  type ReviewComment,
} from '../../session/content/comments';
import type { Settings } from '../../settings/settings';
import type { Database } from '../../store/database';
import { addMarks, readMarks, removeMarks } from '../../store/marks';
import type { OpenProject } from '../projects/open-project';

export function reviewCommands(
  open: () => OpenProject,
  settings: () => Settings,
  secrets: () => ProjectSecrets,
): ReviewCommands {
  const marking = new Queue();
  const commentKey = (id: string): string => `comment/${open().project.record.id}/${id}`;

  function sources(): Sources {
    const { project, git } = open();
    const { main } = project;
    return {
      files: snapshotOf(main),
      repository: snapshotOf(main, main.repository),
      cache: git.cache,
    };
  }

  function marksAfter(
    change: (database: Database, projectId: string) => Promise<void>,
  ): Promise<Mark[]> {
    const { database, project } = open();
    return marking.run(async () => {
      await change(database, project.record.id);
      return readMarks(database, project.record.id);
    });
  }

  /** A quote reaches the model with no call, so it is held to what an attached file is held to. */
  async function place(comment: ReviewComment): Promise<PlacedComment> {
    const { path, passage } = comment;
    if (!passage) return { ...comment, lineNow: null, shown: [] };
    const files = snapshotOf(open().project.main);
    const node = lookup(files.tree, path);
    const isThere = node?.kind === 'file' && passage.side === 'after';
    const lines = isThere ? linesOf((await textAt(files, path)) ?? '') : [];
    const masked = await secrets().hide(passage.quote.join('\n'));
    const isWithheld =
      secrets().files.has(path) || readable(files.tree, path, settings()).path === undefined;
    return {
      ...comment,
      lineNow: isThere ? lineIn(passage, { hash: node.hash, lines }) : null,
      shown: isWithheld ? [] : masked.split('\n'),
    };
  }

  return {
    async listGitBases() {
      if (open().project.main.repository.children.size === 0) return [];
      return (await import('../../git/review')).basesIn(sources());
    },
    async changesSince(ref) {
      const { project } = open();
      const now = sources();
      const { changes, contents } = await (await import('../../git/review')).changesSince(now, ref);
      // The page reads both sides by hash, and a revert writes the earlier one.
      await project.keep(contents);
      return changes;
    },

    listMarks: () => marksAfter(() => Promise.resolve()),
    keep({ changes, hunk, pointId }) {
      const { project } = open();
      return marksAfter(async (database, projectId) => {
        const { onlyHunk } = await import('../../fs/merge');
        const [first] = changes;
        const part = hunk && first && (await onlyHunk(project.main, first, hunk));
        if (part) await project.keep(part.contents);
        const marks = (part?.changes ?? changes).map(({ path, before, after }) => {
          return { path, before, after, pointId };
        });
        await addMarks(database, projectId, marks);
      });
    },
    unkeep: (paths) => marksAfter((database, projectId) => removeMarks(database, projectId, paths)),

    async listComments() {
      const records = await open().database.list(commentKey(''));
      return records.flatMap((record) => commentSchema.safeParse(record).data ?? []);
    },
    saveComment: (comment) => open().database.put([[commentKey(comment.id), comment]]),
    deleteComments: (ids) => open().database.put([], ids.map(commentKey)),
    wordComments: async (comments) => messageFrom(await Promise.all(comments.map(place))),
  };
}
