// Packages that bring more than a page or a worker can use.
import { createRequire } from 'node:module';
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

const PACKAGE = 'decode-named-character-reference';

/** The Markdown libraries' browser build decodes entities with `document`, which a worker lacks. */
export function entitiesWithoutDom(): Plugin {
  return {
    name: 'entities-without-dom',
    enforce: 'pre',
    resolveId: {
      filter: { id: new RegExp(`^${PACKAGE}$`) },
      handler: () => createRequire(import.meta.url).resolve(PACKAGE),
    },
  };
}

/** Node's `parseArgs` looks up the built-in classes on Node's name for the global object. */
export function parseArgsWithoutNode(): Plugin {
  return {
    name: 'parse-args-without-node',
    transform: {
      filter: { id: /\/@pkgjs\/parseargs\/internal\/primordials\.js$/ },
      handler: (code) => ({ code: code.replaceAll('global[', 'globalThis['), map: null }),
    },
  };
}

/** Where a kind of schema is given its way to be written as JSON Schema, or all are given the methods. */
const HOOKS =
  /inst\._zod\.processJSONSchema = .*;$|create(Standard|To)JSONSchemaMethod\(this, [^)]*\)/gm;

/**
 * Each of zod's schemas holds on to the code that writes it as JSON Schema, 6 KB gzipped, which only
 * the agent's worker uses. This lets the page's bundle drop it, and with it `schema.toJSONSchema()`.
 */
export function zodWithoutJsonSchema(): Plugin {
  return {
    name: 'zod-without-json-schema',
    transform: {
      filter: { id: /\/zod\/v4\/classic\/schemas\.js$/ },
      handler: (code) => ({
        code: code.replace(HOOKS, (hook) => (hook.endsWith(';') ? '' : 'undefined')),
        map: null,
      }),
    },
  };
}
