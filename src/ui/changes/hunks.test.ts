import { Chunk } from '@codemirror/merge';
import { Text } from '@codemirror/state';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { commit } from '../../fs/branch.fixture';
import { Draft } from '../../fs/draft';
import { reversalOf } from '../../fs/merge';
import { decodeText, encodeText } from '../../fs/text';
import { lookup } from '../../fs/tree';
import { Branch } from '../../fs/branch';

import { textDiffOf } from './describe-change';
import { asTheyStand, hunkOf } from './hunks';

const line = fc.constantFrom('one', 'two', 'a longer line', '', 'hid\u200bden', 'lone\rreturn');
const text = fc
  .tuple(fc.array(line, { minLength: 1, maxLength: 12 }), fc.constantFrom('\n', '\r\n'))
  .map(([lines, ending]) => lines.join(ending));

test('reverting the hunks that a diff shows, one by one, gives back the bytes of the earlier file', async () => {
  await fc.assert(
    fc.asyncProperty(text, text, fc.nat(), async (earlier, later, pick) => {
      const workspace = new Branch();
      const entry = () => lookup(workspace.tree, 'a');
      const read = async () => decodeText(await workspace.read(entry().hash));
      async function write(content: string) {
        const draft = new Draft(workspace);
        draft.writeFile('a', encodeText(content));
        await commit(workspace, draft.changeSet());
      }
      await write(earlier);
      const [before, original] = [entry(), await read()];
      await write(later);

      for (let round = 0; round < 30; round++) {
        const shown = textDiffOf(original, await read());
        const [a, b] = [shown.before, shown.after].map((side) => Text.of(side.split('\n')));
        const chunks = Chunk.build(a, b);
        if (chunks.length === 0) break;
        const hunk = hunkOf(chunks[pick % chunks.length], a, b);
        const changes = [{ path: 'a', before, after: entry() }];
        await commit(workspace, await reversalOf(workspace, { changes, hunk }));
      }
      expect((await read()).text).toBe(earlier);
    }),
    { numRuns: 500 },
  );
});

test('a line chosen on the earlier side counts as removed only if a hunk removes it', () => {
  const hunks = [{ before: [2, 3], after: [2, 5] }] as const;
  const at = (line: number) => asTheyStand({ side: 'before', first: line, last: line }, hunks);
  expect([2, 3, 4].map(at)).toMatchObject([
    { side: 'after', first: 2 },
    { side: 'before', first: 3 },
    { side: 'after', first: 6 },
  ]);
});
