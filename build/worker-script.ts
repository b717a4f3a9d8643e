import { rolldown } from 'rolldown';
import type { Plugin } from 'vite';
import { WASM_ALIASES, wasmInstances } from './wasm.ts';

const QUERY = '?worker-script';

/** The libraries that take the place of Node's own modules inside these scripts. */
const ALIASES = { 'node:buffer': 'buffer', 'node:path': 'path-unified/posix' };

/**
 * `import code from './entry?worker-script'` gives the entry, bundled into one classic script, as
 * text. A frame with an opaque origin can start a worker from nothing else.
 */
export function workerScript(): Plugin {
  return {
    name: 'sandlark:worker-script',
    enforce: 'pre',
    async load(id) {
      if (!id.endsWith(QUERY)) return null;
      const bundle = await rolldown({
        input: id.slice(0, -QUERY.length),
        platform: 'browser',
        resolve: { alias: { ...ALIASES, ...WASM_ALIASES } },
        moduleTypes: { '.wasm': 'binary' },
        plugins: [wasmInstances()],
        checks: { eval: false },
      });
      const { output } = await bundle.generate({
        format: 'iife',
        name: 'exported',
        // Programs print and compare the names of Node's classes and functions.
        keepNames: true,
        minify: { mangle: false },
      });
      await bundle.close();
      for (const file of output[0].moduleIds) if (!file.startsWith('\0')) this.addWatchFile(file);
      const script = `(() => {${output[0].code}\nreturn typeof exported === 'object' && exported})()`;
      return { code: `export default ${JSON.stringify(script)}`, moduleType: 'js' };
    },
  };
}
