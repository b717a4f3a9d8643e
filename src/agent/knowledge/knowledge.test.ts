import 'fake-indexeddb/auto';
import { zipSync } from 'fflate';
import { beforeEach, describe, expect, test } from 'vitest';
import { commit } from '../../fs/branch.fixture';
import { call, say } from '../../../e2e/support/model-server';
import { Draft } from '../../fs/draft';
import { openDatabase } from '../../store/database';
import { removeProject } from '../../store/space';
import { encodeText } from '../../fs/text';
import { conversationOver } from '../../studio/conversations/conversation.fixture';
import { describeTime } from '../tools/datetime';
import { Memory } from './memory';
import { parseOptimized } from './optimize';
import { rank } from './rank';
import { parseSkillFile } from './skill-file';
import { skillsAmong } from './skill-import';

const database = await openDatabase();
beforeEach(() => database.put([], ['memory/', 'skill/']));

const SKILL = '---\nname: café\ndescription: Brew it\n---\n# Steps\nBoil.\n';

describe('a SKILL.md', () => {
  test.each([
    ['as it should be', encodeText(SKILL)],
    [
      'with CRLF and a BOM',
      encodeText(SKILL.replaceAll('\n', '\r\n'), { encoding: 'utf-8', bom: true }),
    ],
    ['in UTF-16', encodeText(SKILL, { encoding: 'utf-16le', bom: true })],
    ['in Latin-1', encodeText(SKILL, { encoding: 'latin1', bom: false })],
    ['after a blank line', encodeText(`\n${SKILL}`)],
    ['with a folded description', encodeText(SKILL.replace('Brew it', '>\n  Brew\n  it'))],
    ['with quotes and other fields', encodeText(SKILL.replace('Brew it', '"Brew it"\ntools: [a]'))],
    [
      'with a field that is not YAML',
      encodeText(SKILL.replace('Brew it', '"Brew it"\nwhen: a: b')),
    ],
  ])('is read %s', (_, bytes) => {
    expect(parseSkillFile(bytes, 'folder')).toEqual({
      name: 'café',
      description: 'Brew it',
      body: '# Steps\nBoil.',
    });
  });

  test('can have a colon in its description, or no front matter', () => {
    const read = (text: string) => parseSkillFile(encodeText(text), 'my skill');
    expect(read('---\ndescription: Use when: late\n---\nGo.').description).toBe('Use when: late');
    expect(read('# Brew it\nBoil.')).toMatchObject({ name: 'my-skill', description: 'Brew it' });
    expect(read(' \n')).toBeNull();
  });

  test.each([
    ['Use when: foo\n  and bar', 'Use when: foo and bar'],
    ['Use when: foo\nand bar', 'Use when: foo and bar'],
    ['\n  Use when: foo', 'Use when: foo'],
    ['\n  Reviews code.\n  Use when: asked', 'Reviews code. Use when: asked'],
    ['>\n  Brew\n  it\nargument-hint: [a] [b]', 'Brew it'],
    ['|-\n  Brew # hot\n  when: cold', 'Brew # hot when: cold'],
    ['>\nBrew it', 'Brew it'],
    ['Fix issue #12 quickly', 'Fix issue #12 quickly'],
    ['#1 way to brew\n  tea', '#1 way to brew tea'],
    ['Brew it # too short?\n# A note', 'Brew it'],
    ['"Say "brew" twice"', 'Say "brew" twice'],
    ['"Brew" means: boil', '"Brew" means: boil'],
    ["'It''s hot' #note", "It's hot"],
    ['[beta] Brew *it*', '[beta] Brew *it*'],
    ['!important: brew', '!important: brew'],
  ])('with the description %j is read as its author meant', (written, description) => {
    const text = `---\ndescription: ${written}\nname: brew\n---\nBoil.`;
    expect(parseSkillFile(encodeText(text), '')).toEqual({
      name: 'brew',
      description,
      body: 'Boil.',
    });
  });

  test('is read out of the Markdown fence that it was copied in', () => {
    const body = '```sh\nboil\n```';
    const text = `\`\`\`markdown\n---\nname: brew\ndescription: Tea\n---\n${body}\n\`\`\`\n`;
    expect(parseSkillFile(encodeText(text), '')).toEqual({
      name: 'brew',
      description: 'Tea',
      body,
    });
  });

  test('is imported alone, or with its neighbours from a zip', async () => {
    const among = (path: string, bytes) => skillsAmong([{ path, file: new Blob([bytes]) }]);
    expect(await among('brew.md', 'Boil.')).toMatchObject([{ name: 'brew' }]);
    await expect(among('SKILL.md', 'Boil.')).rejects.toThrow('has no name');
    await expect(among('brew.zip', 'Boil.')).rejects.toThrow('not a zip');

    const text = encodeText('Boil.');
    const skills = await among(
      'all.zip',
      zipSync({ 'a/SKILL.md': text, 'ab/skill.md': text, 'ab/x/y': text }),
    );
    expect(skills.map(({ name, files }) => [name, ...files.keys()])).toEqual([
      ['a', 'SKILL.md'],
      ['ab', 'skill.md', 'x/y'],
    ]);
  });
});

describe('rules', () => {
  async function withLinksToSecret(rules) {
    const files = { 'secret/key': 'hunter2', '.agents/skills/fine/SKILL.md': 'Fine.' };
    const chat = await conversationOver(files, { rules });
    const draft = new Draft(chat.project.main);
    for (const path of [
      'link',
      'AGENTS.md',
      '.agents/skills/leak/SKILL.md',
      '.agents/skills/fine/key',
    ])
      draft.put(path, { kind: 'symlink', target: '/project/secret/key' });
    await commit(chat.project.main, draft.changeSet());
    return chat;
  }

  test.each([
    { effect: 'deny', path: 'secret' },
    { effect: 'ask', tool: 'read_file', path: 'secret/*' },
  ] as const)('keep a file from mentions, skills and instructions: %o', async (rule) => {
    const chat = await withLinksToSecret([rule]);
    await chat.send(
      'See @link, @./secret/../secret/key and @/project/secret/key:1',
      call('use_skill', { name: 'fine', file: 'key' }),
      call('use_skill', { name: 'leak' }),
      say('I cannot.'),
    );
    expect(chat.events('user-message')[0].attachments).toMatchObject([
      { name: 'link', withheld: true },
      { name: 'secret/key', withheld: true },
    ]);
    expect(chat.told()).toBe('There is no skill named leak. The skills are: fine.');
    expect(JSON.stringify(chat.server.requests)).not.toContain('hunter2');
  });

  test('are all that keeps it', async () => {
    const chat = await withLinksToSecret([]);
    await chat.send('See @link', say('Seen.'));
    expect(chat.told()).toContain('\n\nSee @link\n\n<file name="link">\n1\thunter2\n</file>');
    expect(chat.server.requests[0].messages[0].content).toMatch(
      /leak: hunter2[^]*AGENTS.md:\nhunter2/,
    );
  });
});

test('mentions past what a message holds are named, and not attached', async () => {
  const long = 'A line of text.\n'.repeat(5000);
  const chat = await conversationOver({ a: long, b: long, c: long, 'd/e': '' });
  await chat.send('@a @b @c @d @d/e:7', say('Seen.'));
  const [a, , c, d, e] = chat.events('user-message')[0].attachments;
  expect(a.text).toMatch(/\[Capped\. a has 5000 lines\. For more, call read_file/);
  expect(c).toMatchObject({ withheld: true, text: 'Not attached: the message is full.' });
  expect(d.text).toBe('A folder that holds:\ne');
  expect(e.text).toBe('d/e is empty.');
});

describe('memory', () => {
  const order = (text: string) => ({ kind: 'order', scope: 'project', text }) as const;

  test('is neither offered nor sent while it is off', async () => {
    await new Memory(database, null).add({ ...order('Answer in French.'), scope: 'all' });
    const chat = await conversationOver({});
    await chat.send('Hello', call('carve_memory', { text: 'A fact.' }), say('Hi.'));
    expect(chat.told()).toContain('There is no tool named carve_memory');
    expect(JSON.stringify(chat.server.requests[0])).not.toMatch(/French|_memory|standing_order/);
  });

  test('an outdated fact is replaced, and an unpinned order is no longer sent', async () => {
    const chat = await conversationOver({}, { memory: true, mode: 'manual' });
    const { memory } = chat.conversation.scope.knowledge;
    const id = await memory.add(order('Answer in French.'));
    const replaces = await memory.add({ kind: 'fact', scope: 'project', text: 'Node 18.' });
    await chat.send(
      'Forget that',
      call('unpin_standing_order', { id }),
      call('carve_memory', { text: 'Node 20.', scope: 'all', replaces }),
      say('Done.'),
    );
    await chat.send('Hello', say('Hi.'));
    expect(chat.server.requests.at(-1).messages[0].content).not.toContain('French');
    expect(await memory.list()).toMatchObject([{ version: 1, scope: 'all', text: 'Node 20.' }]);
    expect(chat.asked).toEqual([]);
  });

  test('a change that passes a limit does nothing', async () => {
    const memory = new Memory(database, 'p');
    for (let count = 0; count < 20; count++) await memory.add(order(`Order ${count}`));
    const before = await memory.list();
    expect(before.map(({ text }) => text).slice(9, 11)).toEqual(['Order 9', 'Order 10']);
    expect(await memory.add(order('Order 3'))).toBe(before[3].id);
    await expect(memory.add(order('One more'))).rejects.toThrow('there are 20 for this project');
    await expect(
      memory.change([{ ...before[0], text: 'x'.repeat(501) }], [before[1].id]),
    ).rejects.toThrow('at most 500');
    expect(await memory.list()).toEqual(before);
  });

  test('a note from a newer version is passed over and kept', async () => {
    await database.put([['memory/p/new', { version: 2 }]]);
    const memory = new Memory(database, 'p');
    await memory.add(order('Old.'));
    expect(await memory.list()).toHaveLength(1);
    expect(await database.get('memory/p/new')).toEqual({ version: 2 });
  });

  test('goes with its project, but for what is for all projects', async () => {
    const chat = await conversationOver({}, { memory: true });
    await chat.send(
      'Keep these',
      call('carve_memory', { text: 'Here.' }),
      call('carve_memory', { text: 'Everywhere.', scope: 'all' }),
      say('Kept.'),
    );
    await removeProject(database, chat.project.record.id);
    expect(await database.list('memory/')).toMatchObject([{ text: 'Everywhere.' }]);
  });

  test.each([
    ['deploying', 'We deploy on Thursdays.'],
    ['thursday', 'We deploy on Thursdays.'],
    ['postgress', 'The database is Postgres.'],
    ['部署', '我们周四部署。'],
  ])('a search for %s finds its note alone', async (query, wanted) => {
    const notes = ['We deploy on Thursdays.', 'The database is Postgres.', '我们周四部署。'].map(
      (text) => ({ text }),
    );
    expect((await rank(notes, query)).map(({ excerpt }) => excerpt)).toEqual([wanted]);
  });
});

test.each([
  '<critique>Vague.</critique>\n<rewrite>Fix it.\nRewrite: the tests.</rewrite> Hope it helps!',
  'Critique: Vague.\nRewrite: Fix it.\nRewrite: the tests.',
  '**Critique:** Vague.\n\n**Rewrite:**\nFix it.\nRewrite: the tests.',
  '## Critique\nVague.\n## Rewrite\nFix it.\nRewrite: the tests.',
  '```json\n{"critique":"Vague.","rewrite":"Fix it.\\nRewrite: the tests."}\n```',
])('a critique and a rewrite are told apart in %j', (reply) => {
  expect(parseOptimized(reply)).toEqual({
    critique: 'Vague.',
    rewrite: 'Fix it.\nRewrite: the tests.',
  });
});

test('a bare reply is the rewrite, and a bare critique is not', () => {
  expect(parseOptimized('Rewrite the parser.').rewrite).toBe('Rewrite the parser.');
  expect(parseOptimized('<critique>Vague.</critique>').rewrite).toBe('');
});

test.each([
  ['UTC', 'Tuesday 2025-07-01T02:30:00+00:00'],
  ['America/St_Johns', 'Tuesday 2025-07-01T00:00:00-02:30'],
  ['America/New_York', 'Monday 2025-06-30T22:30:00-04:00'],
])('the time in %s is local, with its offset', (zone, local) => {
  expect(describeTime(new Date('2025-07-01T02:30:00Z'), zone)).toBe(`${local}, time zone ${zone}`);
});
