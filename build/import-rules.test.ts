import { Linter } from 'eslint';
import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import tseslint from 'typescript-eslint';
import { expect, onTestFinished, test } from 'vitest';
import imports from '../scripts/import-rules.js';

const FILES = {
  'ui/pane.ts': '',
  'ui/fs/row.ts': '',
  'fs/paths.ts': '',
  'fs/tree.ts': "import type { A } from './walk';",
  'fs/walk.ts': "export type A = import('./start').A;",
};

test.each([
  ['fs/start.ts', "import { a } from './paths';", []],
  ['fs/start.ts', "import type { A } from './tree';", ['imports/no-cycle']],
  ['fs/start.ts', "await import('./tree');", ['imports/no-cycle']],
  ['fs/start.ts', "export type { A } from '../ui/pane';", ['imports/layers']],
  ['ui/start.ts', "import { a } from '../fs/tree';", ['imports/layers']],
  ['ui/start.ts', "import type { A } from '../fs/tree';", []],
  ['ui/start.ts', "import { a } from '../fs/paths';", []],
  ['ui/other/start.ts', "import { a } from '../fs/row';", []],
])('in %s, %s breaks %j @extended', (path, text, broken) => {
  const root = mkdtempSync(join(tmpdir(), 'sandlark-imports-'));
  onTestFinished(() => rmSync(root, { recursive: true }));
  for (const [name, content] of Object.entries({ ...FILES, [path]: text })) {
    mkdirSync(dirname(join(root, name)), { recursive: true });
    writeFileSync(join(root, name), content);
  }
  const config = {
    files: ['**/*.ts'],
    languageOptions: { parser: tseslint.parser },
    plugins: { imports },
    rules: {
      'imports/layers': ['error', { root, order: ['ui', 'fs'], pure: { ui: ['fs/paths'] } }],
      'imports/no-cycle': 'error',
    },
  };
  const messages = new Linter({ cwd: root }).verify(text, config, join(root, path));
  expect(messages.map(({ ruleId }) => ruleId)).toEqual(broken);
});
