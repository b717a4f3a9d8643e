import { expect, test } from 'vitest';
import { call, say } from '../../../e2e/support/model-server';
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
  await chat.send('Go', todos('in_progress'), say('A'), todos('done'), say('B'));
  chat.options = { plan: true, dryRun: false };
  await chat.send('Plan', todos('pending'), say('The plan'));
  expect(chat.events('reminder')).toHaveLength(1);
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
