// The parts of `fs.cpSync` that Node has moved to its native half.
import type { System } from '../../process/system';
import { codedError } from '../../process/values';

type Path = string | Buffer;

export function copyBindings({ node }: System): object {
  function checkPaths(from: Path, to: Path, follows: boolean, isRecursive: boolean): void {
    const [fs, path] = [node.require('fs'), node.require('path')];
    const [src, dest] = [String(from), String(to)];
    const stat = follows ? fs.statSync : fs.lstatSync;
    const [source, target] = [stat(src), stat(dest, { throwIfNoEntry: false })];
    const isFolder = source.isDirectory();

    if (target?.ino === source.ino) {
      throw codedError('ERR_FS_CP_EINVAL', `src and dest cannot be the same ${dest}`);
    }
    if (target && isFolder && !target.isDirectory()) {
      const message = `Cannot overwrite non-directory ${src} with directory ${dest}`;
      throw codedError('ERR_FS_CP_DIR_TO_NON_DIR', message);
    }
    if (target?.isDirectory() && !isFolder) {
      const message = `Cannot overwrite directory ${dest} with non-directory ${src}`;
      throw codedError('ERR_FS_CP_NON_DIR_TO_DIR', message);
    }
    if (isFolder && `${path.resolve(dest)}/`.startsWith(`${path.resolve(src)}/`)) {
      throw codedError(
        'ERR_FS_CP_EINVAL',
        `Cannot copy ${src}/ to a subdirectory of self ${dest}/`,
      );
    }
    if (isFolder && !isRecursive) {
      const message = `Recursive option not enabled, cannot copy a directory: ${src}/`;
      throw codedError('ERR_FS_EISDIR', message);
    }
    fs.mkdirSync(path.dirname(dest), { recursive: true });
  }

  function overrideFile(from: Path, to: Path, mode: number, keepsTimes: boolean): void {
    const fs = node.require('fs');
    fs.unlinkSync(to);
    fs.copyFileSync(from, to, mode);
    const { atime, mtime } = fs.statSync(from);
    if (keepsTimes) fs.utimesSync(to, atime, mtime);
  }

  /** Given a filter, the library copies a folder by itself. */
  function copyFolder(from: Path, to: Path, ...switches: boolean[]): void {
    const [force, dereference, errorOnExist, verbatimSymlinks, preserveTimestamps] = switches;
    const options = { force, dereference, errorOnExist, verbatimSymlinks, preserveTimestamps };
    node
      .require('fs')
      .cpSync(String(from), String(to), { ...options, recursive: true, filter: () => true });
  }

  return {
    cpSyncCheckPaths: checkPaths,
    cpSyncOverrideFile: overrideFile,
    cpSyncCopyDir: copyFolder,
  };
}
