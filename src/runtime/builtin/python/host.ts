// All that pip, uv and ruff need of the process that they run in.
import { parse } from 'smol-toml';
import { z } from 'zod';
import { operandsOf, readCommandLine as readArguments } from '../../../base/command-line';
import { messageOf } from '../../../base/errors';
import type { Bytes } from '../../../base/hash';
import { readText } from '../npm/files';
import type { FileSystem, NpmHost } from '../npm/host';
import { PipError, type IndexChannel } from './pip/protocol';

export interface ToolHost extends Pick<NpmHost, 'createFiles' | 'cwd' | 'env' | 'print' | 'spawn'> {
  readonly fs: FileSystem & { lstatSync: FileSystem['statSync'] };
  readonly registry: IndexChannel;
  /** An asset that the page fetches on first use. */
  readonly part: (name: string) => Bytes;
}

export function readToml<Value>({ fs }: ToolHost, path: string, schema: z.ZodType<Value>): Value {
  try {
    return schema.parse(parse(fs.existsSync(path) ? readText(fs, path) : ''));
  } catch (error) {
    const cause = error instanceof z.ZodError ? z.prettifyError(error) : messageOf(error);
    throw new PipError(`${path} is not valid. Correct it and try again.\n${cause}`);
  }
}

export interface CommandLine {
  readonly operands: string[];
  has(...names: string[]): boolean;
  valuesOf(...names: string[]): string[];
}

/**
 * An option that is in neither list is refused, since it might have changed the outcome.
 *
 * @param isOrdered The first operand ends the options, as it starts another command.
 */
export function readCommandLine(
  args: readonly string[],
  { flags = '', values = '', isOrdered = false },
): CommandLine {
  const [switches, valued] = [flags.split(/\s+/), values.split(/\s+/)];
  const line = readArguments(args, { valued, inOrder: isOrdered });
  const options = line.parsed.filter(({ name }) => name);
  for (const { name, value } of options) {
    if (![...switches, ...valued].includes(name))
      throw new PipError(`The option ${name} is not available in Sandlark's built-in runtime.`);
    if (valued.includes(name) && value === undefined)
      throw new PipError(`The option ${name} needs a value.`);
  }
  const valuesOf = (...names: string[]): string[] =>
    options.filter(({ name }) => names.includes(name)).map(({ value = '' }) => value);
  return { operands: operandsOf(line), valuesOf, has: (...names) => valuesOf(...names).length > 0 };
}
