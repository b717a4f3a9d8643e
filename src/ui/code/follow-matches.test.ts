import { expect, test } from 'vitest';
import { Locator } from '../../search/places';
import { workspaceOf } from '../../search/search.fixture';
import { followMatches } from './follow-matches';

test('matches follow their text through an edit, and go with it', async () => {
  const old = 'total(1);\r\nlet a = total(2);\r\ntotal(3);\r\n';
  const before = await workspaceOf({ 'a.js': old, 'gone.js': old });
  const after = await workspaceOf({ 'a.js': '// New\r\ntotal(1);\r\nlet much = total(2);\r\n' });
  const matches = ['a.js', 'gone.js'].flatMap((path) =>
    [...old.matchAll(/total/g)].map(({ index }) => new Locator(path, old).matchAt(index, 5)),
  );
  expect(await followMatches(matches, before, after)).toEqual([
    { path: 'a.js', line: 2, column: 1, text: 'total(1);', span: [0, 5] },
    { path: 'a.js', line: 3, column: 12, text: 'let much = total(2);', span: [11, 16] },
  ]);
});
