// Over the WebContainer adapter, and a double that runs real Node.
import { expect, onTestFinished, test } from 'vitest';
import { newCause } from '../../fs/journal';
import { writeFiles } from '../project.fixture';
import { localSandboxes, openProject } from '../sandbox.fixture';
import { adaptContainer } from '../../runtime/webcontainer/adapter';
import { bootDouble } from '../../runtime/webcontainer/double.fixture';

const WRITER = `require('readline').createInterface({ input: process.stdin }).on('line', (path) => {
  require('fs').writeFileSync(path, 'theirs');
  console.log('written');
});`;

test('a service’s writes land unless the tree moved, and it ends with the project', async () => {
  const runtime = await adaptContainer((await bootDouble()).container);
  onTestFinished(() => runtime.dispose());
  const project = await openProject({ 'writer.js': WRITER }, localSandboxes(async () => runtime)());
  const { sandbox, workspace } = project;
  let onAnswer = (): void => {};
  const service = await sandbox.startService({
    argv: ['node', 'writer.js'],
    env: {},
    branch: workspace,
    onOutput: () => onAnswer(),
    signal: new AbortController().signal,
  });
  const write = (path: string) =>
    new Promise<void>((resolve) => {
      onAnswer = resolve;
      service.input(`${path}\n`);
    });

  const [, conflicts] = await service.workingOn(newCause('Call'), async () => {
    await write('a.txt');
    await write('b.txt');
    await writeFiles(workspace, { 'b.txt': 'mine' });
  });
  expect(conflicts).toEqual(['b.txt']);

  await sandbox.dispose();
  await service.exit;
  expect(project.paths()).toEqual(['a.txt', 'b.txt', 'writer.js']);
  expect([await project.text('a.txt'), await project.text('b.txt')]).toEqual(['theirs', 'mine']);
});
