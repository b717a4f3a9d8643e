import { expect, test } from 'vitest';
import { call, run, say } from '../../../e2e/support/model-server';
import { scriptedModel } from '../../agent/agent.fixture';
import { writeFiles } from '../../shell/project.fixture';
import { studioOver } from '../studio.fixture';

const FILES = { a: '1\n2\n3\n4\n5\n' };
const DRY = { dryRun: true };
const write = (path: string, content: string) => call('write_file', { path, content });
const proposed = (page) =>
  page
    .entries('proposal')
    .at(-1)
    .event.changes.map(({ path }) => path);
const apply = (page) => page.commands.settleProposal(page.entries('proposal').at(-1).id, true);

test('a dry run asks nothing in Manual mode, is verified, and lands its commit when applied', async () => {
  const page = await studioOver(FILES, await scriptedModel(), {
    mode: 'manual',
    verifyCommand: 'test -f b',
  });
  const shell = async (line: string) => (await page.commands.runInTerminal('1', line)).exitCode;
  await shell('git init && git config user.name A && git config user.email a@example.com');
  await page.send(
    'Try',
    [run('rm a; echo b | tee b /tmp/b; git add b; git commit -m B'), say('Done')],
    DRY,
  );
  await page.until(() => !page.state.busy);
  expect(page.entries('verification')).toMatchObject([{ event: { status: 'verified' } }]);
  expect([await page.files(), await shell('git log || cat /tmp/b')]).toEqual([FILES, 1]);

  await apply(page);
  expect([await page.files(), await shell('git show HEAD:b && cat /tmp/b')]).toEqual([
    { b: 'b\n' },
    0,
  ]);
});

test('what could leave the tab asks in a dry run, even in Full mode', async () => {
  const page = await studioOver(FILES, await scriptedModel());
  await page.send('Try', [run('curl https://docs.test/'), say('Done')], DRY);
  const { id, status } = await page.until(() => page.state.approval);
  expect(status).toMatch(/^Not rehearsed/);
  await page.commands.answer(id, { allowed: false, note: '' });
  await page.until(() => !page.state.busy);
});

test.each([false, true])(
  'Continue takes up a paused dry run (after a reload: %s)',
  async (reloads) => {
    const page = await studioOver(FILES, await scriptedModel(), { stepLimit: 2, verify: false });
    await page.send('Try', [write('b', 'b'), write('c', 'c')], DRY);
    await page.until(() => !page.state.busy);
    if (reloads) await page.load();
    await page.turn('Continue', [run('cat b c > d'), say('Done')], DRY);
    expect(page.entries('proposal')).toHaveLength(1);
    await apply(page);
    expect(await page.files()).toEqual({ ...FILES, b: 'b', c: 'c', d: 'bc' });
  },
);

test('Continue after a reload says which changes no longer fit', async () => {
  const model = await scriptedModel();
  const page = await studioOver(FILES, model, { stepLimit: 2, verify: false });
  await page.send('Try', [run('sed -i s/1/one/ a'), write('b', 'b')], DRY);
  await page.until(() => !page.state.busy);
  await page.load();
  await page.commands.runInTerminal('1', 'sed -i s/1/uno/ a');
  await page.turn('Continue', [say('Done')], DRY);
  expect(proposed(page)).toEqual(['b']);
  expect(model.requests.at(-1).messages.at(-1).content).toContain('lack your changes: a.');
});

test('an abandoned dry run leaks into no other, nor into the one that continues that', async () => {
  const page = await studioOver(FILES, await scriptedModel());
  const hang = { text: 'Next', finish: 'hang' };
  for (const replies of [[write('abandoned', ''), hang], [hang]]) {
    page.state.reply = null;
    await page.send('Try', replies, DRY);
    await page.until(() => page.state.reply?.text === 'Next');
    await page.load();
  }
  await page.turn('Continue', [write('b', ''), say('Done')], DRY);
  expect(proposed(page)).toEqual(['b']);
});

test('nothing of a dry run that Restore took back lands with an earlier one', async () => {
  const page = await studioOver(FILES, await scriptedModel(), { verify: false });
  await page.turn('First', [write('b', 'b'), say('Done')], DRY);
  await page.turn('Second', [run('echo c | tee c /tmp/c'), say('Done')], DRY);
  await page.commands.restore(page.entries('message')[1].id, 'both');
  await apply(page);
  expect(await page.files()).toEqual({ ...FILES, b: 'b' });
  expect((await page.commands.runInTerminal('1', 'cat /tmp/c')).exitCode).toBe(1);
});

test('a dry run goes on after it has started a job, since no job can wake it', async () => {
  const page = await studioOver(FILES, await scriptedModel(), { verify: false });
  const job = call('run_command', { command: 'sleep 5', background: true });
  await page.turn('Try', [job, write('b', 'b'), say('Done')], DRY);
  expect(page.entries('proposal')).toMatchObject([{ event: { changes: [{ path: 'b' }] } }]);
});

test('a proposal whose file has moved on is shown again, merged, before it lands', async () => {
  const page = await studioOver(FILES, await scriptedModel());
  await page.turn('Try', [run('sed -i s/1/one/ a'), say('Done')], DRY);
  await writeFiles(page.studio.open.project.main, { a: '1\n2\n3\n4\nfive\n' });
  await apply(page);
  expect(page.entries('proposal')).toMatchObject([{ state: 'open' }]);
  expect(await page.files()).toEqual({ a: '1\n2\n3\n4\nfive\n' });
  await apply(page);
  expect(await page.files()).toEqual({ a: 'one\n2\n3\n4\nfive\n' });
});

test('attempts run at once, each with its model on its own branch, and one lands in part', async () => {
  const model = await scriptedModel();
  const page = await studioOver(FILES, model, { mode: 'manual', verifyCommand: 'grep -q good b' });
  await page.turn('Hello', [say('Hello')]);
  model.respond = ({ model: name, messages }) =>
    messages.at(-1).content === 'Try' ? run(`echo ${name} | tee -a b c`) : say(`${name} is done`);
  await page.commands.sendAttempts('Try', ['bad', 'good']);
  const [{ id }] = page.entries('attempts');
  expect(Object.values(page.state.activity).filter((each) => each === 'running')).toHaveLength(2);
  await page.until(() => !Object.values(page.state.activity).includes('running'));
  expect(await page.files()).toEqual(FILES);

  await page.load();
  const [bad, good] = await page.commands.describeAttempts(id);
  expect([bad, good]).toMatchObject([
    { state: 'open', model: 'bad', verification: { status: 'failing' } },
    { state: 'open', answer: 'good is done', verification: { status: 'verified' } },
  ]);
  await page.commands.landAttempt(good.conversationId, [{ path: 'c', bytes: null }]);
  expect(await page.files()).toEqual({ ...FILES, b: 'good\n' });
  expect((await page.commands.describeAttempts(id)).map(({ state }) => state)).toEqual([
    'open',
    'landed',
  ]);

  await page.turn('Thanks', []);
  expect(JSON.stringify(model.requests.at(-1))).toMatch(/"model":"scripted".*Changed: b\\n/);
  await page.commands.restore(page.entries('message')[1].id, 'both');
  expect(await page.files()).toEqual(FILES);
  expect([...page.problems, ...model.faults]).toEqual([]);
});
