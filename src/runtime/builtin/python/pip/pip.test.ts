import fs from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import fc from 'fast-check';
import { expect, onTestFinished, test } from 'vitest';
import { startIndex, wheelOf, type Release } from '../../../../../e2e/support/pip-index';
import { hashOf } from '../../../../base/hash';
import { memoryCache } from '../../npm/npm.fixture';
import { SITE_PACKAGES } from '../names';
import { createIndex } from './index-client';
import { runTool } from './main';
import { allows, requirementsIn } from './requirements';
import { resolve } from './resolve';

/** pip on a temporary folder that stands for the mount, and a loopback index with `releases`. */
async function setUp(releases: Release[], files = {}, format: 'json' | 'html' = 'json') {
  const root = fs.mkdtempSync(join(tmpdir(), 'sandlark-pip-'));
  const index = await startIndex(format);
  onTestFinished(() => {
    index.close();
    fs.rmSync(root, { recursive: true });
  });
  index.publish(...releases);
  const distribution = { packages: {} };
  const settings = { pipIndex: index.url, pyodideIndex: `${index.origin}/files` };
  const client = createIndex(settings, memoryCache(), async () => JSON.stringify(distribution));
  const rooted = new Proxy(fs, {
    get:
      (target, name) =>
      (path, ...rest) =>
        target[name](join(root, path), ...rest),
  });
  function createFiles(all) {
    for (const { path, bytes } of all) {
      rooted.mkdirSync(dirname(path), { recursive: true });
      rooted.writeFileSync(path, bytes);
    }
  }
  createFiles(Object.entries(files).map(([path, bytes]) => ({ path: `/project/${path}`, bytes })));

  async function run(line: string) {
    let output = '';
    const print = (_stream, text) => (output += text);
    const host = {
      fs: rooted,
      createFiles,
      cwd: '/project',
      env: {},
      print,
      registry: client.request,
    };
    return { code: await runTool(line.split(' '), host), output };
  }
  async function pinsAfter(line: string) {
    const { code, output } = await run(line);
    expect(code, output).toBe(0);
    return (await run('pip freeze')).output.trim().replaceAll('\n', ' ');
  }
  return { index, distribution, run, pinsAfter, fs: rooted };
}

const release = (name: string, version: string, ...requires: string[]) => ({
  name,
  version,
  requires,
});

test.each(['json', 'html'])(
  'the newest version that fits is taken from a listing in %s',
  async (format) => {
    const { pinsAfter } = await setUp(
      [
        release('My_Lib', '1.9'),
        release('My_Lib', '1.10'),
        release('My_Lib', '2.0rc1'),
        { ...release('My_Lib', '2.1'), isYanked: true },
        { ...release('My_Lib', '3.0'), requiresPython: '>=3.99' },
        { ...release('My_Lib', '4.0'), tag: 'cp314-cp314-manylinux2014_x86_64' },
      ],
      {},
      format,
    );
    expect(await pinsAfter('pip install my.lib')).toBe('My_Lib==1.10');
    expect(await pinsAfter('pip install my-lib==2.1')).toBe('My_Lib==2.1');
    expect(await pinsAfter('pip install my-lib<1.10')).toBe('My_Lib==1.9');
    expect(await pinsAfter('pip install my-lib')).toBe('My_Lib==1.9');
    expect(await pinsAfter('pip install -U --pre my-lib<2.1')).toBe('My_Lib==2.0rc1');
  },
);

test('an older version is taken when the newest conflicts, and a true conflict is named', async () => {
  const { pinsAfter, run } = await setUp([
    release('a', '1', 'c (<2)'),
    release('a', '2', 'c>=2'),
    release('b', '1', 'c<2'),
    release('c', '1'),
    release('c', '2'),
  ]);
  expect(await pinsAfter('pip install a b')).toBe('a==1 b==1 c==1');
  expect(await run('pip install a==2 b')).toMatchObject({
    code: 1,
    output: expect.stringMatching(/conflict:(?=.*c>=2 \(from a 2\))(?=.*c<2 \(from b 1\))/s),
  });
});

test.each([
  ['python_version < "3.9"', false],
  ['python_version >= "3.9" and sys_platform == "win32"', false],
  ['os_name == "posix" or os_name == "nt" and python_version < "3"', true],
  ['os_name == "nt" and python_version < "3" or os_name == "posix"', true],
  ['(os_name == "posix" or os_name == "nt") and python_version < "3"', false],
  ['"linux" in sys_platform', true],
  ['platform_python_implementation not in "PyPy"', true],
  ['extra == "test"', false],
])('the marker %s is %s', (marker, holds) => {
  expect(requirementsIn([`a; ${marker}`])).toHaveLength(Number(holds));
});

const FAULTS = [
  ['nowhere', /No matching distribution found for nowhere/],
  ['native', /native has no wheel that runs here/],
  ['damaged', /does not match its hash/],
  ['escaping', /not a valid wheel.*outside/],
  ['good>5', /good>5 \(from the request\)\. Versions that run here: 2, 1/],
  ['--index-url http://127.0.0.1/', /--index-url is not available/],
  ['git+https://example.invalid/a.git', /Invalid requirement/],
  ['-r absent.txt', /Could not open/],
  ['-r loop.txt', /includes itself/],
  ['-e .', /pyproject.toml is not valid/],
];

test.each(FAULTS)('with %s the last good install is left', async (words, message) => {
  const { pinsAfter, run, index } = await setUp(
    [
      release('good', '1'),
      release('good', '2'),
      release('damaged', '1'),
      { ...release('escaping', '1'), files: { '../../../../project/a.py': '' } },
      { ...release('native', '1'), tag: 'cp314-cp314-manylinux2014_x86_64' },
    ],
    { 'loop.txt': '-r loop.txt', 'pyproject.toml': '[project' },
  );
  index.corrupt.add('damaged-1-py3-none-any.whl');
  await pinsAfter('pip install good==1');
  const failed = await run(`pip install good==2 ${words}`);
  expect(failed).toEqual({ code: 1, output: expect.stringMatching(message) });
  expect(await pinsAfter('pip check')).toBe('good==1');
});

test('a requirements file has includes, constraints, comments and hashes, in any usual encoding', async () => {
  const { pinsAfter, run } = await setUp(
    [release('a', '1', 'c'), release('b', '1'), release('c', '1'), release('c', '2')],
    {
      'r/all.txt':
        '\ufeff# note\r\n-r more.txt\r\n-c pins.txt\r\n\r\na >= 1 ; os_name == "posix" # why\r\n',
      'r/more.txt': Buffer.from('\ufeffb==1\r\n', 'utf16le'),
      'r/pins.txt': 'c<2\nunused==1',
      'hashed.txt': `c==2 \\\n  --hash=sha256:${'0'.repeat(64)}`,
    },
  );
  expect(await pinsAfter('pip install -r r/all.txt')).toBe('a==1 b==1 c==1');
  expect((await run('pip install -r hashed.txt')).output).toMatch(/c==2 .* with its hashes/);
});

const PYPROJECT = `
[project]
name = "my-app"
version = "0.3"
dependencies = ["a"]
optional-dependencies = { test = ["b; python_version > '3'"], all = ["my-app[test]"] }
scripts = { hello = "my_app.cli:main" }
[dependency-groups]
lint = ["c", "ruff"]
dev = [{ include-group = "lint" }]`;

test('a project is installed from where it lies, with its extras, groups and scripts', async () => {
  const releases = ['a', 'b', 'c'].map((name) => release(name, '1'));
  const { pinsAfter, fs } = await setUp(releases, {
    'pyproject.toml': PYPROJECT,
    'src/my_app/cli.py': '',
  });
  expect(await pinsAfter('pip install -e .')).toBe('a==1 -e /project');
  expect(await pinsAfter('pip install .[all] --group dev')).toBe('a==1 b==1 c==1 -e /project');
  expect(fs.readFileSync(`${SITE_PACKAGES}/__editable__.my_app.pth`, 'utf8')).toBe(
    '/project/src\n',
  );
  expect(fs.readFileSync('/usr/bin/hello', 'utf8')).toContain('from my_app.cli import main');

  expect(await pinsAfter('pip uninstall -y my-app a b c')).toBe('');
  expect([...fs.readdirSync(SITE_PACKAGES), ...fs.readdirSync('/usr/bin')]).toEqual([]);
});

test('uv sync says that it is pip, and takes the versions of the lock file', async () => {
  const { run, pinsAfter } = await setUp(
    [release('a', '1'), release('a', '2'), release('c', '1')],
    {
      'pyproject.toml': PYPROJECT,
      'uv.lock': '[[package]]\nname = "a"\nversion = "1"',
    },
  );
  expect((await run('uv sync')).output).toContain("runs as Sandlark's pip");
  expect(await pinsAfter('uv pip list')).toBe('a==1 c==1 -e /project');
});

test('what is installed needs no request, and what was downloaded needs no index', async () => {
  const { pinsAfter, index } = await setUp([release('a', '1', 'b'), release('b', '1')]);
  await pinsAfter('pip install a');
  index.requests.length = 0;
  await pinsAfter('pip install a');
  expect(index.requests).toEqual([]);
  await pinsAfter('pip uninstall a b');
  index.close();
  expect(await pinsAfter('pip install a')).toBe('a==1 b==1');
});

test("a compiled package comes from Pyodide's distribution, checked by the hash in its list", async () => {
  const built = { ...release('fast', '1'), tag: 'cp314-cp314-pyemscripten_2026_0_wasm32' };
  const { pinsAfter, run, distribution, index } = await setUp([]);
  const [filename, bytes] = wheelOf(built);
  index.add(filename, bytes, { isListed: false });
  distribution.packages.fast = { name: 'fast', file_name: filename, sha256: hashOf(bytes) };
  index.corrupt.add(filename);
  expect((await run('pip install fast')).output).toContain('does not match its hash');
  index.corrupt.clear();
  expect(await pinsAfter('pip install fast')).toBe('fast==1');
});

test('the resolver finds a solution exactly when trying every choice does', async () => {
  const [names, versions] = [
    ['a', 'b', 'c'],
    ['2', '1'],
  ];
  const line = fc
    .tuple(fc.constantFrom(...names), fc.constantFrom('', '==1', '==2'))
    .map((it) => it.join(''));
  const lines = fc.array(line, { maxLength: 2 });
  const property = fc.asyncProperty(
    lines,
    fc.array(lines, { minLength: 6, maxLength: 6 }),
    async (asked, table) => {
      const needs = (name, version) => table[2 * names.indexOf(name) + versions.indexOf(version)];
      const isMet = (choice) =>
        requirementsIn([
          ...asked,
          ...Object.entries(choice).flatMap((pair) => needs(...pair)),
        ]).every(({ name, range }) => choice[name] && allows(range, choice[name]));
      const choices = names.reduce(
        (all, name) =>
          all.flatMap((it) => [it, ...versions.map((version) => ({ ...it, [name]: version }))]),
        [{}],
      );
      const found = await resolve({
        wanted: requirementsIn(asked),
        constraints: [],
        candidatesOf: async (name) =>
          versions.map((version) => ({
            name,
            version,
            requires: async () => needs(name, version),
          })),
      }).catch(() => null);
      if (!found) return !choices.some(isMet);
      return isMet(Object.fromEntries(found.map(({ name, version }) => [name, version])));
    },
  );
  await fc.assert(property, { numRuns: 20 });
});

test('a restore takes from the cache alone what the files ask for', async () => {
  const releases = [
    release('a', '1', 'b'),
    release('b', '1'),
    ...['c', 'd', 'e'].map((name) => release(name, '1')),
  ];
  const { index, run, pinsAfter, fs } = await setUp(releases, {
    'pyproject.toml': `[project]
      name = "own"
      version = "1"
      dependencies = ["a"]
      optional-dependencies = { fast = ["c"] }
      [dependency-groups]
      dev = ["d"]
      docs = ["c", "e"]`,
  });
  expect(await run('pip --restore')).toEqual({ code: 0, output: '' });
  expect(await pinsAfter('pip install a c d')).toBe('a==1 b==1 c==1 d==1');
  index.publish(release('a', '2'));
  await run('pip install --dry-run --no-deps -U a!=2');

  fs.rmSync(SITE_PACKAGES, { recursive: true });
  expect(await pinsAfter('pip --restore')).toBe('a==1 b==1 d==1 -e /project');
});

test('a requirements file that is not text is refused', async () => {
  const { run } = await setUp([], { 'r.txt': Buffer.from([0, 1, 2]) });
  expect(await run('pip install -r r.txt')).toEqual({
    code: 1,
    output: 'ERROR: The requirements file r.txt is not text.\n',
  });
});
