import { z } from 'zod';
import { fileSections, readBytes, resolveReadable } from './file-content';
import { countSchema, defineTool } from './tool';

export const readFile = defineTool({
  name: 'read_file',
  description: 'Read a text file, with line numbers.',
  class: 'read',
  schema: z.object({
    path: z.string(),
    start_line: countSchema.optional(),
    end_line: countSchema.optional(),
    start_column: countSchema.optional().describe('To go on in a very long line'),
  }),
  prepare({ path: written, ...range }, call) {
    const path = resolveReadable(written, call);
    return {
      kind: 'read',
      read: async () => fileSections(path, await readBytes(path, call), range),
    };
  },
});
