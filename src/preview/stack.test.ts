import { expect, test } from 'vitest';
import { traceToSource } from './stack';

/** Its second line comes from the tenth of its source. */
const map = btoa(JSON.stringify({ version: 3, sources: ['a.ts'], names: [], mappings: ';AASA' }));
const read = async (path: string) =>
  path === '/src/a.ts' ? `code\n//# sourceMappingURL=data:application/json;base64,${map}` : '';

test('a trace is put in terms of the source, without the frames of packages below it', async () => {
  const trace = [
    'Error: 1:2:3',
    '    at parse (/node_modules/x.js:1:1)',
    '    at run (https://3000.example/src/a.ts?t=1:2:5)',
    '    at /plain.js:3:4',
    '    at dispatch (/node_modules/x.js:9:9)',
    '    at click (sandlark:preview:1:9)',
  ];
  expect((await traceToSource(trace.join('\n'), read)).split('\n')).toEqual([
    ...trace.slice(0, 2),
    '    at run (src/a.ts:10:1)',
    '    at plain.js:3:4',
  ]);
});
