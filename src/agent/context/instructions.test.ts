import { expect, test } from 'vitest';
import { call, run, say } from '../../../e2e/support/model-server';
import { commit } from '../../fs/branch.fixture';
import { Draft } from '../../fs/draft';
import { conversationOver } from '../../studio/conversations/conversation.fixture';

const read = (path: string) => call('read_file', { path });
const loaded = (chat) =>
  chat
    .events('instructions')
    .map(({ files }) => files.map(({ path, withheld }) => (withheld ? `!${path}` : path)));
const everything = (chat) => JSON.stringify(chat.server.requests.at(-1));

test('imports are followed from their own folder, once each, and never out of code', async () => {
  const chat = await conversationOver({
    'CLAUDE.md':
      'See @docs/style.md, @scope/package and `@quoted.md`.\r\n```\r\n@fenced.md\r\n```\r\nme@mail.md @../out',
    '.claude/CLAUDE.md': 'Also @docs/style.md and @"my notes.md".',
    'docs/style.md': 'Be terse. @./deep.md @../CLAUDE.md',
    'docs/deep.md': 'Be deep.',
    'my notes.md': 'Be noted.',
    ...Object.fromEntries(['quoted', 'fenced', 'mail'].map((name) => [`${name}.md`, 'Unwanted'])),
  });
  await chat.send('Go', say('Done'));
  await chat.send('Again', say('Done'));
  expect(loaded(chat)).toEqual([
    ['CLAUDE.md', 'docs/style.md', 'docs/deep.md', '.claude/CLAUDE.md', 'my notes.md'],
  ]);
  expect(everything(chat)).toMatch(/Be terse.*Be deep.*Be noted/);
  expect(everything(chat)).not.toContain('Unwanted');
});

test('imports stop after five hops, and share one bound', async () => {
  const chain = Array.from({ length: 8 }, (_, hop) => [
    `${hop}.md`,
    `@${hop + 1}.md\n${'word\n'.repeat(2000)}`,
  ]);
  const chat = await conversationOver({ 'AGENTS.md': '@0.md', ...Object.fromEntries(chain) });
  await chat.send('Go', say('Done'));
  expect(loaded(chat)).toEqual([['AGENTS.md', '0.md', '1.md', '2.md', '3.md', '4.md']]);
  expect(chat.told()).toContain('read 4.md from line 1.]');
  expect(chat.told().length).toBeLessThan(25_500);
});

test('no file under a rule or of secrets is sent, by any name, and values are masked', async () => {
  const chat = await conversationOver(
    {
      'AGENTS.md': '@.env @vault/a.md @asked.md @link.md @env-link @logo.png Use swordfish.',
      '.env': 'TOKEN=swordfish\nREGION=atlantis\n',
      'vault/a.md': 'hidden',
      'vault/b.md': 'hidden',
      'asked.md': 'hidden',
      'logo.png': '\0\0hidden',
      'lib/AGENTS.md': 'hidden',
      'lib/a': 'a',
    },
    {
      rules: [
        { effect: 'deny', path: 'vault' },
        { effect: 'deny', path: 'lib/*.md' },
        { effect: 'ask', path: 'asked.md' },
      ],
    },
  );
  const draft = new Draft(chat.project.main);
  draft.put('link.md', { kind: 'symlink', target: 'vault/b.md' });
  draft.put('env-link', { kind: 'symlink', target: '.env' });
  await commit(chat.project.main, draft.changeSet());
  await chat.send('Go', read('lib/a'), read('lib/a'), say('Done'));
  expect(loaded(chat)).toEqual([
    ['AGENTS.md', '!.env', '!vault/a.md', '!asked.md', '!link.md', '!logo.png'],
    ['!lib/AGENTS.md'],
  ]);
  expect(everything(chat)).not.toMatch(/hidden|swordfish|atlantis/);
});

const NESTED = {
  'web/AGENTS.md': 'Web rules.',
  'web/ui/CLAUDE.md': 'UI rules.',
  'web/ui/a.js': 'a',
  'api/AGENTS.md': 'API rules.',
  'api/a.js': 'a',
};

test("a subfolder's are sent once, outermost first, when it is first touched", async () => {
  const chat = await conversationOver(NESTED);
  await chat.send(
    'Go',
    call('list_dir', {}),
    read('web/ui/a.js'),
    read('web/ui/a.js'),
    say('Done'),
  );
  const counts = chat.server.requests.map((each) => JSON.stringify(each).match(/[A-Z]\w+ rules/g));
  expect(counts).toEqual([null, null, ['Web rules', 'UI rules'], ['Web rules', 'UI rules']]);
});

test.each([
  ['a listing', 'Go', [call('list_dir', { path: 'api' })]],
  ['a new file', 'Go', [call('write_file', { path: 'api/new/b.js', content: '' })]],
  ["a command's folder", 'Go', [run('ls', { cwd: 'api' })]],
  ["a command's words", 'Go', [run('cd api && ls')]],
  ['a mention', 'See @api/a.js', []],
])('%s touches a folder', async (_, text, replies) => {
  const chat = await conversationOver(NESTED, { verify: false });
  await chat.send(text, ...replies, say('Done'));
  expect(loaded(chat)).toEqual([['api/AGENTS.md']]);
  expect(chat.told()).toContain('for all work in api/, from api/AGENTS.md:\nAPI rules.');
});

test('they are sent again after a summary, which keeps the sketch, and to a sub-agent', async () => {
  const chat = await conversationOver(NESTED);
  await chat.send('Go', read('api/a.js'), say('Done'));
  chat.server.script(say('A summary'));
  await chat.compact();
  const dispatch = call('dispatch_subagents', { tasks: [{ role: 'explore', prompt: 'Look' }] });
  await chat.send('More', read('api/a.js'), dispatch, read('api/a.js'), say('Seen'), say('Done'));
  expect(chat.events('instructions').map(({ agent }) => Boolean(agent))).toEqual([
    false,
    false,
    true,
  ]);
  expect(everything(chat)).toMatch(/Folders.*A summary.*API rules/);
});
