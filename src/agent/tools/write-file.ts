import { structuredPatch } from 'diff';
import { z } from 'zod';
import type { Hash } from '../../base/hash';
import { withEndingsOf, withLineEnding } from '../../fs/line-endings';
import { decodeText } from '../../fs/text';
import { lookup } from '../../fs/tree';
import { readable } from '../knowledge/readable';
import { readEditable, rewrite } from './editable';
import { CHANGED_SINCE } from './seen';
import { defineTool, type ToolContext } from './tool';

/** Past this many changed lines, the file itself is the better thing to read. */
const MAX_LINES_TOLD = 400;

export const writeFile = defineTool({
  name: 'write_file',
  description:
    'Create a file, or replace all of one. Keeps its line endings unless told otherwise.',
  class: 'write',
  schema: z.object({
    path: z.string(),
    content: z.string(),
    line_ending: z.preprocess(
      (value) => (typeof value === 'string' ? value.toLowerCase() : value),
      z.enum(['lf', 'crlf']).optional(),
    ),
  }),
  async prepare({ path: written, content, line_ending: ending }, context) {
    const path = context.resolve(written);
    const node = lookup(context.snapshot.tree, path);
    const before = node?.kind === 'file' ? await readEditable(path, context) : undefined;

    let text = before?.bom ? content.replace(/^\ufeff/, '') : content;
    if (ending) text = withLineEnding(text, ending === 'crlf' ? '\r\n' : '\n');
    else if (before) text = withEndingsOf(before.text, text);

    if (node?.kind === 'file' && before && text !== before.text) {
      const seen = (await context.lastSeen(path)) ?? node.hash;
      if (seen !== node.hash) throw new Error(await refusal(path, seen, before.text, context));
    }
    return rewrite(context, { path, before, text });
  },
});

/** Gives the model the change that its write would have undone. */
async function refusal(
  path: string,
  seen: Hash,
  text: string,
  { snapshot, settings }: ToolContext,
): Promise<string> {
  const old = decodeText(await snapshot.read(seen))?.text.toWellFormed() ?? '';
  const options = { context: 2, stripTrailingCr: true, maxEditLength: MAX_LINES_TOLD };
  const mayRead = readable(snapshot.tree, path, settings).path !== undefined;
  const patch = mayRead ? structuredPatch(path, path, old, text, '', '', options) : undefined;
  const head = `${CHANGED_SINCE} The user, or something else, changed ${path}. Keep that change.`;
  if (!patch?.hunks.length) return `${head} Read the file again first.`;
  const hunks = patch.hunks.flatMap(({ newStart, lines }) => [`@@ line ${newStart}`, ...lines]);
  return [`${head} It is:`, ...hunks].join('\n');
}
