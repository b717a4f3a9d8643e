import { expect, test } from 'vitest';
import { call, say } from '../../../e2e/support/model-server';
import { lastWordsOf } from '../../session/views/last-words';
import { conversationOver } from '../../studio/conversations/conversation.fixture';

const todos = (...statuses: string[]) =>
  call('manage_todos', {
    todos: statuses.map((status, index) => ({ text: `Part ${index}`, status })),
  });

test('unfinished todos earn two reminders at most, and a later question earns none', async () => {
  const chat = await conversationOver({});
  const ending = await chat.send('Go', todos('done', 'pending'), say('A'), say('B'), say('C'));
  expect(ending.reason).toBe('done');
  expect(chat.told()).toContain('unfinished');
  await chat.send('What is left?', say('Part 1'));
  expect(chat.events('reminder')).toHaveLength(2);
});

test('finishing the list ends the reminders, and a plan gets none', async () => {
  const chat = await conversationOver({});
  await chat.send('Go', todos('in_progress'), say('A'), todos('done'));
  chat.options = { plan: true, dryRun: false };
  await chat.send('Plan', todos('pending'), say('The plan'));
  expect(chat.events('reminder')).toHaveLength(1);
});

test('a reminder does not displace the account, unless more work follows it', async () => {
  const chat = await conversationOver({}, { verify: false });
  const ending = await chat.send('Go', todos('pending'), say('The account'), todos('done'));
  expect([ending.reason, lastWordsOf(chat.log.events)]).toEqual(['done', 'The account']);

  await chat.send('Go', todos('pending'), say('The account'), say('Blocked'), say('Still'));
  expect(lastWordsOf(chat.log.events)).toBe('The account\n\nBlocked\n\nStill');

  const work = [call('write_file', { path: 'a', content: '' }), todos('done')];
  await chat.send('Go', todos('pending'), say('Too soon'), ...work, say('All of it'));
  expect(lastWordsOf(chat.log.events)).toBe('All of it');
});

test('a malformed list leaves the last one standing', async () => {
  const chat = await conversationOver({});
  const blank = call('manage_todos', { todos: [{ text: ' ', status: 'done' }] });
  await chat.send('Go', todos('done'), todos('later'), blank, say('Done'));
  expect(chat.server.results().slice(1)).toEqual([
    expect.stringContaining('in_progress'),
    expect.stringContaining('needs a text'),
  ]);
  expect(chat.events('todos')).toHaveLength(1);
});
