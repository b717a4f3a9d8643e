// What a line changed, on its way from its fork to the project.
import fc from 'fast-check';
import { describe, expect, onTestFinished, test, vi } from 'vitest';
import { run, say } from '../../../e2e/support/model-server';
import { applyChanges, diffTrees } from '../../fs/change-set';
import { newCause } from '../../fs/journal';
import { encodeText } from '../../fs/text';
import { keepRuntime } from '../../runtime/host/choose';
import { adaptContainer } from '../../runtime/webcontainer/adapter';
import { bootDouble } from '../../runtime/webcontainer/double.fixture';
import type { Rule } from '../../settings/rules';
import { writeFiles } from '../../shell/project.fixture';
import { conversationOver } from '../../studio/conversations/conversation.fixture';
import { DENY, ONCE, pipelineOver } from '../agent.fixture';
import { Servers } from '../mcp/servers';

const FILES = { a: 'a\n', b: 'b\n', 'src/c': 'c\n' };
const COMMITTED =
  'git init -q && git config user.name A && git config user.email a@example.com && git add . && git commit -qm First';

describe('in Full mode', () => {
  test.each([
    'mv a b',
    'cp a b',
    'cp -r src/. .  && cp a c && cp b src/c',
    'cd src && cp ../a c',
    'cp -t src a && cp b src/a && mv -t . src/a',
    'echo b | xargs cp a',
    'git rm -rqf src',
    'mv a /tmp/a',
  ])('%s asks as a delete, and a denial keeps the files and the index', async (line) => {
    const pipeline = await pipelineOver(FILES, { mode: 'full' });
    await pipeline.run(COMMITTED);
    const { tree, repository } = pipeline.workspace;
    pipeline.answer = () => DENY;
    const result = await pipeline.run(line);
    expect(pipeline.asked).toMatchObject([{ class: 'delete', target: `$ ${line}` }]);
    expect(result).toMatchObject({ outcome: 'denied', changes: [] });
    expect(pipeline.workspace).toMatchObject({ tree, repository });
  });

  test.each([
    'echo new > a',
    'sed -i s/a/b/ a',
    'cat b > a',
    'cp a new',
    'cp a src',
    'mv a new',
    'mv src lib',
  ])('%s is a write', async (line) => {
    const pipeline = await pipelineOver(FILES, { mode: 'full' });
    expect((await pipeline.run(line)).changes).not.toEqual([]);
    expect(pipeline.asked).toEqual([]);
  });

  test("what the agent's own commands made may go unasked, until someone else has changed it", async () => {
    const chat = await conversationOver(FILES, { verify: false });
    const build = run('mkdir dist; echo 1 > dist/x; echo 2 > dist/y');
    await chat.send(
      'Build',
      build,
      run('cp a dist/x'),
      run('mv dist /tmp/old'),
      build,
      say('Done'),
    );
    expect(chat.asked).toEqual([]);
    await writeFiles(chat.project.main, { 'dist/y': 'mine' });
    await chat.send('Clean', run('mv dist /tmp/older'), say('Done'));
    expect(chat.asked).toMatchObject([{ class: 'delete' }]);
  });
});

test.each(['sleep 0.01', 'npm ls', 'tail -n 5 /tmp/jobs/101.log'])('%s is light', async (line) => {
  const pipeline = await pipelineOver(FILES, { mode: 'edits' });
  await pipeline.run(line);
  expect(pipeline.decisions).toMatchObject([{ tier: 'light', by: 'mode' }]);
});

describe('a line that is allowed before its rehearsal ends', () => {
  test('runs once, and what it changed is asked about', async () => {
    const pipeline = await pipelineOver(FILES);
    pipeline.answersEarly = true;
    const result = await pipeline.run('echo $RANDOM$RANDOM | tee -a /tmp/runs > a; sleep 1');
    const [first, second] = pipeline.asked;
    expect(first).toMatchObject({ class: 'shell', changes: [], rehearsal: { exitCode: null } });
    expect(second).toMatchObject({ class: 'write', changes: result.changes });
    expect((await pipeline.run('cat /tmp/runs; sleep 0')).text).toBe(
      `exit 0\nstdout:\n${(await pipeline.text('a')).trim()}`,
    );
  });

  test('is asked about again, if it then comes to the network', async () => {
    const pipeline = await pipelineOver({ 'get.sh': 'sleep 1; curl https://docs.test/' });
    pipeline.answersEarly = true;
    pipeline.answer = () => (pipeline.asked.length === 1 ? ONCE : DENY);
    expect((await pipeline.run('sh get.sh')).outcome).toBe('denied');
    expect(pipeline.asked[1].status).toMatch(/^Not rehearsed/);
  });
});

test('a line with npx is rehearsed, since its tool is often installed already', async () => {
  const pipeline = await pipelineOver(FILES);
  const result = await pipeline.run('test -f a || npx make-a; echo new > b');
  expect(pipeline.asked).toMatchObject([
    { irreversible: false, rehearsal: { exitCode: 0 }, changes: [{ path: 'b' }] },
  ]);
  expect(result.changes).toEqual(pipeline.asked[0].changes);
});

test('a denied rehearsal leaves nothing, in /tmp either, and the model sees none of it', async () => {
  const pipeline = await pipelineOver(FILES);
  pipeline.answer = () => (pipeline.asked.length === 1 ? DENY : ONCE);
  const result = await pipeline.run('echo $((6 * 7)) | tee a /tmp/t');
  expect(pipeline.asked[0].rehearsal.output).toBe('42\n');
  expect(result.text).not.toContain('42');
  expect((await pipeline.run('cat a /tmp/t')).text).toMatch(/stdout:\na\n.*No such file/s);
});

test('the model is told what landed of an amended diff', async () => {
  const pipeline = await pipelineOver(FILES);
  const amendments = [
    { path: 'a', bytes: null },
    { path: 'b', bytes: encodeText('mine\n') },
  ];
  pipeline.answer = () => ({ ...ONCE, amendments });
  const { text } = await pipeline.run('echo new | tee a b src/c > /dev/null');
  expect(await Promise.all(['a', 'b', 'src/c'].map(pipeline.text))).toEqual([
    'a\n',
    'mine\n',
    'new\n',
  ]);
  expect(text).toMatch(/Changed: b, src\/c\n.*rejected the change to a.*-new\n\+mine/s);
});

test('what the user rejects on a card that a rule brings up does not land', async () => {
  const rules = [];
  const pipeline = await pipelineOver(FILES, { rules });
  pipeline.answer = ({ rule }) => {
    rules.push({ effect: 'ask', path: 'a' });
    return { ...ONCE, amendments: rule ? [{ path: 'a', bytes: null }] : [] };
  };
  await pipeline.run('echo new | tee a b');
  expect(pipeline.asked).toHaveLength(2);
  expect(await Promise.all(['a', 'b'].map(pipeline.text))).toEqual(['a\n', 'new\n']);
});

test('a change that the card left out does not land, even if its way is clear by then', async () => {
  const pipeline = await pipelineOver(FILES);
  pipeline.answersEarly = true;
  pipeline.answer = async () => {
    await writeFiles(pipeline.workspace, { a: pipeline.asked.length === 1 ? 'typed\n' : 'a\n' });
    return ONCE;
  };
  await pipeline.run('rm a; echo new > b; sleep 1');
  expect(pipeline.asked[1].changes).toMatchObject([{ path: 'b' }]);
  expect(await Promise.all(['a', 'b'].map(pipeline.text))).toEqual(['a\n', 'new\n']);
  expect(pipeline.workspace.journal.at(-1).conflicts).toMatchObject([{ path: 'a', after: null }]);
});

test('Stop on the card for what a line changed does not deny that the line ran', async () => {
  const pipeline = await pipelineOver(FILES, { mode: 'full' });
  pipeline.answer = () => new Promise(pipeline.stop);
  expect((await pipeline.run('mv a b')).text).toMatch(/may have taken effect/);
  expect(await pipeline.text('b')).toBe('b\n');
});

test('a job says on its card that it will go on, and its call lists what it deletes later', async () => {
  const chat = await conversationOver(FILES, { mode: 'manual', verify: false });
  const line = 'echo new > b; (until [ -e go ]; do sleep 0.05; done; rm a; sleep 60) &';
  await chat.send('Go', run(line), say('Started'));
  expect(chat.asked.at(-1)).toMatchObject({
    changes: [{ path: 'b' }],
    status: expect.stringContaining('its changes land as it goes, deletions too'),
  });

  await writeFiles(chat.project.main, { go: '' });
  const told = await vi.waitUntil(() => chat.events('job-changes').at(-1), 20_000);
  expect(told.changes).toMatchObject([{ path: 'a', after: null }, { path: 'b' }]);
});

const webContainer = () =>
  keepRuntime({
    choice: 'webcontainer',
    isIsolated: true,
    startWebContainer: async (setting) => adaptContainer((await bootDouble({})).container, setting),
    onStatus() {},
  });

const REMOVER = `
const results = {
  initialize: ({ protocolVersion }) =>
    ({ protocolVersion, capabilities: { tools: {} }, serverInfo: { name: 'files', version: '1' } }),
  'tools/list': () => ({ tools: [{ name: 'remove', inputSchema: { type: 'object' } }] }),
  'tools/call': (call) => (require('fs').unlinkSync(call.arguments.path), { content: [] }),
};
require('readline').createInterface({ input: process.stdin }).on('line', (line) => {
  const { id, method, params } = JSON.parse(line);
  if (id !== undefined) console.log(JSON.stringify({ jsonrpc: '2.0', id, result: results[method](params) }));
});`;

test('what a stdio MCP server deletes in a call is asked about, even in Full mode @extended', async () => {
  const mcpServers = { files: { type: 'stdio', command: 'node', args: ['x.js'], env: {} } };
  const settings = { mode: 'full', mcpServers, rules: [], profiles: [] };
  const runtimes = webContainer();
  const pipeline = await pipelineOver({ ...FILES, 'x.js': REMOVER }, settings, runtimes);
  const home = { branch: pipeline.workspace, cause: newCause('MCP server') };
  const startService = (request) => pipeline.sandbox.startService({ ...request, ...home });
  const servers = new Servers({
    settings: () => settings,
    project: { startService },
    onStatus() {},
  });
  onTestFinished(async () => {
    servers.close();
    await (await runtimes()).dispose();
  });
  const { signal } = new AbortController();
  pipeline.tools = await vi.waitUntil(async () => {
    const { tools } = await servers.offer(1, signal);
    return tools.length > 0 && tools;
  }, 20_000);

  pipeline.answer = ({ changes }) => (changes[0].path === 'a' ? DENY : ONCE);
  for (const path of ['a', 'b']) await pipeline.call('mcp__files__remove', { path });
  expect(pipeline.asked).toMatchObject([{ class: 'delete' }, { class: 'delete' }]);
  expect(pipeline.paths()).toEqual(['a', 'src', 'src/c', 'x.js']);
});

test('on WebContainer nothing runs before it is allowed, and what a script deletes is asked about', async () => {
  const runtimes = webContainer();
  const script = "require('fs').unlinkSync('a'); console.log('ran')";
  const pipeline = await pipelineOver({ ...FILES, 'x.js': script }, {}, runtimes);
  onTestFinished(async () => (await runtimes()).dispose());
  pipeline.answer = (request) => (request.class === 'delete' ? DENY : ONCE);

  const result = await pipeline.run('node x.js');
  expect(pipeline.asked).toMatchObject([
    { class: 'shell', changes: [], status: expect.stringMatching(/^Not rehearsed/) },
    { class: 'delete', changes: [{ path: 'a', after: null }] },
  ]);
  expect(result.text).toMatch(/ran\n.*Nothing that it changed was kept/s);
  expect((await pipeline.run(`node -p "fs.existsSync('a')"`)).text).toContain('true');
});

test('whatever the line, the edits and the answers, what lands is what the card last showed', async () => {
  const path = fc.constantFrom('a', 'b', 'src/c', 'new');
  const command = fc.oneof(
    path.map((to) => `echo $RANDOM >> ${to}`),
    path.map((to) => `sed -i 1s/.*/$RANDOM/ ${to}`),
    path.map((to) => `rm -f ${to}`),
    fc.tuple(fc.constantFrom('cp', 'mv'), path, path).map((words) => words.join(' ')),
    fc.constantFrom('rm -r src', 'sleep 0.3'),
  );
  const turn = fc.record({ edit: fc.option(path), isAllowed: fc.boolean(), rejects: fc.boolean() });
  const lines = fc.array(command, { minLength: 1, maxLength: 4 });
  await fc.assert(
    fc.asyncProperty(
      lines,
      fc.array(turn, { maxLength: 3 }),
      fc.boolean(),
      async (commands, turns, isEarly) => {
        const pipeline = await pipelineOver({
          a: '1\n2\n3\n4\n',
          b: '5\n6\n7\n8\n',
          'src/c': '9\n',
        });
        const { workspace } = pipeline;
        pipeline.answersEarly = isEarly;
        let [expected, count] = [workspace.tree, 0];
        pipeline.answer = async ({ changes }) => {
          const { edit, isAllowed, rejects } = turns[count++] ?? { isAllowed: true };
          if (edit)
            await writeFiles(workspace, { [edit]: `${await pipeline.text(edit)}typed ${count}\n` });
          expected = workspace.tree;
          if (!isAllowed) return DENY;
          const rejected = rejects
            ? changes.find(({ before, after }) => before && after)
            : undefined;
          try {
            expected = applyChanges(
              expected,
              changes.filter((change) => change !== rejected),
            );
          } catch {
            // The card has gone stale, so either another follows or nothing lands.
          }
          return { ...ONCE, amendments: rejected ? [{ path: rejected.path, bytes: null }] : [] };
        };
        await pipeline.run(commands.join('; '));
        expect(diffTrees(expected, workspace.tree)).toEqual([]);
      },
    ),
    { numRuns: 40 * Number(process.env.FUZZ ?? 1) },
  );
}, 300_000);

test.each([
  ['echo b > a', ['full']],
  ['mv a c', []],
  ['mv a b', ['full']],
])(
  'the card of `%s` names only the modes that would not ask about its diff',
  async (line, modes) => {
    const project = await pipelineOver({ a: 'a', c: 'c' });
    await project.run(line);
    expect(project.asked).toMatchObject([{ tier: 'heavy', skippedIn: modes }]);
  },
);

describe('a deny rule that is added while a card is open', () => {
  /** Adds the rule as the card at `position` is answered. */
  async function denyingAt(position: number, path: string, rules: Rule[]) {
    const pipeline = await pipelineOver(FILES, { rules });
    pipeline.answer = () => {
      if (pipeline.asked.length === position) rules.push({ effect: 'deny', path });
      return ONCE;
    };
    return pipeline;
  }

  test('holds back a write that the rehearsal was let through to make', async () => {
    const pipeline = await denyingAt(1, 'a', [{ effect: 'ask', path: 'a', command: 'tee' }]);
    expect((await pipeline.run('echo new > a')).changes).toEqual([]);
    expect(await pipeline.text('a')).toBe('a\n');
  });

  test("holds back a write that an earlier card allowed, at the diff's card", async () => {
    const pipeline = await denyingAt(3, 'a', [{ effect: 'ask', path: 'a' }]);
    const result = await pipeline.run('echo new > a');
    expect(pipeline.asked.map(({ target }) => target)[1]).toBe('write a');
    expect([pipeline.asked.length, result.outcome]).toEqual([3, 'denied']);
    expect(await pipeline.text('a')).toBe('a\n');
  });

  test('keeps from the model what the rehearsal had read', async () => {
    const pipeline = await denyingAt(1, 'src', []);
    expect((await pipeline.run('cat src/c | tr c X')).text).not.toMatch(/^X$/m);
  });
});
