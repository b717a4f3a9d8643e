// The tools that a user writes in Settings. A stored format: add to it, never change it.
import { z } from 'zod';

/** Picks a tool's row in the gate's table. */
export const levelSchema = z.enum(['read', 'write', 'shell']);

export const methodSchema = z.enum(['GET', 'POST', 'PUT', 'PATCH', 'DELETE']);

export const customToolSchema = z.object({
  name: z.string(),
  description: z.string(),
  /** JSON Schema. */
  parameters: z.record(z.string(), z.unknown()),
  level: levelSchema,
  disabled: z.boolean().optional(),
  body: z.discriminatedUnion('kind', [
    z.object({ kind: z.literal('shell'), template: z.string() }),
    z.object({
      kind: z.literal('http'),
      method: methodSchema,
      url: z.string(),
      headers: z.record(z.string(), z.string()),
      body: z.string(),
    }),
    z.object({ kind: z.literal('script'), code: z.string() }),
  ]),
  /** Whether its tokens outlive the tab. */
  remember: z.boolean().optional(),
});

export type Level = z.infer<typeof levelSchema>;
export type CustomTool = z.infer<typeof customToolSchema>;
export type HttpBody = Extract<CustomTool['body'], { kind: 'http' }>;
