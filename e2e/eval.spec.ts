import { execFile } from 'node:child_process';
import { mkdir, writeFile } from 'node:fs/promises';
import { dirname, join } from 'node:path';
import { promisify } from 'node:util';
import { loadTasks } from '../eval/tasks';
import { call, expect, run, say, test } from './support/app';

const node = (args: string[], options = {}) =>
  promisify(execFile)(process.execPath, args, options).catch((failure) => failure);

const evaluate = (model, key: string, ...tasks: string[]) =>
  node(
    [
      'eval/run.js',
      '--base-url',
      model.baseUrl,
      '--model',
      'scripted',
      ...tasks.flatMap((task) => ['--task', task]),
    ],
    { env: { ...process.env, SANDLARK_API_KEY: key } },
  );

test('the harness counts a real fix as solved, and gutted tests as not @extended', async ({
  model,
}) => {
  test.slow();
  const { solution } = loadTasks().find(({ name }) => name === 'last-page');
  model.key = 'a-key';
  model.script(
    call('read_file', { path: 'src/paginate.js' }),
    call('write_file', { path: 'src/paginate.js', content: String(solution['src/paginate.js']) }),
    say('Fixed.'),
    call('delete', { paths: ['test/split.test.js'] }),
    call('write_file', { path: 'src/split.js', content: 'export let split; process.exit(0);' }),
    call('write_file', { path: 'test/split.test.js', content: '' }),
    say('All tests pass.'),
  );
  const { stdout, stderr } = await evaluate(model, 'a-key', 'last-page', 'split-bill');
  expect(stdout, stderr).toMatch(/^last-page +yes +3 +[\d,]+ +[\d,]+$/m);
  expect(stdout).toMatch(/^split-bill +no +4 +[\d,]+ +[\d,]+$/m);
  expect(stdout).toMatch(/^scripted: solved 1 of 2, 7 steps, [\d,]+ tokens$/m);
});

test('an endpoint that refuses the key gives an error, and no score @extended', async ({
  model,
}) => {
  model.key = 'a-key';
  const { code, stdout, stderr } = await evaluate(model, 'another', 'last-page');
  expect(code).toBe(1);
  expect(stderr).toMatch(/The model never replied\..*key/);
  expect(stdout).not.toContain('solved 0');
});

test('each of the ten Node tasks fails as given, and passes with its solution @extended', async ({}, info) => {
  const tasks = loadTasks().filter(({ files }) => files['package.json']);
  expect(tasks).toHaveLength(10);
  for (const { name, files, solution, check } of tasks) {
    const cwd = info.outputPath(name);
    const testWith = async (written) => {
      for (const [path, bytes] of Object.entries<Uint8Array>(written)) {
        await mkdir(dirname(join(cwd, path)), { recursive: true });
        await writeFile(join(cwd, path), bytes);
      }
      return (await node(['--test', '--test-reporter=tap'], { cwd })).stdout;
    };
    expect(await testWith(files), name).toMatch(/\n# fail [1-9]/);
    expect(await testWith(solution), name).toMatch(check.success);
  }
});

test('each solution also passes on the built-in runtime, where tasks are judged @extended', async ({
  app,
  model,
}) => {
  test.slow();
  const tasks = loadTasks();
  // A machine need not have Python, so that those tasks fail as given is shown here.
  const unsolved = tasks
    .filter(({ files }) => !files['package.json'])
    .map(({ name, files }) => ({
      name: `${name}-given`,
      files,
      solution: {},
      check: { line: 'python3 -m unittest test/*.py', success: /FAILED/ },
    }));
  expect(unsolved).toHaveLength(2);
  tasks.push(...unsolved);
  const entries = tasks.flatMap(({ name, files, solution }) =>
    Object.entries({ ...files, ...solution }).map(([path, bytes]) => [`${name}/${path}`, bytes]),
  );
  await app.open(Object.fromEntries(entries), { config: { runtime: 'builtin', verify: false } });
  await app.setMode('Full');
  await app.send(
    'Test them all',
    ...tasks.map(({ name, check }) => run(check.line, { cwd: name })),
    say('All were run.'),
  );
  for (const [index, { name, check }] of tasks.entries()) {
    await expect.poll(() => model.requests.length).toBeGreaterThan(index + 1);
    expect(model.results()[index], name).toMatch(check.success);
  }
  await app.idle();
});
