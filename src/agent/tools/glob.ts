import { z } from 'zod';
import { searchScope, withheldNote } from './searching';
import { defineTool } from './tool';

export const glob = defineTool({
  name: 'glob',
  description: 'Find files by a glob such as src/**/*.ts. Skips git-ignored files.',
  class: 'read',
  schema: z.object({ pattern: z.string().min(1), path: z.string().default('.') }),
  prepare({ pattern, path }, call) {
    const query = { ...searchScope(path, call), glob: pattern };
    return {
      kind: 'read',
      async read() {
        const { search, snapshot, turn } = call;
        const { files, withheld } = await search.findFiles(snapshot, query, turn.signal);
        const lines = files.length > 0 ? files.map(([found]) => found) : ['No file matches.'];
        const rest = (shown: number): string =>
          `${files.length - shown} more files. Narrow the pattern or the path.`;
        return [{ lines, rest }, ...withheldNote(withheld)];
      },
    };
  },
});
