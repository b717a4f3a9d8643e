import { readFileSync } from 'node:fs';
import { createRequire } from 'node:module';
import { dirname, join } from 'node:path';
import { rolldown, type Plugin as RolldownPlugin } from 'rolldown';
import type { Plugin } from 'vite';
import { parseArgsWithoutNode } from './trimmed-packages.ts';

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
    plugins: [wasmInstances(), parseArgsWithoutNode()],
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

const INSTANCE = '\0wasm-instance:';

function besideEntry(name: string, path: string): string {
  return join(dirname(createRequire(import.meta.url).resolve(name)), path);
}

/** The files that can be started synchronously, which their packages do not export. */
const WASM_ALIASES = {
  'brotli-wasm': besideEntry('brotli-wasm', 'pkg.bundler/brotli_wasm.js'),
  '@bokuweb/zstd-wasm/zstd.wasm': besideEntry('@bokuweb/zstd-wasm', 'zstd.wasm'),
};

/**
 * Our own code imports a `.wasm` file as its bytes. wasm-bindgen's code imports `./x_bg.wasm` as a
 * module with exports, and here gets one that is instantiated at once.
 */
function wasmInstances(): RolldownPlugin {
  return {
    name: 'sandlark:wasm-instances',
    resolveId: {
      filter: { id: /^\.\/\w+_bg\.wasm$/ },
      handler: (id, importer = '') => `${INSTANCE}${join(dirname(importer), id)}.js`,
    },
    load(id) {
      if (!id.startsWith(INSTANCE)) return null;
      const path = id.slice(INSTANCE.length, -'.js'.length);
      const module = new WebAssembly.Module(readFileSync(path));
      const names = WebAssembly.Module.exports(module).map(({ name }) => name);
      const glue = WebAssembly.Module.imports(module)[0]?.module ?? '';
      return `
        import bytes from ${JSON.stringify(path)};
        import * as glue from ${JSON.stringify(join(dirname(path), glue))};
        const imports = { ${JSON.stringify(glue)}: glue };
        const instance = new WebAssembly.Instance(new WebAssembly.Module(bytes), imports);
        export const { ${names.join()} } = instance.exports;`;
    },
  };
}
