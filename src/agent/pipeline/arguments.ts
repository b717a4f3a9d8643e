import { z } from 'zod';
import { messageOf } from '../../base/errors';
import { respell } from '../../session/content/spellings';
import type { ToolCall } from '../../session/events';

/** A call's arguments as an object. Models write `null` for what they mean to leave out. */
export function parseArguments(json: string): Record<string, unknown> {
  let value: unknown;
  try {
    value = JSON.parse(json.trim() || '{}', (_, field: unknown) => field ?? undefined);
  } catch (cause) {
    throw new Error(`The arguments are not valid JSON (${messageOf(cause)}). Nothing was done.`, {
      cause,
    });
  }
  const object = z.record(z.string(), z.unknown()).safeParse(value ?? {});
  if (!object.success) throw new Error('The arguments must be one JSON object. Nothing was done.');
  return object.data;
}

/** Those of a call in the log, in our spelling. One that is malformed has none. */
export function argumentsOf(call: ToolCall): Record<string, unknown> {
  try {
    return respell(call.name, parseArguments(call.arguments));
  } catch {
    return {};
  }
}
