import { expect, test } from 'vitest';
import { pipelineOver } from '../agent.fixture';

const DECOMPOSED = 'cafe\u0301/menu\u0308.txt';
const SCREENSHOT = 'Shot 9.41\u202fAM.txt';

test('a path that only looks the same finds the file, and a write makes no twin of it', async () => {
  const project = await pipelineOver({ [DECOMPOSED]: 'soup', [SCREENSHOT]: 'pixels' });
  const path = DECOMPOSED.normalize('NFC');
  expect((await project.call('read_file', { path: 'Shot 9.41 AM.txt' })).text).toBe('1\tpixels');
  await project.call('edit_file', { path, edits: [{ old: 'soup', new: 'stew' }] });
  expect(project.asked).toMatchObject([{ target: DECOMPOSED }]);
  await project.call('write_file', { path, content: 'pie' });
  expect(await project.text(DECOMPOSED)).toBe('pie');
  expect(project.paths()).toHaveLength(3);
});

test('a file can be renamed to the plain spelling of its name', async () => {
  const project = await pipelineOver({ [SCREENSHOT]: 'pixels' });
  await project.call('move_path', { from: 'Shot 9.41 AM.txt', to: 'Shot 9.41 AM.txt' });
  expect(project.paths()).toEqual(['Shot 9.41 AM.txt']);
});

test('an exact name wins, and of two that look the same neither is chosen', async () => {
  const project = await pipelineOver({ 'a\u00a0b': 'one', 'a\u202fb': 'two' });
  expect((await project.call('read_file', { path: 'a\u202fb' })).text).toBe('1\ttwo');
  expect((await project.call('delete', { paths: ['a b'] })).text).toBe(
    String.raw`a b does not exist. Did you mean: a\u00a0b, a\u202fb?`,
  );
});

test('a rule holds for a file however it is spelled, and keeps it out of the candidates', async () => {
  const rules = [{ effect: 'deny', path: SCREENSHOT }];
  const project = await pipelineOver({ [SCREENSHOT]: 'pixels' }, { rules });
  expect((await project.call('read_file', { path: 'Shot 9.41 AM.txt' })).outcome).toBe('denied');
  expect((await project.call('read_file', { path: 'Shot 9.41 AM.md' })).text).not.toContain('.txt');
});

test.each([
  ['read_file', { path: 'readme.md' }, 'README.md'],
  ['read_file', { path: 'util/parse.ts' }, 'src/util/parse.ts, test/parse.ts'],
  ['read_file', { path: 'app/README.md' }, 'README.md'],
  ['read_files', { paths: ['src/util/parse.js'] }, 'src/util/parse.ts'],
  ['edit_file', { path: 'src/util/prase.ts', old: 'a', new: 'b' }, 'src/util/parse.ts'],
  ['list_dir', { path: 'src/utils' }, 'src/util'],
  ['code_grep', { pattern: 'a', path: 'util' }, 'src/util'],
  ['run_command', { command: 'ls', cwd: 'SRC' }, 'src'],
  ['copy_path', { from: 'src/utils/parse.ts', to: 'b' }, 'src/util/parse.ts, test/parse.ts'],
])('%s with %j names %s, and does nothing', async (tool, input, named) => {
  const files = { 'README.md': 'a', 'src/util/parse.ts': 'a', 'test/parse.ts': 'a' };
  const project = await pipelineOver(files);
  expect((await project.call(tool, input)).text).toContain(`Did you mean: ${named}?`);
  expect(project.asked).toEqual([]);
});
