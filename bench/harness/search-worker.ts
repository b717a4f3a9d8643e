import { expose } from 'comlink';
import { newCause } from '../../src/fs/journal';
import { commit } from '../../src/fs/branch.fixture';
import { Draft } from '../../src/fs/draft';
import { lookup } from '../../src/fs/tree';
import { Branch } from '../../src/fs/branch';

import { connectSandbox } from '../../src/shell/connect';
import { NO_GUARD } from '../../src/shell/lines/line';
import type { Sandbox } from '../../src/shell/sandbox';
import { mounted, searchInWorker } from '../../src/search/search';

const NO_PACKAGES = { ownedStamp: '', readOwned: async () => null };
const EVERYWHERE = { path: '', guarded: [] };

async function timed<Result>(work: () => Promise<Result>) {
  const start = performance.now();
  const result = await work();
  return { ms: performance.now() - start, result };
}

/** A project in memory, with the real search and type workers. */
function openProject() {
  const workspace = new Branch();
  const search = searchInWorker();
  let sandbox: Sandbox | undefined;

  return {
    /** Adds files whose bytes lie end to end at an address. */
    async load(url: string, sizes: [path: string, size: number][]) {
      const bytes = await (await fetch(url)).arrayBuffer();
      const draft = new Draft(workspace);
      let offset = 0;
      for (const [path, size] of sizes)
        draft.writeFile(path, new Uint8Array(bytes.slice(offset, (offset += size))));
      await commit(workspace, draft.changeSet());
    },
    async append(path: string, text: string) {
      const before = new TextDecoder().decode(
        await workspace.read(lookup(workspace.tree, path).hash),
      );
      const draft = new Draft(workspace);
      draft.writeFile(path, new TextEncoder().encode(before + text));
      await commit(workspace, draft.changeSet());
    },
    /** What a line of the shell prints. */
    shell: (line: string) =>
      timed(async () => {
        const request = {
          line,
          cwd: '',
          cause: newCause('Line'),
          timeoutMs: 600_000,
          signal: new AbortController().signal,
        };
        sandbox ??= connectSandbox(new MessageChannel().port1, search.candidates)();
        const { stdout, stderr } = await sandbox.run(
          { ...request, guard: NO_GUARD },
          workspace,
          () => {},
        );
        return stdout + stderr;
      }),
    catchUp: () => timed(() => search.catchUp(workspace, undefined)),
    grep: (pattern: string, ignoreCase: boolean) =>
      timed(async () => {
        const query = {
          ...EVERYWHERE,
          pattern,
          ignoreCase,
          literal: false,
          limit: 30,
          namedUpTo: 30,
        };
        return (await search.grep(workspace, query)).total;
      }),
    rank: (query: string) =>
      timed(async () => (await search.rank(workspace, { query, guarded: [] })).files.length),
    symbols: (name: string) =>
      timed(async () => (await search.symbols(workspace, { name, guarded: [] })).total),
    /** The errors, as `tsc` prints them. */
    check: () =>
      timed(async () => {
        const { diagnostics } = await search.types.check(
          mounted(workspace, NO_PACKAGES),
          EVERYWHERE,
        );
        return diagnostics
          .map(
            ({ path, line, column, code, message }) =>
              `${path}(${line},${column}): error TS${code}: ${message}`,
          )
          .join('\n');
      }),
  };
}

expose(openProject());
