// Git under the gate, in whole turns.
import { expect, onTestFinished, test, vi } from 'vitest';
import { run, say } from '../../../e2e/support/model-server';
import { remoteAndUser } from '../../git/remote/remote.fixture';
import { gitProject } from '../../shell/git/git.fixture';
import { conversationOver } from '../conversations/conversation.fixture';

const START =
  'git init -q && git config user.name A && git config user.email a@example.com && git add . && git commit -qm First';

async function repositoryUnder(settings = {}, more = 'true') {
  const chat = await conversationOver(
    { 'a.txt': 'one\n', '.env': 'KEY=hunter2\n' },
    { verify: false, ...settings },
  );
  const terminal = async (line: string) => {
    let printed = '';
    await chat.sandbox.openTerminal(chat.project.main, (text) => (printed += text)).run(line);
    return printed;
  };
  await terminal(`${START} && ${more}`);
  const told = async (line: string) => {
    await chat.send('Go', run(line), say('Done.'));
    return chat.told();
  };
  return { chat, terminal, told };
}

test('the card shows what git would discard, and a commit that is denied is not made', async () => {
  const { chat, terminal, told } = await repositoryUnder({ mode: 'manual' }, 'echo two >> a.txt');
  const before = chat.project.main.repository;
  chat.answer = () => ({ allowed: false, note: '' });
  await told('git commit -am Second');
  await told('git reset --hard');
  expect(
    chat.asked.map(({ changes, irreversible }) => [changes.map(({ path }) => path), irreversible]),
  ).toEqual([
    [[], true],
    [['a.txt'], false],
  ]);
  expect(chat.project.main.repository).toBe(before);
  expect(await terminal('git status -s')).toBe(' M a.txt\n');
});

test('a dry run keeps its commits to itself, and reaches no remote unasked', async () => {
  const { server } = await remoteAndUser();
  const { chat, told } = await repositoryUnder(
    {},
    `echo two >> a.txt; git remote add origin ${server.url}`,
  );
  const before = chat.project.main.repository;
  chat.options.dryRun = true;
  expect(await told('git diff --stat')).toContain('1 file changed');
  for (const line of ['git commit -am Second', 'git stash'])
    expect(await told(line)).toMatch(/^exit 0/);
  chat.answer = () => ({ allowed: false, note: '' });
  expect(await told('git push origin main || git fetch')).toContain('The user refused');
  expect(chat.project.main.repository).toBe(before);
  expect(await chat.text('a.txt')).toBe('one\ntwo\n');
  expect(server.requests).toEqual([]);
});

test.each([{ profiles: ['no-network'] }, { rules: [{ effect: 'deny', host: '127.0.0.1' }] }])(
  '%j keeps git from a remote that the line does not name',
  async (settings) => {
    const { server } = await remoteAndUser();
    const { told } = await repositoryUnder(settings, `git remote add origin ${server.url}`);
    for (const line of ['git fetch', 'git pull origin main', 'git push origin main']) {
      expect(await told(line)).toMatch(/rule|profile/i);
    }
    expect(server.requests).toEqual([]);
  },
);

test('a path rule holds for every version of a file', async () => {
  const rules = [{ effect: 'deny', path: '.env' }];
  const { chat, told } = await repositoryUnder(
    { rules },
    'echo MORE=hunter3 >> .env; echo two >> a.txt',
  );
  const copy = "printf 'diff --git a/.env b/c\\ncopy from .env\\ncopy to c\\n' | git apply";
  const output = await told(
    `git diff; git show; git show HEAD:.env; git log -p; git grep = HEAD; git mv .env b; ${copy}; git restore .; cat b c`,
  );
  expect(output).toContain('+two');
  expect(output).toContain('.env is left out');
  expect(output).not.toContain('hunter');
  // A command that may not change one file changes none.
  expect(await chat.text('a.txt')).toBe('one\ntwo\n');
});

test('a line that may only read cannot change the repository', async () => {
  const project = await gitProject({ 'a.txt': '' });
  await project.run(START);
  const result = await project.run('git tag v1; git log --oneline | wc -l; git tag', {
    guard: { readOnly: true },
  });
  expect(result).toMatchObject({ stdout: '1\n', stderr: expect.stringContaining('only to read') });
});

test('the commands that only read run in a line that may not write', async () => {
  const project = await gitProject({ 'a.txt': 'one\n', '.gitignore': 'dist\n' });
  await project.run('git init -q; git add .; git commit -qm First; git mv a.txt b.txt');
  const line = `git blame -s b.txt && git describe --always --dirty && git shortlog -s &&
    git check-ignore dist && git format-patch -1 --stdout && git status`;
  const result = await project.run(line, { guard: { readOnly: true } });
  expect(result).toMatchObject({ exitCode: 0, stdout: expect.stringContaining(' a.txt 1) one') });
});

test("the first commit asks who the user is, and the line's timeout waits for the answer", async () => {
  const { user } = await remoteAndUser();
  const project = await gitProject({ 'a.txt': '' }, user);
  const declined = await project.runBare('git init -q && git add . && git commit -m First');
  expect(declined).toMatchObject({
    exitCode: 128,
    stderr: expect.stringContaining('name and an email'),
  });

  user.answers.push({ identity: { name: 'User', email: 'user@example.com' } });
  const { ask } = user;
  vi.useFakeTimers({ toFake: ['setTimeout', 'clearTimeout'], shouldAdvanceTime: true });
  onTestFinished(() => void vi.useRealTimers());
  user.ask = (question) => vi.advanceTimersByTimeAsync(600_000).then(() => ask(question));
  const line =
    'git commit -qm First && git commit -q --allow-empty -m Second && git log --format=%an';
  expect(await project.runBare(line)).toMatchObject({ stdout: 'User\nUser\n' });
  expect(user.asked).toHaveLength(2);
});

test.each([
  ['git bisect start', 1, /'bisect' is not supported/],
  ['git rebase -i main', 129, /unsupported option '-i'/],
  ['git stash branch x', 129, /unsupported subcommand/],
  ['git commit --squash=HEAD', 129, /unsupported option '--squash'\n.*supports: -m\|--message/],
  ['git add -Ap', 129, /unsupported option '-p'/],
  ['git log --format=%GK', 128, /unsupported placeholder/],
  ['git log -n many', 129, /expects a number/],
  ['git status --porcelain=v2', 129, /not 'v2'/],
  ['git branch -d --sort=refname x', 129, /--sort is not supported with/],
  ['git -c core.hooksPath=x commit', 129, /unsupported setting/],
  ['git --git-dir=x status', 129, /unsupported option/],
  ['git commit --allow-empty', 1, /no editor/],
  ["git grep -E '(a*)*\\1'", 128, /escape/],
  ['git add ../x', 128, /outside repository/],
  [
    "printf -- '--- /dev/null\\n+++ b/.git/config\\n@@ -0,0 +1 @@\\n+x\\n' | git apply",
    128,
    /invalid path/,
  ],
  ['cd /tmp && git status', 128, /not a git repository/],
  ['echo x > .git/HEAD', 1, /only git writes/],
])('%s is an error', async (line, exitCode, message) => {
  const project = await gitProject({ 'a.txt': '' });
  expect(await project.run(`${START} && ${line}`)).toMatchObject({
    exitCode,
    stderr: expect.stringMatching(message),
  });
});
