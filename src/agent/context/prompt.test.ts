import { countTokens as cl100k } from 'gpt-tokenizer/encoding/cl100k_base';
import { countTokens as o200k } from 'gpt-tokenizer/encoding/o200k_base';
import { expect, test } from 'vitest';
import { call, say } from '../../../e2e/support/model-server';
import { conversationOver } from '../../studio/conversations/conversation.fixture';

const BUDGET = 2600;

const skills = (count: number, description: string) =>
  Object.fromEntries(
    Array.from({ length: count }, (_, index) => [
      `.agents/skills/skill-${index}/SKILL.md`,
      `---\ndescription: ${description}\n---\nBody.`,
    ]),
  );

const PROJECTS = {
  'an empty project': {},
  'a project that fills the system prompt': {
    ...skills(1, 'Cut a release'),
    'AGENTS.md': '提交前请运行全部测试。'.repeat(7),
  },
  'a large project': {
    ...skills(150, 'A long account of when this skill is of use. '.repeat(30)),
    ...Object.fromEntries(Array.from({ length: 2000 }, (_, index) => [`src/${index}.js`, ''])),
    'AGENTS.md': 'Keep functions short.\n'.repeat(5000),
  },
};

async function firstRequest(files, format = 'chat') {
  const chat = await conversationOver(files);
  Object.assign(chat.conversation.scope.app.settings().model, { format });
  // A dry run has every tool, and the longest prompt.
  chat.options.dryRun = true;
  await chat.send('Hello', say('Hi.'));
  return chat.server.requests[0];
}

test.each([
  ['an empty project', 'chat'],
  ['a large project', 'chat'],
  ['a project that fills the system prompt', 'chat'],
  ['a project that fills the system prompt', 'responses'],
  ['a project that fills the system prompt', 'messages'],
])('the prompt and tools take under 2,600 tokens in %s, as %s', async (name, format) => {
  const { system, instructions, messages, tools } = await firstRequest(PROJECTS[name], format);
  const wire = JSON.stringify([system ?? instructions ?? messages[0], tools]);
  expect(wire).toContain('You are Sandlark');
  expect(wire.includes('提交')).toBe(name.includes('fills'));
  expect(Math.max(o200k(wire), cl100k(wire))).toBeLessThan(BUDGET);
});

test('short instructions and skills are in the system prompt', async () => {
  const { messages } = await firstRequest({
    ...skills(1, 'Cut a release'),
    'CLAUDE.md': 'Use tabs.',
  });
  expect(messages[0].content).toMatch(/- skill-0: Cut a release\n\n.*CLAUDE\.md:\nUse tabs\.$/);
  expect(messages[1].content).toMatch(/^<briefing>\nThe project[^]*\n<\/briefing>\n\nHello$/);
  expect(messages[1].content).not.toContain('tabs');
});

test('long ones lead the first message, capped, with the way to the rest', async () => {
  const { content } = (await firstRequest(PROJECTS['a large project'])).messages[1];
  expect(content).toContain('use_skill with name "?" lists all');
  expect(content).toContain('read AGENTS.md from line 1091.]\n</briefing>\n\nHello');
  expect(content.length).toBeLessThan(33_000);
});

test('no request of a turn differs from the one before but by its end, whatever the turn changes', async () => {
  const chat = await conversationOver({ 'AGENTS.md': 'Use tabs.' }, { memory: true });
  await chat.send(
    'Change all that the prompt is made of',
    call('pin_standing_order', { text: 'Answer in French.' }),
    call('write_whiteboard', { text: 'The build is red.' }),
    call('write_file', { path: 'AGENTS.md', content: 'Use spaces.' }),
    call('write_file', { path: '.claude/skills/ship/SKILL.md', content: 'Ships it.' }),
    say('Done.'),
  );
  const bytes = chat.server.requests.map(({ tools, messages }) =>
    JSON.stringify([tools, messages]).slice(0, -2),
  );
  expect(bytes).toHaveLength(5);
  bytes.slice(1).forEach((request, index) => expect(request.startsWith(bytes[index])).toBe(true));

  await chat.send('Again', say('Fini.'));
  expect(chat.server.requests.at(-1).messages[0].content).toMatch(
    /ship: Ships it[^]*Use spaces[^]*in French[^]*build is red/,
  );
});

test('an order pinned in a long turn is still sent once its call has been summarised away', async () => {
  const page = 'Some words to fill the window with.\n'.repeat(150);
  const chat = await conversationOver({ page }, { memory: true, contextTokens: 8000 });
  chat.server.contextTokens = 8000;
  chat.server.respond = ({ tools }) => (tools ? undefined : say('Files were read.'));
  const reads = Array.from({ length: 12 }, () => ({
    ...call('read_file', { path: 'page' }),
    text: page,
  }));
  await chat.send(
    'Read on',
    call('pin_standing_order', { text: 'Answer in French.' }),
    ...reads,
    say('Fini.'),
  );
  const steps = chat.server.requests.filter(({ tools }) => tools).slice(1);
  expect(steps.filter((step) => !JSON.stringify(step).includes('in French'))).toEqual([]);
  const [system, ...rest] = steps.at(-1).messages;
  expect(system.content).toContain('in French');
  expect(JSON.stringify(rest)).not.toContain('in French');
});

test('a sub-agent gets the instructions, and the whiteboard as it now is', async () => {
  const chat = await conversationOver({ 'AGENTS.md': 'Use tabs.' }, { memory: true });
  await chat.send(
    'Look into it',
    call('write_whiteboard', { text: 'The build is red.' }),
    call('dispatch_subagents', { tasks: [{ role: 'explore', prompt: 'Find out why' }] }),
    say('A typo.'),
    say('It is a typo.'),
  );
  const { messages, tools } = chat.server.requests[2];
  expect(messages[0].content).toMatch(/^You are Sandlark[^]*Use tabs[^]*The build is red/);
  expect(
    tools.map((tool) => tool.function.name).filter((name) => /memory|order|whiteboard/.test(name)),
  ).toEqual(['recall_memory']);
});
