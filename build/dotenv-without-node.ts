import type { Plugin } from 'vite';

const EMPTY = '\0dotenv-without-node';

/** dotenv imports Node's modules to find and read a file. Its parser, all that we call, uses none. */
export function dotenvWithoutNode(): Plugin {
  return {
    name: 'dotenv-without-node',
    enforce: 'pre',
    resolveId: {
      filter: { id: /^(fs|os|path|url)$/ },
      handler: (_, importer) => (importer?.includes('/node_modules/dotenv/') ? EMPTY : null),
    },
    load: { filter: { id: new RegExp(`^${EMPTY}$`) }, handler: () => 'export {};' },
  };
}
