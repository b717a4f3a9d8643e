import { z } from 'zod';

const objectSchema = z.record(z.string(), z.unknown());

const fieldsOf = (value: unknown): Record<string, unknown> =>
  objectSchema.safeParse(value).data ?? {};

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
    const { properties, items } = fieldsOf(schema);
    if (Array.isArray(value)) return value.flatMap((each) => faultsIn(items, each, `${place}[]`));
    if (!properties) return [];
    const known = fieldsOf(properties);
    const given = Object.entries(fieldsOf(value)).filter(([, each]) => each !== undefined);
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
