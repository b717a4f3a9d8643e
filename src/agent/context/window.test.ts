import fc from 'fast-check';
import { expect, test } from 'vitest';
import { call, say } from '../../../e2e/support/model-server';
import { conversationOver } from '../../studio/conversations/conversation.fixture';
import { historyOf, messagesOf } from './history';
import { SUMMARISER } from './summary';

const lines = (count: number, word: string) =>
  Array.from({ length: count }, (_, line) => `${word} ${line} holds some text`).join('\n');
const isSummary = (request) => request.messages[0].content.startsWith(SUMMARISER);
const read = (path: string) => call('read_file', { path });

async function chatWithWindow(tokens: number, files, settings = {}) {
  const chat = await conversationOver(files, settings);
  chat.server.contextTokens = tokens;
  chat.server.respond = (request) => (isSummary(request) ? say('Read many files.') : undefined);
  return chat;
}

test('300 steps fit a small window, with the requests, todos and orders kept @extended', async () => {
  const files = { a: lines(30, 'alpha'), b: lines(60, 'beta') };
  const chat = await chatWithWindow(8000, files, { contextTokens: 8000, memory: true });
  await chat.send('Never touch the licence.', say('Understood'));
  const todos = (status: string) => call('manage_todos', { todos: [{ text: 'Survey', status }] });
  const steps = Array.from({ length: 300 }, (_, step) => read(step % 2 ? 'a' : 'b'));
  const ending = await chat.send(
    'Survey the files.',
    call('pin_standing_order', { text: 'Answer in French' }),
    todos('in_progress'),
    ...steps,
    todos('done'),
    say('Fini'),
  );

  expect(ending.reason).toBe('done');
  expect(chat.server.overflows).toBe(0);
  const compactions = chat.events('compaction');
  expect(compactions[0].summary).toBeUndefined();
  expect(compactions.filter(({ summary }) => summary).length).toBeGreaterThan(1);

  const requests = chat.server.requests.filter((request) => !isSummary(request));
  for (const request of requests.slice(3).map((each) => JSON.stringify(each.messages))) {
    for (const kept of ['Never touch the licence.', 'Survey the files.', 'in_progress', 'French'])
      expect(request).toContain(kept);
  }
  // The newest result is always whole, and the prefix changes only at a compaction.
  for (const request of requests.slice(4, -1))
    expect(request.messages.at(-1).content).toMatch(/alpha 29|beta 59/);
  const breaks = requests.slice(1).filter(({ messages }, index) => {
    const before = requests[index].messages;
    return JSON.stringify(messages.slice(0, before.length)) !== JSON.stringify(before);
  });
  expect(breaks).toHaveLength(compactions.length);
  expect(compactions.length).toBeLessThan(75);
});

test('an overflow is recovered from when the window is far smaller than was said', async () => {
  const chat = await chatWithWindow(6000, { a: lines(60, 'alpha') });
  const ending = await chat.send('Go', ...Array(30).fill(read('a')), say('Done'));
  expect(ending.reason).toBe('done');
  expect(chat.server.overflows).toBe(1);
});

test.each(['chat', 'responses', 'messages'])(
  'a model that reasons at length is compacted before it overflows, in %s',
  async (format) => {
    const chat = await chatWithWindow(12_000, { a: lines(30, 'alpha') });
    Object.assign(chat.conversation.scope.app.settings().model, { format, contextTokens: 12_000 });
    chat.server.respond = ({ tools }) => (tools?.length ? undefined : say('Read many files.'));
    const steps = Array(20).fill({ ...read('a'), reasoning: lines(150, 'thought') });
    expect((await chat.send('Go', ...steps, say('Done'))).reason).toBe('done');
    expect(chat.server.overflows).toBe(0);
    expect(chat.events('compaction').some(({ summary }) => summary)).toBe(true);
  },
);

test('a summary that would itself overflow is written in pieces', async () => {
  const chat = await chatWithWindow(Infinity, {});
  for (let turn = 0; turn < 12; turn++) await chat.send(`Ask ${turn}`, say(lines(250, `t${turn}`)));
  // As after a switch to a small model whose errors do not name its window.
  const error = { status: 400, body: { error: { message: '', code: 'context_length_exceeded' } } };
  const summarised: string[] = [];
  let refusedSummaries = 0;
  chat.server.respond = (request) => {
    if (JSON.stringify(request).length > 20_000) {
      if (isSummary(request)) refusedSummaries++;
      return { error };
    }
    if (!isSummary(request)) return say('Still here');
    summarised.push(request.messages[1].content);
    return say('Notes');
  };
  expect((await chat.send('And now?')).reason).toBe('done');
  expect(refusedSummaries).toBeGreaterThan(0);
  const last = JSON.stringify(chat.server.requests.at(-1));
  for (let turn = 0; turn < 12; turn++) expect(last).toContain(`Ask ${turn}`);
  for (let turn = 0; turn < 10; turn++) expect(summarised.join()).toContain(`t${turn} 100 `);
});

test('a result, a call or a mention larger than the window is cut to fit', async () => {
  const big = lines(1000, '大きい');
  const chat = await chatWithWindow(6000, { big }, { contextTokens: 6000, verify: false });
  await chat.send('Read it', read('big'), say('Long'));
  expect(chat.told()).toMatch(/大きい 0 [^]*middle of this output/);
  await chat.send('See @big', say('Long'));
  expect(chat.told()).toMatch(/^See @big[^]*大きい 0 [^]*middle of this output/);
  const ending = await chat.send(
    'Copy',
    call('write_file', { path: 'c', content: big }),
    say('Ok'),
  );
  expect(ending.reason).toBe('done');
  expect(chat.server.overflows).toBe(0);
});

test('a message that can never fit says so, and the conversation goes on', async () => {
  const chat = await chatWithWindow(6000, {});
  expect((await chat.send(lines(3000, 'pasted'))).message).toMatch(/does not fit.*shorter message/);
  expect((await chat.send('Never mind', say('Fine'))).reason).toBe('done');
});

test('compacting on request leaves only a summary, and a failed one loses nothing', async () => {
  const chat = await conversationOver({ a: 'secret detail' });
  await chat.compact();
  expect(chat.problems).toEqual(['There is nothing to compact yet.']);
  await chat.send('Look', read('a'), say('Seen'));
  chat.server.script({ error: { status: 400, body: { error: { message: 'No credit' } } } });
  await chat.compact();
  expect(chat.problems[1]).toContain('No credit');
  expect(chat.events('compaction')).toEqual([]);

  chat.server.script(say('A file was read.'));
  await chat.compact();
  await chat.send('Next', say('Done'));
  const request = JSON.stringify(chat.server.requests.at(-1).messages);
  expect(request).toMatch(/Look[^]*A file was read[^]*Next/);
  expect(request).not.toContain('secret detail');
});

test('no cut, wherever it falls, parts a call from its result', () => {
  const step = fc.record({ calls: fc.nat(3), cut: fc.option(fc.nat()), summary: fc.boolean() });
  fc.assert(
    fc.property(fc.array(step), (steps) => {
      const thread = [];
      const add = (event) => thread.push({ id: `e${thread.length}`, ...event });
      add({ type: 'user-message', text: 'Go' });
      for (const [index, { calls: count, cut, summary }] of steps.entries()) {
        const ids = Array.from({ length: count }, (_, call) => `c${index}-${call}`);
        add({
          type: 'reply',
          text: 'Hm',
          calls: ids.map((id) => ({ id, name: 'f', arguments: '' })),
        });
        for (const callId of ids) add({ type: 'tool-result', callId, text: callId });
        if (cut === null) continue;
        add({
          type: 'compaction',
          through: `e${cut % thread.length}`,
          summary: summary ? 'S' : undefined,
        });
      }
      const messages = messagesOf(historyOf(thread));
      expect(messages[0].role).toBe('user');
      expect(messages.flatMap((each) => (each.role === 'tool' ? [each.text] : []))).toEqual(
        messages.flatMap((each) =>
          each.role === 'assistant' ? each.calls.map(({ id }) => id) : [],
        ),
      );
    }),
  );
});
