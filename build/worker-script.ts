import { rolldown } from 'rolldown';
import type { Plugin } from 'vite';
import { WASM_ALIASES, wasmInstances } from './wasm.ts';

const QUERY = '?worker-script';

/** The libraries that take the place of Node's own modules inside these scripts. */
const ALIASES = { 'node:buffer': 'buffer', 'node:path': 'path-unified/posix' };

/** An entry as one classic script, whose value is its exports, and the files that went into it. */
export async function bundleScript(entry: string): Promise<{ script: string; files: string[] }> {
  const bundle = await rolldown({
    input: entry,
    platform: 'browser',
    resolve: { alias: { ...ALIASES, ...WASM_ALIASES } },
    moduleTypes: { '.wasm': 'binary' },
    plugins: [wasmInstances()],
    checks: { eval: false, emptyImportMeta: false },
  });
  const { output } = await bundle.generate({
    format: 'iife',
    name: 'exported',
    // Programs print and compare the names of Node's classes and functions.
    keepNames: true,
    minify: { mangle: false },
  });
  await bundle.close();
  const script = `(() => {${output[0].code}\nreturn typeof exported === 'object' && exported})()`;
  return { script, files: output[0].moduleIds.filter((file) => !file.startsWith('\0')) };
}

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
      const { script, files } = await bundleScript(id.slice(0, -QUERY.length));
      for (const file of files) this.addWatchFile(file);
      return { code: `export default ${JSON.stringify(script)}`, moduleType: 'js' };
    },
  };
}
