import fc from 'fast-check';
import { expect, test } from 'vitest';
import '../../../e2e/support/seed';
import { respell, SPELLINGS } from '../../session/content/spellings';
import { describeCall } from '../../ui/cards/describe-call';
import { pipelineOver } from '../agent.fixture';
import { TOOLS } from '.';

test('the table names only arguments that the tools have, and no synonym is one of them', () => {
  function check(known, { properties }): void {
    const names = Object.entries(known).flatMap(([name, { synonyms = [], kind }]) => {
      const type = typeof kind === 'object' || kind === 'list' ? 'array' : (kind ?? 'string');
      expect(properties[name].type, name).toBe(type);
      if (typeof kind === 'object') check(kind, properties[name].items);
      return synonyms;
    });
    const all = [...names, ...Object.keys(properties)];
    expect(all).toEqual([...new Set(all)]);
  }
  for (const [tool, known] of Object.entries(SPELLINGS)) {
    check(known, TOOLS.find(({ name }) => name === tool).parameters);
  }
});

test.each([
  { file_path: 'a', old_string: '1', new_string: '2', replace_all: 'true' },
  { filePath: 'a', oldString: '1', newString: '2', replaceAll: true },
  { path: 'a', old: '1 1', new: '2 2', edits: null },
  { path: 'a', edits: { oldText: '1 1', newText: '2 2' } },
  { path: 'a', edits: '[{"old": "1 1", "new": "2 2", "replace_all": null}]' },
])('edit_file takes %j, and its card shows it', async (input) => {
  const project = await pipelineOver({ a: '1 1' });
  await project.call('edit_file', input);
  expect(await project.text('a')).toBe('2 2');
  const card = describeCall({ id: '', name: 'edit_file', arguments: JSON.stringify(input) });
  expect(card).toMatchObject({ paths: ['a'], incoming: expect.stringContaining('2') });
});

test('numbers and lists may come as text, and a folder under another name', async () => {
  const project = await pipelineOver({ 'd/a': 'one\ntwo\n', '[1]': 'odd', 404: 'gone' });
  const told = async (tool: string, input: object) => (await project.call(tool, input)).text;
  expect(await told('read_file', { file_path: 'd/a', start_line: '2' })).toBe('2\ttwo');
  expect(await told('read_files', { paths: '["404", "[1]"]' })).toMatch(/gone[^]*odd/);
  expect(await told('read_files', { paths: '[1]' })).toContain('odd');
  expect(await told('read_files', { paths: '404' })).toContain('gone');
  expect(await told('run_command', { cmd: 'pwd', workdir: 'd', description: 'Where' })).toContain(
    '/project/d',
  );
  expect(project.asked).toMatchObject([{ why: 'Where', cwd: 'd' }]);
});

test.each([
  ['write_file', { path: 'a', file_path: 'b', content: '' }, 'no argument named file_path'],
  ['edit_file', { path: 'a', edits: [{ old: '1', new: '2' }], old: '1' }, 'no argument named old'],
  ['run_command', { command: 'rm a', timeout: 5000 }, 'no argument named timeout'],
  ['read_file', { path: 'a', start_line: 'two' }, 'expected number'],
  ['create_dirs', { paths: '["x", "y"' }, 'expected array'],
  ['create_dirs', { paths: "['x', 'y']" }, 'expected array'],
])('%s with %j is still an error', async (tool, input, message) => {
  const project = await pipelineOver({ a: '1' });
  expect((await project.call(tool, input)).text).toContain(message);
  expect([project.paths(), await project.text('a')]).toEqual([['a'], '1']);
});

test('text is never changed, whatever it looks like, and another’s tool is left alone', () => {
  fc.assert(
    fc.property(fc.oneof(fc.json(), fc.string()), (text) => {
      expect(respell('edit_file', { path: text, old_str: text, new_str: text })).toEqual({
        path: text,
        edits: [{ old: text, new: text }],
      });
      expect(respell('constructor', { file_path: text })).toEqual({ file_path: text });
    }),
  );
});
