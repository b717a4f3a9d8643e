import { defineConfig } from 'vitest/config';
import { shellAssets } from './build/shell-assets.ts';

/** Most of these load the whole agent, which takes longer than they do. They load it once a worker. */
const SHARING = ['src/studio/**/*.test.ts', 'src/agent/!(models|web)/**/*.test.ts'];

export default defineConfig({
  plugins: [shellAssets('test')],
  test: {
    setupFiles: ['e2e/support/seed.ts'],
    testTimeout: 30_000,
    // By default one core is left idle, which is half of a small CI machine.
    maxWorkers: '100%',
    projects: [
      {
        extends: true,
        test: { name: 'agent', include: SHARING, isolate: false, unstubGlobals: true },
      },
      {
        extends: true,
        test: { name: 'rest', include: ['{src,cli,build}/**/*.test.{ts,tsx}'], exclude: SHARING },
      },
    ],
  },
});
