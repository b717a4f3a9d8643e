import { expect, test, vi } from 'vitest';
import { call, run, say } from '../../../e2e/support/model-server';
import { Branch } from '../../fs/branch';

import { unsupported } from '../../runtime/builtin/npm/errors';
import { writeFiles } from '../../shell/project.fixture';
import { auditOf } from '../../session/views/audit';
import { transcriptOf } from '../../session/views/transcript';
import { DENY, ONCE } from '../agent.fixture';
import { conversationOver } from '../../studio/conversations/conversation.fixture';
import { declaredCheck, dependenciesOf, missingAmong } from './declared';
import { verdictOn } from './verdict';

const CHECK = 'cat a; grep -q good a';
const write = (content: string) => call('write_file', { path: 'a', content });
const checked = (a = 'good', settings = {}) =>
  conversationOver({ a }, { verifyCommand: CHECK, ...settings });
const verdicts = (chat) =>
  chat.events('verification').map(({ status, notes }) => [status, ...notes].join(': '));

test('a failure goes back once, with its output, whatever the model claims', async () => {
  const chat = await checked();
  const ending = await chat.send('Go', write('broken'), say('Verified!'), say('It passes.'));
  expect(chat.told()).toMatch(/failed[^]*exit 1\nstdout:\nbroken/);
  expect(ending.reason).toBe('done');
  expect(verdicts(chat)).toEqual(['failing', 'failing']);
});

test.each([
  ['vitest', 'CI=true npm test'],
  ['tsc && vitest --coverage', 'CI=true npm test'],
  ['react-scripts test', 'CI=true npm test'],
  ['vitest run', 'npm test'],
  ['jest', 'npm test'],
])('the script %s is checked with %s, which does not wait for changes', async (test, command) => {
  const files = { a: 'old', 'package.json': JSON.stringify({ scripts: { test } }) };
  const chat = await conversationOver(files, { mode: 'manual' });
  chat.answer = ({ asker }) => (asker ? DENY : ONCE);
  await chat.send('Go', write('new'), say('Done'));
  expect(chat.events('verification')).toMatchObject([{ command }]);
});

test('a repair is checked again, through the gate and in the audit', async () => {
  const chat = await checked('good', { mode: 'manual' });
  await chat.send('Go', write('broken'), say('Done'), write('good again'), say('Repaired'));
  expect(verdicts(chat)).toEqual(['failing', 'verified']);
  expect(chat.asked.map(({ asker }) => asker)).toEqual([
    undefined,
    'Verification',
    undefined,
    'Verification',
  ]);
  expect(auditOf(chat.log.events).map(({ exitCode }) => exitCode)).toEqual([
    undefined,
    1,
    undefined,
    0,
  ]);
});

test("a Makefile's test target is the check, and its recipe is not rated again", async () => {
  const Makefile = 'test:\n\trm -rf out\n\tgrep -q good a\n';
  const chat = await conversationOver({ a: 'good', Makefile }, { mode: 'manual' });
  await chat.send('Go', write('broken'), say('Done'), write('good again'), say('Repaired'));
  expect(chat.events('verification').map(({ status }) => status)).toEqual(['failing', 'verified']);
});

test('a check that has just passed is not repeated, unless the tree has moved', async () => {
  const chat = await checked();
  await chat.send('Go', write('good 1'), run(CHECK), say('Done'));
  expect(chat.events('check')).toHaveLength(0);
  await chat.send('Go', run(CHECK), write('good 2'), say('Done'));
  expect(chat.events('check')).toHaveLength(1);
  await chat.send('Go', write('good 3'), run(`${CHECK} | cat`), say('Done'));
  expect(chat.events('check')).toHaveLength(2);
  expect(verdicts(chat)).toEqual(Array(3).fill('verified'));
});

test('the badge says when the check was failing before', async () => {
  const chat = await checked('bad', { mode: 'manual' });
  await chat.send('Go', run(CHECK), write('worse'), say('Done'));
  await chat.send('Go', write('worst'), say('Done'));
  expect(verdicts(chat)).toEqual(
    Array(2).fill(expect.stringMatching(/^failing: .*already failing/)),
  );
  expect(chat.events('verification').map(({ repair }) => repair)).toEqual([false, false]);
});

test('of a check that was failing before, only the new failures go back to the model', async () => {
  const chat = await checked('not ok 1 - old\n');
  await chat.send(
    'Go',
    write('not ok 1 - new\nnot ok 2 - old\n'),
    say('Done'),
    write('not ok 2 - old\n'),
    say('Mended'),
  );
  expect(chat.server.requests.at(-2).messages.at(-1).content).toContain('are new: new.');
  expect(chat.events('verification').map(({ repair }) => repair)).toEqual([true, false]);
  expect(verdicts(chat).at(-1)).toContain('no new failure');
});

test('a check that has just failed is not repeated, unless a command may have mended it', async () => {
  const ownRuns = (chat) =>
    chat.events('check').filter(({ call }) => /Verify this/.test(call.arguments));
  const chat = await checked();
  await chat.send('Go', write('bad'), run(CHECK), run('cat a'), say('Done'), say('No idea'));
  expect([verdicts(chat), ownRuns(chat).length]).toEqual([['failing', 'failing'], 0]);

  const outside = 'test -f /tmp/installed';
  const mended = await checked('good', { verifyCommand: outside });
  await mended.send('Go', write('b'), run(outside), run('touch /tmp/installed'), say('Done'));
  expect([verdicts(mended), ownRuns(mended).length]).toEqual([['verified'], 1]);
});

test('the user can run the check again: no model is asked, and the next turn hears of a failure', async () => {
  const chat = await checked();
  await chat.send('Go', write('good 1'), say('Done'));
  await writeFiles(chat.project.main, { a: 'bad' });
  await chat.conversation.verifyAgain();
  await vi.waitUntil(() => !chat.conversation.turn);
  const shown = transcriptOf(chat.log.events, false).filter(({ kind }) => kind === 'verification');
  expect(
    shown.map(({ event, run, isLatest }) => [
      event.status,
      run.tree === chat.project.record.tree,
      isLatest,
    ]),
  ).toEqual([
    ['verified', false, undefined],
    ['failing', true, true],
  ]);
  expect(chat.server.requests).toHaveLength(2);
  await chat.send('Why?', say('Your edit'));
  expect(JSON.stringify(chat.server.requests.at(-1))).toContain('The user ran it after the turn');
});

test('with no earlier run to go by, the earlier files are checked on a copy, once', async () => {
  const chat = await checked('bad', { verifyCommand: 'cat a >> runs; grep -q good a' });
  await chat.send('Go', write('worse'), say('Done'));
  expect(verdicts(chat)).toEqual([expect.stringMatching(/already failing/)]);
  expect(chat.events('check')).toHaveLength(2);
  expect([await chat.text('a'), await chat.text('runs')]).toEqual(['worse', 'worse']);
});

test('a pause during the repair earns no second round', async () => {
  const chat = await checked('good', { stepLimit: 2 });
  expect((await chat.send('Go', write('bad'), say('Done'))).reason).toBe('paused');
  expect((await chat.send('Continue', say('Done'))).reason).toBe('done');
  expect(chat.events('verification').map(({ repair }) => repair)).toEqual([true, false]);
});

test('no change, an undone change, a plan and the setting each skip it', async () => {
  const chat = await checked();
  await chat.send('Ask', run('cat a'), say('Answer'));
  await chat.send('Undo', write('other'), write('good'), say('Done'));
  chat.options = { plan: true, dryRun: false };
  await chat.send('Try', write('bad'), say('Done'));
  const off = await checked('good', { verify: false });
  await off.send('Go', write('bad'), say('Done'));
  expect([...verdicts(chat), ...verdicts(off)]).toEqual([]);
});

test('changes made before a pause are verified when the work is done', async () => {
  const chat = await checked('good', { stepLimit: 1 });
  await chat.send('Go', write('good too'));
  await chat.send('Continue', say('Done'));
  await chat.send('Thanks', say('Welcome'));
  expect(verdicts(chat)).toEqual(['verified']);
});

test('a denied check, one that never exits, and a foreign one get no repair round', async () => {
  const denied = await checked('good', { mode: 'manual' });
  denied.answer = ({ asker }) => (asker ? DENY : { allowed: true, scope: 'once' });
  const endless = await checked('good', { verifyCommand: 'tail -f a' });
  const rust = await conversationOver({ 'Cargo.toml': '' });
  const none = await conversationOver({});
  for (const chat of [denied, endless, rust, none]) await chat.send('Go', write('b'), say('Done'));
  expect([denied, endless, rust, none].flatMap(verdicts)).toEqual(
    [/denied/, /never exits/, /not runnable here.*cargo/, /declares no check/].map((reason) =>
      expect.stringMatching(new RegExp(`^unverified: .*${reason.source}`)),
    ),
  );
  expect(endless.sandbox.jobs.list()).toEqual([]);
});

const script = (test: unknown) => ({ 'package.json': JSON.stringify({ scripts: { test } }) });

test.each([
  [script('node --test'), 'npm test'],
  [script('echo "Running; wait" && jest'), 'npm test'],
  [script('echo "Error: no test specified" && exit 1'), undefined],
  [script("echo 'no tests yet'"), undefined],
  [script('exit 0'), undefined],
  [script(`${'echo '.repeat(50)}&& jest`), 'npm test'],
  [script(7), undefined],
  [{ 'package.json': '\ufeff{\r\n"scripts": {"test": "tap"}}\r\n' }, 'npm test'],
  [{ 'package.json': '{"scripts": ' }, 'npm test'],
  [{ 'package.json': '{}', 'go.mod': 'module x' }, 'go test ./...'],
  [{ 'pyproject.toml': '[tool.pytest.ini_options]' }, 'python3 -m pytest'],
  [{ 'tests/test_a.py': 'def test_a(): pass' }, 'python3 -m pytest'],
  [{ 'tests/test_a.py': 'import unittest', 'tests/__init__.py': '' }, 'python3 -m unittest'],
  [{ 'tests/test_a.py': 'import unittest' }, 'python3 -m unittest discover -s tests'],
  [{ 'a/test_a.py': 'import unittest', 'b/test_b.py': 'import unittest' }, 'python3 -m pytest'],
  [{ 'test_a.py': 'import unittest', 'test_b.py': 'def test_b(): pass' }, 'python3 -m pytest'],
  [{ 'venv/lib/test_a.py': 'import unittest', 'testing.py': 'print(1)' }, undefined],
  [{ 'pyproject.toml': '[project]' }, undefined],
  [{ Makefile: 'all:\r\n\tcc a.c\r\ncheck test: all\r\n' }, 'make test'],
  [{ Makefile: '.PHONY: test\ntest := 1\nlatest:\n' }, undefined],
  [{ 'test/a.test.js': '' }, undefined],
])('%j declares %s', async (files, command) => {
  const workspace = new Branch();
  await writeFiles(workspace, files);
  expect((await declaredCheck(workspace))?.command).toBe(command);
});

test.each([
  [0, 'sh: x: command not found\n1 failed', 'verified'],
  [1, 'All tests passed', 'failing'],
  [1, "Cannot find module './typo'", 'failing'],
  [1, "Cannot find package 'undeclared' imported from a.js", 'failing'],
  [1, 'Error: user 7: not found', 'failing'],
  [1, "Cannot find module '@scope/wanted/deep'", 'unverified'],
  [1, 'Error: Cannot find native binding. npm has a bug', 'unverified'],
  [1, "AttributeError: module 'os' has no attribute 'mkfifo'", 'unverified'],
  [1, "AttributeError: module 'os' has no attribute 'mkdirs'", 'failing'],
  [1, "ModuleNotFoundError: No module named '_curses'", 'unverified'],
  [127, 'bash: jest: command not found', 'unverified'],
  [2, 'cc: command not found\nmake: *** [Makefile:2: a] Error 127', 'unverified'],
  [1, "Error: tls.connect is not available in Sandlark's built-in runtime.", 'unverified'],
  [1, `npm error ${unsupported('npm audit').message}`, 'unverified'],
])('exit %i with %j is %s', (exitCode, output, status) => {
  const result = { outcome: 'done', command: { ending: 'exited', exitCode, output } };
  const missing = [{ name: '@scope/wanted', folder: '' }];
  expect(verdictOn(result as never, { steps: [], missing }).status).toBe(status);
});

test('a runtime that does not start gives no verdict, and no repair round', async () => {
  const chat = await conversationOver(script('node --test'));
  expect((await chat.send('Go', write('b'), say('Done'))).reason).toBe('done');
  expect(verdicts(chat)).toEqual([
    expect.stringMatching(/^unverified: .*This test has no runtime/),
  ]);
});

test("a workspace's dependency is looked for in its own folder, and in those above", async () => {
  const workspace = new Branch();
  await writeFiles(workspace, {
    'package.json': '{"devDependencies": {"own": "1", "../x": "1"}}',
    'packages/a/package.json': '{"dependencies": {"own": "1", "hoisted": "1", "absent": "1"}}',
    'packages/b/package.json': '{',
  });
  const installed = ['packages/a/node_modules/own', 'node_modules/hoisted'];
  const readOwned = async (path) => (installed.includes(path) ? { kind: 'directory' } : null);
  expect(await missingAmong(await dependenciesOf(workspace), { readOwned } as never)).toEqual([
    { name: 'own', folder: '' },
    { name: 'absent', folder: 'packages/a' },
  ]);
});
