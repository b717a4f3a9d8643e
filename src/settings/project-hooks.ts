// A project's own hooks. They are untrusted until the user approves them, just as they then are.
import { parse, printParseErrorCode, type ParseError } from 'jsonc-parser';
import { z } from 'zod';
import { pathIfAny } from '../fs/resolve';
import { textAt, type Snapshot } from '../fs/snapshot';
import { lookup, type FileEntry, type Tree } from '../fs/tree';
import { faultInHook, HOOKS_FILE, hookSchema, type Hook } from './hooks';

/** More than anyone would review. */
const MAX_FILE_BYTES = 50_000;

const fileSchema = z.strictObject({ hooks: z.array(hookSchema) });

export type NamedFile = FileEntry & { readonly path: string };

export interface ProjectHooks {
  readonly hooks: readonly Hook[];
  /** The project's files that their lines name, such as scripts. They count as part of the hooks. */
  readonly named: readonly NamedFile[];
  /** What an approval records. It differs after any change to the hooks' file or to a named one. */
  readonly version: string;
  /** Why the file gives no hooks, if it is faulty. */
  readonly fault?: string;
}

/** `null` if the project has no such file. */
export async function projectHooks(files: Snapshot): Promise<ProjectHooks | null> {
  const { tree } = files;
  const [own] = fileAt(tree, HOOKS_FILE);
  if (!own) return null;
  const text = own.size > MAX_FILE_BYTES ? null : await textAt(files, own.path);
  const found = text === null ? 'It must be a text file of under 50 KB.' : hooksIn(text);
  const hooks = typeof found === 'string' ? [] : found;
  const named = hooks.flatMap(({ run }) => wordsOf(run)).flatMap((word) => fileAt(tree, word));
  return {
    hooks,
    named: [...new Map(named.map((file) => [file.path, file])).values()],
    version: [own, ...named].map(({ path, hash }) => `${hash} ${path}`).join('\n'),
    ...(typeof found === 'string' && { fault: found }),
  };
}

/** The hooks, or what is wrong with the text. */
function hooksIn(text: string): Hook[] | string {
  const errors: ParseError[] = [];
  const json: unknown = parse(text, errors, { allowTrailingComma: true });
  if (errors[0]) {
    const line = text.slice(0, errors[0].offset).split('\n').length;
    return `It is not JSON: ${printParseErrorCode(errors[0].error)} on line ${line}.`;
  }
  const { data, error } = fileSchema.safeParse(json);
  if (data) {
    const faults = data.hooks.map(faultInHook);
    const index = faults.findIndex(Boolean);
    return index < 0 ? data.hooks : `hooks.${index}: ${faults[index] ?? ''}`;
  }
  const [{ path, message } = { path: [], message: '' }] = error.issues;
  return `${[path.join('.'), message].filter(Boolean).join(': ')}.`;
}

/** All that may be a path in a line, but for what it redirects its output to. */
function wordsOf(line: string): string[] {
  const read = line.replace(/>+ *[^\s;&|]+/g, ' ');
  const quoted = [...read.matchAll(/'([^']+)'|"([^"]+)"/g)].map(([whole]) => whole.slice(1, -1));
  return [...new Set([...quoted, ...read.split(/[\s"'`;&|<()=]+/)])];
}

function fileAt(tree: Tree, written: string): NamedFile[] {
  const path = pathIfAny(tree, written) ?? '';
  const node = lookup(tree, path);
  return node?.kind === 'file' ? [{ ...node, path }] : [];
}
