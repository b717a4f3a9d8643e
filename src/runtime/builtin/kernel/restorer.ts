import { isWithin, parentOf, PROJECT_ROOT } from '../../../fs/paths';
import { RESTORE_TOOL } from '../npm/names';
import type { ProcessTable, Start } from './process-table';
import type { Volume } from './volume';

const LOCK_FILES = ['package-lock.json', 'yarn.lock', 'pnpm-lock.yaml'];

/**
 * A reload empties `node_modules`. This has npm refill it from the cache before the first program
 * that could need it, and only then, so that packages which are removed later stay removed.
 */
export class Restorer {
  /** By the folder of the lock file. */
  private readonly attempts = new Map<string, Promise<void>>();

  constructor(
    private readonly volume: Volume,
    private readonly table: ProcessTable,
  ) {}

  async before(start: Start): Promise<void> {
    const root = this.lockedFolderOf(start.cwd);
    if (root === undefined) return;
    if (!this.attempts.has(root) && !this.volume.find(`${root}/node_modules`)) {
      this.attempts.set(root, this.restore(root, start));
    }
    // One that was stopped, or could not start, is made again for the next program.
    await this.attempts.get(root)?.catch(() => this.attempts.delete(root));
  }

  /** Tells it that the shell has removed a normal path. `''` makes way for another project. */
  noteRemoval(path: string): void {
    if (path === '') this.attempts.clear();
    else this.attempts.set(parentOf(`${PROJECT_ROOT}/${path}`), Promise.resolve());
  }

  private async restore(root: string, start: Start): Promise<void> {
    const process = this.table.startProgram('package-tool', [RESTORE_TOOL], start);
    if ((await process.ending).signal) throw new Error('The restore was stopped.');
  }

  private lockedFolderOf(cwd: string): string | undefined {
    for (let folder = cwd; isWithin(folder, PROJECT_ROOT); folder = parentOf(folder)) {
      if (LOCK_FILES.some((name) => this.volume.find(`${folder}/${name}`))) return folder;
    }
    return undefined;
  }
}
