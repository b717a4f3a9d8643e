import { expect, test } from 'vitest';
import { hashOf } from '../../base/hash';
import { DEFAULT_MODE, EMPTY_TREE, withEntries, type Entry } from '../../fs/tree';
import { recipeFor, type Recipe } from './recipe';

function recipeOf(files: Record<string, string | object>): Promise<Recipe | null> {
  const contents = new Map<string, Uint8Array>();
  const entries = Object.entries(files).map(([path, content]): [string, Entry] => {
    const text = typeof content === 'string' ? content : JSON.stringify(content);
    const bytes = new TextEncoder().encode(text);
    const hash = hashOf(bytes);
    contents.set(hash, bytes);
    return [path, { kind: 'file', hash, size: bytes.length, mode: DEFAULT_MODE }];
  });
  const read = (hash: string): Promise<Uint8Array> =>
    Promise.resolve(contents.get(hash) ?? new Uint8Array());
  return recipeFor(withEntries(EMPTY_TREE, entries), read);
}

const APP = { scripts: { start: 'vite preview', dev: 'vite' }, devDependencies: { vite: '8' } };

test.each([
  ['package-lock.json', 'npm'],
  ['pnpm-lock.yaml', 'pnpm'],
  ['yarn.lock', 'yarn'],
])('an app with %s is installed and started by %s', async (lock, client) => {
  expect(await recipeOf({ 'package.json': APP, 'index.html': '', [lock]: '' })).toEqual({
    kind: 'server',
    install: `${client} install`,
    start: `${client} run dev`,
  });
});

test('a server that needs no package is not installed', async () => {
  const manifest = `\ufeff${JSON.stringify({ scripts: { start: 'node .' }, dependencies: null })}`;
  expect(await recipeOf({ 'package.json': manifest })).toEqual({
    kind: 'server',
    start: 'npm run start',
  });
});

test('the app nearest to the root is run in its own folder', async () => {
  const files = { 'package.json': {}, 'apps/docs/package.json': APP, 'web/package.json': APP };
  expect(await recipeOf(files)).toMatchObject({ start: '(cd web && npm run dev)' });
});

test('a folder whose name the shell would read is never put in a line', async () => {
  for (const name of ['a;b', '$(b)', '-P', 'a\rb', '~'])
    expect(await recipeOf({ [`${name}/package.json`]: APP })).toBeNull();
});

test('plain files are shown as they are, and a library has no app', async () => {
  expect(await recipeOf({ 'package.json': '{ broken', 'public/index.html': '' })).toEqual({
    kind: 'site',
    path: '/public/index.html',
  });
  const library = { 'package.json': { scripts: { test: 'node --test' } }, 'test/index.html': '' };
  expect(await recipeOf(library)).toBeNull();
});

test.each([
  [
    {
      'app.py': 'import flask\nsite = flask.Flask(__name__)',
      'requirements.txt': '',
      'index.html': '',
    },
    ['pip install -r requirements.txt flask', 'python3 -m flask --app app:site run'],
  ],
  [
    { 'app/__init__.py': 'def create_app():\n    return Flask(__name__)' },
    ['pip install flask', 'python3 -m flask --app app run'],
  ],
  [
    { 'app/main.py': 'api: FastAPI = FastAPI()', 'pyproject.toml': '[project]' },
    ['pip install -e . fastapi uvicorn', 'python3 -m uvicorn app.main:api'],
  ],
  [
    { 'web/manage.py': 'import django' },
    ['(cd web && pip install django)', '(cd web && python3 manage.py runserver --noreload)'],
  ],
])('a Python web app is installed and served: %j', async (files, [install, start]) => {
  expect(await recipeOf(files)).toEqual({ kind: 'server', install, start });
});

test('a Python program that is no web app has no recipe', async () => {
  expect(await recipeOf({ 'main.py': '# app = Flask()', 'requirements.txt': 'flask' })).toBeNull();
});
