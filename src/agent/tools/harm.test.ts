import 'fake-indexeddb/auto';
import { describe, expect, onTestFinished, test } from 'vitest';
import { startPagedServer } from '../../../e2e/support/mcp-servers';
import { call, say } from '../../../e2e/support/model-server';
import { CONTINUE, sessionEventSchema } from '../../session/events';
import { writeFiles } from '../../shell/project.fixture';
import { conversationOver } from '../../studio/conversations/conversation.fixture';
import { ONCE, pipelineOver } from '../agent.fixture';
import { lastSeen } from './seen';

const DONE = say('Done.');

describe('write_file on a file that the user has changed', () => {
  const READ = call('read_file', { path: 'a.txt' });
  const WRITE = call('write_file', { path: './a.txt', content: 'model\n' });
  const EDITED = 'one\ntwo\nthree\nmine\n';

  async function editedAfter(text: string, replies, chosen = {}) {
    const chat = await conversationOver({ 'a.txt': 'one\ntwo\nthree\n' }, chosen);
    await chat.send(text, ...replies, DONE);
    await writeFiles(chat.project.main, { 'a.txt': EDITED });
    return chat;
  }

  test.each([
    ['read', 'Go', [READ]],
    ['read in part', 'Go', [call('read_file', { path: 'a.txt', end_line: 1 })]],
    ['read among others', 'Go', [call('read_files', { paths: ['a.txt'] })]],
    ['printed', 'Go', [call('run_command', { command: 'cat "a.txt"' })]],
    ['written', 'Go', [call('write_file', { path: 'a.txt', content: 'one\n' })]],
    ['attached', 'See @a.txt', []],
  ])('since it was %s is refused with the change, and then allowed', async (_, text, replies) => {
    const chat = await editedAfter(text, replies);
    await chat.send('Write', WRITE, DONE);
    expect(chat.told()).toContain('\n+mine');
    expect(await chat.text('a.txt')).toBe(EDITED);
    await chat.send('Again', WRITE, DONE);
    expect(await chat.text('a.txt')).toBe('model\n');
  });

  test.each([
    [
      'an edit elsewhere',
      [call('edit_file', { path: 'a.txt', edits: [{ old: 'one', new: '1' }] })],
    ],
    ['a read of other lines', [call('read_file', { path: 'a.txt', end_line: 1 })]],
    ['a count of its lines', [call('run_command', { command: 'wc -l a.txt' })]],
  ])('is still refused after %s', async (_, replies) => {
    const chat = await editedAfter('Go', [READ]);
    await chat.send('Write', ...replies, WRITE, DONE);
    expect(await chat.text('a.txt')).toContain('mine');
  });

  test('is refused beside a read, whose result the model has not had yet', async () => {
    const chat = await editedAfter('Go', [READ]);
    await chat.send('Write', { calls: [READ, WRITE, WRITE].flatMap(({ calls }) => calls) }, DONE);
    expect(chat.events('tool-result').map(({ outcome }) => outcome)).toEqual([
      ...['done', 'done', 'failed', 'failed'],
    ]);
  });

  test('goes ahead once it is read again, and after the model’s own changes', async () => {
    const chat = await editedAfter('Go', [READ]);
    const sed = call('run_command', { command: 'sed -i s/one/1/ a.txt' });
    await chat.send('Write', READ, sed, WRITE, DONE);
    expect(await chat.text('a.txt')).toBe('model\n');
  });

  test('a discarded dry run is no change of the user’s', async () => {
    const chat = await conversationOver({ 'a.txt': 'one\n' });
    chat.options.dryRun = true;
    await chat.send('Try', READ, call('write_file', { path: 'a.txt', content: 'x\n' }), DONE);
    chat.options = { plan: false, dryRun: false };
    await chat.send('Write', WRITE, DONE);
    expect(await chat.text('a.txt')).toBe('model\n');
  });

  test('nor is what a dry run did before it was continued', async () => {
    const chat = await conversationOver({ 'a.txt': 'one\n' }, { stepLimit: 2 });
    chat.options.dryRun = true;
    await chat.send('Try', READ, call('write_file', { path: 'a.txt', content: 'x\n' }));
    await chat.send(CONTINUE, WRITE, DONE);
    expect(chat.told()).toContain('Changed a.txt');
  });

  test('the refusal does not quote a file that may not be read', async () => {
    const rules = [{ effect: 'deny', tool: 'read_file', path: 'a.txt' }];
    const first = call('write_file', { path: 'a.txt', content: 'one\n' });
    const chat = await editedAfter('Go', [first], { rules });
    await chat.send('Write', WRITE, DONE);
    expect(chat.told()).toMatch(/^Nothing was written[^+]*$/);
  });

  test('what was seen is in the stored log, and its content outlasts tidying', async () => {
    const chat = await editedAfter('Go', [READ]);
    const stored = JSON.parse(JSON.stringify(chat.log.events));
    const events = stored.map((event) => sessionEventSchema.parse(event));
    await chat.project.tidy();
    const hash = await lastSeen(events, 'next', 'a.txt', chat.project.main);
    expect(Buffer.from(await chat.project.main.read(hash)).toString()).toBe('one\ntwo\nthree\n');
  });
});

describe('an argument that the tool does not have', () => {
  test('fails before anything runs, and names the real ones', async () => {
    const project = await pipelineOver({ 'a.txt': 'a a' });
    expect(
      await project.call('write_file', { path: 'a.txt', content: 'b', append: true }),
    ).toMatchObject({
      outcome: 'failed',
      text: expect.stringContaining('named append. It takes: why, path, content, line_ending.'),
    });
    const edits = [{ old: 'a a', new: 'b', regex: true }];
    expect((await project.call('edit_file', { path: 'a.txt', edits })).text).toContain(
      'edit_file.edits[] has no argument named regex. It takes: old, new, replace_all.',
    );
    expect([project.asked, await project.text('a.txt')]).toEqual([[], 'a a']);
  });

  test('why and nulls are no such arguments', async () => {
    const project = await pipelineOver({});
    await project.call('write_file', {
      why: 'To',
      path: 'a',
      content: 'b',
      line_ending: null,
      x: null,
    });
    expect(await project.text('a')).toBe('b');
  });
});

describe.each(['an MCP tool', 'a tool of one’s own'])('%s', (kind) => {
  const parameters = { type: 'object', properties: { v: { type: 'string' } } };
  const SESSION = { allowed: true, scope: 'session' } as const;

  /** The tool, and the things that a user can do to it in Settings. */
  async function chatWithTool(mode: string) {
    if (kind === 'an MCP tool') {
      const remote = await startPagedServer();
      onTestFinished(remote.close);
      remote.tools = [{ name: 'go', inputSchema: parameters }];
      const server = { type: 'http', url: remote.url, headers: {} };
      const chat = await conversationOver({}, { mode, mcpServers: { s: server } });
      do await chat.send('Hello', DONE);
      while (!chat.mcpServers[0].tools.length);
      const set = (more) => () =>
        (chat.settings.mcpServers = more ? { s: { ...server, ...more } } : {});
      const edit = set({ url: `${remote.url}?other` });
      return {
        chat,
        name: 'mcp__s__go',
        off: set({ levels: { go: 'off' } }),
        remove: set(null),
        edit,
        reset: set({}),
      };
    }
    const body = { kind: 'shell', template: 'echo one' };
    const tool = { name: 'go', description: 'Go.', parameters, level: 'shell', body };
    const chat = await conversationOver({}, { mode, customTools: [tool] });
    const set = (more) => () => (chat.settings.customTools = more ? [{ ...tool, ...more }] : []);
    const edit = set({ body: { ...body, template: 'echo two' } });
    return {
      chat,
      name: 'go',
      off: set({ disabled: true }),
      remove: set(null),
      edit,
      reset: set({}),
    };
  }

  test('fails on an argument that it does not have', async () => {
    const { chat, name } = await chatWithTool('full');
    await chat.send(
      'Go',
      call(name, { v: 'a', force: true }),
      call(name, { why: 'To', v: null }),
      DONE,
    );
    expect(chat.events('tool-result')).toMatchObject([
      { outcome: 'failed', text: expect.stringContaining('named force. It takes: why, v.') },
      { outcome: 'done' },
    ]);
  });

  test.each(['off', 'remove', 'edit'])(
    'is refused from the moment of %s, on its open card too',
    async (how) => {
      const { chat, name, ...settings } = await chatWithTool('manual');
      chat.answer = () => (settings[how](), ONCE);
      await chat.send('Go', call(name, { v: 'a' }), call(name, { v: 'b' }), DONE);
      expect(chat.events('tool-result')).toMatchObject([
        { outcome: 'denied' },
        { outcome: 'denied' },
      ]);
      expect(chat.asked).toHaveLength(1);
    },
  );

  test('is not offered while it is off', async () => {
    const { chat, name, off } = await chatWithTool('full');
    off();
    await chat.send('Go', DONE);
    expect(chat.server.requests.at(-1).tools.map((tool) => tool.function.name)).not.toContain(name);
  });

  test('loses its grant for good when it is edited', async () => {
    const { chat, name, edit, reset } = await chatWithTool('manual');
    chat.answer = () => SESSION;
    await chat.send('Go', call(name, {}), DONE);
    reset();
    chat.conversation.grants.review();
    await chat.send('Go', call(name, {}), DONE);
    expect(chat.asked).toHaveLength(1);
    edit();
    chat.conversation.grants.review();
    reset();
    await chat.send('Go', call(name, {}), DONE);
    expect(chat.asked).toHaveLength(2);
  });
});
