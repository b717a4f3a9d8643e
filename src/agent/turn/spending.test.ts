import fc from 'fast-check';
import { expect, test } from 'vitest';
import { call, say } from '../../../e2e/support/model-server';
import { sumOf, totalUsage } from '../../session/views/usage';
import { conversationOver } from '../../studio/conversations/conversation.fixture';
import { studioOver } from '../../studio/studio.fixture';
import { scriptedModel } from '../agent.fixture';
import { pauseAtCap } from './spending';

/** A model that never finishes, at a dollar a reply. */
function endless(server) {
  server.price = 1;
  server.respond = () => call('glob', { pattern: `*${server.requests.length}` });
}

test('a turn pauses at its cap in dollars, and Continue allows as much again', async () => {
  const chat = await conversationOver({}, { spendingCap: { turn: { dollars: 2.5 } } });
  endless(chat.server);
  expect(await chat.send('Go')).toMatchObject({
    reason: 'paused',
    message: "Paused at the turn's cap of $2.50: $3.00 spent",
  });
  expect(chat.events('tool-result')).toHaveLength(3);
  await chat.send('Continue');
  expect(chat.server.requests).toHaveLength(6);
});

test('a cap in tokens counts what is sent and what is received', async () => {
  const chat = await conversationOver({}, { spendingCap: { turn: { tokens: 10_000 } } });
  endless(chat.server);
  const { message } = await chat.send('Go');
  const counts = chat.events('reply').map(({ usage }) => usage.input + usage.output);
  const spent = counts.reduce((sum, count) => sum + count);
  expect(message).toContain(`10,000 tokens: ${spent.toLocaleString('en')} tokens spent`);
  expect(spent - counts.at(-1)).toBeLessThan(10_000);
});

test("a conversation's cap spans turns, and holds back a message once it is reached", async () => {
  const chat = await conversationOver({}, { spendingCap: { conversation: { dollars: 2 } } });
  chat.server.price = 1;
  await chat.send('One', say('1'));
  expect(await chat.send('Two', say('2'))).toMatchObject({ reason: 'done' });
  expect(await chat.send('Three')).toMatchObject({ reason: 'paused' });
  expect(chat.server.requests).toHaveLength(2);

  expect(await chat.send('Continue', say('3'))).toMatchObject({ reason: 'done' });
  expect(chat.told()).toContain('Three');
  chat.settings.spendingCap.conversation.dollars = 7;
  endless(chat.server);
  expect((await chat.send('Four')).message).toMatch('cap of $7.00: $7.00 spent');
});

test('sub-agents count, and stop at the cap too', async () => {
  const chat = await conversationOver({}, { spendingCap: { turn: { dollars: 6 } } });
  endless(chat.server);
  const { respond } = chat.server;
  const tasks = ['a', 'b'].map((prompt) => ({ role: 'explore', prompt }));
  chat.server.respond = () =>
    chat.server.requests.length === 1 ? call('dispatch_subagents', { tasks }) : respond();
  expect(await chat.send('Go')).toMatchObject({ reason: 'paused' });
  expect(chat.events('subagent-ended').map(({ reason }) => reason)).toEqual(['paused', 'paused']);
  // Each may have one request under way when another reaches the cap.
  expect(totalUsage(chat.log.events).cost).toBeOneOf([6, 7]);
});

test("attempts share one turn's cap, and count towards their conversation's after a reload", async () => {
  const model = await scriptedModel();
  const spendingCap = { turn: { dollars: 6 }, conversation: { dollars: 12 } };
  const page = await studioOver({}, model, { spendingCap });
  const isRunning = () => Object.values(page.state.activity).includes('running');
  model.price = 1;
  await page.turn('Hello', [say('Hello')]);
  await page.turn('Again', [say('Hello')]);
  endless(model);
  await page.commands.sendAttempts('Try', ['one', 'two']);
  await page.until(() => !isRunning());
  expect(model.requests.length).toBeOneOf([2 + 6, 2 + 7]);
  // As the status bar adds them up. What the attempts inherited counts once.
  const shown = () => sumOf(totalUsage(page.events), page.state.attemptsUsage).cost;
  await page.until(() => page.state.attemptsUsage?.cost === model.requests.length - 2);
  expect(shown()).toBe(model.requests.length);

  await page.load();
  expect(shown()).toBe(model.requests.length);
  await page.send('Go on', []);
  await page.until(() => !isRunning());
  expect(page.events.at(-1).message).toMatch('cap of $12.00: $12.00 spent with the attempts');
  expect(model.requests).toHaveLength(12);
  await page.commands.openConversation(null);
  expect(page.state.attemptsUsage).toBeUndefined();
});

test('however often it is continued, no multiple of the cap is passed without a pause', () => {
  const sizes = fc.array(fc.integer({ min: 1, max: 300 }), { maxLength: 30 });
  const property = fc.property(fc.integer({ min: 1, max: 500 }), sizes, (tokens, replies) => {
    const log = [];
    const due = () => pauseAtCap({ conversation: { tokens } }, undefined, log, []);
    let spent = 0;
    for (const input of replies) {
      log.push({ type: 'reply', id: log.length, usage: { input, cached: 0, output: 0 } });
      const pause = due();
      expect(pause !== null).toBe((spent % tokens) + input >= tokens);
      spent += input;
      if (pause) log.push({ type: 'turn-ended', id: log.length, ...pause });
      expect(due()).toBeNull();
    }
  });
  fc.assert(property);
});
