import { z } from 'zod';
import { FileError } from '../../fs/errors';
import { joinPath, ownerOf } from '../../fs/paths';
import { lookup, sortedChildren, type Tree, type TreeNode } from '../../fs/tree';
import { rulingsOn } from '../gate/rules';
import { notFound } from './near-paths';
import { defineTool, type PendingCall } from './tool';

export const listDir = defineTool({
  name: 'list_dir',
  description: 'List one level of a folder.',
  class: 'read',
  schema: z.object({ path: z.string().default('.') }),
  prepare({ path: written }, call) {
    const path = call.resolve(written);
    return {
      kind: 'read',
      async read() {
        const lines = await list(path, call);
        const rest = (shown: number): string =>
          `${lines.length - shown} more entries. Use glob to narrow them down.`;
        return [{ lines: lines.length > 0 ? lines : ['The folder is empty.'], rest }];
      },
    };
  },
});

async function list(path: string, call: PendingCall): Promise<string[]> {
  const { snapshot, mounts } = call;
  const node =
    ownerOf(path) === 'runtime' ? await mounts.readOwned(path) : lookup(snapshot.tree, path);
  if (!node) throw notFound(path, call);
  if (node.kind !== 'directory')
    throw new FileError('ENOTDIR', `${path} is a file. Use read_file.`);
  if (!isTree(node)) {
    return node.children.map(({ name, kind }) => (kind === 'file' ? name : `${name}/`)).sort();
  }
  const hasModules = await mounts.readOwned(joinPath(path, 'node_modules'));
  const lines = sortedChildren(node).map(
    (child) => describe(child) + namesSetIn(joinPath(path, child[0]), call),
  );
  return [...lines, ...(hasModules ? ['node_modules/'] : [])];
}

/** Spares the user a question where the model needs only the names. */
function namesSetIn(path: string, { turn }: PendingCall): string {
  const names = turn.knowledge.secrets.files.namesIn(path);
  const isRuled = (): boolean =>
    rulingsOn({ tool: 'read_file', class: 'read', paths: [path] }, turn.settings()).length > 0;
  return names.length > 0 && !isRuled() ? `, holds secrets, sets: ${names.join(', ')}` : '';
}

function isTree(folder: { readonly children: unknown }): folder is Tree {
  return folder.children instanceof Map;
}

function describe([name, node]: [string, TreeNode]): string {
  switch (node.kind) {
    case 'directory':
      return `${name}/`;
    case 'symlink':
      return `${name} -> ${node.target}`;
    case 'file':
      return `${name} (${node.size} bytes)`;
  }
}
