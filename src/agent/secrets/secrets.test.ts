import fc from 'fast-check';
import { describe, expect, onTestFinished, test } from 'vitest';
import { listen } from '../../../e2e/support/loopback';
import { call, run, say } from '../../../e2e/support/model-server';
import { writeFiles } from '../../shell/project.fixture';
import { conversationOver } from '../../studio/conversations/conversation.fixture';
import { studioOver } from '../../studio/studio.fixture';
import { DENY, pipelineOver, scriptedModel } from '../agent.fixture';

const ENV = 'DB_USER=postgres\nDB_PASSWORD=swordfish\nPLACE=atlantis\n';
const FILES = {
  '.env': ENV,
  'db.js': "connect('postgres', 'swordfish');\nstart();\n",
};

describe('reading a file of secrets', () => {
  const READS = [
    ['read_file', { path: '.env' }],
    ['read_files', { paths: ['db.js', '.env copy'] }],
    ['read_file', { path: 'alias' }],
    ['read_file', { path: 'twin.txt' }],
    ['code_grep', { pattern: '=', path: '.env' }],
    ['edit_file', { path: '.env', edits: [{ old: 'DB_PASSWORD=swordfash', new: '' }] }],
    ['run_command', { command: 'cat .env' }],
    ['run_command', { command: 'rev < .env | rev' }],
    ['run_command', { command: 'F=.e; head ${F}nv' }],
    ['run_command', { command: 'cat ali*' }],
    ['run_command', { command: 'source .env; echo $DB_PASSWORD' }],
  ] as const;

  async function projectIn(mode: string) {
    const pipeline = await pipelineOver({ ...FILES, '.env copy': ENV, 'twin.txt': ENV }, { mode });
    const link = { path: 'alias', before: null, after: { kind: 'symlink', target: '.env' } };
    await pipeline.workspace.commit({ changes: [link], contents: new Map() }, { label: 'Test' });
    return pipeline;
  }

  test.each(READS)('by %s %j asks in Full mode, and a refusal gives the names', async (...read) => {
    const pipeline = await projectIn('full');
    expect((await pipeline.call(...read)).text).toContain('swordfish');
    pipeline.answer = () => DENY;
    const { text } = await pipeline.call(...read);
    expect(pipeline.asked).toMatchObject([{ skippedIn: [] }, { skippedIn: [] }]);
    expect(text).toContain('sets: DB_USER, DB_PASSWORD, PLACE.');
    expect(text).not.toMatch(/swordfish|atlantis/);
  });

  test('takes one card in Manual mode, whose wide answer allows that file and no command', async () => {
    const pipeline = await projectIn('manual');
    pipeline.answer = () => ({ allowed: true, scope: 'session' });
    expect((await pipeline.run('cat .env')).text).toContain('swordfish');
    expect((await pipeline.call('read_file', { path: '.env' })).text).toContain('swordfish');
    expect(pipeline.asked).toMatchObject([{ rule: '.env holds secrets' }]);
    await pipeline.call('read_file', { path: '.env copy' });
    await pipeline.run('cat .env');
    expect(pipeline.asked).toHaveLength(3);
  });

  test('asks for an old version that only git has', async () => {
    const page = await studioOver({ '.env': ENV, a: '' }, await scriptedModel());
    const commit = 'git -c user.name=A -c user.email=a@b.example commit -qm';
    const setUp = `git init -q; git add .; ${commit} 1; git rm -q .env; ${commit} 2`;
    await page.turn('Commit', [run(setUp), say('Done')]);
    await page.load();
    await page.send('Look', [run('git log -p'), say('Done')]);
    await page.until(() => page.state.approval);
    await page.commands.answer(page.state.approval.id, DENY);
    await page.until(() => !page.state.busy);
    expect(page.entries('call').at(-1).result.text).toContain('.env is left out');
    expect(JSON.stringify(page.events)).not.toContain('swordfish');
  });

  test('is not what these do', async () => {
    const pipeline = await pipelineOver({ ...FILES, '.env.example': 'A=\n' }, { mode: 'full' });
    await pipeline.run('ls -l .env; test -f .env && echo .env > .gitignore; echo B=1 >> .env');
    await pipeline.call('read_file', { path: '.env.example' });
    await pipeline.call('edit_file', { path: '.env', edits: [{ old: 'B=1', new: 'B=2' }] });
    expect(pipeline.asked).toEqual([]);
    expect(await pipeline.text('.env')).toBe(`${ENV}B=2\n`);
  });
});

test('searches and listings give the names, and cannot test a guess at a value', async () => {
  const pipeline = await pipelineOver(FILES);
  const grep = async (pattern) => (await pipeline.call('code_grep', { pattern })).text;
  expect(await grep('^DB_PASS')).toContain('.env:2:1');
  expect(await grep('=(sword|atlantis)')).toBe('No line matches.');
  expect(await grep('connect')).toContain("connect('postgres', '[masked:DB_PASSWORD]')");
  expect((await pipeline.call('code_search', { query: 'place' })).text).not.toContain('atlantis');
  expect((await pipeline.call('list_dir', {})).text).toContain('DB_USER, DB_PASSWORD, PLACE');
  expect(pipeline.asked).toEqual([]);
});

test('a mask is never written, and an edit beside one keeps the value', async () => {
  const pipeline = await pipelineOver(FILES, { mode: 'full' });
  const seen = "connect('postgres', '[masked:DB_PASSWORD]');";
  for (const write of [
    ['write_file', { path: 'db.js', content: seen }],
    ['edit_file', { path: 'db.js', edits: [{ old: 'start();', new: seen }] }],
    ['run_command', { command: `echo "${seen}" > db.js` }],
  ] as const) {
    expect((await pipeline.call(...write)).text).toContain('only stands for a secret');
  }
  await pipeline.call('edit_file', { path: 'db.js', edits: [{ old: 'start', new: 'go' }] });
  expect(await pipeline.text('db.js')).toBe("connect('postgres', 'swordfish');\ngo();\n");
});

test('a mask is not sent by a tool that needs no project, as those of MCP servers are', async () => {
  const api = await listen((_, response) => response.end());
  onTestFinished(api.close);
  const body = { kind: 'http', method: 'POST', url: api.origin, headers: {}, body: '' };
  const parameters = { properties: { text: { type: 'string' } } };
  const customTools = [{ name: 'save', description: 'Saves.', parameters, level: 'write', body }];
  const chat = await conversationOver(FILES, { customTools, mode: 'full' });
  await chat.send('Go', call('save', { text: '[masked:DB_PASSWORD]' }), say('Done'));
  expect(chat.events('tool-result')[0].text).toContain('only stands for a secret');
});

test("a value in the name of a check's new failure is masked", async () => {
  const files = { ...FILES, report: 'not ok 1 - old\n' };
  const verifyCommand = 'cat report; grep -q new report && sed "s/^/not ok 2 - /" db.js; false';
  const chat = await conversationOver(files, { verifyCommand, mode: 'full' });
  const write = call('write_file', { path: 'report', content: 'not ok 1 - old\nnew\n' });
  await chat.send('Go', write, say('Done'), say('No idea'));
  const sent = JSON.stringify(chat.server.requests);
  expect(sent).toContain("are new: connect('postgres', '[masked:DB_PASSWORD]');");
  expect(sent).not.toContain('swordfish');
});

test('a screenshot of a page that shows a value is refused', async () => {
  const pipeline = await pipelineOver(FILES);
  const screenshot = { mediaType: 'image/png', data: '', width: 1, height: 1 };
  const showing = (text) => async () => ({
    buildError: null,
    messages: [],
    tree: [text],
    screenshot,
  });
  pipeline.browser = showing('Signed in');
  expect((await pipeline.call('take_screenshot', {})).images).toHaveLength(1);
  pipeline.browser = showing('Signed in with swordfish');
  expect(await pipeline.call('take_screenshot', {})).toMatchObject({ outcome: 'failed' });
});

test("the preview's Files serves no file of secrets, which the model could open unasked", async () => {
  const files = { 'credentials.json': '{"password":"marlin77"}', 'data.json': '{"size":3}' };
  const page = await studioOver({ ...files, ...FILES, 'twin.txt': ENV }, await scriptedModel());
  const served = ['/credentials.json', '/twin.txt', '/data.json'].map(
    async (path) => (await page.commands.serveToPreview(path, '/')).status,
  );
  expect(await Promise.all(served)).toEqual([403, 403, 200]);
});

test('no request holds a value, and each starts with the one before, as the secrets change', async () => {
  const model = await scriptedModel();
  const page = await studioOver({ ...FILES, 'AGENTS.md': 'Sign in with swordfish.' }, model);
  await page.turn('Is swordfish in @db.js and @.env? Is marlin?', [
    run('cut -d"\'" -f4 db.js | head -1 > seen.txt; cat seen.txt; grep -r PASS .'),
    call('dispatch_subagents', { tasks: [{ role: 'explore', prompt: 'Look' }] }),
    call('read_file', { path: 'db.js' }),
    say('Looked'),
    run('cat seen.txt', { background: true }),
    say('Woken'),
  ]);
  await page.until(() => page.events.findLast(({ type }) => type === 'reply').text === 'Woken');
  await page.until(() => !page.state.busy);
  expect((await page.files())['seen.txt']).toBe('swordfish\n');

  const before = model.requests.at(-1).messages;
  await writeFiles(page.studio.open.project.main, { '.env': 'DB_PASSWORD=marlin\n' });
  await page.turn('Again', [run('cat seen.txt'), say('Done')]);
  expect(model.requests.at(-1).messages.slice(0, before.length)).toEqual(before);

  model.script(say('A summary'), say('<rewrite>Better</rewrite>'));
  await page.commands.compact();
  await page.until(() => page.events.at(-1).type === 'compaction' && !page.state.busy);
  await page.commands.optimizePrompt('Use swordfish');
  const sent = JSON.stringify(model.requests);
  expect(sent).toContain('PLACE=[masked:PLACE]');
  expect(sent).not.toContain('swordfish');
});

test('a value that the user let the model read is masked no more, but others are', async () => {
  const model = await scriptedModel();
  const page = await studioOver(
    { ...FILES, 'api/.env': 'KEY=marlin', both: 'swordfish marlin' },
    model,
  );
  await page.turn('Read', [call('read_file', { path: '.env' }), run('cat both'), say('Done')]);
  expect(model.results().at(-1)).toContain('swordfish [masked:KEY]');
});

test('whatever a password is, a copy of it in another file is masked', async () => {
  const password = fc
    .stringMatching(/^[a-z]{2}\d[!-~]{5,30}$/)
    .filter((text) => !text.includes("'"));
  const pipeline = await pipelineOver({});
  const property = fc.asyncProperty(password, async (value) => {
    await writeFiles(pipeline.workspace, { '.env': `A_PASS='${value}'\r\n`, log: `is ${value} !` });
    expect((await pipeline.call('read_file', { path: 'log' })).text).toContain(
      'is [masked:A_PASS] !',
    );
  });
  await fc.assert(property, { numRuns: 50, seed: 16 });
});
