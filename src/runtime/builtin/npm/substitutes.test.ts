import { expect, test } from 'vitest';
import { NOT_CHECKED } from '../../notices';
import { release, setUp, tool } from './npm.fixture';

const PACKAGES = [
  tool('typescript@6.0.3', 'tsc'),
  tool('typescript@7.0.2', 'tsc'),
  tool('runner@1.0.0', 'runner'),
  tool('linter@1.0.0', 'linter'),
  release('linter-types@1.0.0', { peerDependencies: { linter: '*', typescript: '*' } }),
  release('loader@1.0.0', { peerDependencies: { typescript: '*' } }),
];

const TOOLS = { runner: '1', linter: '1', 'linter-types': '1', loader: '1' };
const NOTE = `${NOT_CHECKED} typescript@7.0.2, which is native code: typescript@6.0.3 is used in its place\n`;

test.for([
  ['tsc --noEmit', {}, true],
  ['node node_modules/typescript/cli.js', {}, true],
  ['linter .', {}, true],
  ['node -r loader/index.js -e 0', {}, true],
  ['runner', { 'test/a.js': 'require("loader/index.js")' }, true],
  ['runner', { '.runnerrc.yml': 'require: loader' }, true],
  ['runner', {}, false],
  ['runner', { 'linter.config.js': 'require("linter-types")', 'a.js': '// typescript' }, false],
  ['echo hello', { 'a.js': 'require("typescript")' }, false],
])('the script `%s` with %j can use TypeScript 6 for 7: %s', async ([script, files, canUse]) => {
  const manifest = { scripts: { test: script }, devDependencies: { ...TOOLS, typescript: '7' } };
  const project = await setUp({ 'package.json': manifest, ...files }, PACKAGES);
  await project.run('npm install');
  await project.run('npm install');
  expect(await project.run('npm test -s')).toMatchObject({ code: 0, stderr: canUse ? NOTE : '' });
});

test.for(['npx tsc', 'yarn tsc', 'pnpm exec tsc'])('`%s` says so too', async (command) => {
  const project = await setUp({}, PACKAGES);
  await project.run('npm install typescript');
  expect((await project.run(command)).stderr).toContain(NOTE);
});

test.for([
  ['*', ''],
  ['^7', NOTE],
])('without a lock file, it goes by the range %s', async ([typescript, stderr]) => {
  const files = {
    'package.json': { dependencies: { typescript } },
    '.npmrc': 'package-lock=false',
  };
  const project = await setUp(files, PACKAGES);
  await project.run('npm install');
  expect(await project.run('npx tsc')).toMatchObject({ code: 0, stderr });
});

test('an older WebAssembly build is noted, and one of the locked version is not', async () => {
  const project = await setUp({}, [
    tool('esbuild@0.25.0', 'esbuild'),
    tool('esbuild@0.25.1', 'esbuild'),
    tool('esbuild-wasm@0.25.0', 'esbuild'),
  ]);
  await project.run('npm install esbuild@0.25.0');
  expect((await project.run('npx esbuild')).stderr).toBe('');
  await project.run('npm install esbuild@0.25.1');
  expect((await project.run('npx esbuild')).stderr).toContain(`${NOT_CHECKED} esbuild@0.25.1`);
});
