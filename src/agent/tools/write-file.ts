import { structuredPatch } from 'diff';
import { z } from 'zod';
import type { Hash } from '../../base/hash';
import { withEndingsOf, withLineEnding } from '../../fs/line-endings';
import { decodeText } from '../../fs/text';
import { lookup } from '../../fs/tree';
import { readable } from '../knowledge/readable';
import { readEditable, rewrite } from './editable';
import { CHANGED_SINCE } from './seen';
import { defineTool, type PendingCall } from './tool';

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
  async prepare({ path: written, content, line_ending: ending }, call) {
    const path = call.resolve(written);
    const node = lookup(call.snapshot.tree, path);
    const before = node?.kind === 'file' ? await readEditable(path, call) : undefined;

    let text = before?.bom ? content.replace(/^\ufeff/, '') : content;
    if (ending) text = withLineEnding(text, ending === 'crlf' ? '\r\n' : '\n');
    else if (before) text = withEndingsOf(before.text, text);

    if (node?.kind === 'file' && before && text !== before.text) {
      const seen = (await call.lastSeen(path)) ?? node.hash;
      if (seen !== node.hash) throw new Error(await refusal(path, seen, before.text, call));
    }
    return rewrite(call, { path, before, text });
  },
});

/** Gives the model the change that its write would have undone. */
async function refusal(
  path: string,
  seen: Hash,
  text: string,
  { snapshot, turn }: PendingCall,
): Promise<string> {
  const old = decodeText(await snapshot.read(seen))?.text.toWellFormed() ?? '';
  const options = { context: 2, stripTrailingCr: true, maxEditLength: MAX_LINES_TOLD };
  const mayRead = readable(snapshot.tree, path, turn.settings()).path !== undefined;
  const patch = mayRead ? structuredPatch(path, path, old, text, '', '', options) : undefined;
  const head = `${CHANGED_SINCE} The user, or something else, changed ${path}. Keep that change.`;
  if (!patch?.hunks.length) return `${head} Read the file again first.`;
  const hunks = patch.hunks.flatMap(({ newStart, lines }) => [`@@ line ${newStart}`, ...lines]);
  return [`${head} It is:`, ...hunks].join('\n');
}
