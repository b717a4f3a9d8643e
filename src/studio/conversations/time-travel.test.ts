import fc from 'fast-check';
import { expect, onTestFinished, test, vi } from 'vitest';
import { call, run, say } from '../../../e2e/support/model-server';
import { encodeText } from '../../fs/text';
import { lookup } from '../../fs/tree';
import { scriptedModel } from '../../agent/agent.fixture';
import { studioOver } from '../studio.fixture';

const FILES = { a: 'a\n', b: 'b\n', '.gitignore': 'c\n' };
const write = (path: string, content: string) => call('write_file', { path, content });

const path = fc.constantFrom('a', 'b', 'c');
const step = fc.oneof(
  fc.record({ kind: fc.constantFrom('edit', 'terminal', 'tool', 'command', 'chat'), path }),
  fc.record({
    kind: fc.constant('restore'),
    pick: fc.nat(),
    scope: fc.constantFrom('both', 'files', 'conversation'),
  }),
  fc.record({ kind: fc.constantFrom('redo', 'redo', 'revert', 'reload'), pick: fc.nat() }),
);

test(
  'edits, commands, restores, redos and reverts leave what a plain model says',
  { timeout: 60_000 },
  async () => {
    const model = await scriptedModel();
    await fc.assert(
      fc.asyncProperty(fc.array(step, { minLength: 8, maxLength: 20 }), async (steps) => {
        const page = await studioOver(FILES, model);
        // The model: the files as an object, and the transcript as a list. Both are copied whole.
        let files = FILES;
        let shown = [];
        let beforeLastChange = null;
        const changeTo = (next) => ([beforeLastChange, files] = [files, next]);
        function jump(to, scope) {
          const left = { scope, files, shown };
          if (scope !== 'conversation' && !equal(to.files, files)) {
            changeTo(to.files);
          }
          shown = [...(scope === 'files' ? shown : to.shown), { left }];
        }

        for (const [index, { kind, path, pick, scope }] of steps.entries()) {
          const content = `${index}\n`;
          const { [path]: old, ...others } = files;
          const line = old ? `rm ${path}` : `echo ${index} > ${path}`;
          const afterLine = old ? others : { ...files, [path]: content };
          const [messages, jumps] = [
            shown.filter((each) => each.text),
            shown.filter((each) => each.left),
          ];

          if (kind === 'edit' && old) {
            await page.commands.saveFile(
              path,
              encodeText(content),
              lookup(page.studio.open.project.main.tree, path),
            );
            files = { ...files, [path]: content };
            beforeLastChange = null;
          } else if (kind === 'terminal') {
            await page.commands.runInTerminal('1', line);
            changeTo(afterLine);
          } else if (['tool', 'command', 'chat'].includes(kind)) {
            const calls = { tool: [write(path, content)], command: [run(line)], chat: [] }[kind];
            await page.turn(`turn ${index}`, [...calls, say('Done')]);
            const message = { text: `turn ${index}`, shown, files };
            shown = [...shown, message];
            if (kind !== 'chat')
              changeTo(kind === 'tool' ? { ...files, [path]: content } : afterLine);
          } else if (kind === 'restore' && messages.length > 0) {
            await page.commands.restore(page.entries('message')[pick % messages.length].id, scope);
            jump(messages[pick % messages.length], scope);
          } else if (kind === 'redo' && jumps.length > 0) {
            const { left } = jumps[pick % jumps.length];
            await page.commands.restore(
              page.entries('restored')[pick % jumps.length].id,
              left.scope,
            );
            jump(left, left.scope);
          } else if (kind === 'revert' && beforeLastChange) {
            const [{ id }] = await page.commands.listUndoPoints();
            await page.commands.revert({ changes: await page.commands.changesIn(id) }, id);
            changeTo(beforeLastChange);
          } else if (kind === 'reload') {
            await page.load();
          }

          expect(await page.files()).toEqual(files);
          expect(page.entries('message').map(({ event }) => event.text)).toEqual(
            shown.flatMap(({ text }) => text ?? []),
          );
        }

        await page.commands.revert({ changes: await page.commands.changesIn(null) }, null);
        expect(await page.files()).toEqual(FILES);
        expect([...page.problems, ...model.faults]).toEqual([]);
      }),
      { numRuns: 25 },
    );
  },
);

function equal(a: object, b: object) {
  return JSON.stringify(Object.entries(a).sort()) === JSON.stringify(Object.entries(b).sort());
}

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
