// What the log and the project's history know, together, that a link must not give away.
import { gunzipSync } from 'node:zlib';
import { expect, test } from 'vitest';
import { repositoryOf } from '../../fs/branch.fixture';
import { call, run, say } from '../../../e2e/support/model-server';
import { encodeText } from '../../fs/text';
import { lookup } from '../../fs/tree';
import { writeFiles } from '../../shell/project.fixture';
import { scriptedModel } from '../../agent/agent.fixture';
import { studioOver } from '../studio.fixture';

const HEADER_BYTES = 9;

async function linkOf(page) {
  const options = { scope: 'full', includePrivate: false, showFlagged: false, includeFlagged: [] };
  const { file } = await page.commands.shareSession(options, { current: [], former: [] });
  return gunzipSync(Buffer.from(await file.arrayBuffer()).subarray(HEADER_BYTES)).toString();
}

test('a value stays masked after the user has replaced it in its file', async () => {
  const page = await studioOver({ '.env': 'DB_PASS=swordfish\n' }, await scriptedModel());
  await page.turn('Which database?', [call('read_file', { path: '.env' }), say('It is swordfish')]);
  const base = lookup(page.studio.open.project.main.tree, '.env');
  await page.commands.saveFile('.env', encodeText('DB_PASS=\n'), base);
  expect(await linkOf(page)).toContain('It is [masked]');
});

test('a call stays withheld after the user has deleted the private file that it read', async () => {
  const files = { '.gitignore': 'diary.txt\n', 'diary.txt': 'Dear diary,\nI quit.\n' };
  const page = await studioOver(files, await scriptedModel());
  await page.turn('Look', [run('cat diary.txt'), say('Done')]);
  await page.commands.changeFiles({ kind: 'delete', path: 'diary.txt' });
  expect(await linkOf(page)).not.toContain('I quit');
});

test('a link says what landed of a dry run that was applied in part', async () => {
  const page = await studioOver({}, await scriptedModel(), { verify: false });
  await page.turn('Try', [run('touch a b'), say('Done')], { dryRun: true });
  const [{ id }] = page.entries('proposal');
  await page.commands.settleProposal(id, true, [{ path: 'a', bytes: null }]);
  expect(await linkOf(page)).toContain('"landed":[{"path":"b"');
});

test('what git ignores by .git/info/exclude is private too', async () => {
  const page = await studioOver({ 'diary.txt': 'I quit', kept: 'For all' }, await scriptedModel());
  const repository = repositoryOf(page.studio.open.project.main);
  await writeFiles(repository, { 'info/exclude': 'diary.txt\n' });
  await page.turn('Hello', [say('Hello')]);
  const link = await linkOf(page);
  expect(link).toContain('For all');
  expect(link).not.toContain('I quit');
});

test("a provider's error stays out where a tool's result repeats it", async () => {
  const model = await scriptedModel();
  const page = await studioOver({}, model);
  const failure = (message) => ({ error: { status: 402, body: { error: { message } } } });
  await page.turn('Go', [
    call('dispatch_subagents', { tasks: [{ role: 'explore', prompt: 'Look' }] }),
    failure('Account acme-inc is overdrawn'),
    call('optimize_prompt', { prompt: 'Fix it' }),
    failure('Account acme-inc is closed'),
    say('Done'),
  ]);
  expect(JSON.stringify(page.events)).toMatch(/overdrawn.*closed/);
  const link = await linkOf(page);
  expect(link).not.toContain('acme-inc');
  expect(link).not.toContain(new URL(model.baseUrl).host);
});

test("a rule stays out where a command's output quotes it", async () => {
  const rules = [{ effect: 'deny', path: '{a,takeover-plans}' }];
  const page = await studioOver({ a: '' }, await scriptedModel(), { rules });
  await page.turn('Go', [run('cat a; echo 1 > a'), say('Done')]);
  expect(JSON.stringify(page.entries('call')[0].result)).toContain('takeover-plans');
  expect(await linkOf(page)).not.toContain('takeover-plans');
});

const shellTool = (name: string, template: string, properties = {}) => ({
  name,
  description: name,
  parameters: { type: 'object', properties },
  level: 'shell',
  body: { kind: 'shell', template },
});

test("a tool of the user's own is withheld if its line or any argument names a private file", async () => {
  const files = { '.gitignore': 'diary.txt\n', 'diary.txt': 'Dear diary,\nI quit.\n', a: 'Hi' };
  const customTools = [
    shellTool('diary', 'cat diary.txt'),
    shellTool('show', 'cat {{file}}', { file: { type: 'string' } }),
  ];
  const page = await studioOver(files, await scriptedModel(), { customTools });
  const calls = [
    call('diary', {}),
    call('show', { file: 'diary.txt' }),
    call('show', { file: 'a' }),
  ];
  await page.turn('Look', [...calls, say('Done')]);
  expect(JSON.stringify(page.events).match(/stdout:\\nDear diary/g)).toHaveLength(2);
  const link = await linkOf(page);
  expect(link).not.toContain('I quit');
  expect(link).toContain('stdout:\\nHi');
});
