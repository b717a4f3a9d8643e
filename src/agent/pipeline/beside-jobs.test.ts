// A line runs on a fork, while the jobs of earlier calls write to the project.
import { expect, onTestFinished, test, vi } from 'vitest';
import { writeFiles } from '../../shell/project.fixture';
import { pipelineOver } from '../agent.fixture';

const until = (test: string) => `until [ ${test} ]; do sleep 0.02; done`;

/** Runs `line`. Once that has its fork, makes the user's `edits` and lets a job do its `work`. */
async function besideJob(work: string, line: string, edits = {}) {
  const pipeline = await pipelineOver({ a: '1\n2\n3\n4\n5\n' }, { mode: 'full' });
  const { sandbox, workspace } = pipeline;
  onTestFinished(() => sandbox.dispose());
  await pipeline.run(`echo start > /tmp/log; (${until('-e go')}; ${work}; touch done) &`);
  pipeline.asked.length = 0;
  const fork = vi.spyOn(workspace, 'fork');
  const running = pipeline.run(line, { timeout_s: 20 });
  await vi.waitUntil(() => fork.mock.calls.length > 0, 20_000);
  await writeFiles(workspace, { ...edits, go: '' });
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
  const { text } = await besideJob('sed -i s/5/job/ a', line, { a: 'typed\n2\n3\n4\n5\n' });
  expect(await text('a')).toBe('typed\n2\nline\n4\njob\n');
});

test('what a line and a job append to one file in /tmp is all kept', async () => {
  const line = `echo line >> /tmp/log; ${until('-e done')}`;
  const { sandbox } = await besideJob('echo job >> /tmp/log', line);
  expect(Buffer.from(sandbox.readTemp('/tmp/log')).toString()).toBe('start\njob\nline\n');
});
