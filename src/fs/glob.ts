import picomatch from 'picomatch';
import { parentOf, PROJECT_ROOT } from './paths';

/**
 * Matches normal paths, dotfiles included. As in `.gitignore`, a glob without a slash matches a
 * name at any depth, and a leading slash ties it to the root.
 */
export function globMatcher(glob: string): (path: string) => boolean {
  const trimmed = glob.replace(/(?<=.)\/+$/, '');
  const anchored = trimmed.includes('/')
    ? trimmed.replace(new RegExp(`^(${PROJECT_ROOT}/|\\./|/)`), '')
    : `**/${trimmed}`;
  // Parentheses are common in names, as in `app/(admin)`, and picomatch would take them for a group.
  const literal = anchored.replace(/(?<!\\)[()|]/g, '\\$&');
  const matches = picomatch(literal || '**', { dot: true, windows: false, nonegate: true });
  return (path) => matches(path);
}

/** Like `globMatcher`, but a glob that matches a folder also covers all that the folder holds. */
export function coverMatcher(glob: string): (path: string) => boolean {
  const matches = globMatcher(glob);
  return function covers(path): boolean {
    return path !== '' && (matches(path) || covers(parentOf(path)));
  };
}

/** Whether any of the globs covers a path. */
export function coveredBy(globs: readonly string[]): (path: string) => boolean {
  const matchers = globs.map(coverMatcher);
  return (path) => matchers.some((covers) => covers(path));
}
