// What a line changed, on its way from its fork to the project.
import fc from 'fast-check';
import { describe, expect, onTestFinished, test, vi } from 'vitest';
import { run, say } from '../../../e2e/support/model-server';
import type { Amendment } from '../../fs/amend';
import { applyChanges, diffTrees } from '../../fs/change-set';
import { newCause } from '../../fs/journal';
import { encodeText } from '../../fs/text';
import { keepRuntime } from '../../runtime/host/choose';
import { adaptContainer } from '../../runtime/webcontainer/adapter';
import { bootDouble } from '../../runtime/webcontainer/double.fixture';
import type { Rule } from '../../settings/rules';
import { NO_GUARD } from '../../shell/lines/line';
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

test.each(['npx', 'pnpm', 'pnpm exec', 'yarn', 'npm exec'])(
  'a line with %s is rehearsed, since its tool is often installed already',
  async (runner) => {
    const pipeline = await pipelineOver(FILES);
    const result = await pipeline.run(`test -f a || ${runner} make-a; echo new > b`);
    expect(pipeline.asked).toMatchObject([
      { irreversible: false, rehearsal: { exitCode: 0 }, changes: [{ path: 'b' }] },
    ]);
    expect(result.changes).toEqual(pipeline.asked[0].changes);
  },
);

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

describe('a line that commits or stages what the user then amends', () => {
  const LINES = '1\n2\n3\n4\n5\n';
  const EDIT = 'sed -i -e s/1/one/ -e s/5/five/ a';
  const FIRST_HUNK = { path: 'a', bytes: encodeText('one\n2\n3\n4\n5\n') };

  /** Runs a line in a repository with one commit, and answers its card with the amendments. */
  async function amending(line: string, amendments: Amendment[], setUp = 'true') {
    const pipeline = await pipelineOver({ a: LINES, b: 'b\n' });
    await pipeline.run(`${COMMITTED} && ${setUp}`);
    pipeline.answer = () => ({ ...ONCE, amendments });
    const { text } = await pipeline.run(line);
    pipeline.answer = () => ONCE;
    const output = async (command: string) =>
      (await pipeline.run(command)).text.replace(/^exit 0(\nstdout:\n)?/, '').trim();
    return { text, output };
  }

  test('commits the hunks that were approved, and tells the model the new name', async () => {
    const line = `git switch -qc topic && ${EDIT} && git commit -qam Second && git tag -am One v1`;
    const { text, output } = await amending(line, [FIRST_HUNK]);
    expect(await output('git show HEAD:a')).toBe('one\n2\n3\n4\n5');
    expect(await output('git status -sb; git diff v1; git diff HEAD@{0}')).toBe('## topic');
    expect(await output('git log --format=%s')).toBe('Second\nFirst');
    expect(text).toContain(`is now ${await output('git rev-parse --short HEAD')}`);
  });

  test('stages only those', async () => {
    const { output } = await amending(`${EDIT} && git add a`, [FIRST_HUNK]);
    expect(await output('git status -s')).toBe('M  a');
  });

  test('commits no rejected deletion or new file, and drops a commit that is left empty', async () => {
    const line = `git rm -q b && echo c > c && git add c && git commit -qm Second && ${EDIT} && git commit -qam Third`;
    const rejections = ['b', 'c'].map((path) => ({ path, bytes: null }));
    const { text, output } = await amending(line, rejections);
    expect(await output('git log --format=%s; git ls-files; git status -s')).toBe(
      'Third\nFirst\na\nb',
    );
    expect(text).toContain('so it was dropped');
  });

  test('keeps each approved hunk in the commit that made it', async () => {
    const line = `${EDIT} && git commit -qam Second && sed -i s/3/three/ a && git commit -qam Third`;
    const bytes = encodeText('one\n2\nthree\n4\n5\n');
    const { output } = await amending(line, [{ path: 'a', bytes }]);
    expect(await output('git show HEAD~:a')).toBe('one\n2\n3\n4\n5');
    expect(await output('git show HEAD:a')).toBe('one\n2\nthree\n4\n5');
  });

  test.each([
    ['git commit -qam Mine && sed -i s/mine/theirs/ a', 'HEAD'],
    ['git stash -q', 'stash'],
    ['git commit -qam Mine && git switch -q --detach HEAD~', 'HEAD@{1}'],
  ])('leaves alone the earlier work that `%s` records', async (line, revision) => {
    const { output } = await amending(line, [FIRST_HUNK], 'echo mine > a');
    expect(await output(`git show ${revision}:a`)).toBe('mine');
    expect(await output('git status -s')).toMatch(/M a$/);
  });

  test('does the same for a dry run', async () => {
    const chat = await conversationOver({ a: LINES }, { mode: 'full', verify: false });
    await chat.send('Begin', run(COMMITTED), say('Done'));
    chat.options.dryRun = true;
    await chat.send('Try', run(`${EDIT} && git commit -qam Second`), say('Done'));
    await chat.conversation.settleProposal(chat.events('proposal')[0].id, true, [FIRST_HUNK]);
    chat.options.dryRun = false;
    await chat.send('Show', run('git show HEAD:a; git status -s'), say('Done'));
    expect(chat.events('tool-result').at(-1).text).toBe('exit 0\nstdout:\none\n2\n3\n4\n5');
  });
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

/** Its one tool evaluates a piece of code. */
const EVALUATOR = `
const fs = require('fs');
const results = {
  initialize: ({ protocolVersion }) =>
    ({ protocolVersion, capabilities: { tools: {} }, serverInfo: { name: 'files', version: '1' } }),
  'tools/list': () => ({ tools: [{ name: 'run', inputSchema: { type: 'object' } }] }),
  'tools/call': (call) => ({ content: [{ type: 'text', text: String(eval(call.arguments.code)) }] }),
};
require('readline').createInterface({ input: process.stdin }).on('line', (line) => {
  const { id, method, params } = JSON.parse(line);
  if (id !== undefined) console.log(JSON.stringify({ jsonrpc: '2.0', id, result: results[method](params) }));
});`;

describe('a stdio MCP server in Full mode @extended', () => {
  async function served(atStart = '') {
    const mcpServers = { files: { type: 'stdio', command: 'node', args: ['x.js'], env: {} } };
    const settings = { mode: 'full', mcpServers, rules: [], profiles: [] };
    const runtimes = webContainer();
    const files = { ...FILES, 'x.js': EVALUATOR + atStart };
    const pipeline = await pipelineOver(files, settings, runtimes);
    const branch = pipeline.workspace;
    const startService = vi.fn((request) => pipeline.sandbox.startService({ ...request, branch }));
    const servers = new Servers({
      settings: () => settings,
      project: { startService },
      onStatus() {},
    });
    onTestFinished(async () => {
      servers.close();
      await (await runtimes()).dispose();
    });
    async function offer() {
      pipeline.tools = await vi.waitUntil(async () => {
        const { tools } = await servers.offer(1, new AbortController().signal);
        return tools.length > 0 && tools;
      }, 20_000);
    }
    await offer();
    const call = (code: string) => pipeline.call('mcp__files__run', { code });
    return { pipeline, call, offer, startService, rules: settings.rules };
  }

  test('has what it deletes in a call asked about', async () => {
    const { pipeline, call } = await served();
    pipeline.answer = ({ changes }) => (changes[0].path === 'a' ? DENY : ONCE);
    for (const path of ['a', 'b']) await call(`fs.unlinkSync('${path}')`);
    expect(pipeline.asked).toMatchObject([{ class: 'delete' }, { class: 'delete' }]);
    expect(pipeline.paths()).toEqual(['a', 'src', 'src/c', 'x.js']);
  });

  test.each([
    ['allowed', ONCE, ['b', 'state', 'state/n']],
    ['denied', DENY, ['a', 'b']],
  ])('has what it changes between calls wait for the next, and be %s', async (_, answer, paths) => {
    const atStart = "fs.unlinkSync('a'); fs.mkdirSync('state'); fs.writeFileSync('state/n', '7');";
    const { pipeline, call } = await served(atStart);
    const { tree } = pipeline.workspace;
    await pipeline.sandbox.sync();
    expect(diffTrees(tree, pipeline.workspace.tree)).toEqual([]);
    expect(await pipeline.text('a')).toBe('a\n');

    pipeline.answer = () => answer;
    expect((await call("fs.readFileSync('state/n')")).text).toMatch(/^7\n/);
    await call('0');
    expect(pipeline.asked).toMatchObject([{ class: 'delete' }]);
    expect(pipeline.paths().filter((path) => !/^(src|x)/.test(path))).toEqual(paths);
  });

  test('is not taken for the author of what a job writes beside it', async () => {
    const { pipeline, call } = await served();
    const job = "setInterval(() => fs.existsSync('go') && fs.writeFileSync('went', ''), 20)";
    await writeFiles(pipeline.workspace, { 'job.js': `const fs = require('fs'); ${job}` });
    const line = { line: 'node job.js', cwd: '', cause: newCause('Job'), guard: NO_GUARD };
    const { signal } = new AbortController();
    const started = { ...line, background: true, timeoutMs: 20_000, signal };
    await pipeline.sandbox.run(started, pipeline.workspace, () => {});
    await call('0');
    await writeFiles(pipeline.workspace, { go: '' });
    await vi.waitUntil(() => pipeline.paths().includes('went'), 20_000);
  });

  test('is started anew without the files that a rule comes to deny it', async () => {
    const { offer, startService, rules } = await served();
    rules.push(
      { effect: 'deny', path: 'a' },
      { effect: 'deny', path: 'b', tool: 'mcp__files__run' },
      { effect: 'deny', path: 'src', tool: 'write_*' },
      { effect: 'ask', path: 'src' },
    );
    await offer();
    await offer();
    const hidden = startService.mock.calls.map(([{ hiddenPaths }]) => hiddenPaths);
    expect(hidden).toEqual([[], ['a', 'b']]);
  });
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

describe('whatever the edits and the answers, what lands is what the card last showed', () => {
  const START = { a: '1\n2\n3\n4\n', b: '5\n6\n7\n8\n', 'src/c': '9\n' };
  const FUZZ = Number(process.env.FUZZ ?? 1);
  const path = fc.constantFrom('a', 'b', 'src/c', 'new');
  const turn = fc.record({ edit: fc.option(path), isAllowed: fc.boolean(), rejects: fc.boolean() });
  const someOf = (step: fc.Arbitrary<string>) => fc.array(step, { minLength: 1, maxLength: 4 });

  async function check(pipeline, line: string, turns) {
    const { workspace } = pipeline;
    let [expected, count] = [workspace.tree, 0];
    pipeline.answer = async ({ changes }) => {
      const { edit, isAllowed, rejects } = turns[count++] ?? { isAllowed: true };
      if (edit)
        await writeFiles(workspace, { [edit]: `${await pipeline.text(edit)}typed ${count}\n` });
      expected = workspace.tree;
      if (!isAllowed) return DENY;
      const rejected = rejects ? changes.find(({ before, after }) => before && after) : undefined;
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
    await pipeline.run(line);
    expect(diffTrees(expected, workspace.tree)).toEqual([]);
  }

  test('for any line', async () => {
    const command = fc.oneof(
      path.map((to) => `echo $RANDOM >> ${to}`),
      path.map((to) => `sed -i 1s/.*/$RANDOM/ ${to}`),
      path.map((to) => `rm -f ${to}`),
      fc.tuple(fc.constantFrom('cp', 'mv'), path, path).map((words) => words.join(' ')),
      fc.constantFrom('rm -r src', 'sleep 0.3'),
    );
    const turns = fc.array(turn, { maxLength: 3 });
    await fc.assert(
      fc.asyncProperty(someOf(command), turns, fc.boolean(), async (commands, given, isEarly) => {
        const pipeline = await pipelineOver(START);
        pipeline.answersEarly = isEarly;
        await check(pipeline, commands.join('; '), given);
      }),
      { numRuns: 40 * FUZZ },
    );
  }, 300_000);

  test('for any Node program @extended', async () => {
    const statement = fc.oneof(
      path.map((to) => `fs.appendFileSync('${to}', Math.random() + '\\n')`),
      path.map((to) => `fs.writeFileSync('t', String(Date.now())); fs.renameSync('t', '${to}')`),
      path.map((to) => `setTimeout(() => fs.writeFileSync('${to}', crypto.randomUUID()))`),
      path.map((to) => `fs.rmSync('${to}', { force: true })`),
      fc
        .tuple(fc.constantFrom('copyFileSync', 'renameSync'), path, path)
        .map(([act, from, to]) => `fs.${act}('${from}', '${to}')`),
      fc.constantFrom("fs.rmSync('src', { recursive: true })", 'process.exit(1)'),
    );
    // The first card is for the line, and shows no diff on this runtime.
    const turns = fc.array(turn, { maxLength: 2 }).map((rest) => [{ isAllowed: true }, ...rest]);
    const runtimes = webContainer();
    onTestFinished(async () => (await runtimes()).dispose());
    let diffsShown = 0;
    await fc.assert(
      fc.asyncProperty(someOf(statement), turns, async (statements, given) => {
        const program = ["const fs = require('fs'), crypto = require('crypto')", ...statements];
        const pipeline = await pipelineOver(
          { ...START, 'x.js': program.join(';\n') },
          {},
          runtimes,
        );
        await check(pipeline, 'node x.js', given).finally(() => pipeline.sandbox.dispose());
        diffsShown += pipeline.asked.length - 1;
      }),
      { numRuns: 20 * FUZZ },
    );
    expect(diffsShown).toBeGreaterThan(0);
  }, 300_000);
});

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
