import { execFileSync } from 'node:child_process';
import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { referenceNode } from '../../../../../build/reference-node';
import { NOT_CHECKED } from '../../../notices';
import { NODE_RUN_TOOL } from '../names';
import { setUp } from '../npm.fixture';
import { quote } from '../scripts';

const PRINT_ARGS = 'console.log(JSON.stringify(process.argv.slice(2)))';

const FILES = {
  'args.js': PRINT_ARGS,
  'server.js': PRINT_ARGS,
  'lib/empty.js': '',
  'package.json': {
    name: 'app',
    version: '1.2.3',
    config: { port: 8080, nested: { on: true } },
    scripts: {
      pretest: 'node args.js before',
      test: 'node args.js',
      posttest: 'node args.js after',
      fail: 'exit 7',
      postfail: 'echo unreachable',
      variables:
        'echo $npm_lifecycle_event $npm_package_name $npm_package_version $npm_package_config_port $npm_package_config_nested_on $npm_config_my_flag $INIT_CWD $PWD $npm_package_json $NODE_RUN_SCRIPT_NAME $NODE_RUN_PACKAGE_JSON_PATH',
    },
  },
};

describe('prints and exits as real npm does', () => {
  test.for([
    [['npm', 'test', '--', '--flag', 'a b', "it's", '$(echo no); *', ''], '.'],
    [['npm', 'run', 'fail'], '.'],
    [['npm', 'run', '--silent', 'variables', '--my-flag=yes'], 'lib'],
    [['npm', 't', '-s', '--ignore-scripts', 'word'], '.'],
    [['npm', 'start'], '.'],
    [['npm', 'run', 'absent'], '.'],
    [['npm', 'run', 'absent', '--if-present'], '.'],
  ])('%j', async ([argv, cwd]) => {
    const project = await setUp(FILES);
    const { code, stdout } = await project.real(argv, cwd);
    expect(await project.run(argv, cwd)).toMatchObject({ code, stdout });
  });
});

describe('node --run prints and exits as it does in Node', () => {
  test.for([['test', '--flag', 'a b'], ['fail'], ['variables'], ['absent']])(
    '%j',
    async ([name, ...args]) => {
      const project = await setUp(FILES);
      const { code, stdout } = await project.real(
        [referenceNode(), '--run', name, '--', ...args],
        'lib',
      );
      expect(await project.run([NODE_RUN_TOOL, name, ...args], 'lib')).toMatchObject({
        code,
        stdout,
      });
    },
  );
});

test('the shell reads any quoted word back unchanged', () => {
  const words = fc.sample(
    fc.string({ unit: fc.constantFrom(...`a '"\\$\`*?~#;&|<>(){}[]!\n=é`) }),
    300,
  );
  const output = execFileSync('bash', ['-c', `printf '%s\\0' ${words.map(quote).join(' ')}`]);
  expect(output.toString().split('\0').slice(0, -1)).toEqual(words);
});

test('reads a package.json that has a byte-order mark and CRLF', async () => {
  const project = await setUp({
    'package.json': '\uFEFF{\r\n"scripts": {"test": "echo ok"}\r\n}\r\n',
  });
  expect(await project.run('npm test -s')).toEqual({ code: 0, stdout: 'ok\n', stderr: '' });
});

test.for([
  [{}, 'npm test', 'There is no package.json'],
  [{ 'package.json': '{"scripts": ' }, 'npm test', 'package.json is not valid'],
  [{ 'package.json': {} }, 'npm test -s', 'Missing script: "test"'],
  [{ 'package.json': {} }, 'npm run constructor', 'Missing script: "constructor"'],
  [{ 'package.json': {} }, 'npm publish', 'does not support the command "publish"'],
  [{ 'package.json': {} }, 'npm install -g a', 'global packages'],
  [{ 'package.json': {} }, 'npm test -w nowhere', 'No workspace matches nowhere'],
])('with %j, `%s` fails and says why', async ([files, command, cause]) => {
  const { code, stderr } = await (await setUp(files)).run(command);
  expect(code).toBe(1);
  expect(stderr).toContain(cause);
});

test('runs in every workspace, and fails if one does', async () => {
  const project = await setUp({
    'package.json': { workspaces: ['packages/*', '!packages/old'] },
    'packages/a/package.json': { name: 'a', scripts: { test: 'echo a; exit 3' } },
    'packages/b/package.json': { name: 'b', scripts: { test: 'echo b' } },
    'packages/old/package.json': { name: 'old', scripts: { test: 'echo old' } },
  });
  expect(await project.run('npm test -s --workspaces')).toMatchObject({
    code: 3,
    stdout: 'a\nb\n',
  });
  expect(await project.run('npm test -s -w b')).toMatchObject({ code: 0, stdout: 'b\n' });
  expect(await project.run('npm test -s', 'packages/b')).toMatchObject({ code: 0, stdout: 'b\n' });
});

describe('c8', () => {
  const CHECK = { 'check-coverage': true };

  test.for([
    ['--100', {}, true],
    ['-r text --check-coverage --all false --exclude=x', {}, true],
    ['--reporter lcov --lines 90 --', {}, false],
    ['--check-coverage --lines 0', {}, false],
    ['--all', { '.c8rc.json': { checkCoverage: true } }, true],
    ['--all', { '.nycrc': `\uFEFF${JSON.stringify(CHECK)}\r\n` }, true],
    ['--all', { 'package.json': { c8: CHECK } }, true],
    ['--all', { 'package.json': { c8: { lines: 100 }, nyc: CHECK } }, false],
    ['--no-check-coverage', { '.c8rc': CHECK }, false],
    ['-c other.json', { 'other.json': { 100: true } }, true],
  ])(
    '`c8 %s` with %j runs its command; a threshold is skipped: %s',
    async ([flags, files, isSet]) => {
      const project = await setUp({ ...FILES, ...files });
      const result = await project.run(`c8 ${flags} node args.js --lines 1`);
      expect(result).toMatchObject({ code: 0, stdout: '["--lines","1"]\n' });
      expect(result.stderr.startsWith(NOT_CHECKED)).toBe(isSet);
    },
  );

  test.for([
    ['c8 node -e process.exit(4)', 4, false],
    ['c8 report --reporter=lcov', 0, false],
    ['c8 report --check-coverage', 0, true],
    ['c8 check-coverage', 0, true],
  ])('`%s` exits %i; a threshold is skipped: %s', async ([command, exitCode, isSet]) => {
    const { code, stderr } = await (await setUp()).run(command);
    expect([code, stderr.startsWith(NOT_CHECKED)]).toEqual([exitCode, isSet]);
  });
});
