// The service worker, and the list of the release's files that it copies.
import { createHash } from 'node:crypto';
import { fileURLToPath } from 'node:url';
import { rolldown } from 'rolldown';
import type { Plugin } from 'vite';
import { listPathOf, RELEASE_META } from '../src/service-worker/release.ts';

const ENTRY = fileURLToPath(new URL('../src/service-worker/main.ts', import.meta.url));

/** Writes `service-worker.js`: one classic script, under a name that no release changes. */
export function serviceWorker(): Plugin {
  return {
    name: 'sandlark:service-worker',
    async generateBundle() {
      const bundle = await rolldown({ input: ENTRY, platform: 'browser' });
      const { output } = await bundle.generate({ format: 'iife', minify: true });
      await bundle.close();
      this.emitFile({ type: 'asset', fileName: 'service-worker.js', source: output[0].code });
    },
  };
}

/**
 * Names the build after its content, in `index.html`, and lists its assets under that name. The
 * service worker copies what the list names.
 */
export function release(): Plugin {
  return {
    name: 'sandlark:release',
    generateBundle: {
      order: 'post',
      handler(_options, bundle) {
        const page = bundle['index.html'];
        if (page?.type !== 'asset' || typeof page.source !== 'string') return;
        // An asset's name already stands for its content.
        const names = Object.keys(bundle).filter((name) => name.startsWith('assets/'));
        const list = JSON.stringify(names.sort());
        const id = createHash('sha256').update(page.source).update(list).digest('hex').slice(0, 12);
        this.emitFile({ type: 'asset', fileName: listPathOf(id), source: list });
        const meta = `<meta name="${RELEASE_META}" content="${id}" />`;
        page.source = page.source.replace('</head>', `  ${meta}\n  </head>`);
      },
    },
  };
}
