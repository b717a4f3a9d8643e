// A JSON Schema that someone else wrote: an MCP server's, or the user's.
import { z } from 'zod';

export type JsonObject = Record<string, unknown>;

/** Providers refuse a whole request over one of these at the top of a tool's schema. */
const REFUSED = ['$schema', 'anyOf', 'oneOf', 'allOf', 'not', 'enum', 'const'];

const objectSchema = z.record(z.string(), z.unknown()).catch({});
const branchesSchema = z.array(objectSchema).catch([]);

/** Its own properties, and those of the alternatives at its top. */
export function propertiesOf(schema: JsonObject): JsonObject {
  const branches = [schema.anyOf, schema.oneOf, schema.allOf].flatMap((each) =>
    branchesSchema.parse(each),
  );
  return Object.fromEntries(
    [...branches, schema].flatMap((each) => Object.entries(objectSchema.parse(each.properties))),
  );
}

/** Whether it says that it takes more than the properties that it lists, or lists none at all. */
export function isOpenEnded(schema: JsonObject): boolean {
  const { additionalProperties: more, patternProperties, properties } = schema;
  const refers = JSON.stringify([schema.anyOf, schema.oneOf, schema.allOf]).includes('"$ref"');
  if (more || patternProperties || schema.$ref || refers) return true;
  return more !== false && !properties && Object.keys(propertiesOf(schema)).length === 0;
}

/** The schema as models get it, with `why`. */
export function offeredSchema(schema: JsonObject): JsonObject {
  return {
    ...Object.fromEntries(Object.entries(schema).filter(([key]) => !REFUSED.includes(key))),
    type: 'object',
    properties: { why: { type: 'string' }, ...propertiesOf(schema) },
  };
}

/** A call's arguments without our `why`. A `null` means "left out", unless the schema names it. */
export function argumentsFor(schema: JsonObject, json: string): JsonObject {
  const properties = propertiesOf(schema);
  const entries = Object.entries(objectSchema.parse(JSON.parse(json.trim() || '{}')));
  return Object.fromEntries(
    entries.filter(([name, value]) => {
      if (!Object.hasOwn(properties, name)) return name !== 'why' && value !== null;
      return value !== null || JSON.stringify(properties[name]).includes('null');
    }),
  );
}
