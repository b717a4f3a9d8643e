import { defineConfig } from 'vite';
import react from '@vitejs/plugin-react';
import { licences } from './build/licences.ts';
import { nodeLibrary } from './build/node-library.ts';
import { configuredRegistry } from './build/npm-registry.ts';
import { pythonAssets } from './build/python-assets.ts';
import { release, serviceWorker } from './build/service-worker.ts';
import { shellAssets } from './build/shell-assets.ts';
import {
  dotenvWithoutNode,
  entitiesWithoutDom,
  parseArgsWithoutNode,
  zodWithoutJsonSchema,
} from './build/trimmed-packages.ts';
import { typescriptAssets } from './build/typescript-assets.ts';
import { workerScript } from './build/worker-script.ts';

export default defineConfig({
  // Relative addresses let `dist/` be hosted under any path.
  base: './',
  logLevel: 'warn',
  plugins: [
    react(),
    zodWithoutJsonSchema(),
    parseArgsWithoutNode(),
    workerScript(),
    nodeLibrary(),
    pythonAssets(),
    serviceWorker(),
    licences(),
    release(),
  ],
  define: { BUILD_NPM_REGISTRY: JSON.stringify(configuredRegistry()) },
  // just-bash's browser build imports it for `gzip`.
  resolve: { alias: { 'node:zlib': '/src/shell/interpreter/zlib.ts' } },
  worker: {
    format: 'es',
    plugins: () => [
      dotenvWithoutNode(),
      entitiesWithoutDom(),
      parseArgsWithoutNode(),
      typescriptAssets(),
      shellAssets('build'),
    ],
    rolldownOptions: { checks: { bundlerTimings: false } },
  },
  // The largest chunks, such as the built-in runtime, load only when they are first needed.
  build: {
    target: 'es2023',
    reportCompressedSize: false,
    chunkSizeWarningLimit: 5000,
    // Bundling the workers is most of a short build, which is no cause for a warning.
    rolldownOptions: { checks: { bundlerTimings: false } },
  },
});
