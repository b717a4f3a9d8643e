import type { SessionEvent, Todo } from '../events';

/** The list as it stands at the end of a branch. */
export function todosOf(branch: readonly SessionEvent[]): readonly Todo[] {
  return branch.findLast((event) => event.type === 'todos')?.todos ?? [];
}

export function unfinished(todos: readonly Todo[]): Todo[] {
  return todos.filter(({ status }) => status !== 'done');
}

/** As a model is shown them. */
export function listTodos(todos: readonly Todo[]): string {
  return todos.map(({ text, status }) => `- [${status}] ${text}`).join('\n');
}
