import { z } from 'zod';
import { todoSchema } from '../../session/events';
import { unfinished } from '../../session/views/todos';
import { defineSessionTool } from './tool';

/** The list is kept through every compaction, so it must stay small. */
const MAX_TODOS = 50;
const MAX_TEXT_LENGTH = 300;

export const manageTodos = defineSessionTool({
  name: 'manage_todos',
  keepsOrder: true,
  description: 'Replace the todo list that the user sees. For work of several steps.',
  schema: z.object({
    todos: z
      .array(todoSchema)
      .refine(({ length }) => length <= MAX_TODOS, `Give at most ${MAX_TODOS} todos`)
      .refine(
        (todos) => todos.every(({ text }) => text.trim() && text.length <= MAX_TEXT_LENGTH),
        `Each todo needs a text of 1 to ${MAX_TEXT_LENGTH} characters`,
      ),
  }),
  isOffered: ({ hasProject, role }) => hasProject && !role,
  async act({ todos }, { turn: { log } }) {
    await log.append({ type: 'todos', todos });
    return `${todos.length - unfinished(todos).length} of ${todos.length} done.`;
  },
});
