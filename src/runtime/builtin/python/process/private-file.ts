import { TEMP_ROOT } from '../../../../fs/paths';
import { OPEN_FLAGS, type Status } from '../../abi';
import { openFile, type Handle } from '../../kernel/descriptors';
import { contentOf, statusOf, Volume, type File } from '../../kernel/volume';
import type { BlockingClient } from '../../process/kernel-client';

const { O_CREAT, O_EXCL, O_RDWR } = OPEN_FLAGS;
const [SEEK_SET, SEEK_CUR] = [0, 1];
const MODE = 0o600;

/**
 * A temporary file without a name, which stays in this worker until a child or a rarer call needs it.
 * pytest captures output in such files, which would take some thirty calls to the kernel for each test.
 */
export class PrivateFile {
  private readonly volume = new Volume();
  private readonly node: File = this.volume.createFile(this.volume.locate('/file', false), MODE);
  readonly handle: Handle = openFile(this.volume, '/file', O_RDWR, MODE);

  get status(): Status {
    // Its number is beyond those of the kernel's files.
    return { ...statusOf(this.node), ino: 2 ** 40 + this.node.ino };
  }

  truncate(size: number): void {
    this.volume.truncate(this.node, size);
  }

  /** Gives the kernel's descriptor for a file that takes its place. */
  moveTo(kernel: BlockingClient): number {
    const path = `${TEMP_ROOT}/.${Math.random().toString(36).slice(2)}`;
    const fd = kernel.call('open', path, O_RDWR | O_CREAT | O_EXCL, MODE);
    kernel.call('remove', path, 'file');
    kernel.call('write', fd, contentOf(this.node).slice(), null);
    kernel.call('seek', fd, this.handle.seek?.(0, SEEK_CUR) ?? 0, SEEK_SET);
    return fd;
  }
}
