import { expect, test } from 'vitest';
import { reply, result } from '../session/log.fixture';
import { sessionOver } from './share.fixture';

test('a call is withheld whatever its tool calls the argument that names a private file', async () => {
  const session = await sessionOver({ '.gitignore': 'diary\n', diary: 'Dear diary,\nI quit.\n' });
  await session.call('mcp__files__open', { documents: [{ at: '/project/diary' }] }, 'I quit.');
  await session.call('mcp__files__open', { documents: [{ at: 'readme' }] }, 'For all');
  const { raw } = await session.share();
  expect(raw).not.toContain('I quit');
  expect(raw).toContain('For all');
});

test.each(['mcp__mail__list', 'send_email', 'send_notification', 'generate_image', 'web_search'])(
  "a failure of %s, which names the user's own service, is withheld",
  async (tool) => {
    const session = await sessionOver({});
    session.add(reply('', { a: tool, b: tool }), result('a', { text: 'It worked' }));
    session.add(result('b', { outcome: 'failed', text: 'relay.acme.example gave no answer' }));
    const { raw } = await session.share();
    expect(raw).not.toContain('acme');
    expect(raw).toContain('It worked');
  },
);

test('a call in another agent’s spelling is withheld as ours would be', async () => {
  const session = await sessionOver({ '.gitignore': 'diary\n', diary: 'Dear diary,\nI quit.\n' });
  await session.call('run_command', { cmd: 'tail -1 diary' }, 'I quit.');
  await session.call('read_files', { paths: '["diary"]' }, 'I quit.');
  expect((await session.share()).raw).not.toContain('I quit');
});
