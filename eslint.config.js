import js from '@eslint/js';
import reactHooks from 'eslint-plugin-react-hooks';
import { defineConfig, globalIgnores } from 'eslint/config';
import globals from 'globals';
import tseslint from 'typescript-eslint';

/** The folders of `src`, top to bottom. Each imports only from those below it. */
const LAYERS = [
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
  'git',
  'archive',
  'store',
  'fs',
  'base',
];

/** The modules below `ui` that hold only pure functions. From any other, `ui` takes only types. */
const PURE_MODULES = [
  'base/[a-z-]+',
  'fs/(change-set|errors|line-endings|paths|text|tree)',
  'git/remote/(address|user)',
  'share/(link|outline|timeline)',
  'search/file-kinds',
  'preview/address',
  'protocol/(conversation-state|knowledge)',
  'session/(events|views/[a-z-]+|content/[a-z-]+)',
  'settings/(custom-tools|mcp|providers|rules|settings|tool-credentials|web)',
];

const TESTS = ['**/*.test.ts', '**/*.test.tsx', '**/*.fixture.ts', 'e2e/**'];

function layerRules(layer, index) {
  const above = [...LAYERS.slice(0, index), 'main'];
  const patterns = [
    {
      regex: `^(\\.\\./)+(${above.join('|')})(/|\\.|$)`,
      message: `src/${layer} may import only from the folders below it.`,
    },
  ];
  if (layer === 'ui') {
    patterns.push({
      regex: `^(\\.\\./)+(?!(${PURE_MODULES.join('|')})$)(${LAYERS.slice(1).join('|')})/`,
      allowTypeImports: true,
      message: 'src/ui takes only types and pure functions from below. Send a command instead.',
    });
  } else {
    patterns.push({ regex: '^react(-dom)?(/|$)', message: 'React belongs in src/ui.' });
  }
  return {
    files: [`src/${layer}/**`],
    rules: { '@typescript-eslint/no-restricted-imports': ['error', { patterns }] },
  };
}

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
  LAYERS.map(layerRules),
);
