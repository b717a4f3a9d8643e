import { expect, test } from 'vitest';
import { call, say } from '../../../e2e/support/model-server';
import { reply, result } from '../../session/log.fixture';
import { sessionOver } from '../../share/share.fixture';
import { DENY, pipelineOver } from '../agent.fixture';
import { conversationOver } from '../../studio/conversations/conversation.fixture';

const REPORT = { address: 'localhost:3000/', buildError: null, messages: [] };

test('an action that lacks an argument is told which', async () => {
  const chat = await conversationOver({});
  await chat.send(
    'Look',
    call('browser', { action: 'navigate' }),
    call('browser', { action: 'type', element: 'e1' }),
    call('browser', { action: 'wait', text: '' }),
    say('No.'),
  );
  expect(chat.events('tool-result').map(({ text }) => text.split(': ')[1])).toEqual([
    'navigate needs url.',
    'type needs text.',
    'wait needs text.',
  ]);
});

test.each([
  [{ mode: 'manual' }, false, 'opens'],
  [{ mode: 'manual' }, true, 'asks'],
  [{ mode: 'edits' }, true, 'asks'],
  [{ mode: 'full' }, true, 'opens'],
  [{ mode: 'full', profiles: ['no-network'] }, true, 'is refused'],
])('with %j, a page that has the network (%s) %s', async (settings, hasNetwork, expected) => {
  const pipeline = await pipelineOver({}, settings);
  const actions = [];
  pipeline.answer = () => DENY;
  pipeline.browser = async ({ action }) => {
    actions.push(action);
    return { address: 'localhost:3000/', hasNetwork, buildError: null, messages: [] };
  };
  await pipeline.call('browser', { action: 'navigate', url: '/' });
  expect(actions.includes('navigate')).toBe(expected === 'opens');
  expect(pipeline.asked).toHaveLength(expected === 'asks' ? 1 : 0);
});

test.each([
  [{ mode: 'edits' }, 'asks'],
  [{ mode: 'full' }, 'runs'],
  [{ mode: 'full', profiles: ['read-only'] }, 'is refused'],
])('with %j, evaluate %s', async (settings, expected) => {
  const pipeline = await pipelineOver({}, settings);
  pipeline.answer = () => DENY;
  pipeline.browser = async ({ action }) => ({ ...REPORT, value: action });
  const { text } = await pipeline.call('browser', { action: 'evaluate', text: 'go()' });
  expect(text.includes('Value: evaluate')).toBe(expected === 'runs');
  const card = { class: 'shell', tier: 'heavy', payload: 'go()' };
  expect(pipeline.asked).toMatchObject(expected === 'asks' ? [card] : []);
});

test('neither a plan nor an explorer can evaluate', async () => {
  const chat = await conversationOver({});
  chat.conversation.scope.app.browser = async ({ action }) => ({ ...REPORT, value: action });
  const evaluate = call('browser', { action: 'evaluate', text: 'go()' });
  const tasks = [{ role: 'explore', prompt: 'Look' }];
  await chat.send('Go', call('dispatch_subagents', { tasks }), evaluate, say('No.'), say('No.'));
  chat.options.plan = true;
  await chat.send('Plan', evaluate, say('A plan.'));
  const outcomes = chat.events('tool-result').map(({ outcome }) => outcome);
  expect(outcomes).toEqual(['denied', 'done', 'denied']);
});

test('a closed port is waited for only while a job is starting', async () => {
  const pipeline = await pipelineOver({}, { mode: 'full' });
  const waits = [];
  pipeline.browser = async ({ action, isExpected }) => {
    if (action === 'navigate' && waits.push(isExpected) === 3)
      await pipeline.sandbox.jobs.kill(101);
    return { ...REPORT, isOffline: isExpected };
  };
  const navigate = () => pipeline.call('browser', { action: 'navigate', url: ':3000' });
  await navigate();
  await pipeline.run('sleep 60 &');
  await navigate();
  expect(waits).toEqual([false, true, true, false]);
});

test('a dry run cannot act on the running app', async () => {
  const chat = await conversationOver({});
  chat.options.dryRun = true;
  await chat.send('Try', call('browser', { action: 'click', element: 'e1' }), say('No.'));
  expect(chat.told()).toContain('a dry run cannot use it');
});

test('a shared session leaves a screenshot out, and says so', async () => {
  const session = await sessionOver({});
  const images = [{ mediaType: 'image/png', data: 'UElYRUxT' }];
  session.add(
    { ...reply(''), calls: [{ id: 'shot', name: 'take_screenshot', arguments: '{}' }] },
    result('shot', { text: 'Screenshot.', images }),
  );
  const { raw, events } = await session.share();
  expect(raw).not.toContain('UElYRUxT');
  expect(events.at(-1).text).toBe('Screenshot.\n[An image was left out.]');
});
