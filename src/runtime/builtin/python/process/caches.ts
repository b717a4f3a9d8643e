// Python and its tools keep caches beside the sources. Here they lie outside the tree.
import { isWithin, nameOf, parentOf, PROJECT_ROOT } from '../../../../fs/paths';
import type { BlockingClient } from '../../process/kernel-client';

const CACHE_ROOT = '/var/cache/python';
/** pytest fills a folder of the last kind, and then renames it. */
const CACHE = /\/(__pycache__|\.pytest_cache|\.mypy_cache|pytest-cache-files-[^/]*)(\/|$)/;

/** Where the kernel holds what a process sees at an absolute path. */
export function placeOf(path: string): string {
  const isCache = isWithin(path, PROJECT_ROOT) && CACHE.test(path) && !path.includes('/../');
  return isCache ? CACHE_ROOT + path : path;
}

export function isCached(place: string): boolean {
  return isWithin(place, CACHE_ROOT);
}

/**
 * Python trusts bytecode whose source has the same size and the same time in whole seconds. An edit
 * here can follow a run within one, and the tests would then pass or fail on code that is gone.
 */
export function isStaleBytecode(kernel: BlockingClient, place: string): boolean {
  const module = /^(.+)\.cpython-.*\.pyc$/.exec(nameOf(place))?.[1];
  if (!module || !isCached(place)) return false;
  const source = `${parentOf(parentOf(place.slice(CACHE_ROOT.length)))}/${module}.py`;
  return kernel.call('stat', source, true).ctimeMs >= kernel.call('stat', place, true).mtimeMs;
}
