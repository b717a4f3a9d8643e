import { z } from 'zod';
import { applyEdit, type EditResult } from '../../fs/edit';
import { nearestLines } from '../../fs/nearest-lines';
import { readEditable, rewrite } from './editable';
import { numbered } from './file-content';
import { defineTool } from './tool';

const MAX_LINES_NAMED = 10;

export const editFile = defineTool({
  name: 'edit_file',
  description:
    'Replace text in a file. Each old must match exactly once, unless replace_all. Edits apply in order, all or none.',
  class: 'write',
  schema: z.object({
    path: z.string(),
    edits: z
      .array(z.object({ old: z.string(), new: z.string(), replace_all: z.boolean().optional() }))
      .min(1),
  }),
  async prepare({ path: written, edits }, call) {
    const path = call.resolve(written);
    const before = await readEditable(path, call);
    const text = edits.reduce((current, edit, index) => {
      const result = applyEdit(current, { ...edit, replaceAll: edit.replace_all });
      if ('text' in result) return result.text;
      const cause = explain(result, current, edit.old);
      throw new Error(
        `Edit ${index + 1} of ${edits.length} failed, so ${path} is unchanged: ${cause}`,
      );
    }, before.text);
    return rewrite(call, { path, before, text });
  },
});

function explain(
  failure: Exclude<EditResult, { text: string }>,
  text: string,
  old: string,
): string {
  switch (failure.error) {
    case 'empty-old':
      return 'old is empty. Quote the text to replace, or use write_file.';
    case 'no-change':
      return 'old and new are the same.';
    case 'ambiguous': {
      const lines = failure.lines ?? [];
      const named = lines.slice(0, MAX_LINES_NAMED).join(', ');
      return `old matches ${lines.length} places (lines ${named}). Quote more around it, or set replace_all.`;
    }
    case 'not-found': {
      const nearest = nearestLines(text, old);
      if (!nearest) return 'old was not found. Read the file again.';
      const passage = numbered(nearest.lines, nearest.startLine).join('\n');
      return `old was not found. The nearest lines are:\n${passage}`;
    }
  }
}
