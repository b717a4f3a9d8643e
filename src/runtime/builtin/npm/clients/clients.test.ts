// `e2e/npm.spec.ts` has the real clients write lock files like these, and compares the installs.
import { describe, expect, test } from 'vitest';
import { release, setUp } from '../npm.fixture';

const PACKAGES = [
  ...['1.0.0', '1.1.0', '1.2.0', '2.0.0'].map((version) => release(`leaf@${version}`)),
  release('@s/old@1.0.0', { dependencies: { leaf: '^1.0.0' } }),
  release('top@1.0.0', { dependencies: { '@s/old': '1' } }),
  release('plugin@1.0.0', { peerDependencies: { leaf: '*' } }),
];

const DEPENDENCIES = { '@s/old': '^1', leaf: '^1.1.0', other: 'npm:leaf@1' };
const CHAINS = ['@s/old>leaf', 'leaf', 'other'];

const LOCKS = {
  'Yarn 1': `# yarn lockfile v1

"@s/old@^1":
  version "1.0.0"
  dependencies:
    leaf "^1.0.0"

leaf@^1.0.0, "other@npm:leaf@1":
  version "1.0.0"

leaf@^1.1.0:
  version "1.1.0"
`,
  Berry: `__metadata:
  version: 8
"@s/old@npm:^1":
  version: 1.0.0
  resolution: "@s/old@npm:1.0.0"
"leaf@npm:^1.0.0, other@npm:leaf@1":
  version: 1.0.0
  resolution: "leaf@npm:1.0.0"
"leaf@npm:^1.1.0":
  version: 1.1.0
  resolution: "leaf@npm:1.1.0"
`,
  'pnpm 5': `lockfileVersion: 5.4
dependencies: { '@s/old': 1.0.0_abc, leaf: 1.1.0, other: /leaf/1.0.0 }
packages:
  /@s/old/1.0.0_abc: { dependencies: { leaf: 1.0.0 } }
  /leaf/1.0.0: {}
  /leaf/1.1.0: {}
`,
  'pnpm 6': `lockfileVersion: '6.0'
dependencies:
  '@s/old': { version: 1.0.0 }
  leaf: { version: 1.1.0 }
  other: { version: /leaf@1.0.0 }
packages:
  /@s/old@1.0.0: { dependencies: { leaf: 1.0.0 } }
  /leaf@1.0.0: {}
  /leaf@1.1.0: {}
`,
  'pnpm 9': `---
lockfileVersion: '9.0'
importers: { .: { packageManagerDependencies: {} } }
---
lockfileVersion: '9.0'
importers:
  .:
    dependencies:
      '@s/old': { version: 1.0.0(a@1.0.0) }
      leaf: { version: 1.1.0 }
      other: { version: leaf@1.0.0 }
snapshots:
  '@s/old@1.0.0(a@1.0.0)': { dependencies: { leaf: 1.0.0 } }
  leaf@1.0.0: {}
  leaf@1.1.0: {}
`,
};

describe.for(Object.entries(LOCKS))('a lock file of %s', ([title, lock]) => {
  const file = title.startsWith('pnpm') ? 'pnpm-lock.yaml' : 'yarn.lock';
  const frozen = `${title.startsWith('pnpm') ? 'pnpm' : 'yarn'} install --frozen-lockfile`;
  const open = (text = lock) =>
    setUp({ 'package.json': { dependencies: DEPENDENCIES }, [file]: text }, PACKAGES);
  const LOCKED = ['leaf@1.0.0', 'leaf@1.1.0', 'leaf@1.0.0'];

  test('decides the versions, also with a BOM and CRLF, and after a reload', async () => {
    const project = await open(`\uFEFF${lock.replaceAll('\n', '\r\n')}`);
    expect(await project.run('npm install --no-progress')).toMatchObject({ code: 0, stderr: '' });
    expect(CHAINS.map((chain) => project.found(chain))).toEqual(LOCKED);
    expect((await project.run(frozen)).code).toBe(0);

    project.remove('node_modules');
    project.registry.close();
    await project.run('npx -c true');
    expect(CHAINS.map((chain) => project.found(chain))).toEqual(LOCKED);
  });

  test('stays as it is and alone when a package is added, and is said to be behind', async () => {
    const project = await open();
    const { stderr } = await project.run('npm install leaf@2');
    expect(stderr).toContain(`${file} is behind package.json`);
    expect(CHAINS.map((chain) => project.found(chain))).toEqual(LOCKED.with(1, 'leaf@2.0.0'));
    expect([project.read(file), project.has('package-lock.json')]).toEqual([lock, false]);
    expect(await project.run(frozen)).toMatchObject({
      code: 1,
      stderr: expect.stringContaining('Missing: leaf@^2.0.0'),
    });
  });

  test('is named if a merge has left its markers in it', async () => {
    const project = await open(`${lock}<<<<<<< HEAD\n  a: 1\n=======\n`);
    expect((await project.run('npm install')).stderr).toContain(`${file} is not valid`);
  });
});

test('a package is checked against the lock file’s hash', async () => {
  const lock = `# yarn lockfile v1\n\nleaf@1:\n  version "1.0.0"\n  resolved "x.tgz#${'0'.repeat(40)}"\n`;
  const files = { 'package.json': { dependencies: { leaf: '1' } }, 'yarn.lock': lock };
  expect((await (await setUp(files, PACKAGES)).run('yarn')).stderr).toContain('EINTEGRITY');
});

test.for([
  ['yarn', { resolutions: { '**/leaf': '1.0.0' } }, '1.0.0', '1.1.0'],
  ['yarn', { resolutions: { 'top/**/leaf': '2.0.0' } }, '2.0.0', '1.1.0'],
  ['yarn', { resolutions: { 'top/leaf': '2.0.0' } }, '1.1.0', '1.1.0'],
  ['yarn', { packageManager: 'yarn@4.0.0', resolutions: { leaf: '1.0.0' } }, '1.0.0', '1.0.0'],
  [
    'yarn',
    { packageManager: 'yarn@4.0.0', resolutions: { 'leaf@npm:^1.0.0': '2' } },
    '2.0.0',
    '1.1.0',
  ],
  ['pnpm', { pnpm: { overrides: { '@s/old@1>leaf': '2' } } }, '2.0.0', '1.1.0'],
  ['pnpm', { pnpm: { overrides: { 'leaf@>1.1.0': '1.0.0' } } }, '1.0.0', '1.1.0'],
  ['pnpm', { resolutions: { leaf: '2' } }, '2.0.0', '2.0.0'],
])('`%s install` obeys %j, and writes no lock file', async ([client, fields, deep, own]) => {
  const manifest = { dependencies: { top: '1', leaf: '1.1.0' }, ...fields };
  const project = await setUp({ 'package.json': manifest }, PACKAGES);
  await project.run(`${client} install`);
  const found = [project.found('top>@s/old>leaf'), project.found('leaf')];
  expect(found).toEqual([`leaf@${deep}`, `leaf@${own}`]);
  expect(project.has('package-lock.json')).toBe(false);
});

test('Yarn installs no peers', async () => {
  const project = await setUp({ 'package.json': { dependencies: { plugin: '1' } } }, PACKAGES);
  await project.run('yarn');
  expect([project.found('plugin'), project.found('leaf')]).toEqual(['plugin@1.0.0', undefined]);
});

test('under pnpm, catalogs hold, and only `workspace:` means a workspace', async () => {
  const project = await setUp(
    {
      'package.json': { dependencies: { plugin: '1', leaf: 'catalog:' } },
      'pnpm-workspace.yaml':
        'packages: [apps/*]\ncatalog: { leaf: 1.1.0 }\ncatalogs: { next: { leaf: ^2 } }',
      'apps/leaf/package.json': { name: 'leaf', version: '2.5.0' },
      'apps/a/package.json': { name: 'a', dependencies: { leaf: 'workspace:*' } },
      'apps/b/package.json': { name: 'b', dependencies: { leaf: 'catalog:next' } },
    },
    PACKAGES,
  );
  expect((await project.run('npm install')).code).toBe(0);
  const found = ['.', 'apps/a', 'apps/b'].map((from) => project.found('leaf', from));
  expect(found).toEqual(['leaf@1.1.0', 'leaf@2.5.0', 'leaf@2.0.0']);
  expect((await project.run('pnpm ls')).code).toBe(0);
  expect((await project.run('pnpm add top@catalog:')).stderr).toContain('has no entry for top');
});

test.for([
  { dependencies: { leaf: '1.0.0' }, pnpm: { patchedDependencies: { 'leaf@1.0.0': 'a.patch' } } },
  { dependencies: { leaf: 'patch:leaf@npm%3A1.0.0#~/a.patch' }, packageManager: 'yarn@4.0.0' },
])('a patch is applied, and again when it changes: %j', async (manifest) => {
  const packages = [release('leaf@1.0.0', { files: { 'a.txt': 'old\n' } })];
  const project = await setUp({ 'package.json': manifest }, packages);
  const install = async (from, to) => {
    project.write('a.patch', `--- a/a.txt\n+++ b/a.txt\n@@ -1 +1 @@\n-${from}\n+${to}\n`);
    return [(await project.run('pnpm install')).code, project.read('node_modules/leaf/a.txt')];
  };
  expect(await install('old', 'new')).toEqual([0, 'new\n']);
  expect(await install('old', 'newer')).toEqual([0, 'newer\n']);
  expect(await install('other', 'newest')).toEqual([1, 'newer\n']);
});

describe('scripts', () => {
  const workspace = (name, fields) => ({ name, scripts: { hi: `echo ${name}` }, ...fields });
  const FILES = {
    'package.json': {
      workspaces: ['apps/*'],
      packageManager: 'yarn@4.1.0+sha512.0',
      scripts: {
        'pretest:a': 'echo pre',
        'test:a': 'echo a',
        'test:b': 'echo b; exit 3',
        agent: 'echo ${npm_config_user_agent%% *}',
      },
    },
    'apps/a/package.json': workspace('@s/a', { dependencies: { b: '*' } }),
    'apps/b/package.json': workspace('b'),
    'apps/c/package.json': workspace('c'),
  };

  test.for([
    ['pnpm -s run /^test:.*/', 3, 'pre a b'],
    ['pnpm -s run /^none/', 1, ''],
    ['yarn -s test:a', 0, 'a'],
    ['yarn -s agent', 0, 'yarn/4.1.0'],
    ['yarn --version', 0, '4.1.0'],
    ['pnpm -s -C apps/b -w agent', 0, 'pnpm/10.0.0'],
    ['pnpm -s run -r hi', 0, 'b @s/a c'],
    ['pnpm -s --filter a... hi', 0, 'b @s/a'],
    ['pnpm -s --filter ...^b hi', 0, '@s/a'],
    ['pnpm -s --filter ./apps/* --filter !c hi', 0, 'b @s/a'],
    ['yarn -s workspaces foreach -Ap --exclude b run hi', 0, '@s/a c'],
  ])('`%s` exits %i and prints "%s"', async ([command, exitCode, printed]) => {
    const { code, stdout } = await (await setUp(FILES)).run(command);
    expect([code, stdout.trim().replaceAll('\n', ' ')]).toEqual([exitCode, printed]);
  });
});
