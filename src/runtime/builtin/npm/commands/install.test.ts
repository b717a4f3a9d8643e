import { describe, expect, test } from 'vitest';
import { release, setUp, tool } from '../npm.fixture';

const PACKAGES = [
  release('leaf@1.0.0'),
  release('leaf@1.2.0'),
  release('leaf@1.3.0', { deprecated: 'broken' }),
  release('leaf@1.4.0', { engines: { node: '>=99' } }),
  release('leaf@2.0.0'),
  release('leaf@3.0.0-beta.1', { tag: 'next' }),
  release('old@1.0.0', { dependencies: { leaf: '^1.0.0' } }),
  release('@scope/new@1.0.0', { dependencies: { leaf: '^2.0.0' } }),
  release('plugin@1.0.0', {
    peerDependencies: { leaf: '^1.0.0', extra: '*' },
    peerDependenciesMeta: { extra: { optional: true } },
  }),
  release('preset@1.0.0', { dependencies: { leaf: '1.0.0', plugin: '*' } }),
  release('another@1.0.0', { dependencies: { '@scope/new': '*' } }),
  release('pinned@1.0.0', { dependencies: { leaf: '1.0.0' } }),
  release('mac-only@1.0.0', { os: ['darwin'], dependencies: { old: '*' } }),
  release('addon@1.0.0', { files: { 'binding.gyp': '{}' } }),
  release('watcher@1.0.0', { optionalDependencies: { 'mac-only': '*' } }),
  release('noisy@1.0.0', { hasInstallScript: true, scripts: { postinstall: 'touch ../../ran' } }),
  release('bundler@1.0.0', {
    dependencies: { private: '1.0.0' },
    bundledDependencies: ['private'],
    files: { 'node_modules/private/package.json': '{"name":"private","version":"1.0.0"}' },
  }),
  tool('greeter@1.0.0', 'greet'),
];

function app(fields, files = {}, stallMs = undefined) {
  return setUp(
    { 'package.json': { name: 'app', version: '1.0.0', ...fields }, ...files },
    PACKAGES,
    stallMs,
  );
}

describe('writes the very lock file that real npm writes @extended', () => {
  test.for([
    ['ranges and nesting', { dependencies: { '@scope/new': '^1', old: '~1.0' } }],
    ['aliases and tags', { dependencies: { first: 'npm:leaf@1.0.0', leaf: 'next' } }],
    ['a peer that is installed for its dependent', { devDependencies: { plugin: '*' } }],
    ['a peer that is shared below the root', { dependencies: { leaf: '2', preset: '*' } }],
    ['a newer version that would do without a second', { dependencies: { old: '*', pinned: '*' } }],
    ['the first by name of two versions', { dependencies: { another: '*', old: '*' } }],
    ['optional packages', { dependencies: { watcher: '*' }, devDependencies: { old: '*' } }],
    ['bins and scripts', { dependencies: { greeter: '*', noisy: '*' } }],
    ['overrides', { dependencies: { old: '*' }, overrides: { leaf: '2.0.0' } }],
    ['nested overrides', { dependencies: { old: '*' }, overrides: { old: { leaf: '1.0.0' } } }],
  ])('%s', async ([, fields]) => {
    const project = await app(fields);
    expect((await project.run('npm install')).code).toBe(0);
    const ours = project.read('package-lock.json');
    project.remove('package-lock.json');
    project.remove('node_modules');
    expect((await project.real('npm install --package-lock-only')).code).toBe(0);
    expect(ours).toBe(project.read('package-lock.json'));
  });
});

test('links workspaces and folders, in a lock file that real `npm ci` accepts', async () => {
  const project = await app(
    {
      workspaces: ['packages/*'],
      dependencies: { leaf: '2', local: 'file:vendor/local', bundler: '*' },
    },
    {
      'packages/a/package.json': {
        name: '@app/a',
        version: '1.0.0',
        dependencies: { b: '^1', leaf: '1' },
      },
      'packages/b/package.json': { name: 'b', version: '1.1.0', bin: 'b.js' },
      'packages/b/b.js': '#!/usr/bin/env node\nconsole.log("b ran")',
      'vendor/local/package.json': { name: 'local', version: '0.1.0', dependencies: { old: '*' } },
    },
  );
  expect((await project.run('npm install')).code).toBe(0);
  expect((await project.run('npm install -D greeter -w b')).code).toBe(0);
  expect(project.json('packages/b/package.json').devDependencies).toEqual({ greeter: '^1.0.0' });
  expect((await project.run('npx b')).stdout).toBe('b ran\n');

  const chains = ['leaf', '@app/a>leaf', '@app/a>b', 'local>old>leaf', 'bundler>private'];
  const expected = ['leaf@2.0.0', 'leaf@1.2.0', 'b@1.1.0', 'leaf@1.2.0', 'private@1.0.0'];
  expect(chains.map((chain) => project.found(chain))).toEqual(expected);
  expect(await project.real('npm ci')).toMatchObject({ code: 0 });
  expect(chains.map((chain) => project.found(chain))).toEqual(expected);
});

test('what is nested beside a bundle is not given the bundle’s versions', async () => {
  const bundled = (id) => JSON.stringify(release(id));
  const project = await setUp({}, [
    ...PACKAGES,
    release('old@2.0.0'),
    release('kit@1.0.0', {
      dependencies: { private: '1.0.0', old: '1' },
      bundleDependencies: ['private'],
      files: {
        'node_modules/private/package.json': bundled('private@1.0.0'),
        'node_modules/leaf/package.json': bundled('leaf@9.0.0'),
      },
    }),
  ]);
  const versions = () => ['kit>old>leaf', 'kit>private>leaf'].map((at) => project.found(at));
  await project.run('npm install kit old@2');
  expect(versions()).toEqual(['leaf@1.2.0', 'leaf@9.0.0']);
  await project.run('npm ci');
  expect(versions()).toEqual(['leaf@1.2.0', 'leaf@9.0.0']);
});

test('a nested override holds at any depth below its package, and nowhere else @extended', async () => {
  const project = await setUp({}, [
    ...PACKAGES,
    release('top@1.0.0', { dependencies: { middle: '1' } }),
    release('middle@1.0.0', { dependencies: { old: '1' } }),
  ]);
  const dependencies = { top: '1', '@scope/new': '1' };
  project.write('package.json', { dependencies, overrides: { top: { leaf: '1.0.0' } } });
  await project.run('npm install');
  const versions = () => ['top>middle>old>leaf', '@scope/new>leaf'].map((at) => project.found(at));
  expect(versions()).toEqual(['leaf@1.0.0', 'leaf@2.0.0']);
  expect((await project.run('npm ci')).code).toBe(0);
  expect((await project.real('npm ci')).code).toBe(0);
  expect(versions()).toEqual(['leaf@1.0.0', 'leaf@2.0.0']);
});

test('names a dependency from git, installs the rest, and writes no lock file without it', async () => {
  const project = await app({ dependencies: { leaf: '2', far: 'someone/repository' } });
  const { code, stderr } = await project.run('npm install');
  expect(stderr).toContain('Left out far@someone/repository, which app@1.0.0 needs');
  expect([code, project.found('leaf')]).toEqual([0, 'leaf@2.0.0']);
  expect(project.has('package-lock.json')).toBe(false);
});

test('saves what is added and removed, in the file’s own format', async () => {
  const original = '\uFEFF{\r\n\t"name": "app",\r\n\t"custom": true\r\n}\r\n';
  const project = await setUp({ 'package.json': original }, PACKAGES);
  await project.run('npm i old leaf@~1.0.0 two@npm:leaf@2');
  await project.run('npm i -DE greeter');
  expect(JSON.parse(project.read('package.json').slice(1))).toMatchObject({
    dependencies: { leaf: '~1.0.0', old: '^1.0.0', two: 'npm:leaf@^2.0.0' },
    devDependencies: { greeter: '1.0.0' },
  });
  expect((await project.real('npm ci --dry-run')).code).toBe(0);

  const { stdout } = await project.run('npm uninstall old leaf two greeter');
  expect(stdout).toBe('removed 4 packages\n');
  expect(project.read('package.json')).toBe(original);
  expect(['leaf', '.bin/greet'].filter((name) => project.has(`node_modules/${name}`))).toEqual([]);
});

test.for([
  ['-O', { optionalDependencies: { leaf: '^2.0.0' } }],
  ['--save-peer', { peerDependencies: { leaf: '^2.0.0' } }],
  ['--no-save', {}],
])('`npm install leaf %s` saves %j', async ([flag, saved]) => {
  const project = await setUp({ 'package.json': {} }, PACKAGES);
  await project.run(`npm install leaf ${flag}`);
  expect([project.found('leaf'), project.json('package.json')]).toEqual(['leaf@2.0.0', saved]);
});

test('keeps locked versions until asked to update them', async () => {
  const project = await app({ dependencies: { old: '*' } });
  await project.run('npm install');
  await project.registry.publish(release('leaf@1.9.0'));
  await project.run('npm install @scope/new');
  expect(project.found('old>leaf')).toBe('leaf@1.2.0');
  await project.run('npm update leaf');
  expect(project.found('old>leaf')).toBe('leaf@1.9.0');
});

test('moves what needs the old version when the root takes a new one', async () => {
  const project = await app({ dependencies: { old: '*' } });
  await project.run('npm install');
  await project.run('npm install leaf@2');
  expect([project.found('leaf'), project.found('old>leaf')]).toEqual(['leaf@2.0.0', 'leaf@1.2.0']);
});

test('leaves real npm’s lock file as it is, and reinstalls from the cache alone', async () => {
  const project = await app({ dependencies: { old: '*', bundler: '*', watcher: '*' } });
  await project.real('npm install --package-lock-only');
  const lock = project.read('package-lock.json');
  await project.run('npm install');
  project.remove('node_modules');
  project.registry.requests.length = 0;

  expect((await project.run('npm install')).stdout).toBe('added 4 packages\n');
  expect((await project.run('npm install')).stdout).toBe('up to date\n');
  expect((await project.run('npm ci')).stdout).toBe('added 4 packages\n');
  expect(project.registry.requests).toEqual([]);
  expect(project.read('package-lock.json')).toBe(lock);
});

test.for(['npm test', 'npx greet'])(
  '`%s` brings a lost install back from the cache',
  async (command) => {
    const project = await app({ dependencies: { greeter: '*' }, scripts: { test: 'greet' } });
    await project.run('npm install --package-lock-only');
    project.registry.requests.length = 0;
    expect([(await project.run('npm test')).code, project.registry.requests]).toEqual([127, []]);

    await project.run('npm install');
    project.remove('node_modules');
    project.registry.close();
    expect(await project.run(command)).toMatchObject({
      code: 0,
      stderr: 'npm notice restored 1 package from the cache\n',
    });
  },
);

test('a lost install comes back without the releases that are too new for the project', async () => {
  const project = await setUp(
    {
      'package.json': { dependencies: { greeter: '*' }, scripts: { test: 'greet' } },
      '.npmrc': 'package-lock=false\nmin-release-age=7\n',
    },
    [
      tool('greeter@1.0.0', 'greet'),
      tool('greeter@2.0.0', 'greet', { published: new Date().toISOString() }),
    ],
  );
  await project.run('npm install');
  project.remove('node_modules');
  project.registry.close();
  expect((await project.run('npm test')).stdout).toContain('greeter@1.0.0');
});

test('without a lock file, falls back on cached packuments when the registry is down', async () => {
  const project = await app({ dependencies: { old: '*' } }, { '.npmrc': 'package-lock=false\r\n' });
  await project.run('npm install');
  project.remove('node_modules');
  project.registry.close();
  expect((await project.run('npm install')).code).toBe(0);
  expect([project.found('old>leaf'), project.has('package-lock.json')]).toEqual([
    'leaf@1.2.0',
    false,
  ]);
});

test('takes its versions from a version 1 lock file', async () => {
  const old = { version: '1.0.0', dependencies: { leaf: { version: '1.0.0' } } };
  const dependencies = { old, leaf: { version: '1.2.0' } };
  const project = await app(
    { dependencies: { old: '*', leaf: '1' } },
    { 'package-lock.json': { lockfileVersion: 1, dependencies } },
  );
  await project.run('npm ci');
  expect([project.found('old>leaf'), project.found('leaf')]).toEqual(['leaf@1.0.0', 'leaf@1.2.0']);
});

test('`npm ci` refuses a lock file that is missing or out of date', async () => {
  const project = await app({ dependencies: { leaf: '1' } });
  expect((await project.run('npm ci')).stderr).toContain('needs a package-lock.json');
  await project.run('npm install');
  project.write('package.json', { dependencies: { leaf: '2', old: '*' } });
  const { code, stderr } = await project.run('npm ci');
  expect(code).toBe(1);
  expect(stderr).toMatch(/Invalid: leaf@1.2.0 does not satisfy leaf@2\n.*Missing: old@\*/);
});

test('omits development packages on request, and optional ones that cannot work', async () => {
  const project = await app({
    dependencies: { watcher: '*' },
    devDependencies: { greeter: '*' },
    optionalDependencies: { addon: '*', unpublished: '*' },
  });
  expect((await project.run('npm install --omit=dev')).stdout).toBe('added 1 package\n');
  expect(project.found('watcher')).toBe('watcher@1.0.0');
});

test('runs the project’s install scripts, and lists those of dependencies instead', async () => {
  const project = await app({
    dependencies: { noisy: '*', greeter: '*' },
    scripts: { prepare: 'greet' },
  });
  const { stdout, stderr } = await project.run('npm install');
  expect(stdout).toContain('greeter@1.0.0 []');
  expect(stderr).toContain('fetching 2 packages');
  expect(stderr).toMatch(/Skipped the install scripts of:\n.*noisy@1.0.0 \(postinstall\)/);
  expect(project.has('ran')).toBe(false);
});

test('reads .npmrc as real npm does', async () => {
  const npmrc = "\uFEFF; ours\r\nsave-prefix='~'\r\nsave-dev\r\n[other]\r\nsave-exact=true\r\n";
  const saved = [];
  for (const client of ['run', 'real']) {
    const project = await app({}, { '.npmrc': npmrc });
    await project[client]('npm install leaf');
    saved.push(project.json('package.json').devDependencies);
  }
  expect(saved).toEqual([{ leaf: '~2.0.0' }, { leaf: '~2.0.0' }]);
});

test('keeps a package’s files and commands inside its own folder', async () => {
  const files = { '../../../escaped.js': '', 'cli.js': '' };
  const project = await setUp({}, [
    release('odd@1.0.0', { files, bin: { '../../odd': '../../cli.js' } }),
  ]);
  expect((await project.run('npm install odd')).code).toBe(0);
  expect(['escaped.js', 'odd', 'node_modules/.bin/odd'].map(project.has)).toEqual([
    false,
    false,
    true,
  ]);
});

describe('a failed install names its cause and leaves the last one in place', () => {
  test.for([
    ['nowhere', undefined, /E404[^]*nowhere is not in the registry/],
    ['old@9', undefined, /ETARGET[^]*The latest is 1.0.0/],
    ['old', 'corrupt', /EINTEGRITY[^]*old@1.0.0/],
    ['old', 'stall', /ETIMEDOUT[^]*old@1.0.0/],
    ['old', 'drop', /ENETWORK[^]*old@1.0.0/],
    ['addon', undefined, /addon@1.0.0 is a native addon/],
    ['mac-only', undefined, /mac-only@1.0.0 is built for darwin/],
    ['plugin', undefined, /ERESOLVE[^]*--legacy-peer-deps/],
    ['someone/repository', undefined, /does not support packages from git, a URL or a tarball/],
    ['bad%name', undefined, /not a valid package name/],
  ])('%s %s', async ([word, fault, message]) => {
    const project = await app(
      { dependencies: { leaf: '1.0.0' } },
      {},
      fault === 'stall' ? 2000 : undefined,
    );
    await project.run('npm install');
    const state = () =>
      ['package.json', 'package-lock.json', 'node_modules/leaf/index.js'].map(project.read);
    const before = state();
    if (fault) project.registry.faults.set(word, fault);

    const { code, stderr } = await project.run(`npm install leaf@2 ${word}`);
    expect(stderr).toMatch(message);
    expect(code).toBe(1);
    expect(state()).toEqual(before);
    expect(project.has('node_modules/.staging')).toBe(false);
  });
});

test.for(['plugin leaf@2 --legacy-peer-deps', 'plugin leaf@2 --force', 'addon --force'])(
  '`npm install %s` goes ahead',
  async (words) => {
    const project = await app({});
    expect((await project.run(`npm install ${words}`)).code).toBe(0);
    expect(project.found(words.split(' ')[0])).toBeDefined();
  },
);

test('`npm ls` draws the tree as real npm does, and reports what is missing @extended', async () => {
  const project = await app({ dependencies: { '@scope/new': '*', old: '*', leaf: '2' } });
  await project.run('npm install');
  for (const command of ['npm ls', 'npm ls --all', 'npm ls leaf']) {
    const real = await project.real(`${command} --unicode`);
    expect((await project.run(command)).stdout.trim()).toBe(real.stdout.trim());
  }
  const { dependencies } = JSON.parse((await project.run('npm ls --json --depth 1')).stdout);
  expect(dependencies.old).toEqual({
    version: '1.0.0',
    dependencies: { leaf: { version: '1.2.0' } },
  });

  project.remove('node_modules/old');
  const { code, stderr } = await project.run('npm ls');
  expect([code, stderr]).toEqual([1, expect.stringContaining('missing: old@*')]);
});
