import { useState, type ReactNode } from 'react';
import { todosReader, unfinished } from '../../session/views/todos';
import { TodoFold } from '../cards/TodoFold';
import { useAgent } from '../page/context';

/** The model's list as it now stands. It folds away once it is done, and for an approval card. */
export function TodoList(): ReactNode {
  const events = useAgent((agent) => agent.events);
  const isAsking = useAgent((agent) => agent.approval !== null);
  const [read] = useState(todosReader);
  const todos = read(events);
  if (todos.length === 0) return null;
  const isOpen = unfinished(todos).length > 0 && !isAsking;
  return (
    <section className="tool-card current-todos" aria-label="Todos">
      <TodoFold title="Todos" todos={todos} openByDefault={isOpen} />
    </section>
  );
}
