import * as fs from 'node:fs';
import { join } from 'node:path';
import { expect, onTestFinished, test, vi } from 'vitest';
import { call, run, say } from '../../../e2e/support/model-server';
import { bash } from '../../../e2e/support/real-git';
import { scriptedModel } from '../../agent/agent.fixture';
import { toBytes } from '../../base/utf8';
import { Access, failure } from '../../disk/api.fixture';
import { projectFrom } from '../../disk/read';
import { Draft } from '../../fs/draft';
import { newCause } from '../../fs/journal';
import { lookup } from '../../fs/tree';
import { filesIn, filesOnDisk, tempFolder } from '../../git/disk.fixture';
import { studioOver } from '../studio.fixture';

const COMMIT = 'git init -q; git add -A; git commit -qm First';

/** The studio, linked to a real folder that `setUp` has filled. */
async function linked(setUp: string, settings = {}) {
  const folder = join(tempFolder(), 'work');
  fs.mkdirSync(folder);
  function outside(line: string) {
    const { stdout, stderr, exitCode } = bash(folder, line);
    expect(exitCode, stderr).toBe(0);
    return stdout;
  }
  outside(setUp);
  const access = new Access(folder);
  const page = await studioOver({}, await scriptedModel(), settings);
  const reload = () => page.load(access.through(page.database));
  await reload();
  await page.commands.createProject({ kind: 'link', folder: access.root });
  async function settle() {
    await page.studio.open.link?.sync();
    await page.until(() => !page.state.disk?.activity);
  }
  await settle();
  onTestFinished(() => page.studio.open?.close());
  return Object.assign(page, {
    folder,
    access,
    outside,
    settle,
    reload: () => page.studio.open.close().then(reload).then(settle),
    check: () => page.commands.checkFolder(),
    unwritten: () =>
      Object.fromEntries(page.state.disk.unwritten.map(({ path, reason }) => [path, reason])),
    async shell(line: string) {
      let output = '';
      const terminal = page.studio.open.sandbox.openTerminal(
        page.studio.open.project.main,
        (text) => (output += text),
      );
      await terminal.run(line);
      terminal.close();
      await settle();
      return output;
    },
  });
}

test('only what lands is written, and Restore and Redo are', async () => {
  const page = await linked('echo 1 > a', { mode: 'manual' });
  await page.send('Try', [run('echo dry > b'), say('Done')], { dryRun: true });
  await page.until(() => !page.state.busy);
  await page.commands.settleProposal(page.entries('proposal').at(-1).id, false);
  await page.send('Go', [run('echo denied > a'), say('Done')]);
  const { id } = await page.until(() => page.state.approval?.changes.length && page.state.approval);
  await page.settle();
  expect(page.outside('ls; cat a')).toBe('a\n1\n');
  await page.commands.answer(id, { allowed: false, note: '' });
  await page.until(() => !page.state.busy);

  await page.turn('Again', [call('write_file', { path: 'c/d', content: '2\n' }), say('Done')]);
  await page.settle();
  expect(page.outside('ls; cat a c/d')).toBe('a\nc\n1\n2\n');
  for (const listing of ['a\n', 'a\nc\n']) {
    const back = page.events.findLast(({ type }) => type === 'user-message' || type === 'restored');
    await page.commands.restore(back.id, 'files');
    await page.settle();
    expect(page.outside('ls')).toBe(listing);
  }
});

test('a switch of branch is one undo point, which can be reverted on disk @extended', async () => {
  const page = await linked(
    `echo > a; ${COMMIT}; git switch -qc many; mkdir m; for i in {1..300}; do echo $i > m/$i; done; ${COMMIT}; git switch -q main`,
  );
  page.outside('git switch -q many');
  await page.check();
  const [point, ...others] = await page.commands.listUndoPoints();
  expect([point, others]).toMatchObject([{ isOutside: true }, []]);
  expect(await page.commands.changedOutside(0)).toHaveLength(301);
  expect(await page.shell('git status -sb')).toBe('## many\n');
  await page.commands.revert({ changes: await page.commands.changesIn(point.id) }, point.id);
  await page.settle();
  expect(page.outside('ls')).toBe('a\n');
});

test('the model is told of an outside change', async () => {
  const page = await linked('echo 1 > a');
  await page.turn('First', [say('Done')]);
  page.outside('echo 2 > a');
  await page.check();
  await page.turn('Second', [say('Done')]);
  const told = page.events.find(({ subject }) => subject === 'activity');
  expect(told.text).toContain('Another program, in the folder on disk: changed a');
});

test('nothing of a fork is written until it lands, as with an attempt or a rehearsal', async () => {
  const page = await linked('echo 1 > a');
  const fork = page.studio.open.project.lastingFork('attempt');
  const draft = new Draft(fork);
  draft.writeFile('a', toBytes('2\n'));
  await fork.commit(draft.changeSet(), newCause('Try'));
  await page.check();
  expect(page.outside('cat a')).toBe('1\n');
  await fork.land(fork.diff(), newCause('Pick'));
  await page.settle();
  expect(page.outside('cat a')).toBe('2\n');
});

test('the disk’s node_modules is never looked into', async () => {
  const page = await linked('mkdir -p node_modules web/node_modules; touch {.,web}/node_modules/a');
  const touched = [];
  page.access.before = (_, path) => path.includes('node_modules') && touched.push(path);
  await page.check();
  await page.studio.open.link.look(['node_modules/a', 'web/node_modules']);
  expect([touched, await page.files()]).toEqual([[], {}]);
});

test('linking tells its progress, and can be cancelled', async () => {
  const page = await linked('touch {1..60}');
  // Progress is told between slices of time.
  let now = 0;
  const clock = vi.spyOn(performance, 'now').mockImplementation(() => (now += 1000));
  onTestFinished(() => clock.mockRestore());
  const stop = new AbortController();
  const onProgress = vi.fn(() => stop.abort(new Error('Cancelled')));
  const linking = projectFrom(page.access.root, { signal: stop.signal, onProgress });
  await expect(linking).rejects.toThrow('Cancelled');
  expect(onProgress.mock.calls).toEqual([[expect.any(Number), 60]]);
});

test('one change touches the disk as little beside many other folders as beside none', async () => {
  async function callsBeside(others: string) {
    const page = await linked(
      `mkdir -p src/d ${others}; echo 1 > src/d/a; for d in ${others}; do touch $d/{a,b}; done`,
    );
    const calls = [];
    page.access.before = (operation, path) => calls.push(`${operation} ${path}`);
    const { project, link } = page.studio.open;
    const draft = new Draft(project.main);
    draft.writeFile('src/d/a', toBytes('2\n'));
    await project.main.commit(draft.changeSet(), newCause('Edit'));
    await link.sync();
    page.outside('echo 3 >> src/d/a');
    await link.look(['src/d/a']);
    expect((await page.files())['src/d/a']).toBe('2\n3\n');
    return calls;
  }
  const calls = await callsBeside('{.,src,src/d}/{1..9}');
  expect(calls).toEqual(await callsBeside(''));
  // The root is only opened, to see that it is there.
  expect(calls.filter((each) => each.startsWith('list src'))).toEqual([]);
});

test('a file that moved unseen is merged, or stays with the other version set aside', async () => {
  const page = await linked('seq 9 | tee a b c; touch -d yesterday a b c');
  // With the same size and time, only the content tells.
  page.outside('for f in a b c; do cp -p $f ../old; sed -i s/1/X/ $f; touch -r ../old $f; done');
  await page.shell('sed -i s/9/Y/ a; sed -i s/1/Y/ b; rm c');
  expect(page.outside('cat a b c | tr -d "\n"')).toBe('X2345678YX23456789X23456789');
  const points = await page.commands.listUndoPoints();
  const aside = points.flatMap(({ conflicts }) => conflicts).find(({ path }) => path === 'b');
  await page.commands.takeOtherVersion(aside);
  await page.settle();
  expect(page.outside('head -1 b')).toBe('Y\n');
});

test('git reads the checkout as real git does, and changes nothing in it', async () => {
  const page = await linked(
    `echo 1 > run; chmod +x run; ln -s run link; echo x > aux.js; mkdir dist; echo 1 | tee dist/kept > dist/made; echo dist > .gitignore; git init -q; git add -f dist/kept; ${COMMIT}; echo 2 >> run; echo > new`,
  );
  async function expectAlike() {
    for (const line of ['git status -s', 'git diff', 'git log', 'git blame link']) {
      expect(await page.shell(line)).toBe(page.outside(line));
    }
    const onDisk = filesOnDisk(page.folder);
    onDisk.delete('dist/made');
    expect(await filesIn(page.studio.open.project.main)).toEqual(onDisk);
  }
  await expectAlike();
  page.outside(
    `chmod -x run; chmod +x new; ln -s new other; ${COMMIT}; ln -sf new link; git rm -q other; ${COMMIT}`,
  );
  await page.check();
  await expectAlike();

  const sums = 'find .git -type f | sort | xargs sha1sum';
  const before = page.outside(sums);
  await page.shell('echo 3 >> run');
  for (const line of ['add run', 'commit -am B', 'stash', 'switch -c b', 'config a.b c']) {
    expect(await page.shell(`git ${line}`)).toContain('in their own terminal');
  }
  expect(page.outside(`cat run; ${sums}`)).toBe(`1\n2\n3\n${before}`);
  await page.shell('git restore run');
  expect(page.outside('git status -s')).toBe('');
});

test('what the browser hides or cannot read is not deleted, and keeps its folder', async () => {
  const page = await linked(
    'mkdir d e; echo > d/a; echo > d/x.lnk; ln -s a d/link; echo 1 > e/a; echo 1 > f',
  );
  page.access.before = (operation, path) => {
    if (['e', 'f'].includes(path) && operation !== 'find') throw failure('NotReadableError');
  };
  await page.check();
  expect(Object.keys(await page.files())).toEqual(['d/a', 'e/a', 'f']);
  expect(page.state.disk.unread.map(({ path }) => path)).toEqual(['e', 'f']);
  await page.shell('rm -r d f');
  expect(page.outside('ls d; cat f')).toBe('link\nx.lnk\n1\n');
  expect(page.problems).toEqual([expect.stringContaining('d stays on disk')]);
  expect(page.unwritten()).toEqual({ f: 'The browser cannot read it.' });
});

test('large ignored folders and node_modules are listed, and no unread file is removed', async () => {
  const page = await linked(
    `mkdir -p dist small data .venv node_modules; printf 'dist\nsmall/\ndata/*\n' > .gitignore; echo old | tee dist/{a,b} small/a .venv/pyvenv.cfg node_modules/a; touch data/{1..101}`,
  );
  expect(Object.keys(await page.files())).toEqual(['.gitignore', 'small/a']);
  expect(page.state.disk.unread.map(({ path }) => path)).toEqual([
    '.venv',
    'data',
    'dist',
    'node_modules',
  ]);
  await page.shell('mkdir dist; echo new | tee dist/a dist/c');
  expect(page.outside('cat dist/*')).toBe('new\nold\nnew\n');
  await page.shell('rm -r dist');
  expect(page.outside('ls dist node_modules')).toBe('dist:\nb\n\nnode_modules:\na\n');

  await page.commands.includeFolder('dist');
  await page.reload();
  page.outside('echo > dist/d');
  await page.check();
  expect(Object.keys(await page.files())).toEqual(['.gitignore', 'dist/b', 'dist/d', 'small/a']);
});

test('a build into an unread folder lands, and its revert brings back the files that it replaced', async () => {
  const page = await linked(
    'mkdir -p dist/d; echo dist > .gitignore; echo old | tee dist/{a,b,c,d/a,e}',
  );
  const builds = {
    'mkdir -p dist/d dist/e; echo new | tee dist/{a,d/a,e/a}':
      'dist/a:new\ndist/d/a:new\ndist/e/a:new\n',
    'echo new > dist/b; echo old > dist/c': 'dist/b:new\n',
  };
  for (const [line, built] of Object.entries(builds)) {
    await page.shell(line);
    expect([page.outside('grep -r new dist | sort'), page.unwritten()]).toEqual([built, {}]);
    expect(page.problems.splice(0)).toContainEqual(expect.stringContaining('had not been read'));
    await page.studio.open.project.tidy();
    await page.reload();
    const points = await page.commands.listUndoPoints();
    expect(points.filter(({ conflicts, isOutside }) => isOutside || conflicts.length > 0)).toEqual(
      [],
    );
    const { id } = points.find(({ label }) => label === `$ ${line}`);
    await page.commands.revert({ changes: await page.commands.changesIn(id) }, id);
    await page.settle();
    expect(page.outside('cat dist/{a,b,c,d/a,e}')).toBe('old\n'.repeat(5));
  }
});

test('what cannot be written is named, and is written once it can be @extended', async () => {
  const page = await linked('echo 1 > a; echo 1 > b; ln -s a link');
  const long = 'x'.repeat(252);
  await page.shell(
    `mv b aux.js; ln -s a l; echo > link; echo > ${long}; mkdir .GIT; echo > .GIT/HEAD`,
  );
  expect(page.unwritten()).toEqual({
    '.GIT/HEAD': 'Nothing is written to .GIT on disk.',
    'aux.js': 'The browser does not allow this name on disk.',
    b: '',
    l: expect.stringContaining('symlink'),
    link: expect.stringContaining('symlink'),
    [long]: expect.stringContaining('too long'),
  });
  expect(page.outside('ls -A; cat a')).toBe('a\nb\nlink\n1\n');
  await page.shell(`mv aux.js b; rm -r l link x* .GIT`);

  page.access.permission = 'prompt';
  await page.shell('echo 2 > a');
  await page.reload();
  expect(page.state.disk).toMatchObject({
    fault: { kind: 'no-permission' },
    unwritten: [{ path: 'a' }],
  });
  page.access.permission = 'granted';
  for (const away of [() => undefined, () => fs.mkdirSync(page.folder)]) {
    fs.renameSync(page.folder, `${page.folder}-away`);
    away();
    await page.check();
    expect(page.state.disk.fault.kind).toBe('gone');
    expect(await page.files()).toEqual({ a: '2\n', b: '1\n' });
    fs.renameSync(`${page.folder}-away`, page.folder);
  }
  page.access.before = (operation) => {
    if (operation === 'write') throw failure('QuotaExceededError');
  };
  await page.check();
  expect(page.unwritten()).toEqual({ a: 'The disk is full.' });
  page.access.before = () => undefined;
  await page.until(() => page.state.disk.unwritten.length === 0);
  expect(page.outside('cat a')).toBe('2\n');
});

test('a file whose folder went unseen is written at once, with the folder', async () => {
  const page = await linked('mkdir d; echo > a');
  page.outside('rmdir d');
  await page.shell('echo 1 > d/a');
  expect([page.unwritten(), page.outside('cat d/a')]).toEqual([{}, '1\n']);
});

test('a rewritten file keeps its executable bit, and a new one that needs it is named', async () => {
  const page = await linked(`echo > old; chmod +x old; ${COMMIT}`);
  await page.shell('echo 1 | tee old new; chmod +x new');
  await page.reload();
  expect(page.outside('find . -maxdepth 1 -type f -executable')).toBe('./old\n');
  expect(page.state.disk).toMatchObject({ notExecutable: ['new'], unwritten: [] });
  await page.commands.forgetModes();
  expect(page.state.disk.notExecutable).toEqual([]);
});

test('where case is ignored, a name can be respelt, and its twin replaces nothing', async () => {
  const page = await linked('mkdir d; echo 1 | tee a d/a');
  page.access.ignoresCase = true;
  await page.shell('mv d D; echo 2 > A');
  expect(page.outside('ls; cat a D/a')).toBe('D\na\n1\n1\n');
  expect(page.unwritten()).toEqual({ A: expect.stringContaining('only in case') });
  await page.shell('rm A');
  page.outside('mv a A');
  await page.check();
  expect(await page.files()).toEqual({ A: '1\n', 'D/a': '1\n' });
  page.outside('mv A a');
  for (const path of ['a', 'A']) await page.studio.open.link.look([path]);
  expect(await page.files()).toEqual({ a: '1\n', 'D/a': '1\n' });
  page.outside('mv a A');
  for (const path of ['a', 'A']) await page.studio.open.link.look([path]);
  expect(await page.files()).toEqual({ A: '1\n', 'D/a': '1\n' });
});

test('a file over the limit refuses a link, and is left out of one that stands', async () => {
  const page = await linked('echo > a');
  page.outside('truncate -s 2G video; echo > b');
  await page.check();
  expect(Object.keys(await page.files())).toEqual(['a', 'b']);
  expect(page.state.disk.unread).toEqual([
    { path: 'video', reason: expect.stringContaining('1 GB') },
  ]);
  await page.commands.unlinkFolder();
  await expect(
    page.commands.createProject({ kind: 'link', folder: page.access.root }),
  ).rejects.toThrow('1 GB, so nothing was imported');
});

/** Gives what tells the page of records, as the browser's observer would. */
function scriptedObserver() {
  let tell;
  vi.stubGlobal(
    'FileSystemObserver',
    class {
      constructor(callback) {
        tell = callback;
      }
      observe() {}
      disconnect() {}
    },
  );
  return (records: object[]) => tell(records);
}

test('the observer brings a change, and a scan reads no file that has not changed', async () => {
  const tell = scriptedObserver();
  const page = await linked('echo 1 | tee a b; touch -d yesterday a b');
  page.outside('mv a c; touch c');
  const read = [];
  page.access.before = (operation, path) => operation === 'read' && read.push(path);
  tell([{ type: 'moved', relativePathComponents: ['c'], relativePathMovedFrom: ['a'] }]);
  await page.until(() => lookup(page.studio.open.project.main.tree, 'c'));
  expect(await page.files()).toEqual({ b: '1\n', c: '1\n' });
  await page.reload();
  expect(new Set(read)).toEqual(new Set(['c']));
});

test.each([
  ['rmdir d/old', { type: 'disappeared', relativePathComponents: ['d', 'old'] }],
  [
    'mkdir new',
    { type: 'appeared', relativePathComponents: ['new'], changedHandle: { kind: 'directory' } },
  ],
])('what the observer drops beside `%s` arrives in the same undo point', async (line, record) => {
  const tell = scriptedObserver();
  const page = await linked('mkdir -p d/old d/e; echo 1 > d/e/a');
  page.outside(`${line}; echo 22 > d/e/a`);
  // A large folder takes seconds to look through.
  const { now } = Date;
  const clock = vi.spyOn(Date, 'now');
  onTestFinished(() => clock.mockRestore());
  const activities = new Set();
  page.access.before = (operation, path) => {
    if (operation !== 'read' || path !== 'd/e/a') return;
    clock.mockImplementation(() => now() + 5000);
    activities.add(page.state.disk.activity);
  };
  tell([record]);
  await page.until(() => activities.size > 0 && !page.state.disk.activity);
  expect(await page.files()).toEqual({ 'd/e/a': '22\n' });
  expect(await page.commands.listUndoPoints()).toHaveLength(1);
  expect(activities).toEqual(new Set(['reading']));
});

test('a checkout that is reported in parts is one undo point, and a later change is another', async () => {
  const page = await linked('echo > a');
  for (const [path, pause] of Object.entries({ b: 0, c: 100, d: 5000 })) {
    const since = Date.now() + pause;
    page.outside(`echo > ${path}`);
    await page.studio.open.link.look([path], since);
  }
  const points = await page.commands.listUndoPoints();
  const changes = await Promise.all(points.map(({ id }) => page.commands.changesIn(id)));
  expect(changes).toMatchObject([[{ path: 'd' }], [{ path: 'b' }, { path: 'c' }]]);
  expect(points.map(({ label }) => label)).toEqual(['Change d on disk', 'Change files on disk']);
});

test('a long scan holds up no write', async () => {
  const page = await linked('mkdir slow; echo 1 > a');
  let goOn;
  const listed = new Promise((resolve) => (goOn = resolve));
  page.access.before = (operation, path) => operation === 'list' && path === 'slow' && listed;
  const checked = page.check();
  await page.commands.runInTerminal('1', 'echo 2 > a');
  await page.until(() => page.outside('cat a') === '2\n');
  goOn();
  await checked;
  expect(await page.commands.changedOutside(0)).toEqual([]);
});

test('a tab that has lost the project writes nothing', async () => {
  const page = await linked('echo 1 > a');
  page.access.permission = 'prompt';
  await page.shell('echo 2 > a');
  await page.database.put([[`takeover/${page.state.project.id}/last`, 'another tab']]);
  page.access.permission = 'granted';
  await page.check();
  expect([page.outside('cat a'), page.state.disk.fault.message]).toEqual([
    '1\n',
    expect.stringContaining('another tab'),
  ]);
});

test('linking again reopens the project, and neither unlinking nor deleting touches the disk', async () => {
  const page = await linked('echo 1 > a');
  const link = () => page.commands.createProject({ kind: 'link', folder: page.access.root });
  const { id } = page.state.project;
  await page.commands.createProject({ kind: 'empty' });
  await link();
  expect(page.state.project.id).toBe(id);
  await page.commands.unlinkFolder();
  expect(await page.shell('echo 2 > a; git init -q; cat a')).toBe('2\n');
  expect([page.state.disk, await page.database.keys('disk/')]).toEqual([null, []]);
  await link();
  await page.commands.deleteProject(page.state.project.id);
  expect(page.outside('ls -A; cat a')).toBe('a\n1\n');
});
