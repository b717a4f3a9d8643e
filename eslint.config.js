import js from '@eslint/js';
import reactHooks from 'eslint-plugin-react-hooks';
import { defineConfig, globalIgnores } from 'eslint/config';
import globals from 'globals';
import { fileURLToPath } from 'node:url';
import tseslint from 'typescript-eslint';
import imports from './scripts/import-rules.js';

/** The folders of `src`, top to bottom. Each imports only from those below it. */
const LAYERS = [
  'main',
  'ui',
  'studio',
  'agent',
  'protocol',
  'share',
  'session',
  'settings',
  'search',
  'preview',
  'shell',
  'runtime',
  'disk',
  'git',
  'archive',
  'store',
  'fs',
  'base',
];

/** The modules below `ui` that hold only pure functions. From any other, `ui` takes only types. */
const PURE_MODULES = [
  'agent/gate/(rules|rule-faults)',
  'base/(alike|bytes|errors|hash|local-network|queue|stored|wording)',
  'fs/(amend|change-set|errors|ignore-rules|kept|line-endings|paths|text|tree)',
  'git/remote/(address|user)',
  'share/(interest|link|outline|timeline)',
  'search/(file-kinds|places)',
  'settings/private/fingerprints',
  'preview/address',
  'protocol/(attempts|conversation-state|knowledge)',
  'session/(events|opened|views/[a-z-]+|content/[a-z-]+)',
  'settings/(custom-tools|hooks|mcp|project-hooks|providers|rules|settings|tool-credentials|web)',
];

const SOURCE = fileURLToPath(new URL('src', import.meta.url));
const TESTS = ['**/*.test.ts', '**/*.test.tsx', '**/*.fixture.ts', 'e2e/**'];

export default defineConfig(
  globalIgnores(['dist', 'dist-cli', 'test-results', 'playwright-report', '.cache']),
  js.configs.recommended,
  tseslint.configs.recommended,
  { languageOptions: { globals: { ...globals.browser, ...globals.node } } },
  {
    files: ['{src,cli,build,eval,parity}/**/*.{ts,tsx}'],
    ignores: TESTS,
    extends: [tseslint.configs.strictTypeChecked],
    languageOptions: { parserOptions: { projectService: true } },
    rules: {
      '@typescript-eslint/explicit-function-return-type': ['error', { allowExpressions: true }],
      '@typescript-eslint/no-confusing-void-expression': ['error', { ignoreArrowShorthand: true }],
      '@typescript-eslint/restrict-template-expressions': ['error', { allowNumber: true }],
      '@typescript-eslint/switch-exhaustiveness-check': [
        'error',
        { considerDefaultExhaustiveForUnions: true },
      ],
    },
  },
  {
    files: ['src/ui/**'],
    extends: [reactHooks.configs.flat.recommended],
    // That rule only says what React Compiler would skip, and the build does not use it.
    rules: { 'react-hooks/incompatible-library': 'off' },
  },
  {
    files: ['src/{studio,agent}/**'],
    rules: { 'no-restricted-globals': ['error', 'window', 'document', 'localStorage'] },
  },
  // Playwright reads a fixture's dependencies from its first parameter, which may be `{}`.
  {
    files: ['e2e/**'],
    rules: { 'no-empty-pattern': ['error', { allowObjectPatternsAsParameters: true }] },
  },
  {
    files: ['src/**'],
    ignores: TESTS,
    plugins: { imports },
    rules: {
      'imports/layers': ['error', { root: SOURCE, order: LAYERS, pure: { ui: PURE_MODULES } }],
      'imports/no-cycle': 'error',
    },
  },
  {
    files: ['src/*/**'],
    ignores: ['src/ui/**'],
    rules: {
      'no-restricted-imports': [
        'error',
        { patterns: [{ regex: '^react(-dom)?(/|$)', message: 'React belongs in src/ui.' }] },
      ],
    },
  },
);
