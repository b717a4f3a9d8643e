import { expect, test } from 'vitest';
import { call, run, say, type ScriptedReply } from '../../../e2e/support/model-server';
import { callIdsIn, callNamer } from './call-ids';
import { conversationOver } from '../../studio/conversations/conversation.fixture';

async function converse(replies: ScriptedReply[], events = []) {
  const chat = await conversationOver({ a: 'one' }, {}, events);
  const ending = await chat.send('Go', ...replies);
  return { ...chat, ending, events: chat.log.events };
}

test('a call cut off by the length limit writes nothing, even if it parses', async () => {
  const { text, ending, server } = await converse([
    { ...call('write_file', { path: 'a', content: 'tw' }), finish: 'length' },
    say('Sorry'),
  ]);
  expect(await text('a')).toBe('one');
  expect(server.results()).toEqual([expect.stringContaining('cut off')]);
  expect(ending.reason).toBe('done');
});

test('wherever the log ends, the next request is accepted', async () => {
  const calls = [
    { name: 'read_file', input: { path: 'a' } },
    { name: 'no such tool!', input: '' },
    { name: 'write_file', input: '{"path": ' },
  ];
  const { events, ending, server } = await converse([
    { text: 'Looking', calls },
    { reasoning: 'Hm' },
  ]);
  expect(ending.message).toMatch(/empty reply/);

  for (let length = 0; length <= events.length; length++) {
    const next = await converse([say('Fine')], events.slice(0, length));
    expect([next.ending.reason, next.server.faults]).toEqual(['done', []]);
  }
  expect(server.faults).toEqual([]);
});

test('a missing or repeated call id is replaced, once', () => {
  const named = (id: string) => ({ id, name: 'f', arguments: '' });
  const withIds = callNamer(callIdsIn([{ type: 'reply', calls: [named('used')] }] as never));
  const calls = ['fresh', 'used', '', 'fresh'].map(named);
  const ids = withIds(calls).map(({ id }) => id);
  expect(ids[0]).toBe('fresh');
  expect(new Set([...ids, 'used', '']).size).toBe(6);
  expect(withIds(calls).map(({ id }) => id)).toEqual(ids);
});

test('what a provider needs back goes back to it, and to no other', async () => {
  const extra = { google: { thought_signature: 'signed' } };
  const calls = [{ name: 'list_dir', input: {}, extra }];
  const { events, server: first } = await converse([{ reasoning: 'Hm', calls }, say('Done')]);
  expect(first.requests[1].messages[2]).toMatchObject({
    reasoning_content: 'Hm',
    tool_calls: [{ extra_content: extra }],
  });
  const { server: other } = await converse([say('Done')], [...events]);
  expect(JSON.stringify(other.requests)).not.toMatch(/reasoning_content|signed/);
});

test('the reads of a reply run at once, and its changes in order', async () => {
  const chat = await conversationOver({ a: 'one' });
  // Neither search can end until the other has begun.
  const grep = chat.search.grep.bind(chat.search);
  const both = Promise.withResolvers<void>();
  let searches = 0;
  chat.search.grep = async (...parameters) => {
    if (++searches === 2) both.resolve();
    await both.promise;
    return grep(...parameters);
  };
  const edit = (old: string, to: string) => ({
    name: 'edit_file',
    input: { path: 'a', edits: [{ old, new: to }] },
  });
  const search = (pattern: string) => ({ name: 'code_grep', input: { pattern, mode: 'content' } });
  const calls = [search('one'), search('o.e'), edit('one', 'two'), edit('two', 'six'), search('s')];
  await chat.send('Go', { calls }, say('Done'));
  const results = chat.server.results();
  expect([results[0], results[1], results[4]]).toEqual(
    ['one', 'one', 'six'].map((word) => expect.stringContaining(word)),
  );
  expect(await chat.text('a')).toBe('six');
});

test('a read of memory sees what the same reply saved before it, and not after', async () => {
  const chat = await conversationOver({}, { memory: true });
  const recall = { name: 'recall_memory', input: {} };
  const calls = [recall, { name: 'carve_memory', input: { text: 'Use tabs' } }, recall];
  await chat.send('Go', { calls }, say('Done'));
  expect(chat.server.results().map((text) => text.includes('Use tabs'))).toEqual([
    false,
    false,
    true,
  ]);
});

test('the same failing call three times ends the turn, however it is spelled', async () => {
  const chat = await conversationOver({ a: 'one' });
  const ending = await chat.send(
    'Go',
    call('read_file', { path: 'gone', start_line: 1, why: 'Look' }),
    call('read_file', '{"start_line": 1, "path": "gone"}'),
    call('read_file', { path: 'a' }),
    call('read_file', { why: 'Again', path: 'gone', start_line: 1 }),
  );
  expect(ending).toMatchObject({
    reason: 'failed',
    message: expect.stringMatching(/^The same read_file call failed 3 times \(.*gone/),
  });
});

test('failing again after a change, or twice in one reply, is no repeat', async () => {
  const chat = await conversationOver({ a: 'one' });
  const [failing] = run('false').calls;
  const rounds = [1, 2, 3].flatMap((round) => [
    { calls: [failing, failing, failing] },
    call('write_file', { path: 'a', content: `round ${round}` }),
  ]);
  expect((await chat.send('Go', ...rounds, say('Done'))).reason).toBe('done');
});

test('the step limit pauses a turn, and the next message goes on from there', async () => {
  const chat = await conversationOver({ a: 'one' }, { stepLimit: 2 });
  const read = call('read_file', { path: 'a' });
  expect((await chat.send('Go', read, read)).reason).toBe('paused');
  expect((await chat.send('Continue', read, say('Done'))).reason).toBe('done');
  expect(chat.server.results()).toHaveLength(3);
});
