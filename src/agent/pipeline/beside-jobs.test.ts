// A line runs on a fork, while the jobs of earlier calls write to the project.
import { expect, onTestFinished, test, vi } from 'vitest';
import { newCause } from '../../fs/journal';
import { EMPTY_TREE } from '../../fs/tree';
import { writeFiles } from '../../shell/project.fixture';
import { pipelineOver } from '../agent.fixture';

const until = (test: string) => `until [ ${test} ]; do sleep 0.02; done`;

/** Runs `line`. Once that has its fork, the user acts, and then lets a job do its `work`. */
async function besideJob(work: string, line: string, act?) {
  const pipeline = await pipelineOver({ a: '1\n2\n3\n4\n5\n' }, { mode: 'full' });
  const { sandbox, workspace } = pipeline;
  onTestFinished(() => sandbox.dispose());
  await pipeline.run(
    `echo start > /tmp/log; touch /tmp/empty; (${until('-e go')}; ${work}; touch done) &`,
  );
  pipeline.asked.length = 0;
  const fork = vi.spyOn(workspace, 'fork');
  const running = pipeline.run(line, { timeout_s: 20 });
  await vi.waitUntil(() => fork.mock.calls.length > 0, 20_000);
  await act?.(pipeline);
  await writeFiles(workspace, { go: '' });
  return { ...pipeline, result: await running };
}

test('a line that waits sees what a job wrote, and none of that counts as its own', async () => {
  const work = 'mkdir out; echo built > out/b; echo end >> /tmp/log; rm a';
  const { result, asked } = await besideJob(work, `${until('-e done')}; cat out/b /tmp/log; ls a`);
  expect(result.text).toMatch(/built\nstart\nend\nstderr:\nls: .*No such file/);
  expect([result.changes, asked]).toEqual([[], []]);
});

test('an exit code speaks for no tree that a job has changed under its line', async () => {
  const { result } = await besideJob('rm go; echo broken > a', `cat a; ${until('-e done')}`);
  expect(result.command).toMatchObject({ exitCode: 0, tree: undefined });
});

test("a line can put back a file that it read before a job's change", async () => {
  const line = `cp a /tmp/kept; ${until('-e done')}; cat /tmp/kept > a`;
  const { text } = await besideJob('echo changed > a', line);
  expect(await text('a')).toBe('1\n2\n3\n4\n5\n');
});

test('typing that a job has built on is not overwritten by a line that never saw it', async () => {
  const line = `old=$(cat a); ${until('-e done')}; echo "$old" | sed s/3/line/ > a`;
  const { text } = await besideJob('sed -i s/5/job/ a', line, ({ workspace }) =>
    writeFiles(workspace, { a: 'typed\n2\n3\n4\n5\n' }),
  );
  expect(await text('a')).toBe('typed\n2\nline\n4\njob\n');
});

test.each([
  ['echo job >> /tmp/log', 'echo line >> /tmp/log', 'start\njob\nline\n'],
  ['echo job > /tmp/log', 'echo line >> /tmp/log', 'job\nline\n'],
  ['echo job >> /tmp/log', 'printf "start\\nline\\n" > /tmp/log', 'start\nline\n'],
  ['echo job >> /tmp/new', 'echo line >> /tmp/new', 'job\nline\n'],
  ['echo job > /tmp/new', 'echo line > /tmp/new', 'line\n'],
  ['echo job > /tmp/empty', 'echo line > /tmp/empty', 'line\n'],
])('in /tmp, %s beside %s leaves what one after the other would', async (work, line, text) => {
  const { sandbox } = await besideJob(work, `${line}; ${until('-e done')}`);
  expect(Buffer.from(sandbox.readTemp(work.split(' ').at(-1))).toString()).toBe(text);
});

test('a file of secrets does not arrive under a line, whose guard would not know it', async () => {
  const line = `${until('-e done')}; cat .env credentials.json | rev`;
  const work = 'echo DB_PASS=swordfish | tee .env credentials.json';
  expect((await besideJob(work, line)).result.text).not.toContain('hsifdrows');
});

test("what the user changes in the terminal is merged with a line's change", async () => {
  const line = `old=$(cat a); ${until('-e done')}; echo "$old" | sed s/1/line/ > a`;
  const { text } = await besideJob('true', line, ({ sandbox, workspace }) =>
    sandbox.openTerminal(workspace, () => {}).run('sed -i s/5/user/ a'),
  );
  expect(await text('a')).toBe('line\n2\n3\n4\nuser\n');
});

test('tail -f follows the file that a job appends to', async () => {
  const work = 'while :; do echo more >> a; sleep 0.05; done';
  const { result } = await besideJob(work, 'timeout 15 tail -f a | head -6');
  expect(result.text).toContain('5\nmore');
});

test('a line that ends as it catches up leaves the project alone', async () => {
  const { sandbox, workspace } = await pipelineOver({});
  onTestFinished(() => sandbox.dispose());
  const fork = sandbox.mount(workspace.fork(), { followsJobs: () => true });
  const flushed = Promise.withResolvers();
  const job = { isLasting: true, hasPrograms: true, flush: () => flushed.promise };
  fork.parent.groups.add(job);
  await writeFiles(workspace, { built: '' });
  fork.parent.noteJobChanges(workspace.journal.at(-1).changes);

  const line = new AbortController();
  const late = fork.catchUp({ isLasting: false }, line.signal);
  line.abort();
  fork.parent.groups.delete(job);
  await fork.land();
  await workspace.restore(EMPTY_TREE, newCause('Restore'));
  flushed.resolve();
  await late;
  expect([...workspace.tree.children]).toEqual([]);
});
