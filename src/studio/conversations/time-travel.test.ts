import { expect, onTestFinished, test, vi } from 'vitest';
import { writeFiles } from '../../shell/project.fixture';
import { auditOf } from '../../session/views/audit';
import { newCause } from '../../fs/journal';
import { call, run, say } from '../../../e2e/support/model-server';
import { encodeText } from '../../fs/text';
import { lookup } from '../../fs/tree';
import { scriptedModel } from '../../agent/agent.fixture';
import { studioOver } from '../studio.fixture';

const FILES = { a: 'a\n', b: 'b\n', '.gitignore': 'c\n' };
const write = (path: string, content: string) => call('write_file', { path, content });

test('Restore on a question takes back what was typed after it, and Redo returns that', async () => {
  const page = await studioOver(FILES, await scriptedModel());
  await page.turn('What is a?', [say('A letter')]);
  await page.commands.saveFile(
    'a',
    encodeText('typed'),
    lookup(page.studio.open.project.main.tree, 'a'),
  );
  await page.turn('Write b', [write('b', 'written'), say('Done')]);

  const [question] = page.entries('message');
  expect(await page.commands.previewRestore(question.id)).toMatchObject([
    { path: 'a' },
    { path: 'b' },
  ]);
  await page.commands.restore(question.id, 'both');
  expect(await page.files()).toEqual(FILES);
  const [jump] = page.entries('restored');
  expect(await page.commands.previewRestore(jump.id)).toMatchObject([{ path: 'a' }, { path: 'b' }]);
  await page.commands.restore(jump.id, 'both');
  expect(await page.files()).toEqual({ ...FILES, a: 'typed', b: 'written' });
});

test("a plan's file passes the gate, and is in the audit with its hash", async () => {
  const page = await studioOver(FILES, await scriptedModel(), { mode: 'manual' });
  await page.turn('Plan it', [say('# The plan')], { plan: true });
  const { path } = page.entries('plan')[0].event;
  const { hash } = lookup(page.studio.open.project.main.tree, path);
  const [record] = auditOf(page.events, await page.commands.journalOf(page.state.conversationId));
  expect(record).toMatchObject({
    tool: 'save_plan',
    class: 'write',
    decision: 'allowed',
    by: 'mode',
  });
  expect(record.changes).toContainEqual({ path, before: null, after: hash });
});

test('a version that a conflict set aside outlasts a reload, and can be taken', async () => {
  const page = await studioOver(FILES, await scriptedModel());
  const { main } = page.studio.open.project;
  const fork = main.fork();
  await writeFiles(fork, { a: 'formatted\n' });
  await writeFiles(main, { a: 'typed\n' });
  expect(await fork.land(fork.diff(), newCause('Format'))).toEqual({
    changes: [],
    conflicts: ['a'],
  });
  expect(page.problems).toEqual([expect.stringContaining('Changes has the other version')]);

  await page.studio.open.project.tidy();
  await page.load();
  expect((await page.files()).a).toBe('typed\n');
  const [{ conflicts }] = await page.commands.listUndoPoints();
  await page.commands.takeOtherVersion(conflicts[0]);
  expect((await page.files()).a).toBe('formatted\n');
});

test('a turn that is left runs on, keeps its question to itself, and cannot land on a newer file', async () => {
  const model = await scriptedModel();
  const page = await studioOver(FILES, model, { mode: 'manual' });
  const left = page.state.conversationId;
  await page.send('left', [write('a', 'from the first')]);
  const question = await page.until(() => page.state.approval);

  await page.commands.openConversation(null);
  expect(page.state).toMatchObject({ busy: false, approval: null, activity: { [left]: 'asking' } });
  await page.commands.answer(question.id, { allowed: true, scope: 'once' });
  await page.send('other', [write('a', 'from the second'), say('Done')]);
  await page.until(() => page.state.approval);
  await page.commands.answer(page.state.approval.id, { allowed: true, scope: 'session' });
  await page.until(() => !page.state.busy);

  await page.commands.openConversation(left);
  expect(page.state).toMatchObject({ busy: true, approval: question, grants: [] });
  model.script(say('I see'));
  await page.commands.answer(question.id, { allowed: true, scope: 'once' });
  await page.until(() => !page.state.busy);
  expect(model.results()).toEqual([
    expect.stringContaining('changed after this change was prepared'),
  ]);
  expect((await page.files()).a).toBe('from the second');
});

test("restoring files stops another conversation's turn, and restoring a conversation does not", async () => {
  const page = await studioOver(FILES, await scriptedModel());
  const first = page.state.conversationId;
  await page.turn('one', [write('a', 'one'), say('Done')]);
  await page.turn('two', [say('Done')]);
  await page.commands.openConversation(null);
  const second = page.state.conversationId;
  await page.send('slow', [write('b', 'slow'), { text: 'Thinking', finish: 'hang' }]);
  await page.until(() => page.state.reply?.text === 'Thinking');
  await page.commands.openConversation(first);

  await page.commands.restore(page.entries('message')[1].id, 'conversation');
  expect(page.state.activity[second]).toBe('running');
  await page.commands.restore(page.entries('message')[0].id, 'both');
  expect(page.state.activity[second]).toBe('finished');
  expect(await page.files()).toEqual(FILES);
  await page.commands.restore(page.entries('restored')[0].id, 'both');
  expect(await page.files()).toEqual({ ...FILES, a: 'one', b: 'slow' });
});

test('a dry run that a reload cut short goes on with what it had changed', async () => {
  const page = await studioOver(FILES, await scriptedModel());
  await page.send('try', [write('a', 'tried'), { text: 'Next', finish: 'hang' }], { dryRun: true });
  await page.until(() => page.state.reply?.text === 'Next');
  await page.load();
  expect(page.entries('interrupted')).toHaveLength(1);

  await page.turn('Continue', [say('That was all')], { dryRun: true });
  expect(await page.files()).toEqual(FILES);
  await page.commands.settleProposal(page.entries('proposal')[0].id, true);
  expect(await page.files()).toEqual({ ...FILES, a: 'tried' });
});

test('Restore takes back the files of a commit, and leaves the commit', async () => {
  const page = await studioOver(FILES, await scriptedModel());
  const shell = async (line: string) => (await page.commands.runInTerminal('1', line)).exitCode;
  expect(
    await shell('git init && git config user.name A && git config user.email a@example.com'),
  ).toBe(0);
  await page.turn('commit', [run('echo new > a && git add a && git commit -m Kept'), say('Done')]);
  await page.commands.restore(page.entries('message')[0].id, 'both');
  expect(await page.files()).toEqual(FILES);
  expect(await shell('git show HEAD:a | grep new')).toBe(0);
});

test('each turn and each action of the user is one undo point, however many commits it took', async () => {
  const page = await studioOver(FILES, await scriptedModel());
  const many = run('mkdir many; for n in $(seq 250); do echo $n > many/$n; done');
  await page.turn('fill', [many, write('many/1', 'one'), run('rm many/2'), say('Done')]);
  for (const text of ['t', 'ty', 'typed']) {
    await page.commands.saveFile(
      'a',
      encodeText(text),
      lookup(page.studio.open.project.main.tree, 'a'),
    );
  }
  await page.commands.runInTerminal('1', 'ls');
  await page.commands.runInTerminal('1', 'rm b');

  const points = await page.commands.listUndoPoints();
  expect(points.map(({ label }) => label)).toEqual(['$ rm b', 'Edit a', 'fill']);
  const changes = await page.commands.changesIn(points[2].id);
  expect(changes).toHaveLength(250);
  await page.commands.revert({ changes }, points[2].id);
  expect(await page.files()).toEqual({ a: 'typed', '.gitignore': 'c\n' });
});

test("a turn's diff loses what is reverted and regains what is undone, in a file edited since", async () => {
  const numbered = (words: string) => words.replaceAll(' ', '\n');
  const page = await studioOver({ a: numbered('1 2 3 4 5 6 7') }, await scriptedModel());
  const { commands } = page;
  await page.turn('spell', [write('a', numbered('one 2 3 four 5 6 7')), say('Done')]);
  const [{ id }] = await commands.listUndoPoints();
  await commands.runInTerminal('1', 'sed -i s/7/mine/ a');
  async function expectShown(words: string, isReverted?: true) {
    const [change] = await commands.changesIn(id);
    const text = new TextDecoder().decode(await commands.readContent(change.after.hash));
    expect([text, change.isReverted]).toEqual([numbered(words), isReverted]);
  }
  async function revertLine(line: number) {
    const hunk = { before: [line, line + 1], after: [line, line + 1] };
    return commands.revert({ changes: await commands.changesIn(id), hunk }, id);
  }

  await revertLine(0);
  await page.studio.open.project.tidy();
  await expectShown('1 2 3 four 5 6 7');
  const { changes, pointId } = await revertLine(3);
  await expectShown('one 2 3 four 5 6 7', true);
  expect((await page.files()).a.trim()).toBe(numbered('1 2 3 4 5 6 mine'));
  await commands.revert({ changes }, pointId);
  await expectShown('1 2 3 four 5 6 7');
  expect((await page.files()).a.trim()).toBe(numbered('1 2 3 four 5 6 mine'));
});

test('undo points keep their order when the clock stands still', async () => {
  const page = await studioOver(FILES, await scriptedModel());
  const clock = vi.spyOn(Date, 'now').mockReturnValue(Date.now());
  onTestFinished(() => clock.mockRestore());
  const lines = Array.from({ length: 8 }, (_, index) => `echo ${index} > a`);
  for (const line of lines) await page.commands.runInTerminal('1', line);
  await page.turn('last', [write('a', 'last'), say('Done')]);

  const points = await page.commands.listUndoPoints();
  expect(points.map(({ label }) => label).reverse()).toEqual([
    ...lines.map((line) => `$ ${line}`),
    'last',
  ]);
});
