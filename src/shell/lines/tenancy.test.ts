// Programs on the project and on a copy of it, over the double that runs real Node.
import { expect, onTestFinished, test } from 'vitest';

import { newCause } from '../../fs/journal';
import { NO_GUARD } from './line';
import { localSandboxes, openProject } from '../sandbox.fixture';
import { adaptContainer } from '../../runtime/webcontainer/adapter';
import { bootDouble } from '../../runtime/webcontainer/double.fixture';

const writesAndWaits = (path: string) =>
  `node -e "fs.writeFileSync('${path}', ''); console.log('up'); setInterval(() => {}, 1000)"`;

async function open() {
  const runtime = await adaptContainer((await bootDouble()).container);
  const project = await openProject({}, localSandboxes(async () => runtime)());
  onTestFinished(async () => {
    await project.sandbox.dispose();
    runtime.dispose();
  });

  function start(line: string, workspace) {
    const stopper = new AbortController();
    const request = {
      line,
      cwd: '',
      cause: newCause('Line'),
      guard: NO_GUARD,
      timeoutMs: 60_000,
      signal: stopper.signal,
    };
    let result;
    const up = new Promise(
      (resolve) => (result = project.sandbox.run(request, workspace, resolve)),
    );
    return { up, result, stop: () => stopper.abort() };
  }
  return { ...project, start };
}

test('what a program writes on a copy never lands with that of a later one', async () => {
  const project = await open();
  const onCopy = project.start(writesAndWaits('discarded'), project.workspace.fork());
  await onCopy.up;
  await project.run(`node -e "fs.writeFileSync('kept', '')"`);
  expect(project.paths()).toEqual(['kept']);
  expect(await onCopy.result).toMatchObject({
    ending: 'refused',
    stderr: expect.stringContaining('on a copy'),
  });
});

test("what a program writes in the project is not lost to a later one's copy", async () => {
  const project = await open();
  const onProject = project.start(writesAndWaits('kept'), project.workspace);
  await onProject.up;
  const onCopy = await project.start('node -e 0', project.workspace.fork()).result;
  onProject.stop();
  await onProject.result;
  expect(project.paths()).toEqual(['kept']);
  expect(onCopy.ending).toBe('refused');
});
