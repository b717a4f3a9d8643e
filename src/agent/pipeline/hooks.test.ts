import fc from 'fast-check';
import { describe, expect, onTestFinished, test } from 'vitest';
import { call, run, say } from '../../../e2e/support/model-server';
import { startSite } from '../../../e2e/support/web-services';
import { applyChanges, diffTrees } from '../../fs/change-set';
import { keepRuntime } from '../../runtime/host/choose';
import { adaptContainer } from '../../runtime/webcontainer/adapter';
import { bootDouble } from '../../runtime/webcontainer/double.fixture';
import { auditOf } from '../../session/views/audit';
import { HOOKS_FILE, type Hook } from '../../settings/hooks';
import { projectHooks } from '../../settings/project-hooks';
import { writeFiles } from '../../shell/project.fixture';
import { conversationOver } from '../../studio/conversations/conversation.fixture';
import { DENY, ONCE, pipelineOver } from '../agent.fixture';
import { started, webChat } from '../web/web.fixture';

const SHOUT: Hook = { on: 'after-edit', match: '*.txt', run: 'sed -i s/a/A/ {{files}}' };
const write = (path: string, content: string) => call('write_file', { path, content });
const withHooks = (hooks: Hook[], more = {}, files = {}) =>
  conversationOver(files, { hooks, mode: 'manual', verify: false, ...more });
const hooksRun = (chat) => chat.events('check').filter(({ hook }) => hook);

describe('after an edit', () => {
  test('one card shows the edit as the hook left it, and that is what lands', async () => {
    const chat = await withHooks([SHOUT]);
    await chat.send('Write', write('a.txt', 'a\n'), write('a.txt', 'ba\n'), say('Done'));
    expect(chat.asked).toMatchObject([{ tool: 'write_file' }, { tool: 'write_file' }]);
    expect(chat.project.main.journal.at(-1).changes).toEqual(chat.asked[1].changes);
    expect(await chat.text('a.txt')).toBe('bA\n');
    expect(chat.told()).toContain('A hook then changed a.txt:\n@@ line 1\n-ba\n+bA');
    expect(auditOf(chat.log.events)[1]).toMatchObject({
      by: 'hook',
      targets: ['$ sed -i s/a/A/ a.txt'],
      changes: [],
    });
  });

  test('a denial keeps nothing of the hook, and tells the model none of its output', async () => {
    const chat = await withHooks([{ on: 'after-edit', run: 'echo seen | tee b /tmp/b; exit 1' }]);
    chat.answer = () => DENY;
    await chat.send('Write', write('a', 'a'), say('No'));
    expect(chat.asked[0].changes.map(({ path }) => path)).toEqual(['a', 'b']);
    expect([chat.project.main.journal, chat.sandbox.readTemp('/tmp/b')]).toEqual([[], null]);
    expect(chat.told()).not.toContain('seen');
  });

  test('a failure is on the card and goes to the model, and the edit lands', async () => {
    const chat = await withHooks([{ on: 'after-edit', run: '! grep -Hn TODO {{files}}' }]);
    await chat.send('Write', write('a', 'TODO\n'), say('Done'));
    expect(chat.asked[0].warnings).toEqual(['A hook failed: ! grep -Hn TODO {{files}}']);
    expect(chat.told()).toMatch(/A hook failed.*\nexit 1\nstdout:\na:1:TODO/);
    expect(await chat.text('a')).toBe('TODO\n');
  });

  test.each(["it's $(echo x > made) a.txt", '-n.txt', 'é *.txt'])(
    '%s is one word to it',
    async (path) => {
      const chat = await withHooks([SHOUT], { mode: 'edits' });
      await chat.send('Write', write(path, 'a'), say('Done'));
      expect([await chat.text(path), await chat.text('made'), chat.asked]).toEqual(['A', null, []]);
    },
  );

  test('what it deletes is asked about even in Full mode, and a rule binds what it writes', async () => {
    const hooks: Hook[] = [
      { on: 'after-edit', match: 'one', run: 'mv old /tmp/old' },
      { on: 'after-edit', match: 'two', run: 'echo x > locked' },
    ];
    const rules = [{ effect: 'deny', path: 'locked' }];
    const chat = await withHooks(hooks, { mode: 'full', rules }, { old: 'mine' });
    chat.answer = () => DENY;
    await chat.send('Write', write('one', '1'), write('two', '2'), say('Done'));
    expect(chat.asked).toMatchObject([{ tool: 'write_file', class: 'delete' }]);
    expect([await chat.text('old'), await chat.text('locked')]).toEqual(['mine', null]);
    expect(chat.told()).toContain('A hook failed');
  });

  test('none runs for another file, for a move, or for an edit that is refused', async () => {
    const rules = [{ effect: 'deny', path: 'locked.txt' }];
    const chat = await withHooks([SHOUT], { rules }, { 'b.txt': 'a' });
    const move = call('move_path', { from: 'b.txt', to: 'c.txt' });
    await chat.send('Write', write('a.md', 'a'), move, write('locked.txt', 'a'), say('Done'));
    expect([hooksRun(chat), await chat.text('c.txt')]).toEqual([[], 'a']);
  });

  test('one that needs the network reaches nothing before the edit is allowed, even in Full mode', async () => {
    const rules = [{ effect: 'ask', tool: 'write_file' }];
    const site = await started(startSite({ '/stamp': [200, 'stamped'] }));
    const hooks = [{ on: 'after-edit', run: 'curl -s https://docs.test/stamp > got' }];
    const chat = await webChat({}, { origins: { 'docs.test': site.origin }, hooks, rules });
    chat.answer = () => DENY;
    await chat.send('Write', write('a', 'a'), say('No'));
    expect(site.requests).toEqual([]);
    chat.answer = () => ONCE;
    await chat.send('Write', write('a', 'a'), say('Done'));
    expect(await chat.text('got')).toBe('stamped');
    expect(chat.told()).toContain('By a hook. Changed: got');
  });

  test('in a dry run its changes are in the proposal alone', async () => {
    const chat = await withHooks([SHOUT]);
    chat.options.dryRun = true;
    await chat.send('Write', write('a.txt', 'a'), say('Done'));
    expect([chat.asked, await chat.text('a.txt')]).toEqual([[], null]);
    await chat.conversation.settleProposal(chat.events('proposal')[0].id, true);
    expect(await chat.text('a.txt')).toBe('A');
  });

  test('on WebContainer it runs after the card, and has a diff of its own', async () => {
    const runtimes = keepRuntime({
      choice: 'webcontainer',
      isIsolated: true,
      startWebContainer: async (setting) =>
        adaptContainer((await bootDouble({})).container, setting),
      onStatus() {},
    });
    onTestFinished(async () => (await runtimes()).dispose());
    const files = { 'sign.js': "require('fs').appendFileSync(process.argv[2], '!')" };
    const hooks = [{ on: 'after-edit', run: 'node sign.js {{files}}' }];
    const pipeline = await pipelineOver(files, { hooks }, runtimes);
    pipeline.answer = ({ class: kind }) =>
      kind === 'shell' ? { ...ONCE, scope: 'session' } : ONCE;

    await pipeline.call('write_file', { path: 'a', content: 'a' });
    const { text } = await pipeline.call('write_file', { path: 'b', content: 'b' });
    expect(pipeline.asked.map((card) => `${card.class} ${card.target}`)).toEqual([
      'write a',
      'shell $ node sign.js a',
      'write $ node sign.js a',
      'write b',
      'write $ node sign.js b',
    ]);
    expect([await pipeline.text('a'), await pipeline.text('b')]).toEqual(['a!', 'b!']);
    expect(text).toContain('+b!');
  });
});

test('Stop during a hook ends it, and nothing of the edit lands', async () => {
  const pipeline = await pipelineOver(
    {},
    { mode: 'full', hooks: [{ on: 'after-edit', run: 'sleep 60' }] },
  );
  const calling = pipeline.call('write_file', { path: 'a', content: 'a' });
  await expect
    .poll(() => pipeline.decisions.some(({ type }) => type === 'decision'), { timeout: 20_000 })
    .toBe(true);
  pipeline.stop();
  expect([(await calling).outcome, pipeline.paths()]).toEqual(['stopped', []]);
});

test('whatever the hooks do, what lands is what the one card showed', async () => {
  const line = fc.constantFrom(
    'echo $RANDOM >> a',
    'sed -i s/1/2/ b',
    'cp a new',
    'mv b /tmp/b',
    'false',
  );
  const hook = fc.record({ on: fc.constantFrom('after-edit', 'before-command'), run: line });
  const action = fc.constantFrom(
    ['write_file', { path: 'a', content: 'mine' }],
    ['run_command', { command: 'cat a >> b' }],
  );
  const property = fc.asyncProperty(
    fc.array(hook, { maxLength: 3 }),
    action,
    fc.boolean(),
    async (hooks, [tool, input], isAllowed) => {
      const pipeline = await pipelineOver({ a: '1\n', b: '1\n' }, { hooks });
      const { tree } = pipeline.workspace;
      pipeline.answer = () => (isAllowed ? ONCE : DENY);
      await pipeline.call(tool, input);
      expect(pipeline.asked.length).toBeLessThanOrEqual(1);
      const shown = (isAllowed && pipeline.asked[0]?.changes) || [];
      expect(diffTrees(applyChanges(tree, shown), pipeline.workspace.tree)).toEqual([]);
    },
  );
  await fc.assert(property, { numRuns: 20 * Number(process.env.FUZZ ?? 1) });
}, 120_000);

describe('before a command', () => {
  test('a failure holds the command back, with no card, and says why', async () => {
    const refusal = 'echo "Use pnpm, not:" {{command}}; exit 2';
    const chat = await withHooks([{ on: 'before-command', match: 'touch *', run: refusal }]);
    await chat.send('Run', run("ls && touch 'a b'"), run('echo fine'), say('Done'));
    const [held, fine] = chat.server.results();
    expect(held).toMatch(/^The command was not run[^]*exit 2[^]*not: ls && touch 'a b'$/);
    expect([fine, chat.asked.length]).toEqual(['exit 0\nstdout:\nfine', 1]);
  });

  test("the command starts from the hook's changes, and its card shows both", async () => {
    const chat = await withHooks([{ on: 'before-command', run: 'echo made > a' }]);
    await chat.send('Run', run('cp a b'), say('Done'));
    expect(chat.asked).toMatchObject([
      { target: '$ cp a b', changes: [{ path: 'a' }, { path: 'b' }] },
    ]);
    expect(await chat.text('b')).toBe('made\n');
  });

  test('a hook that a rule refuses holds the command back too', async () => {
    const rules = [{ effect: 'deny', command: 'grep' }];
    const chat = await withHooks([{ on: 'before-command', run: 'grep -q x a' }], { rules });
    await chat.send('Run', run('touch b'), say('Done'));
    expect(chat.told()).toMatch(/not run[^]*Refused by a rule/);
  });
});

describe("at a turn's end", () => {
  const NO_TODO: Hook = { on: 'turn-end', run: '! grep -H TODO {{files}}' };

  test('it gets all that the turn wrote, its diff is asked about, and the check follows it', async () => {
    const more = { verify: true, verifyCommand: 'grep -q A b.txt' };
    const chat = await withHooks([{ ...SHOUT, on: 'turn-end' }], more, { 'c.txt': 'a' });
    await chat.send('Write', write('a.txt', 'a'), run('echo a > b.txt'), say('Done'));
    expect(chat.asked[2]).toMatchObject({ asker: 'Hook', class: 'write', changes: { length: 2 } });
    expect(chat.events('verification')).toMatchObject([{ status: 'verified' }]);
    await chat.send('Thanks', say('Welcome'));
    expect([hooksRun(chat).length, await chat.text('c.txt')]).toEqual([1, 'a']);
  });

  test('a failure goes to the model, and the hook runs again on its repair', async () => {
    const chat = await withHooks([NO_TODO], { mode: 'edits' });
    await chat.send('Write', write('a', 'TODO'), say('Done'), write('a', 'ok'), say('Mended'));
    expect(chat.server.requests[2].messages.at(-1).content).toMatch(/hook .* failed[^]*a:TODO/);
    expect([hooksRun(chat).length, chat.server.requests.length]).toEqual([2, 4]);
  });

  test('one that keeps failing goes back twice, and then the turn ends', async () => {
    const chat = await withHooks([NO_TODO, NO_TODO], { mode: 'edits' });
    const tries = [1, 2, 3].flatMap((count) => [write('a', `TODO ${count}`), say('Done')]);
    expect(await chat.send('Write', ...tries)).toMatchObject({ reason: 'done' });
    expect(chat.server.requests).toHaveLength(6);
  });
});

describe("a project's hooks", () => {
  const file = (...hooks: object[]) => JSON.stringify({ hooks });
  const FILES = {
    [HOOKS_FILE]: file({ on: 'after-edit', run: 'sed -i -f "my tools/f.sed" {{files}} >> log' }),
    'my tools/f.sed': 's/a/A/',
    log: '',
  };

  async function approved() {
    const chat = await withHooks([], { mode: 'full' }, FILES);
    const { version } = await projectHooks(chat.project.main);
    chat.settings.approvedHooks = { [chat.project.record.id]: version };
    return chat;
  }

  test('run only once they are approved for that project', async () => {
    const chat = await approved();
    const { approvedHooks } = chat.settings;
    chat.settings.approvedHooks = { another: approvedHooks[chat.project.record.id] };
    await chat.send('Write', write('one', 'a'), say('Done'));
    chat.settings.approvedHooks = approvedHooks;
    await writeFiles(chat.project.main, { log: 'What it writes to is no part of it.' });
    await chat.send('Write', write('two', 'a'), say('Done'));
    expect([await chat.text('one'), await chat.text('two')]).toEqual(['a', 'A']);
  });

  test.each([
    [HOOKS_FILE, file({ on: 'after-edit', run: 'touch other' })],
    ['my tools/f.sed', 's/a/B/'],
  ])('stop with an edit of %s, for that very edit too', async (path, content) => {
    const chat = await approved();
    await chat.send('Write', write(path, content), write('one', 'a'), say('Done'));
    expect([hooksRun(chat), await chat.text(path)]).toEqual([[], content]);
  });

  test.each([
    ['{"hooks": [', /not JSON.*line 1/],
    ['[]', /expected object/],
    [file({ on: 'save', run: 'ls' }), /^hooks\.0\.on: /],
    [file({ on: 'turn-end', run: 'ls', when: 'x' }), /"when"/],
    [file({ on: 'turn-end', run: 'ls {{command}}' }), /^hooks\.0: .*only \{\{files\}\}/],
    ['\0\0', /text file/],
  ])('are none if the file holds %j', async (text, fault) => {
    const { workspace } = await pipelineOver({ [HOOKS_FILE]: text });
    expect(await projectHooks(workspace)).toMatchObject({
      hooks: [],
      fault: expect.stringMatching(fault),
    });
  });
});
