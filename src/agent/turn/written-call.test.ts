import { expect, test } from 'vitest';
import { call, say } from '../../../e2e/support/model-server';
import { conversationOver } from '../../studio/conversations/conversation.fixture';
import { isWrittenCall } from './written-call';

const TOOLS = [{ name: 'read_file' }];
const JSON_CALL = '{"name": "read_file", "arguments": {"path": "a"}}';

test.each([
  `<tool_call>\n${JSON_CALL}\n</tool_call>`,
  'I will look.\n<function=read_file>\n<parameter=path>a</parameter>\n</function>\nThen I edit.',
  '<invoke name="Read"><parameter name="file_path">a</parameter></invoke>',
  '[TOOL_CALLS]read_file{"path": "a"}',
  '<｜tool▁calls▁begin｜>read_file',
  JSON_CALL,
  '{"arguments": {"path": "a"}, "name": "read_file"}',
  `Let me read it:\n\`\`\`json\n${JSON_CALL}\n\`\`\`\n`,
  'read_file({"path": "a"})',
  '```python\nread_file(path="a")\n```',
  '<read_file>\n<path>a</path>\n</read_file>',
])('is a call: %j', (text) => expect(isWrittenCall(text, TOOLS)).toBe(true));

test.each([
  'I used read_file (twice)',
  'The parser now handles `<tool_call>` tags.',
  'Its template is:\n```\n<tool_call>\n```',
  `A call looks like this:\n\`\`\`json\n${JSON_CALL}\n\`\`\`\nThat is all (really)`,
  '```json\n{"name": "get_weather", "arguments": {}}\n```',
  '```json\n{"name": "read_file", "version": "1.0.0"}\n```',
])('is an answer: %j', (text) => expect(isWrittenCall(text, TOOLS)).toBe(false));

test('the model is told that it did not run, and a third in a row ends the turn', async () => {
  const chat = await conversationOver({ a: 'one' });
  const written = say(JSON_CALL);
  const read = call('read_file', { path: 'a' });
  expect((await chat.send('Go', written, written, read, written, say('Done'))).reason).toBe('done');
  expect(chat.told()).toContain('written as text, so nothing ran');
  expect(chat.events('tool-result')).toHaveLength(1);
  expect((await chat.send('Again', written, written, written)).message).toContain('as text');
});
