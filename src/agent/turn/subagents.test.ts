import { expect, test, vi } from 'vitest';
import { undoPointsOf } from '../../fs/journal';
import { call, run, say, type ScriptedReply } from '../../../e2e/support/model-server';
import { auditOf } from '../../session/views/audit';
import { transcriptOf } from '../../session/views/transcript';
import { DENY, ONCE } from '../agent.fixture';
import { conversationOver } from '../../studio/conversations/conversation.fixture';
import { SUBAGENT_STEP_LIMIT } from './subagents';

/** Each script is named `role: prompt`. Gives the main agent's call that dispatches them. */
function dispatching(chat, scripts: Record<string, ScriptedReply[]>) {
  chat.server.respond = ({ messages }) => scripts[messages[1].content]?.shift();
  const tasks = Object.keys(scripts).map((prompt) => ({ role: prompt.split(':')[0], prompt }));
  return call('dispatch_subagents', { tasks });
}

const append = (word: string) => run(`echo ${word} >> a`);
const namesIn = ({ tools }) => tools.map((tool) => tool.function.name);

test('sub-agents start fresh, ask one at a time by name, and only their reports go back', async () => {
  const chat = await conversationOver({ a: 'start\n' }, { mode: 'manual', verify: false });
  chat.answer = ({ target }) => (target.includes('refused') ? DENY : ONCE);
  const dispatch = dispatching(chat, {
    'explore: look': [call('read_file', { path: 'a' }), append('sneaked'), say('Looked')],
    'code: first': [append('one'), call('dispatch_subagents', { tasks: [] }), say('Wrote one')],
    'code: second': [append('two'), append('refused'), say('Wrote two')],
  });
  await chat.send('A private request', dispatch, say('Done'));

  expect((await chat.text('a')).split('\n').sort()).toEqual(['', 'one', 'start', 'two']);
  expect(chat.asked.map(({ asker, target }) => `${asker} ${target}`).sort()).toEqual([
    'Sub-agent 2 (code) $ echo one >> a',
    'Sub-agent 3 (code) $ echo refused >> a',
    'Sub-agent 3 (code) $ echo two >> a',
  ]);
  expect(chat.server.results()).toEqual([
    '## Sub-agent 1 (explore)\nLooked\n\n## Sub-agent 2 (code)\nWrote one\n[It changed a]\n\n## Sub-agent 3 (code)\nWrote two\n[It changed a]',
  ]);
  for (const request of chat.server.requests.slice(1, -1)) {
    expect(JSON.stringify(request)).not.toContain('A private request');
    expect(namesIn(request)).not.toContain('dispatch_subagents');
    expect(namesIn(request).includes('write_file')).toBe(/^code/.test(request.messages[1].content));
  }
  expect(chat.events('subagent-started')).toHaveLength(3);
  expect(undoPointsOf(chat.project.main.journal)).toHaveLength(1);
  expect(auditOf(chat.log.events)).toHaveLength(7);
  expect(transcriptOf(chat.log.events, false)).toMatchObject([
    { kind: 'message' },
    { kind: 'notice' },
    { kind: 'subagents', subagents: [{ steps: 3 }, { steps: 3 }, { steps: 3 }] },
    { kind: 'reply' },
  ]);
});

test('Plan mode holds for a sub-agent too', async () => {
  const chat = await conversationOver({ a: '' });
  chat.options = { plan: true, dryRun: false };
  await chat.send('Plan', dispatching(chat, { 'code: x': [append('x'), say('No')] }), say('Plan'));
  expect(await chat.text('a')).toBe('');
  expect(chat.events('decision').at(-1)).toMatchObject({ allowed: false, by: 'plan-mode' });
});

test('one that fails or runs out of steps is reported, and the others finish', async () => {
  const chat = await conversationOver({ a: '' });
  const dispatch = dispatching(chat, {
    'explore: endless': Array(SUBAGENT_STEP_LIMIT).fill(call('list_dir', {})),
    'explore: broken': [{ error: { status: 400, body: { error: { message: 'No credit' } } } }],
    'explore: fine': [say('Found it')],
  });
  expect((await chat.send('Go', dispatch, say('Done'))).reason).toBe('done');
  expect(chat.told()).toMatch(/did not finish: .*step limit[^]*No credit[^]*Found it/);
});

test("a check that fails again after a sub-agent's change is no repeat", async () => {
  const chat = await conversationOver({ a: '' }, { verify: false });
  const rounds = ['one', 'two', 'three'];
  const dispatch = dispatching(chat, {
    'code: mend': rounds.flatMap((word) => [append(word), say('Mended some')]),
  });
  const replies = rounds.flatMap(() => [run('false'), dispatch]);
  expect((await chat.send('Go', ...replies, say('Done'))).reason).toBe('done');
  expect(await chat.text('a')).toBe('one\ntwo\nthree\n');
});

test('more than three tasks are refused', async () => {
  const chat = await conversationOver({});
  const tasks = Array(4).fill({ role: 'explore', prompt: 'Look' });
  await chat.send('Go', call('dispatch_subagents', { tasks }), say('Sorry'));
  expect(chat.told()).toContain('Give 1 to 3 tasks');
});

test('they run at once, and Stop ends them all, whatever each is waiting for', async () => {
  const chat = await conversationOver({ a: '' }, { mode: 'manual' });
  chat.answer = () => new Promise(() => {});
  const dispatch = dispatching(chat, {
    'explore: streaming': [{ text: 'Thinking', finish: 'hang' }],
    'code: asking': [append('one')],
    'code: queued': [append('two')],
  });
  const turn = chat.send('Go', dispatch);
  await vi.waitFor(
    () => expect([chat.server.requests.length, chat.asked.length]).toEqual([4, 1]),
    20_000,
  );
  await chat.conversation.stop();
  expect((await turn).reason).toBe('stopped');
  expect(chat.events('subagent-ended').map(({ reason }) => reason)).toEqual(
    Array(3).fill('stopped'),
  );
  expect(chat.events('tool-result').at(-1).outcome).toBe('stopped');
  expect(await chat.text('a')).toBe('');
  expect((await chat.send('Again', say('Fine'))).reason).toBe('done');
});
