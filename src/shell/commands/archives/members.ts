// What `tar` and `zip` share: taking files into an archive, and putting them back safely.
import type { Bytes } from '../../../base/hash';
import { toBytes, toText } from '../../../base/utf8';
import { MAX_HELD_BYTES, NO_BYTES } from '../../kernel/descriptors';
import { CommandError } from '../../kernel/errors';
import type { FileSystem } from '../../kernel/file-system';

export interface Member {
  /** A folder's ends with a slash. */
  readonly name: string;
  readonly kind: 'file' | 'directory' | 'symlink';
  readonly mode: number;
  /** A symlink's are its target. */
  readonly bytes: Bytes;
}

export function assertFits(bytes: number): void {
  if (bytes > MAX_HELD_BYTES)
    throw new CommandError(
      `It holds over ${MAX_HELD_BYTES / 2 ** 20} MB, which is too much for this shell.`,
      2,
    );
}

export interface Gathering {
  readonly isDeep: boolean;
  readonly links: 'follow' | 'keep';
  isLeftOut(name: string, realPath: string): boolean;
}

/** Adds what stands at `folder/name` to `members`, under `name`. */
export async function gather(
  fs: FileSystem,
  folder: string,
  name: string,
  how: Gathering,
  members: Member[],
): Promise<void> {
  let total = members.reduce((sum, { bytes }) => sum + bytes.length, 0);
  await (async function visit(at: string): Promise<void> {
    const path = at === '' || at.startsWith('/') ? at : `${folder}/${at}`;
    const { kind, mode, path: realPath } = await fs.status(path, how.links);
    if (kind === 'directory') {
      const prefix = at.replace(/\/*$/, '/');
      if (how.isLeftOut(prefix, realPath)) return;
      members.push({ name: prefix, kind, mode, bytes: NO_BYTES });
      for (const child of how.isDeep ? await fs.list(path) : []) await visit(prefix + child.name);
    } else if (!how.isLeftOut(at, realPath)) {
      const bytes = kind === 'symlink' ? toBytes(await fs.readLink(path)) : await fs.read(path);
      assertFits((total += bytes.length));
      members.push(
        kind === 'symlink'
          ? { name: at, kind, mode: 0o777, bytes }
          : { name: at, kind: 'file', mode, bytes },
      );
    }
  })(name);
}

/** Nothing lands outside `folder`: not by `..`, and not through a link. */
export async function extract(
  fs: FileSystem,
  folder: string,
  { name, kind, mode, bytes }: Member,
): Promise<void> {
  const segments = name.split('/').filter((it) => it !== '' && it !== '.');
  if (segments.includes('..')) throw new Error(`${name}: Member name contains '..'`);
  let path = folder;
  for (const [index, segment] of segments.entries()) {
    path += `/${segment}`;
    const standing = await fs.find(path, 'keep');
    const isFolder = index < segments.length - 1 || kind === 'directory';
    if (isFolder && standing && standing.kind !== 'directory')
      throw new Error(`${name}: ${segment} is not a folder`);
    if (isFolder && !standing) await fs.makeDirectory(path);
    if (!isFolder && standing && (standing.kind === 'symlink' || kind === 'symlink'))
      await fs.remove(path);
  }
  if (kind === 'symlink') await fs.makeLink(path, toText(bytes));
  if (kind !== 'file') return;
  await fs.write(path, bytes);
  await fs.setMode(path, mode);
}

export const minuteOf = (time: Date): string => time.toISOString().slice(0, 16).replace('T', ' ');
