// What Python needs of the `pyodide` and ruff packages, as files that the page fetches on first use.
import { readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { gzipSync } from 'node:zlib';
import { strFromU8, unzipSync } from 'fflate';
import type { Plugin } from 'vite';
import {
  PYODIDE_VERSION,
  PYTHON_VERSION,
  WHEEL_PLATFORM,
} from '../src/runtime/builtin/python/names.ts';
import { ON_USE } from '../src/service-worker/release.ts';
import { cached, digestOf, edited, read, type Edit } from './packages.ts';
import { bundleScript } from './worker-script.ts';

const OWN = fileURLToPath(new URL('../src/runtime/builtin/python', import.meta.url));

/** What is cut from Pyodide's module to make it part of a classic script. */
const CUTS: readonly Edit[] = [
  ['export default _createPyodideModule;', ''],
  // This would start its JavaScript layer.
  ['pyodide_js_init();', ''],
];

/** The bridge to JavaScript, and the entries for folders. */
const LEFT_OUT = /^_?pyodide\/|\/$/;
const BUILD_FACTS = '_sysconfigdata__emscripten_wasm32-emscripten.py';

async function processScript(): Promise<string> {
  const source = edited('pyodide/pyodide.asm.mjs', CUTS).replaceAll('import.meta.url', '""');
  return `${source};\n${(await bundleScript(join(OWN, 'process/main.ts'))).script}`;
}

/** The standard library, with our modules. A file in `additions` is appended to its namesake. */
function library(): string {
  const files = unzipSync(read('pyodide/python_stdlib.zip'), {
    filter: ({ name }) => !LEFT_OUT.test(name),
  });
  const sources = new Map(Object.entries(files).map(([path, bytes]) => [path, strFromU8(bytes)]));
  const own = readdirSync(join(OWN, 'library'), { recursive: true, encoding: 'utf8' });
  for (const name of own.filter((path) => path.endsWith('.py')).sort()) {
    const text = readFileSync(join(OWN, 'library', name), 'utf8');
    const path = name.replaceAll('\\', '/');
    const target = path.replace(/^additions\//, '');
    if (target !== path && !sources.has(target)) throw new Error(`Pyodide has no ${target}.`);
    sources.set(target, target === path ? text : `${sources.get(target) ?? ''}\n\n${text}`);
  }
  // `sysconfig` looks for it by `sys.platform`.
  sources.set(BUILD_FACTS.replace('emscripten', 'linux'), sources.get(BUILD_FACTS) ?? '');
  return JSON.stringify(Object.fromEntries(sources));
}

/** The list of Pyodide's compiled packages, which also says what it was built from. */
function distribution(): string {
  const text = read('pyodide/pyodide-lock.json').toString();
  const manifest = read('pyodide/package.json').toString();
  const isExpected = [PYTHON_VERSION, WHEEL_PLATFORM].every((fact) => text.includes(fact));
  if (isExpected && manifest.includes(`"version": "${PYODIDE_VERSION}"`)) return text;
  throw new Error('Pyodide has changed: bring the versions in python/names.ts up to date.');
}

async function contents(): Promise<Record<string, Buffer | string>> {
  return {
    'python-engine': read('pyodide/pyodide.asm.wasm'),
    'python-library': library(),
    'python-process': await processScript(),
    'python-packages': distribution(),
    '#pip': (await bundleScript(join(OWN, 'pip/main.ts'))).script,
    '#ruff': (await bundleScript(join(OWN, 'ruff.ts'))).script,
    'ruff-engine': read('@astral-sh/ruff-wasm-web/ruff_wasm_bg.wasm'),
  };
}

/** Serves `virtual:python-assets`: for each part, the name of its gzipped file among the assets. */
export function pythonAssets(): Plugin {
  return {
    name: 'sandlark:python-assets',
    resolveId: { filter: { id: /^virtual:python-assets$/ }, handler: (id) => `\0${id}` },
    load: {
      filter: { id: /virtual:python-assets$/ },
      async handler() {
        const files: Record<string, string> = {};
        for (const [name, content] of Object.entries(await contents())) {
          const file = `${ON_USE}${name.replace('#', '')}-${digestOf(content)}.bin`;
          const path = await cached(file, (draft) => writeFileSync(draft, gzipSync(content)));
          this.emitFile({ type: 'asset', fileName: `assets/${file}`, source: readFileSync(path) });
          files[name] = file;
        }
        return `export default ${JSON.stringify(files)};`;
      },
    },
  };
}
