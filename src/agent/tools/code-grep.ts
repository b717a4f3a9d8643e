import { z } from 'zod';
import type { Section } from '../pipeline/bounds';
import type { GrepResult } from '../../search/grep/grep';
import { note } from './file-content';
import { lineOf, searchScope, withheldNote } from './searching';
import { defineTool } from './tool';

/** Past this, a list of files tells a model more than the lines would. */
const MAX_LINES_UNASKED = 30;
/** More lines than any result can show are counted and not kept. */
const MAX_LINES = 500;
const NARROW = 'Narrow the pattern, path or glob for the rest.';

const modeSchema = z.enum(['files', 'content', 'count']);

export const codeGrep = defineTool({
  name: 'code_grep',
  description: 'Search file contents by JavaScript regex, line by line. Skips git-ignored files.',
  class: 'read',
  schema: z.object({
    pattern: z.string().min(1),
    path: z.string().default('.'),
    glob: z.string().optional(),
    literal: z.boolean().default(false),
    ignore_case: z.boolean().default(false),
    mode: modeSchema.optional(),
  }),
  prepare({ path, mode, ignore_case: ignoreCase, ...rest }, call) {
    const limit = mode ? (mode === 'content' ? MAX_LINES : 0) : MAX_LINES_UNASKED;
    const namedUpTo = mode ? Infinity : MAX_LINES_UNASKED;
    const query = { ...searchScope(path, call), ...rest, ignoreCase, limit, namedUpTo };
    return {
      kind: 'read',
      async read() {
        const files = await call.turn.knowledge.secrets.namesOnly(call.snapshot, query.path);
        const result = await call.search.grep(files, query, call.turn.signal);
        return [...present(result, mode), ...withheldNote(result.withheld)];
      },
    };
  },
});

function present(
  { matches, counts, total }: GrepResult,
  mode?: z.infer<typeof modeSchema>,
): Section[] {
  const section = (lines: string[]): Section => ({ lines, rest: () => NARROW });
  if (total === 0) return [note('No line matches.')];
  if (mode === 'files') return [section(counts.map(([path]) => path))];

  if (mode === 'content' || (!mode && total <= MAX_LINES_UNASKED)) {
    const capped =
      total > matches.length ? [note(`[Capped: ${total} lines match. ${NARROW}]`)] : [];
    return [section(matches.map(lineOf)), ...capped];
  }
  const hint = mode ? '' : ' Narrow the search, or set mode to content for the lines.';
  return [
    note(`${total} matching lines in ${counts.length} files.${hint}`),
    section(counts.map(([path, count]) => `${path}: ${count}`)),
  ];
}
