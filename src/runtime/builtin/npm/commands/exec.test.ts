import { expect, test } from 'vitest';
import { release, setUp, tool } from '../npm.fixture';

const PACKAGES = [
  tool('greeter@1.0.0', 'greet'),
  tool('greeter@2.0.0', 'greet'),
  tool('create-app@1.0.0', 'create-app'),
  tool('@team/create@1.0.0', 'make'),
  tool('nyc@17.0.0', 'nyc'),
  release('library@1.0.0'),
];

test.for([
  ['npx greet --silent x', 'greeter@1.0.0 ["--silent","x"]'],
  ['npx greeter', 'greeter@1.0.0 []'],
  ['npx nyc mocha', 'nyc@17.0.0 ["mocha"]'],
  ['npx -y greeter@2 x', 'greeter@2.0.0 ["x"]'],
  ['npx -p greeter@latest greet', 'greeter@2.0.0 []'],
  ['npm exec -- greet -x', 'greeter@1.0.0 ["-x"]'],
  ['npx -c greet', 'greeter@1.0.0 []'],
  ['npm create app site -- --template plain', 'create-app@1.0.0 ["site","--template","plain"]'],
  ['npm init @team', '@team/create@1.0.0 []'],
  ['yarn hello --loud', 'greeter@1.0.0 ["hello","--loud"]'],
  ['yarn run hello -- --loud', 'greeter@1.0.0 ["hello","--loud"]'],
  ['pnpm run hello -- --loud', 'greeter@1.0.0 ["hello","--","--loud"]'],
  ['yarn greet -x', 'greeter@1.0.0 ["-x"]'],
  ['pnpm dlx greeter@2 -x', 'greeter@2.0.0 ["-x"]'],
])('`%s` prints %s and leaves the project alone', async ([command, printed]) => {
  const manifest = { dependencies: { greeter: '1' }, scripts: { hello: 'greet hello' } };
  const project = await setUp({ 'package.json': manifest }, PACKAGES);
  await project.run('npm install');
  const { code, stdout } = await project.run(command);
  expect([code, stdout.trim().split('\n').at(-1)]).toEqual([0, printed]);
  expect([project.json('package.json'), project.found('greeter')]).toEqual([
    manifest,
    'greeter@1.0.0',
  ]);
});

test.for([
  ['npx nowhere', 'nowhere is not in the registry'],
  ['npx library', 'It has none'],
  ['npx --no greeter', 'neither a script nor installed'],
  ['yarn greeter', 'neither a script nor installed'],
])('`%s` fails and says why', async ([command, cause]) => {
  const { code, stderr } = await (await setUp({}, PACKAGES)).run(command);
  expect([code, stderr]).toEqual([1, expect.stringContaining(cause)]);
});

test('`npm init` fills in a package.json and keeps what it has', async () => {
  const project = await setUp();
  await project.run('npm init');
  expect(project.json('package.json')).toMatchObject({ name: 'project', version: '1.0.0' });
  project.write('package.json', { version: '3.0.0' });
  await project.run('npm init -y');
  expect(project.json('package.json')).toMatchObject({ name: 'project', version: '3.0.0' });
});

test('pnpm and yarn install through npm, and say so', async () => {
  const project = await setUp(
    {
      'package.json': {},
      'pnpm-workspace.yaml': "packages:\r\n  # ours\r\n  - 'apps/*'\r\nother:\r\n  - no\r\n",
      'apps/a/package.json': {
        name: 'a',
        dependencies: { b: 'workspace:*' },
        scripts: { hi: 'echo hi' },
      },
      'apps/b/package.json': { name: 'b', version: '1.0.0' },
    },
    PACKAGES,
  );
  expect((await project.run('yarn add --dev greeter')).stderr).toContain(
    'runs as: npm install --save-dev greeter',
  );
  expect([project.found('greeter'), project.found('b', 'apps/a')]).toEqual([
    'greeter@2.0.0',
    'b@1.0.0',
  ]);
  for (const command of ['pnpm -r hi', 'pnpm --filter=a run hi', 'yarn workspace a hi']) {
    expect(await project.run(command)).toMatchObject({
      code: 0,
      stdout: expect.stringMatching(/\nhi\n$/),
    });
  }
});
