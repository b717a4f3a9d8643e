import { expect, test } from 'vitest';
import { release, setUp, tool } from '../npm.fixture';

const LINUX = { os: ['linux'], cpu: ['x64'] };

/** A package whose native part is `part`, and which exports what it loads in its place. */
function native(id, part, fallback) {
  const { version } = release(id);
  const files = { 'index.js': `module.exports = require('${fallback}');`, 'cli.js': CLI };
  return [
    tool(id, 'native', { optionalDependencies: { [part]: version }, files }),
    release(`${part}@${version}`, LINUX),
  ];
}

const CLI = '#!/usr/bin/env node\nconsole.log(require("./"));';

test('installs wasm builds of esbuild and rollup, and locks the real ones', async () => {
  const ids = [
    'esbuild@0.25.0',
    'esbuild-wasm@0.25.0',
    'rollup@4.2.0',
    '@rollup/wasm-node@4.1.0',
    '@rollup/wasm-node@5.0.0',
  ];
  const project = await setUp(
    {},
    ids.map((id) => release(id)),
  );
  expect((await project.run('npm install esbuild rollup')).stderr).toContain(
    '@rollup/wasm-node@4.1.0 stands in for rollup@4.2.0',
  );
  expect([project.found('esbuild'), project.found('rollup')]).toEqual([ids[1], ids[3]]);
  expect(project.read('package-lock.json')).not.toContain('wasm');
  expect((await project.run('npm ls')).code).toBe(0);
});

test('installs TypeScript 6 for the native TypeScript 7, and locks the real one', async () => {
  const project = await setUp({}, [release('typescript@6.0.3'), release('typescript@7.0.2')]);
  expect((await project.run('npm install typescript')).stderr).toContain(
    'typescript@6.0.3 stands in for typescript@7.0.2',
  );
  expect(project.found('typescript')).toBe('typescript@6.0.3');
  expect(project.read('package-lock.json')).not.toContain('6.0.3');
  expect((await project.run('npm ls')).code).toBe(0);
  expect((await project.run('npm install')).stdout).toContain('up to date');
});

test('adds the wasm32-wasi build that a package does not list, outside the lock file', async () => {
  const project = await setUp({ 'package.json': { dependencies: { fast: '1', helper: '2' } } }, [
    ...native('fast@1.0.0', '@fast/binding-linux-x64-gnu', '@fast/binding-wasm32-wasi'),
    release('@fast/binding-wasm32-wasi@1.0.0', { dependencies: { helper: '1' } }),
    release('helper@1.0.0'),
    release('helper@2.0.0'),
  ]);
  await project.run('npm install');
  expect(project.read('package-lock.json')).not.toContain('wasm');
  expect((await project.run('npm install')).stdout).toBe('up to date\n');

  project.remove('node_modules');
  project.registry.close();
  expect((await project.run('npx native')).stdout).toBe('@fast/binding-wasm32-wasi@1.0.0\n');
  expect(
    ['helper', 'fast>@fast/binding-wasm32-wasi>helper'].map((at) => project.found(at)),
  ).toEqual(['helper@2.0.0', 'helper@1.0.0']);
  expect((await project.run('npm ls --all')).code).toBe(0);
});

test.for([
  ['@swc/core@1.5.0', '@swc/core-linux-x64-gnu', '@swc/wasm'],
  ['next@15.5.0', '@next/swc-linux-x64-gnu', '@next/swc-wasm-nodejs'],
])('%s gets the build that it falls back on', async ([id, part, fallback]) => {
  const build = `${fallback}@${release(id).version}`;
  const project = await setUp({}, [...native(id, part, fallback), release(build)]);
  await project.run(`npm install ${id}`);
  expect((await project.run('npx native')).stdout).toBe(`${build}\n`);
});

test.for([
  ['has no build', '@lint/binding-linux-x64-gnu', []],
  ['has one only under a name that anybody can take', 'lint-linux-x64-gnu', ['lint-wasm32-wasi']],
])('a tool that %s is named in place of a stack trace', async ([, part, others]) => {
  const project = await setUp({ 'package.json': { devDependencies: { lint: '1' } } }, [
    ...native('lint@1.0.0', part, 'lint-wasm32-wasi'),
    ...others.map((name) => release(`${name}@1.0.0`)),
  ]);
  const reason = 'lint@1.0.0 has native code with no WebAssembly build';
  expect(await project.run('npm install')).toMatchObject({
    code: 0,
    stderr: expect.stringContaining(reason),
  });
  expect(await project.run('npx native')).toMatchObject({
    code: 126,
    stderr: `lint: cannot run: ${reason}, and a browser cannot run native code.\n`,
  });
});

test('an addon that the project lists is named, and does not hold up the rest', async () => {
  const project = await setUp({ 'package.json': { devDependencies: { addon: '1', x64: '1' } } }, [
    release('addon@1.0.0', { files: { 'binding.gyp': '{}' } }),
    release('x64@1.0.0', LINUX),
  ]);
  const { code, stderr } = await project.run('npm install');
  expect(stderr).toContain('addon@1.0.0 is a native addon');
  expect(stderr).toContain('x64@1.0.0 is built for linux, x64');
  expect([code, project.found('addon')]).toEqual([0, 'addon@1.0.0']);
});
