import { Zip, type ZipInputFile } from 'fflate';
import type { Bytes } from '../base/hash';
import { encodeText } from '../fs/text';
import { walk, type TreeNode } from '../fs/tree';
import type { Snapshot } from '../fs/snapshot';
import { movable } from './codec';
import { CodecPool } from './codec-pool';
import { checksumOf, STORED, type Packed } from './deflate';
import { inBatches, type Progress } from './pace';

/** Marks our own exports, whose names need no guessing: no wrapping folder, no `\` for `/`. */
export const EXPORT_COMMENT = 'Exported from Sandlark';

export const UNIX = {
  system: 3,
  typeMask: 0o170000,
  file: 0o100000,
  directory: 0o040000,
  symlink: 0o120000,
};

export async function exportZip(source: Snapshot, progress: Progress = {}): Promise<Blob> {
  const nodes = [...walk(source.tree)];
  const deflated = (
    await deflateFiles(
      nodes.map(([, node]) => node),
      source,
      progress,
    )
  ).values();

  const parts: Bytes[] = [];
  const zip = new Zip((error, part) => {
    if (error) throw error;
    parts.push(part);
  });
  for (const [path, node] of nodes) {
    const { data, method, size, crc } =
      (node.kind === 'file' ? deflated.next().value : undefined) ?? stored(node);
    const entry: ZipInputFile = {
      filename: node.kind === 'directory' ? `${path}/` : path,
      compression: method,
      size,
      crc,
      os: UNIX.system,
      attrs: (UNIX[node.kind] | permissionsOf(node)) << 16,
    };
    zip.add(entry);
    entry.ondata?.(null, data, true);
  }
  zip.end();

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
function stored(node: TreeNode): Packed {
  const data = encodeText(node.kind === 'symlink' ? node.target : '');
  return { method: STORED, data, size: data.length, crc: checksumOf(data) };
}

function permissionsOf(node: TreeNode): number {
  if (node.kind === 'file') return node.mode;
  return node.kind === 'symlink' ? 0o777 : 0o755;
}
