import { gunzipSync } from 'node:zlib';
import { commit } from '../fs/branch.fixture';
import { diffTrees } from '../fs/change-set';
import { Draft } from '../fs/draft';
import { walk, type Tree } from '../fs/tree';
import { Branch } from '../fs/branch';

import { writeFiles, type FileMap } from '../shell/project.fixture';
import { logOf, message, reply, result } from '../session/log.fixture';
import { bytesIn, INLINE } from './link';
import { openSession } from './open';
import { packSession, type ShareOptions } from './pack';
import { lastTree } from './timeline';

const HEADER_BYTES = 9;

/** A project in memory with a conversation about it, built event by event. */
export async function sessionOver(files: FileMap, record = {}) {
  const workspace = new Branch();
  await writeFiles(workspace, files);
  const trees = new Map([['imported', workspace.tree]]);
  const bodies: object[] = [];

  const session = {
    workspace,
    add: (...more: object[]) => bodies.push(...more),

    /** Begins a turn on the files as they now stand. */
    checkpoint(text = 'Go on') {
      const tree = `tree-${trees.size}`;
      trees.set(tree, workspace.tree);
      bodies.push({ ...message(text), tree });
    },

    /** `null` removes a path. */
    async change(changed: Record<string, FileMap[string] | null>) {
      const before = workspace.tree;
      for (const [path, content] of Object.entries(changed)) {
        const draft = new Draft(workspace);
        if (content === null) draft.remove(path);
        else await writeFiles(workspace, { [path]: content });
        await commit(workspace, draft.changeSet());
      }
      return diffTrees(before, workspace.tree);
    },

    async call(name: string, input: object | string, text = '', changed = {}) {
      const id = `c${bodies.length}`;
      const json = typeof input === 'string' ? input : JSON.stringify(input);
      bodies.push({ ...reply(''), calls: [{ id, name, arguments: json }] });
      bodies.push(result(id, { text, changes: await session.change(changed) }));
    },

    /** Packs it, then opens the link as its reader would. */
    async share(options: Partial<ShareOptions> = {}, current: string[] = [], former = []) {
      const project = {
        tree: workspace.tree,
        read: (hash: string) => workspace.read(hash),
        treeAt: (hash: string) => trees.get(hash) ?? workspace.tree,
        record: { name: 'demo', isTour: false, imported: 'imported', ...record },
      };
      const packed = await packSession(
        { branch: logOf(...bodies), project, credentials: { current, former } },
        {
          scope: 'full',
          includePrivate: false,
          showFlagged: false,
          includeFlagged: [],
          ...options,
        },
      );
      const bytes = bytesIn(packed.fragment.slice(INLINE.length));
      const opened = await openSession(new Blob([bytes]));
      return {
        packed,
        ...opened,
        events: opened.session.steps.map((step) => step.event),
        /** All that the link holds, read without the product's help. */
        raw: gunzipSync(bytes.subarray(HEADER_BYTES)).toString('latin1'),
        files: textsOf(lastTree(opened.session), opened.contents),
      };
    },
  };
  return session;
}

export function textsOf(tree: Tree, contents: ReadonlyMap<string, Uint8Array>) {
  return Object.fromEntries(
    [...walk(tree)].flatMap(([path, node]) =>
      node.kind === 'file' ? [[path, new TextDecoder().decode(contents.get(node.hash))]] : [],
    ),
  );
}
