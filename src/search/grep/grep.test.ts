import { spawnSync } from 'node:child_process';
import { cpSync } from 'node:fs';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { commit } from '../../fs/branch.fixture';
import { NATIVE_RG } from '../../../e2e/support/ripgrep';
import { Draft } from '../../fs/draft';
import { writeFiles } from '../../shell/project.fixture';
import { filesIn, folderOf, localSearch, publishedFolder, workspaceOf } from '../search.fixture';

const ALL = {
  path: '',
  guarded: [],
  literal: false,
  ignoreCase: false,
  limit: Infinity,
  namedUpTo: 0,
};

async function grepOver(files) {
  const workspace = await workspaceOf(files);
  const search = localSearch();
  const grep = (pattern: string, more = {}) => search.grep(workspace, { ...ALL, pattern, ...more });
  const lines = async (pattern: string, more = {}) =>
    (await grep(pattern, more)).matches.map(({ path, line }) => `${path}:${line}`);
  return { workspace, grep, lines };
}

const AWKWARD = {
  '.gitignore': '*.log\nbuild/\n!kept.log\n',
  '.hidden/a.js': 'throw new TypeError(1)',
  'build/out.js': 'throw new TypeError(1)',
  'dropped.log': 'throw new TypeError(1)',
  'kept.log': 'throw new TypeError(1)',
  'binary.dat': '\0throw new TypeError(1)',
  'crlf.js': 'return config;\r\nconst a = {\r\n}\r\n',
  'bom.js': '\ufeffimport a from "b";\n',
  'utf16.js': Buffer.from('\ufeffthrow new RangeError(1)\nreturn config;\n', 'utf16le'),
  'scripts.txt': 'ПлохойError(\nнеconfig\nÉCOLE\n٣٣٣\nx😀y\n',
};

const PATTERNS = [
  ['config'],
  ['école', '-i'],
  ['HEADERS', '-i'],
  ['a.b(', '-F'],
  ['.then(', '-F'],
  ['timeout|cancel|proxy'],
  [String.raw`\w+Error\(`],
  [String.raw`\bconfig\b`],
  ['^import .* from'],
  ['config;$'],
  [String.raw`^\s*\}$`],
  [String.raw`\d{3}`],
  ['x.y$'],
  ['[[:upper:]]{12}'],
  ['(?i)xmlhttp'],
  [String.raw`(get|set)(\w+_?)*Header`],
  [String.raw`\p{Lu}{15}`],
  [String.raw`\pL{22}`],
  [String.raw`\x{1F600}`],
  [String.raw`\Aexport default`],
  ['.*Header.*'],
  ['[^ -~]{3}'],
];

test.skipIf(spawnSync(NATIVE_RG, ['--version']).error)(
  'finds the lines that ripgrep finds, in a published package and in awkward files',
  async () => {
    const folder = folderOf(AWKWARD);
    cpSync(`${publishedFolder('axios@1.7.9')}/lib`, `${folder}/lib`, { recursive: true });
    const { lines } = await grepOver(filesIn(folder));
    const flags = '--no-config --no-require-git --no-ignore-global --hidden --crlf -n'.split(' ');

    for (const [pattern, flag] of PATTERNS) {
      const { stdout, stderr } = spawnSync(
        NATIVE_RG,
        [...flags, flag ?? '-s', '-e', pattern, '.'],
        {
          cwd: folder,
          encoding: 'utf8',
        },
      );
      expect(stderr).toBe('');
      const expected = stdout.match(/(?<=^\.\/)[^:]+:\d+/gm) ?? [];
      const found = await lines(pattern, { ignoreCase: flag === '-i', literal: flag === '-F' });
      expect(found.sort(), pattern).toEqual(expected.sort());
    }
  },
);

test('no shortcut changes which lines match, or where', async () => {
  const atom = fc.constantFrom(
    'a',
    'b',
    'ab',
    'B',
    '.',
    '\\s',
    '[^a]',
    '\\b',
    '^',
    '$',
    '(?=b)',
    '(?!a)',
    'a+',
    '.*',
    '[ab]{2,}?',
    '\\s?',
  );
  const { pattern } = fc.letrec((tie) => ({
    pattern: fc
      .array(fc.oneof({ maxDepth: 3 }, atom, tie('group')), { minLength: 1, maxLength: 3 })
      .map((parts) => parts.join('')),
    group: fc
      .tuple(
        fc.array(tie('pattern'), { minLength: 1, maxLength: 2 }),
        fc.constantFrom('', '?', '+', '*', '{2}'),
      )
      .map(([choices, repeat]) => `(${choices.join('|')})${repeat}`),
  }));
  const lines = fc.array(fc.stringMatching(/^[abB ]{0,5}$/), { maxLength: 6 });
  await fc.assert(
    fc.asyncProperty(pattern, lines, fc.boolean(), async (source, text, ignoreCase) => {
      const { grep } = await grepOver({ f: text.map((line) => `${line}\n`).join('') });
      const { matches, total } = await grep(source, { ignoreCase });
      const regex = new RegExp(source, ignoreCase ? 'i' : '');
      const expected = text.flatMap((line, index) =>
        regex.test(line) ? { line: index + 1, column: line.search(regex) + 1 } : [],
      );
      expect(matches).toMatchObject(expected);
      expect(total).toBe(expected.length);
    }),
  );
});

test('answers a pattern that would backtrack for ever', async () => {
  const { lines } = await grepOver({ f: `${'a'.repeat(5000)}!\naaa\n` });
  expect(await lines('(a+)+$')).toEqual(['f:2']);
  expect(await lines('^(a|aa)*$')).toEqual(['f:2']);
});

// Given `--crlf`, ripgrep 13 finds nothing with `\z`, so it is no peer here.
test('takes \\A and \\z for the ends of a line, and not for letters', async () => {
  const { lines } = await grepOver({ f: 'Aaz\na\r\nab\n' });
  expect(await lines(String.raw`\Aa\z`)).toEqual(['f:2']);
});

test('refuses what cannot match, and says why', async () => {
  const { grep } = await grepOver({ f: 'a\nb' });
  await expect(grep('a(')).rejects.toThrow(/Unterminated group.*literal/);
  await expect(grep('a\\nb')).rejects.toThrow(/one line at a time/);
});

test('trims a long line around its match, without splitting a character', async () => {
  const { grep } = await grepOver({ f: `${'😀'.repeat(500)}-needle${'😀'.repeat(500)}` });
  const [{ text, span, column }] = (await grep('needle')).matches;
  expect([text.length, text.slice(...span), column, text.isWellFormed()]).toEqual([
    242,
    'needle',
    1002,
    true,
  ]);
});

test('follows edits, moves and a changed .gitignore, and reads only what changed', async () => {
  const { workspace, lines } = await grepOver({
    'a/one': 'x',
    'a/deep/two': 'x\n',
    'b/three': 'y',
  });
  expect(await lines('x')).toEqual(['a/deep/two:1', 'a/one:1']);

  const read = workspace.read.bind(workspace);
  let reads = 0;
  workspace.read = (hash) => (reads++, read(hash));
  await writeFiles(workspace, { 'b/three': '\nx' });
  expect([await lines('x'), reads]).toEqual([['a/deep/two:1', 'a/one:1', 'b/three:2'], 1]);

  const draft = new Draft(workspace);
  draft.move('a', 'c');
  await commit(workspace, draft.changeSet());
  expect(await lines('x')).toEqual(['b/three:2', 'c/deep/two:1', 'c/one:1']);
  await writeFiles(workspace, { '.gitignore': 'two' });
  expect(await lines('x')).toEqual(['b/three:2', 'c/one:1']);
});

test.each([
  ['src', ['src/a.ts:1', 'src/deep/b.ts:1']],
  ['src/', ['src/a.ts:1', 'src/deep/b.ts:1']],
  ['./src', ['src/a.ts:1', 'src/deep/b.ts:1']],
  ['src/*', ['src/a.ts:1']],
  ['!src', ['srcs.ts:1']],
])('the filter %s picks by folder', async (glob, expected) => {
  const { lines } = await grepOver({ 'src/a.ts': 'x', 'src/deep/b.ts': 'x', 'srcs.ts': 'x' });
  expect(await lines('x', { glob })).toEqual(expected);
});
