import { expect, test } from 'vitest';
import { commit } from '../../fs/branch.fixture';
import { diffTrees } from '../../fs/change-set';
import { clone } from '../../git/clone';
import { remoteAndUser } from '../../git/remote/remote.fixture';
import { EMPTY_TREE } from '../../fs/tree';
import { gitProject } from './git.fixture';

/** A shallow clone, as if from GitHub, by a user who has given a token. */
async function cloned() {
  const tokens = { 'https://github.com': 'secret-token' };
  const { server, user } = await remoteAndUser({}, { proxyCarries: 'tokens', tokens });
  const { tree, repository, contents } = await clone({ address: 'owner/app' }, { user });
  const project = await gitProject({}, user);
  await commit(project.workspace, { changes: diffTrees(EMPTY_TREE, tree), contents });
  await commit(project.repository, { changes: diffTrees(EMPTY_TREE, repository), contents });
  async function output(line, exitCode = 0) {
    const result = await project.run(`{ ${line}; } 2>&1`);
    expect(result.exitCode, result.stdout).toBe(exitCode);
    return result.stdout.trim();
  }
  return { server, user, project, output };
}

test('a branch is pushed from a shallow clone, and its pull request is offered', async () => {
  const { server, user, output } = await cloned();
  await output('git switch -c fix/é && echo fix > fix.txt && git add . && git commit -m Fix');
  expect(await output('git push', 128)).toContain('git push --set-upstream origin fix/é');
  await output('git push --dry-run origin HEAD');
  expect(server.inside('git branch --list "fix/*"')).toBe('');

  const link = 'https://github.com/owner/app/pull/new/fix/%C3%A9';
  expect(await output('git push -u origin HEAD')).toContain(link);
  expect(user.links).toEqual([link]);
  expect(server.inside('git fsck --strict 2>&1; git show fix/é:fix.txt')).toBe('fix');
  expect(await output('git status -sb; git push')).toMatch(
    /^## fix\/é...origin\/fix\/é\n.*\n.*up to date/,
  );

  expect(await output('git commit -q --amend -m Again && git push', 1)).toContain(
    'non-fast-forward',
  );
  await output('git push --force-with-lease && git tag -a v2 -m Two && git push origin v2');
  expect(server.inside('git log -1 --format=%s v2')).toBe('Again');
  server.inside('git branch -f fix/é main');
  expect(await output('git push --force-with-lease', 1)).toContain('stale info');
  await output('git push origin --delete fix/é v2');
  expect(server.inside('git branch --list "fix/*"; git tag')).toBe('v1');
  expect(await output('git branch -r')).not.toContain('fix');
});

test("others' work is fetched, pulled and merged", async () => {
  const { server, output } = await cloned();
  const theyPush = (name) =>
    server.elsewhere(
      `echo x > ${name}; git add .; git commit -qm ${name}; git push -q origin main`,
    );
  theyPush('a');
  expect(await output('git fetch')).toMatch(/feature\/login[^]*main -> origin\/main/);
  expect(await output('git status -sb')).toBe('## main...origin/main [behind 1]');
  expect(await output('git pull --rebase')).toContain('Fast-forward');

  theyPush('b');
  expect(await output('echo c > c; git add c; git commit -qm c; git push', 1)).toContain(
    'git pull',
  );
  expect(await output('git pull', 128)).toContain('--no-rebase');
  expect(await output('git status -sb')).toContain('[ahead 1, behind 1]');
  await output('git pull --no-rebase && git push');
  expect(server.inside('git fsck 2>&1; git ls-tree --name-only main a b c')).toBe('a\nb\nc');

  await output('git fetch origin feature/login && git switch feature/login && cat docs/login.md');
  await output('git fetch --unshallow');
  expect(await output('git rev-list --count main; git tag')).toBe(
    server.inside('git rev-list --count main; git tag'),
  );
  server.inside('git branch -D feature/login');
  expect(await output('git fetch -p -q; git status -sb')).toContain('[gone]');
});

test('pull --rebase replays only local work, even after the remote was rewritten @extended', async () => {
  const { server, output } = await cloned();
  server.elsewhere('echo x > a; git add .; git commit -qm Theirs; git push -q origin main');
  await output('echo c > c; git add c; git commit -qm Mine; echo local >> README.md');
  expect(await output('git pull --rebase', 1)).toContain('unstaged changes');
  await output('git pull --rebase --autostash');
  expect(await output('git log -2 --format=%s; git status -s')).toBe('Mine\nTheirs\n M README.md');

  server.elsewhere('echo y > a; git commit -qa --amend -m Again; git push -qf origin main');
  await output('git restore . && git config pull.rebase true && git pull && git push');
  expect(server.inside('git fsck --no-dangling 2>&1; git log -3 --format=%s main')).toBe(
    'Mine\nAgain\nThird',
  );
});

test('a commit that brings a Git LFS file is not pushed without its content', async () => {
  const { server, output } = await cloned();
  const before = server.inside('git rev-parse main');
  await output(
    "echo '*.bin filter=lfs' > .gitattributes; seq 9 > a.bin; git add .; git commit -m A",
  );
  expect(await output('git push', 128)).toContain('a.bin is kept in Git LFS');
  expect(server.inside('git rev-parse main')).toBe(before);
});

test('a new repository is pushed to an empty remote, and pulled from it', async () => {
  const { server, user } = await remoteAndUser();
  server.elsewhere('git init -q --bare ../owner/new.git');
  user.answers.push({ tokens: { [server.origin]: server.token } });
  const start = `git init -q && git remote add origin ${server.origin}/owner/new.git`;
  const first = await gitProject({ 'a.txt': 'a' }, user);
  expect(
    await first.run(
      `${start} && git fetch && git add . && git commit -m A && git push -u origin main`,
    ),
  ).toMatchObject({ exitCode: 0 });
  const second = await gitProject({}, user);
  expect(await second.run(`${start} && git pull -q origin main && cat a.txt`)).toMatchObject({
    stdout: 'a',
  });
});

test('a push sends only what is new, and all of it to a remote that lacks the rest @extended', async () => {
  const { server, output } = await cloned();
  server.elsewhere('git init -q --bare ../owner/new.git');
  const refused = await output(
    'git remote add new https://github.com/owner/new && git push new main',
    1,
  );
  expect(refused).toContain('git fetch --unshallow');
  await output('git fetch --unshallow');
  server.elsewhere('git commit -q --allow-empty -m Onward; git push -q origin main');
  server.inside('git config receive.unpackLimit 1');
  await output(
    'git switch -c fix && echo fix >> README.md && git commit -am Fix && git push origin fix',
  );
  // A commit, a tree and a file.
  expect(server.inside('git count-objects -v')).toContain('in-pack: 3\n');
  expect(await output('git log --format=%s origin/HEAD..origin/fix')).toBe('Fix');

  const printed = await output(
    'git remote set-url origin https://github.com/owner/new && git push origin fix',
  );
  expect(printed).not.toMatch(/rejected|missing/);
  expect(server.elsewhere('git -C ../owner/new.git rev-list --count --objects fix')).toBe(
    server.inside('git rev-list --count --objects fix'),
  );
});

test("a remote's refusal is shown, and no output holds a token", async () => {
  const { server, output } = await cloned();
  server.inside(
    `printf '#!/bin/sh\\necho no, ${server.token}; exit 1' > hooks/pre-receive; chmod +x hooks/pre-receive`,
  );
  const printed = await output(
    `git remote set-url origin https://me:${server.token}@github.com/owner/app; git config http.extraHeader ${server.token}
    git commit --allow-empty -qm X; git remote -v; git remote get-url origin; git config -l; grep -r token .git; env; git push`,
    1,
  );
  expect(printed).toMatch(/remote: no, \*\*\*\n.*pre-receive hook declined/);
  expect(printed).not.toContain(server.token);
});

test('a rehearsal is given up before it pushes', async () => {
  const { server, project } = await cloned();
  const settings = { branch: project.workspace.fork(), isRehearsal: true };
  const { givenUp } = await project.run('git switch -c fix && git push origin fix', settings);
  expect(givenUp).toBe('It uses the network.');
  expect(server.inside('git branch --list fix')).toBe('');
});
