import { expect, test } from 'vitest';
import { z } from 'zod';
import { countSchema, validate } from './tool';

test("a call with another agent's argument names is told the right ones", () => {
  const schema = z.object({
    path: z.string(),
    edits: z.array(z.object({ old: z.string(), all: z.boolean().default(false) })),
    mode: z.enum(['files', 'count']).optional(),
    line: countSchema.optional(),
  });
  expect(() => validate('edit', schema, { file_path: 'a', old_string: 'b' })).toThrow(
    'It takes {path: string, edits: [{old: string, all?: boolean}], mode?: "files" | "count", line?: number}',
  );
});
