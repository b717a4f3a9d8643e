import { expect, test } from 'vitest';
import { run, say } from '../../../e2e/support/model-server';
import { conversationOver } from '../../studio/conversations/conversation.fixture';
import { studioOver } from '../../studio/studio.fixture';
import { scriptedModel } from '../agent.fixture';
import { sketchOf } from './sketch';

async function sketchFor(files: Record<string, string>, settings: object = {}) {
  const chat = await conversationOver(files, settings);
  await chat.send('Hello', say('Hi'));
  const sketch = sketchOf(chat.log.events);
  expect(chat.told()).toBe(`<briefing>\n${sketch}\n</briefing>\n\nHello`);
  return sketch.split('\n').slice(1);
}

test('the first message says what the project has, and what of it cannot run', async () => {
  const manifest = {
    scripts: { test: 'vitest run' },
    devDependencies: { vitest: '4', cypress: '13' },
  };
  const files = { 'package.json': JSON.stringify(manifest), 'pnpm-lock.yaml': '' };
  expect(
    await sketchFor({ ...files, 'src/a.js': '', 'src/b/package.json': '', 'core/go.mod': '' }),
  ).toEqual([
    'Folders (files in each): core/ (1), src/ (2)',
    'Files: package.json, pnpm-lock.yaml',
    'Scripts: test (`vitest run`)',
    'Package manager: pnpm.',
    'Dependencies: 2 of 2 are not installed. Run `pnpm install` before you use one.',
    'Folders with a package.json: src/b',
    'Git: not a repository.',
    expect.stringContaining('cannot run here: Go, cypress.'),
  ]);
});

test.each([
  ['{"scripts": {},}', 'package.json is not a valid JSON object.'],
  ['null', 'package.json is not a valid JSON object.'],
  ['{"scripts": 5, "packageManager": []}', 'Package manager: npm.'],
])('a package.json of %s does not stop the turn', async (json, line) => {
  expect(await sketchFor({ 'package.json': json })).toContain(line);
});

test('Python can run, and its manifests are named', async () => {
  const sketch = await sketchFor({ 'a.py': '', 'pyproject.toml': '', 'uv.lock': '' });
  expect(sketch[1]).toMatch(/^Python packages: see pyproject.toml. Install them with `uv sync`/);
  expect(sketch.join()).not.toContain('cannot run');
});

test('it stays short, and names nothing under a rule and no secret', async () => {
  const many = Array.from({ length: 300 }, (_, index) => [`${'long'.repeat(40)}${index}/a`, '']);
  const scripts = { deploy: `${'x'.repeat(63)} swordfish` };
  const sketch = await sketchFor(
    {
      ...Object.fromEntries(many),
      'a-vault/Cargo.toml': '',
      '.env': 'TOKEN=swordfish',
      'package.json': JSON.stringify({ scripts }),
    },
    { rules: [{ effect: 'deny', path: 'a-vault' }] },
  );
  expect(sketch.join('\n')).not.toMatch(/vault|Rust|sword/);
  expect(sketch.join('\n').length).toBeLessThan(2500);
});

test("it has git's branch and state, and stays as it was for the whole conversation", async () => {
  const model = await scriptedModel();
  const page = await studioOver({ a: 'a', b: 'b' }, model, { verify: false });
  await page.commands.runInTerminal(
    '1',
    'git init -b trunk && git add . && git -c user.name=A -c user.email=a@example.com commit -m A; echo 1 | tee a b c; git add a',
  );
  await page.turn('Go', [run('mkdir made'), say('Done')]);
  await page.load();
  await page.turn('More', [say('Done')]);
  const firsts = model.requests.map(({ messages }) => messages[1].content);
  expect(firsts[0]).toContain('Git: trunk; 1 staged, 1 modified, 1 untracked.');
  expect(new Set(firsts).size).toBe(1);
});
