// Node's own library, read from the reference Node for the built-in runtime to run.
import { execFileSync } from 'node:child_process';
import { createHash } from 'node:crypto';
import { readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { fileURLToPath } from 'node:url';
import { minifySync } from 'rolldown/utils';
import type { Plugin } from 'vite';
import { applyEdits } from '../src/runtime/builtin/loader/edits.ts';
import { rewriteScript } from '../src/runtime/builtin/loader/rewrite-script.ts';
import { cached, digestOf } from './packages.ts';
import { NODE_VERSION, referenceNode } from './reference-node.ts';

/** Of the modules that are shipped, as Node's makers released them. The bindings fit no others. */
const LIBRARY_HASH = 'ad449c3fff1bc812511942b8355b594c5c7198a4c439e77da0c45a5d04f77072';

const PREFIX = 'virtual:node/';
/** The TypeScript stripper is half of the library's size, so it loads on first use. */
const STRIPPER = 'internal/deps/amaro/dist/index';
/** What needs a debugger, a profiler or UDP can never run. */
const LEFT_OUT =
  /^(internal\/(debugger|quic|deps\/v8|main\/(inspect|prof_process|mksnapshot))|quic$)/;

/** What the reference Node is asked for. `facts` are its native half's tables, as JSON. */
interface Contents {
  readonly modules: Record<string, string>;
  readonly facts: string;
}

/**
 * `virtual:node/library` gives the modules' code by id, each as an expression.
 * `virtual:node/stripper` gives the one that is kept apart.
 */
export function nodeLibrary(): Plugin {
  let contents: Contents | undefined;
  return {
    name: 'sandlark:node-library',
    resolveId: (id) => (id.startsWith(PREFIX) ? `\0${id}` : null),
    async load(id) {
      if (!id.startsWith(`\0${PREFIX}`)) return null;
      const read = (contents ??= readLibrary());
      const part = id.slice(PREFIX.length + 1);
      const name = `node-${part}-${digestOf(read.facts, ...makings())}.js`;
      const path = await cached(name, (draft) => {
        const value =
          part === 'stripper' ? wrap(STRIPPER, read.modules[STRIPPER] ?? '') : libraryOf(read);
        writeFileSync(draft, `export default ${JSON.stringify(value)}`);
      });
      return readFileSync(path, 'utf8');
    },
  };
}

/** All that decides what becomes of the library: this file, the rewriter, and the tools' versions. */
function makings(): Buffer[] {
  const loader = '../src/runtime/builtin/loader/';
  const rewriter = readdirSync(new URL(loader, import.meta.url))
    .filter((name) => name.endsWith('.ts'))
    .map((name) => loader + name);
  return ['node-library.ts', '../package-lock.json', ...rewriter].map((path) =>
    readFileSync(new URL(path, import.meta.url)),
  );
}

export function readLibrary(): Contents {
  const node = referenceNode();
  const script = fileURLToPath(new URL('describe-node.cjs', import.meta.url));
  const output = execFileSync(node, ['--expose-internals', '--no-warnings', script], {
    encoding: 'utf8',
    // These would become the defaults of every program in the page.
    env: Object.fromEntries(Object.entries(process.env).filter(([name]) => !/^NODE_/i.test(name))),
    maxBuffer: 2 ** 26,
  });
  const { modules: all, facts } = JSON.parse(output) as Contents;
  const modules = Object.fromEntries(
    Object.keys(all)
      .filter((id) => !LEFT_OUT.test(id))
      .sort()
      .map((id) => [id, all[id]?.replaceAll('\r\n', '\n') ?? '']),
  );
  const hash = createHash('sha256').update(JSON.stringify(modules)).digest('hex');
  if (hash !== LIBRARY_HASH) {
    throw new Error(
      `The library in ${node} is not that of Node ${NODE_VERSION}: its hash is ${hash}. Set SANDLARK_NODE to an unmodified build.`,
    );
  }
  return { modules, facts };
}

function libraryOf({ modules, facts }: Contents): Record<string, string> {
  const code = Object.entries(modules)
    .filter(([id]) => id !== STRIPPER)
    .map(([id, source]): [string, string] => [id, wrap(id, source)]);
  // Node's HTTP parser is native code, but its `fetch` carries the same parser as wasm.
  const llhttp = /"(AGFzbQ[^"]+)"/.exec(modules['internal/deps/undici/undici'] ?? '')?.[1] ?? '';
  return { ...Object.fromEntries(code), '#facts': facts, '#llhttp': llhttp };
}

/** Only white space and comments go, since programs read the names of Node's functions. */
function wrap(id: string, source: string): string {
  const wrapped = `(function (${parametersOf(id)}) {${source}\n})`;
  const { code, errors } = minifySync(`${id}.js`, wrapped, { compress: false, mangle: false });
  if (errors[0]) throw new Error(`Node's ${id} does not parse: ${errors[0].message}`);
  return /\bawait\b/.test(code) ? applyEdits(code, rewriteScript(code).edits) : code;
}

/** What Node's native half passes to each kind of module. */
function parametersOf(id: string): string {
  if (id === 'internal/bootstrap/realm')
    return 'process, getLinkedBinding, getInternalBinding, primordials';
  if (id.startsWith('internal/per_context/'))
    return 'exports, primordials, privateSymbols, perIsolateSymbols';
  if (/^internal\/(main|bootstrap)\//.test(id))
    return 'process, require, internalBinding, primordials';
  return 'exports, require, module, process, internalBinding, primordials';
}
