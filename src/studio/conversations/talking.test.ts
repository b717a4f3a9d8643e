import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { call, run, say } from '../../../e2e/support/model-server';
import { scriptedModel } from '../../agent/agent.fixture';
import { encodeText } from '../../fs/text';
import { lookup } from '../../fs/tree';
import { openQuestionOf } from '../../session/views/question';
import { openSession } from '../../share/open';
import { studioOver } from '../studio.fixture';

const ORDINARY = { plan: false, dryRun: false };
const write = (path: string, content: string) => call('write_file', { path, content });
const read = (path: string) => call('read_file', { path });
const ASK = call('ask_user', {
  questions: [{ question: 'Tabs?', choices: ['Yes', 'No'] }, { question: 'How wide?' }],
});

async function talking(files: Record<string, string> = { a: '1\n2\n3\n' }, chosen: object = {}) {
  const model = await scriptedModel();
  const page = await studioOver(files, model, { verify: false, ...chosen });
  return {
    model,
    page,
    idle: () => page.until(() => !page.state.busy),
    steer: (text: string, options = ORDINARY) => page.commands.send(text, options, [], true),
    told: (): string => model.requests.at(-1).messages.at(-1).content,
    everything: () => JSON.stringify(model.requests.at(-1)),
    async allow() {
      const { id } = await page.until(() => page.state.approval);
      await page.commands.answer(id, { allowed: true, scope: 'once' });
    },
    async type(path: string, text: string) {
      const base = lookup(page.studio.open.project.main.tree, path);
      await page.commands.saveFile(path, encodeText(text), base);
    },
    async answer(...answers: string[]) {
      const { callId } = await page.until(() => openQuestionOf(page.events));
      await page.commands.answerQuestions(callId, answers);
    },
  };
}

function expectEachToExtendTheLast(requests) {
  const bytes = requests.map(({ system, instructions, tools, messages, input }) =>
    JSON.stringify([system, instructions, tools, messages ?? input]).slice(0, -2),
  );
  bytes.slice(1).forEach((each, index) => expect(each.startsWith(bytes[index])).toBe(true));
}

describe('steering', () => {
  test.each(['chat', 'responses', 'messages'])(
    'is read after the calls in flight, before what was queued, as %s',
    async (format) => {
      const { model, page, steer, allow } = await talking(undefined, { mode: 'manual' });
      Object.assign(page.studio.app.settings().model, { format });
      await page.send('Go', [write('b', 'b'), say('Changed course'), say('Explained')]);
      await page.until(() => page.state.approval);
      await page.commands.send('Afterwards', ORDINARY);
      await steer('See @a first');
      expect(page.state.queue.map(({ steers }) => steers)).toEqual([true, false]);
      await allow();
      await page.until(() => model.requests.length === 3 && !page.state.busy);

      const second = JSON.stringify(model.requests[1]);
      expect(second).toMatch(/Created b.*See @a first.*3\\t3/);
      expect(second).not.toContain('Afterwards');
      expect(page.entries('message').map(({ event }) => event.text)).toEqual(['Go', 'Afterwards']);
      expect(page.entries('steering')).toHaveLength(1);
      expectEachToExtendTheLast(model.requests);
      expect(model.faults).toEqual([]);
      await page.load();
      expect(page.state.queue).toEqual([]);
    },
  );

  test('that comes during the last reply keeps the turn going, and Restore takes it back', async () => {
    const { model, page, steer, idle, everything } = await talking();
    model.respond = () => {
      if (model.requests.length === 1) page.studio.conversation.queue.add(message, true);
    };
    const message = { text: 'One more thing', options: ORDINARY, images: [] };
    await page.turn('Go', [say('Done'), write('b', 'b'), say('That too')]);
    expect(page.events.filter(({ type }) => type === 'turn-ended')).toHaveLength(1);
    expect(await page.files()).toHaveProperty('b');

    await page.commands.restore(page.entries('message')[0].id, 'both');
    model.script(say('Hello'));
    await steer('With no turn running');
    await idle();
    expect(everything()).not.toContain('One more thing');
    expect(page.entries('message')).toHaveLength(1);
  });

  test('that asks for another mode waits for a turn of its own', async () => {
    const { page, steer } = await talking(undefined, { mode: 'manual' });
    await page.send('Go', [write('b', 'b')]);
    await page.until(() => page.state.approval);
    await steer('Only plan this', { plan: true, dryRun: false });
    expect(page.state.queue).toMatchObject([{ steers: false }]);
    await page.commands.stop();
  });

  test.each(['stop', 'reload'])('is held by a %s, and joins no later turn', async (how) => {
    const { model, page, steer } = await talking(undefined, { mode: 'manual' });
    await page.send('Go', [write('b', 'b')]);
    await page.until(() => page.state.approval);
    await steer('Too late');
    await (how === 'stop' ? page.commands.stop() : page.load());
    expect(page.state.queue.map(({ steers }) => Boolean(steers))).toEqual([false]);
    await page.send('Other work', [read('a'), say('Done'), say('Heard')]);
    await page.until(() => model.requests.length === 4 && !page.state.busy);
    expect(page.entries('steering')).toEqual([]);
  });

  test('reaches the model once and in order, whenever it is sent', async () => {
    const { model, page, steer } = await talking();
    model.respond = () => (model.requests.length % 3 ? read('a') : say('Done'));
    let sent = 0;
    const pauses = fc.array(fc.nat(12), { minLength: 1, maxLength: 4 });
    const property = fc.asyncProperty(pauses, async (waits) => {
      for (const wait of waits) {
        await steer(`word-${sent++}`);
        await new Promise((resolve) => setTimeout(resolve, wait));
      }
      await page.until(() => !page.studio.conversation.isAtWork);
      const words = JSON.stringify(model.requests.at(-1)).match(/word-\d+/g);
      expect(words).toEqual(Array.from({ length: sent }, (_, index) => `word-${index}`));
    });
    await fc.assert(property, { numRuns: 6 });
    expectEachToExtendTheLast(model.requests);
    expect([...model.faults, ...page.problems]).toEqual([]);
  });
});

describe('what the user did', () => {
  test('is told once: edits with their diffs, reverts and terminal lines, across a reload', async () => {
    const { model, page, type, told } = await talking({ a: '1\n2\n3\n', unread: 'x\n' });
    await page.turn('Go', [read('a'), write('b', 'b'), say('Done')]);
    const [{ id }] = await page.commands.listUndoPoints();
    await page.commands.revert({ changes: await page.commands.changesIn(id) }, id);
    await type('a', '1\ntwo\n3\n');
    await type('unread', 'private words\n');
    await page.commands.runInTerminal('1', 'false');
    await page.commands.runInTerminal('1', 'touch c');
    await page.load();
    await page.turn('And now?', [say('I see')]);
    expect(page.entries('notice').at(-1).event.text.split('\n').slice(1)).toEqual([
      '- The user (Revert b): removed b',
      '- The user (Edit a): changed a',
      '- The user (Edit unread): changed unread',
      '- The user ran `false` in a terminal (exit 1)',
      '- The user ran `touch c` in a terminal (exit 0): added c',
      ...['<diff name="a">', '@@ line 1', ' 1', '-2', '+two', ' 3', '</diff>'],
    ]);
    expect(told()).toMatch(/And now\?$/);
    await page.turn('Thanks', [say('Welcome')]);
    expect(told()).toBe('Thanks');
    expectEachToExtendTheLast(model.requests);
    expect((await page.commands.listUndoPoints()).map(({ label }) => label)).not.toContain(
      '$ false',
    );
  });

  test('is told within a turn, even of typing that goes on in one undo point', async () => {
    const { page, type, answer, idle, told } = await talking();
    await page.send('Go', [read('a'), ASK, ASK, say('Done')]);
    for (const [round, word] of ['two', 'deux'].entries()) {
      await page.until(() => page.events.filter(({ type }) => type === 'question')[round]);
      await type('a', `1\n${word}\n3\n`);
      await answer('Yes');
    }
    await idle();
    expect(told()).toContain('\n-two\n+deux\n');
    expect(await page.commands.listUndoPoints()).toHaveLength(1);
  });

  test('covers other conversations and the folder on disk, and not what Restore took back', async () => {
    const { page, type, everything } = await talking();
    await page.turn('Go', [read('a'), say('Done')]);
    const first = page.state.conversationId;
    await page.commands.openConversation(null);
    await page.turn('Elsewhere', [write('b', 'b'), say('Done')]);
    await page.commands.openConversation(first);
    const changes = [{ path: 'made', before: null, after: { kind: 'directory' } }];
    const cause = { id: 'disk', label: 'Disk', isOutside: true };
    await page.studio.open.project.main.commit({ changes, contents: new Map() }, cause);
    await page.turn('More', [say('Done')]);
    expect(everything()).toMatch(/Another conversation: added b.*on disk: added made/);
    expect(everything()).not.toContain('Elsewhere');

    await type('a', 'undone\n');
    await page.commands.restore(page.entries('message')[1].id, 'both');
    await page.turn('Again', [say('Done')]);
    expect(everything()).toContain('added made');
    expect(everything()).not.toMatch(/undone|Restore/);
  });

  test('includes the hunks and the files of a dry run that were rejected', async () => {
    const { page, everything } = await talking();
    const replies = [write('a', 'one\n2\nthree\n'), write('b', 'b'), say('Done')];
    await page.turn('Try', replies, { dryRun: true });
    await page.commands.settleProposal(page.entries('proposal')[0].id, true, [
      { path: 'a', bytes: encodeText('one\n2\n3\n') },
      { path: 'b', bytes: null },
    ]);
    await page.turn('Go on', [say('Done')]);
    expect(everything()).toMatch(/Reject.*changed a; removed b.*-three\\n\+3/);
  });

  test('gives away no secret, and no file under a rule', async () => {
    const files = { '.env': 'TOKEN=swordfish\n', 'vault/plan': 'x\n', a: '1\n' };
    const rules = [{ effect: 'deny', path: 'vault' }];
    const { page, type, everything } = await talking(files, { rules });
    await page.turn('Go', [read('a'), read('.env'), say('Done')]);
    await type('.env', 'TOKEN=barracuda\n');
    await type('a', 'barracuda\n');
    await type('vault/plan', 'y\n');
    await page.commands.runInTerminal('1', 'export DB_PASSWORD="marlin"; echo barracuda');
    await page.commands.runInTerminal('1', 'cd vault; echo herring > plan; cd ..');
    await page.commands.runInTerminal('1', 'grep herring vault/plan');
    await page.turn('And now?', [say('Done')]);
    expect(everything()).toMatch(/changed \.env.*export DB_PASSWORD/);
    expect(everything()).not.toMatch(/barracuda|marlin|herring|vault|Edit plan/);
  });

  test.each([
    'echo --password marlin',
    'echo --api-key "blue marlin" --port 80',
    "echo PASSWORD='blue marlin'",
    "echo -H 'X-Api-Key: marlin'",
    'echo -u ann:marlin',
    'echo set //host/:_authToken marlin',
  ])('holds no password of the line %s', async (line) => {
    const { page, everything } = await talking();
    await page.turn('Go', [say('Done')]);
    await page.commands.runInTerminal('1', line);
    await page.turn('And now?', [say('Done')]);
    expect(everything()).toContain('The user ran `echo ');
    expect(everything()).not.toMatch(/blue|marlin/);
  });
});

describe('questions', () => {
  test('hold the turn until they are answered, in Plan mode too', async () => {
    const { page, answer, idle, told } = await talking();
    await page.send('Plan it', [ASK, say('# The plan')], { plan: true });
    await page.until(() => page.state.asking);
    expect(Object.values(page.state.activity)).toEqual(['asking']);
    await answer('Yes', ' ');
    await idle();
    expect(told()).toMatch(/^Q: Tabs\?\nA: Yes\n\nQ: How wide\?\nA: \(No answer/);
    expect(page.entries('plan')).toHaveLength(1);
    await expect(page.commands.answerQuestions('call_1', ['No'])).rejects.toThrow('no longer open');
  });

  test.each([false, true])(
    'outlast a reload, and the turn goes on (dry run: %s)',
    async (dryRun) => {
      const { model, page, answer, idle } = await talking();
      await page.send('Go', [write('b', 'b'), ASK, run('cp b c'), say('Done')], { dryRun });
      await page.until(() => page.state.asking);
      await page.load();
      expect(page.entries('interrupted')).toEqual([]);
      await answer('No', '4');
      await idle();
      expect(model.results()[1]).toBe('Q: Tabs?\nA: No\n\nQ: How wide?\nA: 4');
      expect(Object.keys(await page.files())).toEqual(dryRun ? ['a'] : ['a', 'b', 'c']);
      if (dryRun) expect(page.entries('proposal')[0].event.changes).toHaveLength(2);
      expect(page.entries('message')).toHaveLength(1);
      expectEachToExtendTheLast(model.requests);
    },
  );

  test('give way to a message, and end with Stop', async () => {
    const { model, page, steer, told } = await talking();
    await page.send('Go', [ASK, ASK]);
    await page.until(() => page.state.asking);
    await steer('Neither');
    await page.until(() => model.requests.length === 2 && page.state.asking);
    expect([model.results()[0], told()]).toEqual([
      expect.stringMatching(/message instead/),
      'Neither',
    ]);
    await page.commands.stop();
    expect([openQuestionOf(page.events), page.state.asking]).toEqual([undefined, false]);
  });

  test("are taken in other agents' spelling", async () => {
    const { page } = await talking();
    const options = [{ label: 'Yes', description: 'as now' }, 'No'];
    await page.send('Go', [call('ask_user', { question: 'Tabs?', options })]);
    const { questions } = await page.until(() => openQuestionOf(page.events));
    expect(questions).toEqual([{ question: 'Tabs?', choices: ['Yes: as now', 'No'] }]);
    await page.commands.stop();
  });

  test('are one to three', async () => {
    const { model, page } = await talking();
    const many = (length: number) =>
      call('ask_user', { questions: Array.from({ length }, () => ({ question: 'Why?' })) });
    await page.turn('Go', [many(0), many(4), say('Done')]);
    expect(model.results()).toEqual(Array(2).fill(expect.stringMatching(/^Invalid arguments/)));
  });
});

test('a side question is answered from the conversation, without tools, and never joins it', async () => {
  const { model, page, answer, idle, everything } = await talking();
  await page.send('Go', [read('a'), ASK, say('Three lines'), say('Done')]);
  await page.until(() => page.state.asking);
  expect(await page.commands.askAside('How long is it?')).toBe('Three lines');
  expect(model.requests.at(-1).tools).toBeUndefined();
  expect(everything()).toMatch(/User: Go.*3\\t3.*none so far.*How long is it\?/);
  expect(page.state.busy).toBe(true);
  await answer('Yes');
  await idle();
  expect(everything() + JSON.stringify(page.events)).not.toMatch(/How long|Three lines/);
  expect(page.events.find(({ type }) => type === 'aside').usage.input).toBeGreaterThan(0);
  expectEachToExtendTheLast(model.requests.filter(({ tools }) => tools));
});

test('a side question is cut to the window, and can be cancelled', async () => {
  const { model, page } = await talking();
  await page.turn('word '.repeat(1500), [say('Done')]);
  model.contextTokens = 800;
  model.script(say('Short'), { text: 'Hm', finish: 'hang' });
  expect(await page.commands.askAside('Well?')).toBe('Short');
  const asking = page.commands.askAside('And?');
  await page.until(() => model.hanging);
  await page.commands.cancelAside();
  expect(await asking).toBeNull();
});

test('a link holds the steering, the questions and the names of instructions, and no terminal line', async () => {
  const files = { 'AGENTS.md': 'Root rules', 'lib/AGENTS.md': 'Lib rules', 'lib/a': 'a' };
  const { model, page, steer, idle, everything } = await talking(files);
  await page.send('Go', [read('lib/a'), ASK, say('Done')]);
  await page.until(() => page.state.asking);
  await page.commands.runInTerminal('1', 'echo my-own-business');
  await steer('Use tabs');
  await idle();
  const options = { scope: 'full', includePrivate: false, includeFlagged: [] };
  const { file } = await page.commands.shareSession(options, { current: [], former: [] });
  const { session } = await openSession(file);
  const shared = JSON.stringify(session.steps);
  expect(shared).toMatch(/"AGENTS.md".*"lib\/AGENTS.md".*Tabs\?.*Use tabs/);
  expect(shared).not.toMatch(/my-own-business|rules|Folders/);

  await page.commands.createProject({ kind: 'session', file, withClone: false });
  await page.turn('Carry on', [read('lib/a'), say('Done')]);
  expect(everything()).toMatch(
    /Root rules.*Folders.*Use tabs.*Lib rules|Use tabs.*Lib rules.*Root/,
  );
  expect(model.faults).toEqual([]);
});
