import { z } from 'zod';
import { optimize } from '../knowledge/optimize';
import { defineSessionTool } from './tool';

export const optimizePrompt = defineSessionTool({
  name: 'optimize_prompt',
  description: 'Critique and rewrite a prompt.',
  isOffered: ({ hasProject, role }) => hasProject && !role,
  schema: z.object({ prompt: z.string().trim().min(1) }),
  async act({ prompt }, { caller: { model }, turn }) {
    if (!model) throw new Error('Only an agent has a model to ask.');
    const { critique, rewrite } = await optimize(prompt, model, turn.signal);
    return `${critique && `Critique: ${critique}\n\n`}Rewrite: ${rewrite}`;
  },
});
