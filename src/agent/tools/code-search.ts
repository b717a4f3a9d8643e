import { z } from 'zod';
import { note } from './file-content';
import { textOf, withheldNote } from './searching';
import { defineTool } from './tool';

export const codeSearch = defineTool({
  name: 'code_search',
  description: 'Find code by a few words, when you lack its exact name. Ranked, with excerpts.',
  class: 'read',
  schema: z.object({ query: z.string().trim().min(1).max(1000) }),
  prepare: ({ query }, { search, snapshot, guarded, turn }) => ({
    kind: 'read',
    async read() {
      const searched = await turn.knowledge.secrets.namesOnly(snapshot);
      const { files, withheld } = await search.rank(searched, { query, guarded }, turn.signal);
      const lines = files.flatMap(({ path, excerpts }) => [
        path,
        ...excerpts.map(
          (match) => `  ${match.line}: ${textOf({ ...match, text: match.text.trim() })}`,
        ),
      ]);
      return [
        files.length > 0
          ? { lines, rest: () => 'These are the best matches.' }
          : note('No file has any of these words. Try others.'),
        ...withheldNote(withheld),
      ];
    },
  }),
});
