import { z } from 'zod';
import { subagentRoleSchema } from '../../session/events';
import { MAX_SUBAGENTS } from '../turn/subagents';
import { defineSessionTool } from './tool';

const taskSchema = z.object({
  role: subagentRoleSchema,
  prompt: z.string().refine((prompt) => prompt.trim(), 'A task needs a prompt'),
});

export const dispatchSubagents = defineSessionTool({
  name: 'dispatch_subagents',
  keepsOrder: true,
  description: `Run up to ${MAX_SUBAGENTS} agents at once; each sees only its prompt. explore only reads.`,
  schema: z.object({
    tasks: z
      .array(taskSchema)
      .refine(
        ({ length }) => length > 0 && length <= MAX_SUBAGENTS,
        `Give 1 to ${MAX_SUBAGENTS} tasks`,
      ),
  }),
  isOffered: ({ hasProject, role }) => hasProject && !role,
  act: ({ tasks }, { id, caller }) =>
    caller.dispatch?.(tasks, id) ?? Promise.reject(new Error('Only an agent can start others.')),
});
