import { newCause } from '../fs/journal';
import { commit } from '../fs/branch.fixture';
import { toLatin1 } from '../base/bytes';
import { Draft } from '../fs/draft';
import { lookup, walk } from '../fs/tree';
import { Branch } from '../fs/branch';

import { NO_GUARD } from './lines/line';
import type { Line, LineGuard, Sandbox } from './sandbox';

export type FileMap = Record<string, string | Uint8Array<ArrayBuffer>>;

/** A file that starts with `#!` is made executable. */
export async function writeFiles(workspace: Branch, files: FileMap) {
  const draft = new Draft(workspace);
  for (const [path, content] of Object.entries(files)) {
    if (typeof content !== 'string') draft.writeFile(path, content);
    else {
      const mode = content.startsWith('#!') ? 0o755 : undefined;
      draft.writeFile(path, new TextEncoder().encode(content), mode);
    }
  }
  await commit(workspace, draft.changeSet());
}

const pause = (ms: number) => new Promise((resolve) => setTimeout(resolve, ms));

export type LineSettings = Partial<Omit<Line, 'guard'>> & {
  guard?: Partial<LineGuard>;
  branch?: Branch;
};

export async function projectOn(sandbox: Sandbox, files: FileMap) {
  const workspace = new Branch();
  await writeFiles(workspace, files);

  const lineOf = (line: string, { guard, ...rest }: LineSettings): Line => ({
    line,
    cwd: '',
    cause: newCause(line),
    timeoutMs: 25_000,
    signal: new AbortController().signal,
    ...rest,
    guard: { ...NO_GUARD, ...guard },
  });

  async function bytes(path: string) {
    const node = lookup(workspace.tree, path);
    return node?.kind === 'file' ? workspace.read(node.hash) : null;
  }

  return {
    sandbox,
    workspace,
    bytes,
    text: async (path: string) =>
      bytes(path).then((found) => found && new TextDecoder().decode(found)),
    /** By path: a file's mode and bytes, a link's target, or `folder`. */
    async contents() {
      const found: Record<string, string> = {};
      for (const [path, node] of walk(workspace.tree)) {
        if (node.kind !== 'file')
          found[path] = node.kind === 'symlink' ? `-> ${node.target}` : 'folder';
        else found[path] = `${node.mode.toString(8)} ${toLatin1(await workspace.read(node.hash))}`;
      }
      return found;
    },
    write: (more: FileMap) => writeFiles(workspace, more),
    pause,
    async until(check: () => unknown) {
      while (!(await check())) await pause(10);
    },
    paths: () => [...walk(workspace.tree)].map(([path]) => path),
    run: (line: string, settings: LineSettings = {}, onOutput = (text: string): unknown => text) =>
      sandbox.run(lineOf(line, settings), settings.branch ?? workspace, (_, text) =>
        onOutput(text),
      ),
  };
}
