import type { Plugin } from 'vite';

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
