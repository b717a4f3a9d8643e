import { spawnSync } from 'node:child_process';
import { resolve } from 'node:path';
import { expect, test } from 'vitest';
import { commit } from '../../fs/branch.fixture';
import { Draft } from '../../fs/draft';
import { writeFiles } from '../../shell/project.fixture';
import { folderOf, installedIn, localSearch, workspaceOf } from '../search.fixture';

const json = JSON.stringify;
const QUICK = { lib: ['es5'], types: [], skipLibCheck: true, noEmit: true };
const tsconfig = (options = {}, rest = {}) =>
  json({ compilerOptions: { ...QUICK, ...options }, ...rest });

/** Files under `node_modules` are installed, and the rest are the tree. */
async function checkerOver(files: Record<string, string>) {
  const folder = folderOf(files);
  const own = Object.entries(files).filter(([path]) => !path.startsWith('node_modules/'));
  const workspace = await workspaceOf(Object.fromEntries(own));
  const { types } = localSearch(installedIn(folder));
  const check = (path = '', guarded = []) => types.check(workspace, { path, guarded });
  const lines = async () =>
    (await check()).diagnostics.map(
      ({ path, line, column, code, message }) =>
        `${path}(${line},${column}): error TS${code}: ${message}`,
    );
  function tsc(...args: string[]) {
    const line = [resolve('node_modules/typescript/bin/tsc'), ...args, '--pretty', 'false'];
    return spawnSync(process.execPath, line, { cwd: folder, encoding: 'utf8' }).stdout.trim();
  }
  return { workspace, check, lines, tsc };
}

test('equals tsc on references, extends, paths and the types of packages', async () => {
  const { lines, tsc, check } = await checkerOver({
    'package.json': json({ type: 'module', dependencies: { shop: '1', '@types/plain': '1' } }),
    'tsconfig.json': json({
      files: [],
      references: [{ path: './tsconfig.app.json' }, { path: './tools' }],
    }),
    'tsconfig.app.json': `// A comment\n${tsconfig(
      { paths: { '@/*': ['./src/*'] }, checkJs: true, types: ['plain'] },
      { extends: '@org/base', include: ['src'], exclude: ['src/old'] },
    )}`,
    'tools/tsconfig.json': tsconfig({ module: 'nodenext', strict: false }),
    'tools/run.ts': 'import "../missing";\nexport const n: number = null;\nn.nope;',
    'src/main.ts':
      '\ufeffimport { price } from "shop";\r\nimport { tax } from "@/tax";\r\nimport data from "./data.json";\r\nconst unused = 1;\r\nexport const a: { b: string[] } = { b: [price, tax, data.n, PLAIN] };\r\nexport const f: (a: string) => void = (a: number) => a;',
    'src/tax.js': 'export const tax = 1;\ntax.nope;',
    'src/data.json': '{ "n": 1 }',
    'src/old/a.ts': 'nope',
    'node_modules/@org/base/tsconfig.json': json({ compilerOptions: { noUnusedLocals: true } }),
    'node_modules/@types/plain/index.d.ts': 'declare const PLAIN: boolean;',
    'node_modules/shop/package.json': json({ exports: { types: './out/shop.d.ts' } }),
    'node_modules/shop/out/shop.d.ts': 'export const price: number;',
  });
  const expected = tsc('-b');
  expect(expected.match(/error TS/g).length, expected).toBeGreaterThan(6);
  expect((await lines()).join('\n')).toBe(expected);
  expect((await check()).caveats).toEqual([expect.stringMatching(/^Not checked.*src\/old\/a.ts/)]);
});

test.each([
  ['syntax', { 'tsconfig.json': tsconfig(), 'a.ts': 'let a = (;', 'b.ts': 'nope' }],
  ['configuration', { 'tsconfig.json': tsconfig({ baseUrl: '.', nope: 1 }), 'b.ts': 'nope' }],
])('stops at %s errors as tsc does, and says so @extended', async (kind, files) => {
  const { lines, tsc, check } = await checkerOver(files);
  expect((await lines()).join('\n')).toBe(tsc());
  expect(await check()).toMatchObject({
    checked: 0,
    caveats: [expect.stringContaining(`${kind} errors come first`)],
  });
});

test('is never stale: after edits, new files, deletions, options and a way back', async () => {
  const { workspace, check } = await checkerOver({
    'tsconfig.json': tsconfig(),
    'a.ts': 'export const a = 1;',
    'b.ts': 'import { a } from "./a"; export const b = a;',
    'c.ts': 'import { b } from "./b"; import { d } from "./d"; export const c: number = b + d;',
  });
  const errors = async () => (await check()).diagnostics.map(({ path, code }) => `${path} ${code}`);
  const start = workspace.tree;
  expect(await errors()).toEqual(['c.ts 2307']);
  await writeFiles(workspace, { 'd.ts': 'export const d = 1;' });
  expect(await errors()).toEqual([]);
  await writeFiles(workspace, { 'a.ts': 'export const a = "1";' });
  expect(await errors()).toEqual(['c.ts 2322']);
  await writeFiles(workspace, { 'a.ts': 'export const a = 1; const unused = 1;' });
  expect(await errors()).toEqual([]);
  await writeFiles(workspace, { 'tsconfig.json': tsconfig({ noUnusedLocals: true }) });
  expect(await errors()).toEqual(['a.ts 6133']);
  const draft = new Draft(workspace);
  draft.remove('a.ts');
  await commit(workspace, draft.changeSet());
  expect(await errors()).toEqual(['b.ts 2307']);
  workspace.tree = start;
  expect(await errors()).toEqual(['c.ts 2307']);
});

test('reads the sources of a workspace package and of a referenced project that is not built', async () => {
  const { lines } = await checkerOver({
    'package.json': json({ workspaces: ['packages/*'] }),
    'packages/lib/package.json': json({ name: '@me/lib', types: 'out/index.d.ts' }),
    'packages/lib/tsconfig.json': tsconfig({ composite: true, noEmit: false, outDir: 'out' }),
    'packages/lib/index.ts': 'export const n = 1;',
    'packages/app/tsconfig.json': tsconfig({}, { references: [{ path: '../lib' }] }),
    'packages/app/main.ts': 'import { n } from "@me/lib"; export const s: string = n;',
  });
  expect(await lines()).toEqual([expect.stringMatching(/^packages\/app\/main.ts.*TS2322/)]);
});

test('says once that dependencies are not installed, and still finds other errors', async () => {
  const { check } = await checkerOver({
    'package.json': json({
      dependencies: { react: '19', vite: '8', '@types/react': '19', typescript: '~5.9.0' },
    }),
    'tsconfig.json': tsconfig({
      types: ['vite/client'],
      jsx: 'react-jsx',
      baseUrl: '.',
      strict: true,
    }),
    'a.tsx':
      'import "react"; import logo from "./logo.svg"; import { x } from "typo"; export default <img src={logo} onLoad={(event) => event} />;',
    'b.ts': 'export const twice = (untyped) => untyped * 2;',
  });
  const { diagnostics, caveats } = await check();
  expect(diagnostics).toMatchObject([
    { code: 2307, message: expect.stringContaining("'typo'") },
    { path: 'b.ts', code: 7006 },
  ]);
  expect(caveats).toEqual([
    expect.stringMatching(/^Dependencies are not installed \(react, vite/),
    expect.stringContaining('asks for TypeScript 5'),
  ]);
});

test('each package is checked with the defaults of its own TypeScript', async () => {
  const untyped = 'export const twice = (untyped) => untyped * 2;';
  const config = tsconfig({}, { include: ['*.ts'] });
  const { check } = await checkerOver({
    'examples/old/package.json': '{ "devDependencies": { "typescript": "^5.0.0" } }',
    'examples/old/tsconfig.json': config,
    'examples/old/a.ts': untyped,
    'package.json': '{ "devDependencies": { "typescript": "^6.0.0" } }',
    'tsconfig.json': config,
    'a.ts': untyped,
  });
  const older = expect.stringContaining('asks for TypeScript 5');
  const root = await check('a.ts');
  expect(root.diagnostics).toMatchObject([{ path: 'a.ts', code: 7006 }]);
  expect(root.caveats).not.toContainEqual(older);
  const example = await check('examples/old');
  expect(example.diagnostics).toEqual([]);
  expect(example.caveats).toContainEqual(older);
});

test('lets no error quote a guarded file, and blames no import of one', async () => {
  const { check } = await checkerOver({
    'tsconfig.json': tsconfig(),
    'secret.ts': 'export const key = "hunter2"; nope;',
    'a.ts': 'import { key } from "./secret"; export const a: "x" = key;',
  });
  expect(json(await check())).toContain('hunter2');
  expect(await check('', ['secret.*'])).toMatchObject({
    diagnostics: [],
    withheld: 1,
    caveats: [expect.stringContaining('guard')],
  });
});

test("an import's path leads to its file, and a package's text can be read", async () => {
  const folder = folderOf({ 'node_modules/shop/index.d.ts': 'export {};' });
  const workspace = await workspaceOf({
    'tsconfig.json': tsconfig(),
    'a.ts': 'import "./b";\nimport "./c.css";\nimport "shop";',
    'b.ts': '// First\nexport {};',
    'c.css': '',
  });
  const { types } = localSearch(installedIn(folder));
  const paths = [1, 2, 3].map(
    async (line) => (await types.declarationAt(workspace, { path: 'a.ts', line, column: 9 }))?.path,
  );
  expect(await Promise.all(paths)).toEqual(['b.ts', 'c.css', 'node_modules/shop/index.d.ts']);
  expect(await types.dependencyText(workspace, 'node_modules/shop/index.d.ts')).toBe('export {};');
});
