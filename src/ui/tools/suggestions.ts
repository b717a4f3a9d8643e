import { messageOf } from '../../base/errors';
import type { Bytes, Hash } from '../../base/hash';
import { decodeText } from '../../fs/text';
import { lookup, type Tree } from '../../fs/tree';
import type { McpServer } from '../../settings/mcp';
import { parseServers } from './written';

const FILES = ['.mcp.json', '.cursor/mcp.json', '.vscode/mcp.json'];
const MAX_FILE_BYTES = 100_000;

export interface Suggestion {
  readonly path: string;
  readonly name: string;
  readonly server: McpServer;
}

export interface Suggested {
  readonly suggestions: readonly Suggestion[];
  /** Why a file, or a server in it, is not among them. */
  readonly faults: readonly string[];
}

/** The servers that a project's files name. Only Settings read these files, and only to show them. */
export async function suggestionsIn(
  tree: Tree,
  read: (hash: Hash) => Promise<Bytes>,
): Promise<Suggested> {
  const faults = new Set<string>();
  const found = new Map<string, Suggestion>();
  for (const path of FILES) {
    const node = lookup(tree, path);
    if (node?.kind !== 'file' || node.size > MAX_FILE_BYTES) continue;
    const text = decodeText(await read(node.hash))?.text ?? '';
    const onFault = (error: unknown): void => void faults.add(`${path}: ${messageOf(error)}`);
    try {
      for (const [name, server] of Object.entries(parseServers(text, [], onFault))) {
        if (!found.has(name)) found.set(name, { path, name, server });
      }
    } catch (error) {
      onFault(error);
    }
  }
  return { suggestions: [...found.values()], faults: [...faults] };
}
