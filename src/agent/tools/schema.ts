// Tools' JSON Schemas, our own and those of MCP servers and users: how they are offered to a model,
// and what a call is held to.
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

/** Someone else's schema as models get it, with `why`. */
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

/** Every request pays for these, and a call that breaks one is told so by its validation. */
const UNSAID = [
  'default',
  'minimum',
  'maximum',
  'exclusiveMinimum',
  'minLength',
  'maxLength',
  'minItems',
  'maxItems',
];

/** A built-in tool's schema as models get it: its shape, and `why`, which the system prompt explains. */
export function parametersOf(schema: z.ZodObject): Record<string, unknown> {
  const { properties, required } = z.toJSONSchema(schema, {
    io: 'input',
    override({ jsonSchema }) {
      for (const keyword of UNSAID) Reflect.deleteProperty(jsonSchema, keyword);
    },
  });
  return { type: 'object', properties: { why: { type: 'string' }, ...properties }, required };
}

type JsonSchema = z.core.JSONSchema._JSONSchema;

/**
 * A tool's arguments on one line, such as `{path: string, end_line?: number}`. A model that has sent
 * another agent's argument names needs the right ones, and validation names only what is missing.
 */
export function signatureOf(schema: z.ZodType): string {
  return shapeOf(z.toJSONSchema(schema, { io: 'input', unrepresentable: 'any' }));
}

function shapeOf(schema: JsonSchema | JsonSchema[] | undefined): string {
  if (typeof schema !== 'object' || Array.isArray(schema)) return 'any';
  if (schema.enum) return schema.enum.map((value) => JSON.stringify(value)).join(' | ');
  if (schema.anyOf) return schema.anyOf.map(shapeOf).join(' | ');
  if (schema.type === 'array') return `[${shapeOf(schema.items)}]`;
  if (!schema.properties) return String(schema.type ?? 'any');
  const fields = Object.entries(schema.properties).map(
    ([name, field]) => `${name}${schema.required?.includes(name) ? '' : '?'}: ${shapeOf(field)}`,
  );
  return `{${fields.join(', ')}}`;
}

/**
 * Throws if a call has an argument that its tool lacks. Dropping it would do something else than was
 * meant: with `append: true` gone, a write replaces the file.
 *
 * @param parameters The tool's JSON Schema, as models get it.
 * @param depth Whether the objects inside the arguments are held to their properties too.
 */
export function refuseUnknown(
  tool: string,
  parameters: unknown,
  input: unknown,
  depth: 'top' | 'nested' = 'top',
): void {
  function faultsIn(schema: unknown, value: unknown, place: string): string[] {
    const { properties, items } = objectSchema.parse(schema);
    if (Array.isArray(value)) return value.flatMap((each) => faultsIn(items, each, `${place}[]`));
    if (!properties) return [];
    const known = objectSchema.parse(properties);
    const given = Object.entries(objectSchema.parse(value)).filter(
      ([, each]) => each !== undefined,
    );
    const unknown = given.map(([name]) => name).filter((name) => !Object.hasOwn(known, name));
    if (unknown.length > 0) {
      const real = Object.keys(known).join(', ');
      return [`${place} has no argument named ${unknown.join(' or ')}. It takes: ${real}.`];
    }
    if (depth === 'top') return [];
    return given.flatMap(([name, each]) => faultsIn(known[name], each, `${place}.${name}`));
  }

  const faults = [...new Set(faultsIn(parameters, input, tool))];
  if (faults.length > 0) {
    throw new Error(`Invalid arguments for ${tool}, so nothing was done:\n${faults.join('\n')}`);
  }
}
