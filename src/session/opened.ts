import { z } from 'zod';

/** Stands for the project's id in a conversation held with no project open. */
export const NO_PROJECT = 'none';

/** What a tab has open. A stored format: add to it, never change it. */
export const openedSchema = z.object({ projectId: z.string(), conversationId: z.string() });

export type Opened = z.infer<typeof openedSchema>;
