import { Circle, CircleCheck, CircleDot, ListChecks } from 'lucide-react';
import type { ReactNode } from 'react';
import type { Todo } from '../../session/events';
import { unfinished } from '../../session/views/todos';
import { Fold } from '../controls/Fold';
import './long-runs.css';

const LOOKS = {
  pending: { icon: Circle, name: 'Pending' },
  in_progress: { icon: CircleDot, name: 'In progress' },
  done: { icon: CircleCheck, name: 'Done' },
};

interface Props {
  readonly title: string;
  readonly todos: readonly Todo[];
  readonly openByDefault?: boolean;
}

export function TodoFold({ title, todos, openByDefault }: Props): ReactNode {
  const row = (
    <>
      <ListChecks className="call-state" />
      <span className="tool-title">{title}</span>
      <span className="spacer" />
      <span className="tool-fact">
        {todos.length - unfinished(todos).length} of {todos.length} done
      </span>
    </>
  );
  return (
    <Fold label="Show the todos" row={row} openByDefault={openByDefault}>
      {todos.length > 0 && (
        <ol className="todos" tabIndex={0}>
          {todos.map(({ text, status }, index) => {
            const { icon: Icon, name } = LOOKS[status];
            return (
              <li key={index} data-status={status}>
                <Icon role="img" aria-label={name} />
                {text}
              </li>
            );
          })}
        </ol>
      )}
    </Fold>
  );
}
