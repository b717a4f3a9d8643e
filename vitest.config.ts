import { readdirSync, readFileSync } from 'node:fs';
import { defineConfig } from 'vitest/config';
import { shellAssets } from './build/shell-assets.ts';

const FILES = ['src', 'cli', 'build'].flatMap((folder) =>
  readdirSync(folder, { recursive: true, encoding: 'utf8' })
    .filter((path) => /\.test\.tsx?$/.test(path))
    .map((path) => `${folder}/${path.replaceAll('\\', '/')}`),
);

/** Those that replace a module, or a global for as long as they run, need modules of their own. */
const ISOLATED = FILES.filter((path) =>
  /^vi\.(mock|stubGlobal)\(/m.test(readFileSync(path, 'utf8')),
);

export default defineConfig({
  plugins: [shellAssets('test')],
  test: {
    setupFiles: ['e2e/support/unit-setup.ts'],
    testTimeout: 30_000,
    projects: [
      {
        extends: true,
        test: {
          // Loading the agent or the shell takes longer than most files' tests, so it is done once a worker.
          name: 'shared',
          include: ['{src,cli,build}/**/*.test.{ts,tsx}'],
          exclude: ISOLATED,
          isolate: false,
          unstubGlobals: true,
        },
      },
      { extends: true, test: { name: 'isolated', include: ISOLATED } },
    ],
  },
});
