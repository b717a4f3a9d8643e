import type { WebContainer } from '@webcontainer/api';
import { messageOf } from '../../base/errors';
import { joinPath } from '../../fs/paths';

/** The part of the vendor's API that the adapter uses. */
export type Container = Pick<
  WebContainer,
  'fs' | 'mount' | 'on' | 'setPreviewScript' | 'spawn' | 'teardown' | 'workdir'
>;

// The API reaches only the working folder, so the project and the adapter's files share it.
export const PROJECT_FOLDER = 'project';
export const OWN_FOLDER = '.sandlark';

export function inProject(path: string): string {
  return joinPath(PROJECT_FOLDER, path);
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
