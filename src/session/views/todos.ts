import type { SessionEvent, Todo } from '../events';
import { currentBranch } from './current-path';
import { foldReader } from './fold';

/** The list as it stands at the end of a branch. */
export function todosOf(branch: readonly SessionEvent[]): readonly Todo[] {
  return branch.findLast((event) => event.type === 'todos')?.todos ?? [];
}

/** `todosOf` the current branch of a log that grows. Only a restore leaves a branch. */
export function todosReader(): (events: readonly SessionEvent[]) => readonly Todo[] {
  return foldReader<readonly Todo[]>([], (todos, added, all) =>
    added.some(({ type }) => type === 'todos' || type === 'restored')
      ? todosOf(currentBranch(all))
      : todos,
  );
}

export function unfinished(todos: readonly Todo[]): Todo[] {
  return todos.filter(({ status }) => status !== 'done');
}

/** As a model is shown them. */
export function listTodos(todos: readonly Todo[]): string {
  return todos.map(({ text, status }) => `- [${status}] ${text}`).join('\n');
}
