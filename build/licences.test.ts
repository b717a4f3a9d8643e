import { mkdirSync, mkdtempSync, readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { compiledInNotices, packageNotices } from './licences';

test('every package that the page or the command imports has a notice', () => {
  const sources = ['src', 'cli'].flatMap((folder) =>
    readdirSync(folder, { recursive: true })
      .filter((path) => /(?<!\.(test|fixture|d))\.(tsx?|css)$/.test(path))
      .map((path) => readFileSync(join(folder, path), 'utf8')),
  );
  const IMPORT =
    /(?<=(?:^import (?!type )[^;']*|\bimport\(|\burl\()')(@[\w.-]+\/)?[\w-][\w.-]*(?=['/?])/gm;
  const imported = new Set(sources.flatMap((source) => source.match(IMPORT) ?? []));
  expect([...imported]).toEqual(expect.arrayContaining(['sirv', '@fontsource-variable/inter']));
  const covered = packageNotices().map(({ name }) => name);
  expect([...imported].filter((name) => !covered.includes(name))).toEqual([]);
});

test('uutils has its own notice, which the package that it comes in lacks', () => {
  expect(compiledInNotices()[0].text).toMatch(
    /^MIT License\s+Copyright \(c\) uutils developers\s+Permission is hereby granted/,
  );
});

test("Python has the Foundation's terms, and Pyodide has Mozilla's and names its source", () => {
  const textOf = (name: string) => compiledInNotices().find((it) => it.name.startsWith(name)).text;
  expect(textOf('CPython')).toContain('PYTHON SOFTWARE FOUNDATION LICENSE VERSION 2');
  expect(textOf('Pyodide')).toMatch(/github\.com\/pyodide.*Mozilla Public License Version 2\.0/s);
});

function projectOf(files: Record<string, string | object>) {
  const root = mkdtempSync(join(tmpdir(), 'sandlark-licences-'));
  onTestFinished(() => rmSync(root, { recursive: true }));
  for (const [path, content] of Object.entries(files)) {
    mkdirSync(dirname(join(root, path)), { recursive: true });
    const text =
      typeof content === 'string' ? content : JSON.stringify({ version: '1', ...content });
    writeFileSync(join(root, path), text);
  }
  return root;
}

test("notices come from each package's own files, at any depth, and not from tools", () => {
  const root = projectOf({
    'package.json': { name: 'own', devDependencies: { a: '1', prettier: '3' } },
    'node_modules/a/package.json': { name: 'a', dependencies: { b: '1' } },
    'node_modules/a/LICENCE.md': 'Of a.\r\n',
    'node_modules/a/NOTICE': 'Also of a.',
    'node_modules/a/license.js': 'code',
    'node_modules/a/node_modules/b/package.json': {
      name: 'b',
      license: 'MIT',
      author: { name: 'B' },
      dependencies: { a: '1' },
    },
    'node_modules/a/node_modules/b/README.md': '# b\n\n## License\n\nOf b.',
  });
  expect(packageNotices(root).map(({ text }) => text)).toEqual([
    'Of a.\n\nAlso of a.',
    'The package has no licence file. It declares MIT, by B, whose standard text applies.\n\n## License\n\nOf b.',
  ]);
});

test('a package with no licence stops the build', () => {
  const root = projectOf({
    'package.json': { name: 'own', devDependencies: { a: '1' } },
    'node_modules/a/package.json': { name: 'a' },
  });
  expect(() => packageNotices(root)).toThrow('a names no licence');
});
