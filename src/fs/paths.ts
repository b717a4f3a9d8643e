// A normal path is relative to the project's root, with `/` between names and no `.` or `..`.
// The root itself is `''`.

/** Where the shell and the runtimes see the tree. */
export const PROJECT_ROOT = '/project';
/** Where they keep scratch files, which are never saved. */
export const TEMP_ROOT = '/tmp';

/** The same bound as Linux. */
export const MAX_PATH_LENGTH = 4096;
/** In names. Trees are walked by recursion. */
export const MAX_DEPTH = 200;

export function segmentsOf(path: string): string[] {
  return path.split('/').filter(Boolean);
}

export function joinPath(folder: string, name: string): string {
  return folder && name ? `${folder}/${name}` : folder || name;
}

export function parentOf(path: string): string {
  return path.slice(0, Math.max(0, path.lastIndexOf('/')));
}

export function nameOf(path: string): string {
  return path.slice(path.lastIndexOf('/') + 1);
}

/** Whether `path` is `folder` or lies below it. */
export function isWithin(path: string, folder: string): boolean {
  return folder === '' || path === folder || path.startsWith(`${folder}/`);
}

/** The normal path for an absolute one, or `null` if it is outside the project. */
export function projectPathOf(path: string): string | null {
  return isWithin(path, PROJECT_ROOT) ? path.slice(PROJECT_ROOT.length + 1) : null;
}

export function absolutePathOf(path: string): string {
  return joinPath(PROJECT_ROOT, path);
}

/** Who holds a path of the project. Only what the tree holds is diffed and journalled. */
export function ownerOf(path: string): 'tree' | 'runtime' | 'git' {
  if (/^\/*\.git(\/|$)/.test(path)) return 'git';
  return /(^|\/)node_modules(\/|$)/.test(path) ? 'runtime' : 'tree';
}
