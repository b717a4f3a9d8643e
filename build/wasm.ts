import { readFileSync } from 'node:fs';
import { createRequire } from 'node:module';
import { dirname, join } from 'node:path';
import type { Plugin } from 'rolldown';

const INSTANCE = '\0wasm-instance:';

function besideEntry(name: string, path: string): string {
  return join(dirname(createRequire(import.meta.url).resolve(name)), path);
}

/** The files that can be started synchronously, which their packages do not export. */
export const WASM_ALIASES = {
  'brotli-wasm': besideEntry('brotli-wasm', 'pkg.bundler/brotli_wasm.js'),
  '@bokuweb/zstd-wasm/zstd.wasm': besideEntry('@bokuweb/zstd-wasm', 'zstd.wasm'),
};

/**
 * Our own code imports a `.wasm` file as its bytes. wasm-bindgen's code imports `./x_bg.wasm` as a
 * module with exports, and here gets one that is instantiated at once.
 */
export function wasmInstances(): Plugin {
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
