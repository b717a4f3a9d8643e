import type { Bytes } from '../base/hash';
import { encodeText } from '../fs/text';
import { walk, type TreeNode } from '../fs/tree';
import type { Snapshot } from '../fs/snapshot';
import { movable } from './codec';
import { CodecPool } from './codec-pool';
import { stored, type Packed } from './deflate';
import { inBatches, type Progress } from './pace';
import { zipOf } from './zip-writer';

/** Marks our own exports, whose names need no guessing: no wrapping folder, no `\` for `/`. */
export const EXPORT_COMMENT = 'Exported from Sandlark';

export async function exportZip(source: Snapshot, progress: Progress = {}): Promise<Blob> {
  const nodes = [...walk(source.tree)];
  const deflated = (
    await deflateFiles(
      nodes.map(([, node]) => node),
      source,
      progress,
    )
  ).values();

  const parts = zipOf(
    nodes.map(([path, node]) => ({
      ...((node.kind === 'file' ? deflated.next().value : undefined) ?? stored(targetOf(node))),
      name: node.kind === 'directory' ? `${path}/` : path,
      kind: node.kind,
      mode: permissionsOf(node),
    })),
  );

  // fflate writes no comment, so its last field, the comment's length, is replaced.
  const comment = encodeText(EXPORT_COMMENT);
  const length = Uint8Array.of(comment.length, 0);
  return new Blob([new Blob(parts).slice(0, -length.length), length, comment], {
    type: 'application/zip',
  });
}

async function deflateFiles(
  nodes: readonly TreeNode[],
  source: Snapshot,
  progress: Progress,
): Promise<Packed[]> {
  const files = nodes.filter((node) => node.kind === 'file');
  const pool = new CodecPool(files.reduce((sum, { size }) => sum + size, 0));
  async function deflateAll(batch: typeof files): Promise<Packed[]> {
    const read = await Promise.all(
      batch.map(async ({ hash }) => ({ data: await source.read(hash) })),
    );
    return pool.run((codec) => codec.deflateAll(movable(read)));
  }
  return inBatches(files, deflateAll, progress).finally(() => pool.close());
}

/** A symlink's target, or a folder's nothing. */
function targetOf(node: TreeNode): Bytes {
  return encodeText(node.kind === 'symlink' ? node.target : '');
}

function permissionsOf(node: TreeNode): number {
  if (node.kind === 'file') return node.mode;
  return node.kind === 'symlink' ? 0o777 : 0o755;
}
