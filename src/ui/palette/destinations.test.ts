import { expect, test } from 'vitest';
import { destinationsOf } from './destinations';

const commands = { suggestFiles: async (name: string) => [name] };

test.each([
  ['./src/a.ts', {}],
  ['/project/src/a.ts', {}],
  ['src\\a.ts:12', { line: 12, column: 1 }],
  ['src/a.ts#L12', { line: 12, column: 1 }],
  ['src/a.ts(12,3)', { line: 12, column: 3 }],
  ['src/a.ts(12,3): error TS2322: Bad', { line: 12, column: 3 }],
  ['src/a.ts:12:3 - error TS2322: Bad', { line: 12, column: 3 }],
  ['file:///project/src/a.ts:12:3', { line: 12, column: 3 }],
  ['    at total (file:///project/src/a.ts:12:3)', { line: 12, column: 3 }],
  ['at /project/src/a.ts:12:3', { line: 12, column: 3 }],
  ['"src/a.ts"', {}],
  ['src/a.ts:', {}],
])('%j leads to its file and place', async (typed, place) => {
  const { rows } = await destinationsOf(typed, undefined, commands);
  expect(rows).toEqual([{ path: 'src/a.ts', ...place }]);
});

test.each([
  ['app/(admin)/page.tsx', 'app/(admin)/page.tsx'],
  ['report (1).md', 'report (1).md'],
  ['file:///project/read%20me.md', 'read me.md'],
  ['at work.md', 'at work.md'],
  [':7', 'open.ts'],
])('%j names %s', async (typed, path) => {
  expect((await destinationsOf(typed, 'open.ts', commands)).rows).toMatchObject([{ path }]);
});
