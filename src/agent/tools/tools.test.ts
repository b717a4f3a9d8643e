import { describe, expect, test } from 'vitest';
import { commit } from '../../fs/branch.fixture';
import { pipelineOver } from '../agent.fixture';
import { MAX_RESULT_LENGTH } from '../pipeline/bounds';

const PNG = new Uint8Array([0x89, 0x50, 0x4e, 0x47, 0, 0, 0, 13, 0xff]);
const bytes = (text: string, encoding: BufferEncoding) =>
  new Uint8Array(Buffer.from(text, encoding));

describe('reading', () => {
  test('read_file numbers the lines of a range, without BOM or CR', async () => {
    const { call } = await pipelineOver({ 'a.txt': '\ufeffone\r\ntwo\r\nthree\r\n' });
    expect((await call('read_file', { path: 'a.txt', end_line: 2 })).text).toBe('1\tone\n2\ttwo');
    expect(
      (await call('read_file', { path: '/project/a.txt', start_line: 3, end_line: null })).text,
    ).toBe('3\tthree');
    expect((await call('read_file', { path: 'a.txt', start_line: 9 })).text).toMatch(
      /only 3 lines/,
    );
  });

  test.each([
    [
      'one line of 600 KB',
      JSON.stringify(Array.from({ length: 30_000 }, (_, id) => ({ id, e: '😀' }))),
    ],
    ['many lines around a long one', `${'short\n'.repeat(9000)}${'x'.repeat(70_000)}\nlast`],
  ])('following the notes reads all of %s, in bounded pieces', async (_, content) => {
    const { call } = await pipelineOver({ 'big.json': content });
    const lines = [];
    for (let range: object | undefined = {}; range;) {
      const { text } = await call('read_file', { path: 'big.json', ...range });
      expect(text.length).toBeLessThanOrEqual(MAX_RESULT_LENGTH);
      expect(text).not.toMatch(/\p{Surrogate}/u);
      for (const [, line, piece] of text.matchAll(/^(\d+)\t(.*)$/gm))
        lines[+line - 1] = (lines[+line - 1] ?? '') + piece;
      const next = /start_line=(\d+)(?:, start_column=(\d+))?\.\]$/.exec(text);
      range = next && { start_line: +next[1], start_column: +(next[2] ?? 1) };
    }
    expect(lines.join('\n') === content).toBe(true);
  });

  test('read_files shares the room, and one missing file does not fail the rest', async () => {
    const { call } = await pipelineOver({ big: 'line\n'.repeat(50_000), small: 'tiny' });
    const { text } = await call('read_files', { paths: ['big', 'gone', 'small'] });
    expect(text.length).toBeLessThanOrEqual(MAX_RESULT_LENGTH);
    expect(text).toMatch(/Capped[^]*gone does not exist[^]*==> small <==\n1\ttiny$/);
  });

  test('a binary file is described, and never edited as text', async () => {
    const { call, asked } = await pipelineOver({ 'logo.png': PNG });
    expect((await call('read_file', { path: 'logo.png' })).text).toBe(
      'logo.png is a binary file of 9 bytes, so it is not shown.',
    );
    expect(
      (await call('edit_file', { path: 'logo.png', edits: [{ old: 'PNG', new: 'x' }] })).outcome,
    ).toBe('failed');
    expect((await call('write_file', { path: 'logo.png', content: 'x' })).outcome).toBe('failed');
    expect((await call('code_grep', { pattern: 'PNG' })).text).toBe('No line matches.');
    expect(asked).toEqual([]);
  });

  test('list_dir gives one level', async () => {
    const { call } = await pipelineOver({ 'src/deep/a.js': '', 'b.txt': 'hi' });
    expect((await call('list_dir', { path: '.' })).text).toBe('b.txt (2 bytes)\nsrc/');
  });

  test('searches honour nested .gitignore files, unless pointed into what is ignored', async () => {
    const { call } = await pipelineOver({
      '.gitignore': 'dist/\r\n*.log\r\n',
      'src/.gitignore': '!keep.log\n',
      'src/a.js': 'let x;\n  find(me)',
      'src/keep.log': 'find(me)',
      'src/drop.log': 'find(me)',
      'dist/a.js': 'find(me)',
    });
    expect(
      (await call('code_grep', { pattern: 'FIND(', literal: true, ignore_case: true })).text,
    ).toBe('src/a.js:2:3:   find(me)\nsrc/keep.log:1:1: find(me)');
    expect((await call('glob', { pattern: '*.js' })).text).toBe('src/a.js');
    expect((await call('glob', { pattern: '**/*.js', path: 'dist' })).text).toBe('dist/a.js');
    expect((await call('code_grep', { pattern: 'find(' })).text).toMatch(
      /Invalid regular expression.*literal/,
    );
  });

  test('code_grep gives counts for many matches, unless asked for lines', async () => {
    const { call } = await pipelineOver({ a: 'x\n'.repeat(31) });
    expect((await call('code_grep', { pattern: 'x' })).text).toMatch(
      /^31 matching lines.*\na: 31$/,
    );
    expect(
      (await call('code_grep', { pattern: 'x', mode: 'content' })).text.split('\n'),
    ).toHaveLength(31);
  });
});

describe('writing', () => {
  test.each([
    ['CRLF', 'a\r\nb\r\n', {}, 'a\r\nnew\r\nb\r\n'],
    ['mixed endings', 'a\r\nb\nc\n', {}, 'a\r\nnew\nb\n'],
    ['a BOM', '\ufeffa\n', {}, '\ufeffa\nnew\nb\n'],
    ['CRLF, told otherwise', 'a\r\n', { line_ending: 'LF' }, 'a\nnew\nb\n'],
  ])('write_file over %s', async (_, before, more, after) => {
    const { call, text } = await pipelineOver({ f: before });
    await call('write_file', { path: 'f', content: 'a\nnew\nb\n', ...more });
    expect(await text('f')).toBe(after);
  });

  test.each([
    ['latin1', 'café = 1\n'],
    ['utf16le', '\ufeffcafé = 1\r\n'],
  ] as const)('edit_file keeps a file in %s', async (encoding, content) => {
    const pipeline = await pipelineOver({ f: bytes(content, encoding) });
    await pipeline.call('edit_file', { path: 'f', edits: [{ old: 'café = 1', new: 'thé = 2' }] });
    expect(await pipeline.bytes('f')).toEqual(
      Buffer.from(content.replace('café = 1', 'thé = 2'), encoding),
    );
  });

  test('a stray byte in UTF-8 is shown as U+FFFD, and kept wherever the model keeps that', async () => {
    const file = (first, second) =>
      Buffer.concat([bytes(`→ é ${first}`), Buffer.of(0x93), bytes(second), Buffer.of(0x94, 10)]);
    const pipeline = await pipelineOver({ f: file('a', 'b') });
    expect((await pipeline.call('read_file', { path: 'f' })).text).toContain('→ é a\ufffdb\ufffd');
    await pipeline.call('edit_file', {
      path: 'f',
      edits: [{ old: 'a\ufffdb', new: '一\ufffd二' }],
    });
    expect(await pipeline.bytes('f')).toEqual(file('一', '二'));
    await pipeline.call('write_file', { path: 'f', content: '→ é x\ufffd二!\ufffd\n' });
    expect(await pipeline.bytes('f')).toEqual(file('x', '二!'));
  });

  test('edits land all or none, and a failed one shows the nearest lines', async () => {
    const { call, text } = await pipelineOver({ f: 'first\nconst rate = 0.2;\n' });
    const edits = [
      { old: 'first', new: 'changed' },
      { old: 'const rate = 0.3;', new: '' },
    ];
    expect((await call('edit_file', { path: 'f', edits })).text).toMatch(
      /Edit 2 of 2 failed[^]*2\tconst rate = 0\.2;/,
    );
    expect(await text('f')).toBe('first\nconst rate = 0.2;\n');
  });

  test('an edit keeps the executable bit', async () => {
    const { call } = await pipelineOver({ 'run.sh': '#!/bin/sh\ntrue\n' });
    const { changes } = await call('edit_file', {
      path: 'run.sh',
      edits: [{ old: 'true', new: 'false' }],
    });
    expect(changes[0].after).toMatchObject({ mode: 0o755 });
  });

  test('a rewrite that leaves a placeholder for most of the file carries a warning', async () => {
    const { call, asked } = await pipelineOver({ f: 'a\nb\nc\nd\ne\n' });
    await call('write_file', {
      path: 'f',
      content: 'a\nb\nc\nd\n// the other flags are the same\n',
    });
    await call('write_file', { path: 'f', content: 'z\n// ... rest of the file unchanged\n' });
    expect(asked.map(({ warnings }) => warnings.length)).toEqual([0, 1]);
  });

  test('folders are created, moved, copied and deleted, and an overwrite counts as a delete', async () => {
    const { call, paths, asked } = await pipelineOver({ 'src/a': '1', b: '2' });
    await call('create_dirs', { paths: ['empty/inner'] });
    await call('copy_path', { from: 'src', to: 'lib/copy' });
    await call('move_path', { from: 'b', to: 'src/a' });
    await call('delete', { paths: ['empty', 'empty/inner'] });
    expect(paths()).toEqual(['lib', 'lib/copy', 'lib/copy/a', 'src', 'src/a']);
    expect(asked.map((request) => request.class)).toEqual(['write', 'write', 'delete', 'delete']);
  });
});

describe('bad calls', () => {
  test.each([
    ['teleport', {}, /no tool named teleport.*read_file/],
    ['read_file', '{"path": "a', /not valid JSON/],
    ['read_file', { path: 7 }, /Invalid arguments[^]*path/],
    ['read_file', { path: '../etc/passwd' }, /outside the project/],
    ['write_file', { path: '/etc/passwd', content: '' }, /outside the project/],
    ['write_file', { path: 'out/x', content: '' }, /through a symlink/],
    ['write_file', { path: '.git/config', content: '' }, /only git writes/],
    ['write_file', { path: 'a/b', content: '' }, /a is a file/],
    ['delete', { paths: ['.'] }, /root cannot be/],
    ['delete', { paths: ['a', 'missing'] }, /missing does not exist/],
    ['move_path', { from: 'dir', to: 'dir/inner' }, /one holds the other/],
    ['move_path', { from: 'a', to: 'dir' }, /such as dir\/a/],
    ['run_command', { command: 'ls', cwd: '..' }, /outside the project/],
  ])('%s %j goes back as an error, unasked', async (name, input, message) => {
    const { call, workspace, asked } = await pipelineOver({ a: '', 'dir/b': '' });
    await commit(workspace, {
      changes: [{ path: 'out', before: null, after: { kind: 'symlink', target: '../..' } }],
      contents: new Map(),
    });
    const { tree } = workspace;
    expect(await call(name, input)).toMatchObject({
      outcome: 'failed',
      text: expect.stringMatching(message),
    });
    expect(workspace.tree).toBe(tree);
    expect(asked).toEqual([]);
  });
});

test.each([
  ['grep -rl KEY .', './.env ./.github/.hidden/x.yml ./.github/w.yml ./a.txt ./src/.rc'],
  ['grep -R -l -e KEY -m 1 src', 'src/.rc'],
  ['grep -rl KEY', '.env .github/.hidden/x.yml .github/w.yml a.txt src/.rc'],
  [`grep -rl --include='*.yml' --exclude-dir=.hidden KEY .`, './.github/w.yml'],
])('%s also searches dotfiles', async (line, found) => {
  const paths = ['.env', '.github/w.yml', '.github/.hidden/x.yml', 'a.txt', 'src/.rc'];
  const { run } = await pipelineOver(Object.fromEntries(paths.map((path) => [path, 'KEY'])));
  const { command } = await run(line);
  expect(command.output.trim().split('\n').sort().join(' ')).toBe(found);
});
