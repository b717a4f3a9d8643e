import { z } from 'zod';
import { messageOf } from '../../base/errors';
import type { CustomTool } from '../../settings/custom-tools';
import type { Settings } from '../../settings/settings';
import { ENTER_AGAIN, lacksToken } from '../../settings/tool-credentials';
import {
  argumentsFor,
  offeredSchema,
  propertiesOf,
  refuseUnknown,
  type JsonObject,
} from '../tools/schema';
import { validate, type CommandAction, type Tool } from '../tools/tool';
import { placeholdersIn, type Arguments } from './placeholders';
import { requestFor } from './request';
import { requestAction } from './send';

/** The strictest provider's rule, without the prefix of MCP tools. */
const NAME = /^(?!mcp__)[A-Za-z_][\w-]{0,63}$/;

const listingSchema = z.union([
  z.object({ enum: z.array(z.unknown()) }),
  z.object({ items: z.object({ enum: z.array(z.unknown()) }) }),
]);

export function customTool(tool: CustomTool): Tool {
  const { name, description, parameters, level, body } = tool;
  const about = {
    name,
    description,
    parameters: offeredSchema(parameters),
    class: level,
    keepsOrder: true,
    isCurrent: ({ customTools = [] }: Settings) =>
      customTools.some((now) => !now.disabled && workingsOf(now) === workingsOf(tool)),
  };
  if (lacksToken(tool)) {
    const refusal = `The user must set ${name} up again. ${ENTER_AGAIN}`;
    return { ...about, scope: 'session', prepare: () => Promise.reject(new Error(refusal)) };
  }
  if (body.kind === 'http') {
    return {
      ...about,
      scope: 'session',
      prepare: (_, { json }) => Promise.resolve(requestAction(tool, body, valuesOf(tool, json))),
    };
  }
  return {
    ...about,
    scope: 'project',
    async prepare(_, { json }): Promise<CommandAction> {
      const values = valuesOf(tool, json);
      const command = { kind: 'command', cwd: '', background: false, level } as const;
      if (body.kind === 'script') {
        const { scriptLine } = await import('./script');
        const target = `${name}(${JSON.stringify(Object.fromEntries(values), null, 2)})`;
        return { ...command, line: scriptLine(body.code, values), standsFor: target };
      }
      const { shellLine } = await import('./shell');
      const properties = propertiesOf(parameters);
      const isListed = (each: string): boolean => listingSchema.safeParse(properties[each]).success;
      return { ...command, line: shellLine(body.template, values, isListed) };
    },
  };
}

/** The same for two tools that would do the same. */
function workingsOf({ name, parameters, level, body }: CustomTool): string {
  return JSON.stringify([name, parameters, level, body]);
}

/** Throws what the user must correct before the tool can work. */
export async function checkTool({
  name,
  description,
  parameters,
  body,
}: CustomTool): Promise<void> {
  if (!NAME.test(name)) {
    throw new Error(
      'A name has up to 64 letters, digits, _ and -. It cannot start with a digit or with mcp__.',
    );
  }
  if (!description) throw new Error('Describe the tool, so that the model knows when to use it.');
  validatorOf(parameters);

  if (body.kind === 'script') {
    (await import('./script')).checkScript(body.code);
    return;
  }
  const unknown = placeholdersIn(JSON.stringify(body)).find(
    (each) => !Object.hasOwn(propertiesOf(parameters), each),
  );
  if (unknown) throw new Error(`{{${unknown}}} is not among the schema’s properties.`);
  if (body.kind === 'http') requestFor(body, new Map());
  else (await import('./shell')).shellLine(body.template, new Map(), () => false);
}

/** With the schema's defaults. */
function valuesOf({ name, parameters }: CustomTool, json: string): Arguments {
  const input = argumentsFor(parameters, json);
  refuseUnknown(name, offeredSchema(parameters), input);
  return new Map(Object.entries(validate(name, validatorOf(parameters), input)));
}

function validatorOf(parameters: JsonObject): z.ZodType<JsonObject> {
  if ((parameters.type ?? 'object') !== 'object' || isBareProperties(parameters)) {
    throw new Error('The schema must have "type": "object", with the parameters in "properties".');
  }
  try {
    const schema = z.fromJSONSchema({ ...parameters, type: 'object' });
    return schema.pipe(z.record(z.string(), z.unknown()));
  } catch (cause) {
    throw new Error(`The schema cannot be used: ${messageOf(cause)}`, { cause });
  }
}

function isBareProperties(parameters: JsonObject): boolean {
  return !parameters.type && !parameters.properties && Object.keys(parameters).length > 0;
}
