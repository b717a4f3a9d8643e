import { expect, test } from 'vitest';
import { call, say } from '../../../e2e/support/model-server';
import { reply, result } from '../../session/log.fixture';
import { sessionOver } from '../../share/share.fixture';
import { DENY, pipelineOver } from '../agent.fixture';
import { conversationOver } from '../../studio/conversations/conversation.fixture';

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
