import { expect, test } from 'vitest';
import { say } from '../../../e2e/support/model-server';
import { conversationOver } from '../../studio/conversations/conversation.fixture';

async function onOllama(ollama: object | null, chosen = {}) {
  const chat = await conversationOver({ 'a.txt': 'a' });
  chat.server.ollama = ollama;
  Object.assign(chat.settings.model, { provider: 'ollama', ...chosen });
  return chat;
}

const tokensIn = (request: object) => JSON.stringify(request).length / 4;

test.each([undefined, 128_000])(
  'a long conversation stays within the window that Ollama gives, with %s in Settings',
  async (contextTokens) => {
    const chat = await onOllama({ window: 16_000 }, { contextTokens });
    chat.server.respond = () => say('Noted.');
    for (let turn = 0; turn < 8; turn++) {
      expect(await chat.send('word '.repeat(1600))).toMatchObject({ reason: 'done' });
    }
    expect(Math.max(...chat.server.requests.map(tokensIn))).toBeLessThan(16_000);
    expect(chat.events('compaction')).not.toEqual([]);
    expect(chat.events('reply').at(-1).usage.window).toBe(16_000);
  },
);

test('a request that Ollama would cut is not sent, and goes once the window is larger', async () => {
  const chat = await onOllama({ window: 1024 });
  const { message } = await chat.send('Hello');
  expect(message).toMatch(
    /window of 1024\. Restart Ollama with OLLAMA_CONTEXT_LENGTH=\d+ or more\./,
  );
  expect(chat.server.requests).toEqual([]);
  chat.server.ollama = { window: 64_000 };
  expect(await chat.send('Again', say('Hi.'))).toMatchObject({ reason: 'done' });
});

test.each([
  ['behind a proxy', null],
  ['of a version that does not tell', {}],
])('an Ollama %s is taken to have its default, or the window in Settings', async (_, ollama) => {
  const chat = await onOllama(ollama);
  const long = 'word '.repeat(4000);
  expect((await chat.send(long)).message).toMatch(/window of 4096.*in Settings/);
  chat.settings.model.contextTokens = 64_000;
  expect(await chat.send('Again', say('Hi.'))).toMatchObject({ reason: 'done' });
});

test('a model that is not pulled is named as the cause', async () => {
  const chat = await onOllama({ window: 64_000 }, { name: 'absent' });
  expect((await chat.send('Hello')).message).toContain("model 'absent' not found");
});

test('a cloud model, which reports an overflow itself, is not held to the default', async () => {
  const chat = await onOllama({}, { name: 'large:120b-cloud' });
  expect(await chat.send('word '.repeat(4000), say('Hi.'))).toMatchObject({ reason: 'done' });
});
