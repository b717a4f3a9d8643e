import { mkdirSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import { expect, test as base } from '@playwright/test';
import { linesInApp, type Lines } from './support/lines';
import { unpackPublished } from './support/packages';
import { publishedFiles, runNatively } from './support/parity';
import { startRegistry, type LoopbackRegistry } from './support/registry';

const CLI =
  '#!/usr/bin/env node\nconsole.log(require("leaf"), JSON.stringify(process.argv.slice(2)));';

const EMPTY = { 'README.md': '' };

let registry: LoopbackRegistry;

const test = base.extend<{ project: Lines }>({
  async project({ page }, provide) {
    const project = await linesInApp(page, registry.url);
    await provide(project);
    await project.close();
  },
});

test.beforeEach(async () => {
  registry = await startRegistry();
  await registry.publish({ name: 'leaf', version: '1.0.0' });
  await registry.publish({ name: 'slow', version: '1.0.0' });
  for (const name of ['greet', 'create-site']) {
    await registry.publish(
      { name, version: '1.0.0', bin: 'cli.js', dependencies: { leaf: '^1' } },
      { 'cli.js': CLI },
    );
  }
});
test.afterEach(() => registry.close());

test('runs scripts with their hooks, arguments and exit codes', async ({ project }) => {
  const scripts = {
    pretest: 'echo $npm_lifecycle_event $npm_package_name',
    test: 'npm run args --',
    args: 'node args.js',
    fail: 'node -e "process.exitCode = 7"',
    postfail: 'echo unreachable',
  };
  await project.open({
    'package.json': `\uFEFF${JSON.stringify({ name: 'app', scripts })}\r\n`,
    'args.js': 'console.log(JSON.stringify(process.argv.slice(2)))',
  });
  expect(await project.run(`npm test --silent -- 'a b' "it's" '$(echo no); *'`)).toMatchObject({
    exitCode: 0,
    stdout: `pretest app\n["a b","it's","$(echo no); *"]\n`,
  });
  expect(await project.run('npm run -s fail')).toMatchObject({ exitCode: 7, stdout: '' });
  expect(await project.run(`node --run args -- 'a b' && node --run fail`)).toMatchObject({
    exitCode: 1,
    stdout: '["a b"]\n',
  });
});

test('a server that opens a browser lives on, and each package manager is found @extended', async ({
  project,
}) => {
  const opener = `require('child_process').spawn('xdg-open', ['http://localhost:1'])`;
  await project.open({ 'open.js': `${opener}.on('close', (code) => console.log(code))` });
  expect(await project.run('node open.js && which pnpm yarn')).toMatchObject({
    exitCode: 0,
    stdout: '3\n/usr/bin/pnpm\n/usr/bin/yarn\n',
  });
});

test('runs a published script that is wrapped in c8 @extended', async ({ project }) => {
  await project.open(publishedFiles('process-warning@6.0.0'));
  const { exitCode, stdout, stderr } = await project.run('npm run test:unit');
  expect(stderr).toContain('sandlark: not checked: c8');
  expect(stdout).toMatch(/ pass 26$/m);
  expect(exitCode).toBe(0);
});

test('installs, and after a reload needs no registry @extended', async ({ project }) => {
  await project.open({ 'package.json': '{ "scripts": { "test": "greet you" } }' });
  expect(await project.run('npm install -D greet')).toMatchObject({ stdout: 'added 2 packages\n' });
  const saved = {
    'package.json': await project.read('package.json'),
    'package-lock.json': await project.read('package-lock.json'),
  };
  registry.close();

  for (const line of [
    'npm test',
    'npm ci && npm test',
    'npm install && npx greet you',
    'node node_modules/.bin/greet you',
  ]) {
    await project.open(saved);
    expect(await project.run(line)).toMatchObject({
      exitCode: 0,
      stdout: expect.stringContaining('leaf@1.0.0 ["you"]'),
    });
    const removed = await project.run(`rm -r node_modules && node -e "require('leaf')"`);
    expect(removed.stderr).toContain("Cannot find module 'leaf'");
  }
});

test('runs packages that are not installed, and links workspaces @extended', async ({
  project,
}) => {
  await project.open({
    'package.json': '{ "workspaces": ["packages/*"] }',
    'packages/a/package.json':
      '{ "name": "a", "scripts": { "test": "node -p \\"require(\'b\')\\"" } }',
    'packages/b/package.json': '{ "name": "b", "dependencies": { "leaf": "1" } }',
    'packages/b/index.js': 'module.exports = `b on ${require("leaf")}`;',
  });
  for (const [line, printed] of [
    ['npx greet -x', 'leaf@1.0.0 ["-x"]'],
    ['npm create site demo', 'leaf@1.0.0 ["demo"]'],
    ['npx -c greet -p greet', 'leaf@1.0.0 []'],
    ['yarn install && yarn workspace a test', 'b on leaf@1.0.0'],
    ['npm ls --all', 'b -> ./packages/b'],
  ]) {
    expect(await project.run(line), line).toMatchObject({
      exitCode: 0,
      stdout: expect.stringContaining(printed),
    });
  }
});

test('a bad hash or a stopped download leaves the last install in place @extended', async ({
  project,
}) => {
  await project.open(EMPTY);
  await project.run('npm init -y && npm install greet');
  const manifest = await project.read('package.json');

  registry.faults.set('slow', 'corrupt');
  expect(await project.run('npm install slow')).toMatchObject({
    exitCode: 1,
    stderr: expect.stringContaining('EINTEGRITY'),
  });

  registry.faults.set('slow', 'stall');
  registry.requests.length = 0;
  const stalled = project.run('npm install slow');
  await expect.poll(() => registry.requests).toContain('slow/-/slow-1.0.0.tgz');
  await project.stop();
  expect((await stalled).headline).toBe('stopped by the user');

  expect(await project.read('package.json')).toBe(manifest);
  expect(await project.run('npx greet')).toMatchObject({ exitCode: 0, stdout: 'leaf@1.0.0 []\n' });
});

test('nothing in a project can point npm at another server @extended', async ({ project }) => {
  const other = await startRegistry();
  const packages = { 'node_modules/leaf': { version: '1.0.0', resolved: `${other.url}leaf.tgz` } };
  await project.open({
    'package.json': '{ "dependencies": { "leaf": "1" } }',
    'package-lock.json': JSON.stringify({ lockfileVersion: 3, packages }),
    '.npmrc': `registry=${other.url}`,
  });
  const results = [
    await project.run(`npm ci --registry ${other.url}`),
    await project.run(`npm install ${other.url}leaf.tgz`),
  ];
  other.close();
  expect(results.map(({ exitCode }) => exitCode)).toEqual([0, 1]);
  expect(other.requests).toEqual([]);
});

test('follows a registry’s redirect @extended', async ({ project }) => {
  await project.open(EMPTY);
  registry.faults.set('leaf', 'redirect');
  expect(await project.run('npx greet')).toMatchObject({ exitCode: 0, stdout: 'leaf@1.0.0 []\n' });
});

const WORKSPACES = {
  'package.json': JSON.stringify({
    private: true,
    workspaces: ['apps/*'],
    dependencies: { plugin: '^1', leaf: '^1', other: 'npm:leaf@^2', wrapper: '^1' },
    resolutions: { slow: '1.0.0' },
  }),
  'pnpm-workspace.yaml': 'packages:\n  - apps/*\n',
  'apps/a/package.json': '{ "name": "a", "version": "1.0.0", "dependencies": { "leaf": "^2" } }',
  'apps/a/index.js': 'console.log(require("leaf"));',
  'index.js':
    'console.log(["plugin", "leaf", "other", "wrapper"].map(require)); require("./apps/a");',
};

const PNPM_FLAGS = '--store-dir .store --cache-dir .cache --config.update-notifier=false';

for (const [client, install, lock] of [
  ['yarn@1.22.22', 'bin/yarn.js --cache-folder .cache --disable-self-update-check', 'yarn.lock'],
  ['@yarnpkg/cli-dist@4.10.3', 'bin/yarn.js', 'yarn.lock'],
  ['pnpm@7.33.7', `bin/pnpm.cjs install ${PNPM_FLAGS}`, 'pnpm-lock.yaml'],
  ['pnpm@8.15.9', `bin/pnpm.cjs install ${PNPM_FLAGS}`, 'pnpm-lock.yaml'],
  ['pnpm@10.28.0', `bin/pnpm.cjs install ${PNPM_FLAGS}`, 'pnpm-lock.yaml'],
]) {
  test(`installs what ${client} locked, though newer versions are out @extended`, async ({
    project,
  }) => {
    const publish = async (minor: number) => {
      const passOn = (name: string) => ({
        'index.js': `module.exports = '${minor} on ' + require('${name}');`,
      });
      const version = `1.${minor}.0`;
      await registry.publish({ name: 'slow', version });
      await registry.publish({ name: 'leaf', version });
      await registry.publish({ name: 'leaf', version: `2.${minor}.0` });
      const plugin = { name: 'plugin', version, peerDependencies: { leaf: '*' } };
      await registry.publish(plugin, passOn('leaf'));
      const wrapper = { name: 'wrapper', version, dependencies: { slow: '^1' } };
      await registry.publish(wrapper, passOn('slow'));
    };
    await publish(1);

    const folder = mkdtempSync(join(tmpdir(), 'sandlark-client-'));
    const cwd = join(folder, 'project');
    unpackPublished(client, join(folder, 'client'));
    const berrySettings = {
      npmRegistryServer: registry.url,
      unsafeHttpWhitelist: ['127.0.0.1'],
      nodeLinker: 'node-modules',
      globalFolder: '.cache',
      enableTelemetry: false,
    };
    for (const [path, text] of Object.entries({
      ...WORKSPACES,
      '.npmrc': `registry=${registry.url}`,
      '.yarnrc.yml': JSON.stringify(berrySettings),
    })) {
      mkdirSync(dirname(join(cwd, path)), { recursive: true });
      writeFileSync(join(cwd, path), text);
    }
    const installed = await runNatively(`node ../client/${install}`, cwd);
    expect(installed.exitCode, installed.stdout + installed.stderr).toBe(0);
    const real = await runNatively('node index.js', cwd);
    const locked = readFileSync(join(cwd, lock), 'utf8');
    rmSync(folder, { recursive: true });
    expect(real.stdout).toContain('1 on slow@1.0.0');

    await publish(2);
    await project.open({ ...WORKSPACES, [lock]: locked });
    expect(await project.run('npm install -s && node index.js')).toMatchObject({
      exitCode: 0,
      stdout: real.stdout,
    });
    expect(await project.read(lock)).toBe(locked);
    expect((await project.run('test -e package-lock.json')).exitCode).toBe(1);
  });
}
