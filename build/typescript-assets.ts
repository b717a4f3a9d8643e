import { readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { createRequire } from 'node:module';
import { dirname, join } from 'node:path';
import { minifySync, type Plugin } from 'vite';
import { z } from 'zod';
import { cached } from './packages.ts';

const require = createRequire(import.meta.url);
const COMPILER = require.resolve('typescript');
const { version } = z.object({ version: z.string() }).parse(require('typescript/package.json'));

/** The standard libraries' texts, by file name. */
export function readLibraries(): Record<string, string> {
  const folder = dirname(COMPILER);
  const names = readdirSync(folder).filter((name) => /^lib\..*d\.ts$/.test(name));
  return Object.fromEntries(names.map((name) => [name, readFileSync(join(folder, name), 'utf8')]));
}

/** Minifying 9 MB takes seconds, so it is done once for each install. */
async function compilerModule(): Promise<string> {
  const path = await cached(`typescript-${version}.min.js`, (draft) => {
    const source = readFileSync(COMPILER, 'utf8');
    const { code } = minifySync('typescript.mjs', `${source}\nexport default ts;`);
    writeFileSync(draft, source.slice(0, source.indexOf('*/') + 2) + code);
  });
  return readFileSync(path, 'utf8');
}

const ASSETS: Partial<Record<string, { name: string; source: () => string | Promise<string> }>> = {
  typescript: { name: `typescript-${version}.js`, source: compilerModule },
  'virtual:typescript-libraries': {
    name: `typescript-${version}-libraries.js`,
    source: () => `export default ${JSON.stringify(readLibraries())};`,
  },
};

/** Puts the compiler and its libraries beside the worker that imports them, and bundles neither. */
export function typescriptAssets(): Plugin {
  const used = new Set<string>();
  return {
    name: 'sandlark:typescript-assets',
    enforce: 'pre',
    resolveId: {
      filter: { id: /^(virtual:)?typescript(-libraries)?$/ },
      async handler(id) {
        const asset = ASSETS[id];
        if (!asset) return null;
        if (!used.has(id)) {
          used.add(id);
          this.emitFile({
            type: 'asset',
            fileName: `assets/${asset.name}`,
            source: await asset.source(),
          });
        }
        return { id: `./${asset.name}`, external: true };
      },
    },
  };
}
