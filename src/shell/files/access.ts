import { coverMatcher } from '../../fs/glob';
import type { LineGuard, Refusal } from '../sandbox';
import { projectPathOf } from './project';
import { failure } from './volume';

/** Rejects unless the shell may read or change what stands at an absolute path. */
export type AccessCheck = (path: string, access: 'read' | 'write') => Promise<void>;

export function accessCheckOf(guard: LineGuard): AccessCheck {
  const matchers = guard.guardedPaths.map(coverMatcher);
  // An answer may have come from the user, who is not asked twice in a line.
  const answers = new Map<string, Promise<Refusal>>();

  return async (absolute, access) => {
    const path = projectPathOf(absolute);
    if (path === null) return;
    if (access === 'write' && guard.readOnly) {
      throw failure(
        'EACCES',
        `${path || '.'} was not changed: this line was allowed only to read. Make the change in a command of its own.`,
      );
    }
    if (!matchers.some((covers) => covers(path))) return;
    const key = `${access} ${path}`;
    const answer = answers.get(key) ?? guard.allowPath(path, access);
    answers.set(key, answer);
    const refusal = await answer;
    if (refusal !== null) throw failure('EACCES', refusal);
  };
}
