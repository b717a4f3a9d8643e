import { getChunks, rejectChunk, unifiedMergeView } from '@codemirror/merge';
import { EditorState } from '@codemirror/state';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import '../../../e2e/support/seed';
import { encodeText } from '../../fs/text';
import { compare } from './compare';
import { diffConfigOf } from './merge-editors';
import { bytesOf } from './spelling';

const compared = (before, after, format?, limitMs?) =>
  compare(
    { before: encodeText(before, format), after: encodeText(after, format), sizes: 'big' },
    limitMs,
  );

const FORMATS = [
  { encoding: 'utf-8', bom: false },
  { encoding: 'utf-8', bom: true },
  { encoding: 'utf-16le', bom: true },
  { encoding: 'latin1', bom: false },
];
const line = fc.constantFrom('one', 'two', 'café au lait', '', 'hid\u00a0den', 'lone\rreturn');
const text = fc
  .tuple(fc.array(line, { minLength: 2, maxLength: 12 }), fc.constantFrom('\n', '\r\n'))
  .map(([lines, ending]) => lines.join(ending));

test('a proposal is written back to its own bytes, and with every hunk rejected to the earlier ones', () => {
  const limit = fc.constantFrom(1000, -1);
  fc.assert(
    fc.property(
      text,
      text,
      fc.constantFrom(...FORMATS),
      limit,
      fc.nat(),
      (was, is, format, ms, pick) => {
        const comparison = compared(was, is, format, ms);
        const { before, after, spelling } = comparison;
        const extensions = unifiedMergeView({
          original: before,
          diffConfig: diffConfigOf(comparison),
        });
        const view = {
          state: EditorState.create({ doc: after, extensions }),
          dispatch: (change) => (view.state = view.state.update(change).state),
        };
        const bytes = () => bytesOf(view.state.doc.toString(), spelling);
        expect(bytes()).toEqual(encodeText(is, format));
        for (let round = 0; round < 30; round++) {
          const { chunks } = getChunks(view.state);
          if (chunks.length > 0) rejectChunk(view, chunks[pick % chunks.length].fromB);
        }
        expect(bytes()).toEqual(encodeText(was, format));
      },
    ),
    { numRuns: 200 },
  );
});

test('a line that is typed in gets the file’s ending, encoding and mark', () => {
  const format = { encoding: 'utf-16le', bom: true };
  const { after, spelling } = compared('a\r\n', 'b\r\n', format);
  expect(bytesOf(`${after}é\n`, spelling)).toEqual(encodeText('b\r\né\r\n', format));
});

test('a file in which a spelled-out character could be meant as it stands cannot be amended', () => {
  expect(compared('a\u200b\n', '⟨U+200B⟩ b\n').spelling).toBeNull();
});

test('past the time limit a small change is marked coarsely, and a large one is put in words', () => {
  const swapped = (times, limitMs?) =>
    compared(
      `first\n${'a\nb\n'.repeat(times)}last\n`,
      `first\n${'b\na\n'.repeat(times)}last\n`,
      undefined,
      limitMs,
    );
  expect(swapped(2)).toMatchObject({ kind: 'text', counts: { added: 1, removed: 1 } });
  expect(swapped(2, -1)).toMatchObject({ kind: 'text', counts: null });
  expect(swapped(6000, -1)).toEqual({
    kind: 'described',
    description:
      'Too many changes to show as a diff: big. Up to 12,000 lines removed and 12,000 added',
  });
});
