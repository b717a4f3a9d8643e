import type { WebContainer } from '@webcontainer/api';
import { messageOf } from '../../base/errors';
import { PROJECT_ROOT, TEMP_ROOT } from '../../fs/paths';

/** The part of the vendor's API that the adapter uses. */
export type Container = Pick<
  WebContainer,
  'fs' | 'mount' | 'on' | 'setPreviewScript' | 'spawn' | 'teardown' | 'workdir'
>;

// The API reaches only the working folder, so the project, `/tmp` and the adapter's files share it.
export const ROOTS = [PROJECT_ROOT, TEMP_ROOT];
export const OWN_FOLDER = '.sandlark';

/** What the API calls a path of the port's. */
export function inWorkdir(path: string): string {
  return path.slice(1);
}

/** `null` where a read found nothing of its kind. Errors may lose their `code` on the way here. */
export async function ifPresent<T>(read: Promise<T>): Promise<T | null> {
  try {
    return await read;
  } catch (error) {
    const code = error instanceof Error && 'code' in error ? String(error.code) : '';
    if (/\b(ENOENT|ENOTDIR|EISDIR|ELOOP)\b/.test(`${code} ${messageOf(error)}`)) return null;
    throw error;
  }
}
