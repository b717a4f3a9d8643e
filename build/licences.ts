// Gathers the licence notices of all that `dist/` and the `sandlark` command hold.
//
// It goes by package.json and not by the bundler's modules, which would miss WebAssembly, files that
// a plugin copies, and whatever a package has already bundled into itself. So a new dependency is
// taken to ship until `NOT_SHIPPED` says otherwise.
import { existsSync, readdirSync, readFileSync, realpathSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { fileURLToPath } from 'node:url';
import type { Plugin } from 'vite';
import { z } from 'zod';
import { NODE_VERSION, npmCopyOfNode, referenceNode } from './reference-node.ts';

const ROOT = fileURLToPath(new URL('..', import.meta.url));

/** Tools for building, checking and testing. */
const NOT_SHIPPED = [
  /^@(types|eslint|playwright|axe-core|vitejs)\//,
  /^(eslint.*|typescript-eslint|globals|prettier|vitest|playwright-core|which)$/,
  /^(fast-check|fake-indexeddb|gpt-tokenizer|@modelcontextprotocol\/server.*)$/,
];

/** These put small helpers of their own in a bundle, and nothing of their dependencies. */
const BUNDLERS = ['vite', 'rolldown'];

/** For each licence, an installed file that has its terms. */
const TERMS = {
  MIT: 'LICENSE',
  'BSD-2': 'node_modules/@renovatebot/pep440/LICENSE.BSD',
  'BSD-3': 'node_modules/diff/LICENSE',
  MPL: 'node_modules/pip-requirements-js/LICENSE',
  PSF: 'node_modules/argparse/LICENSE',
};

interface CompiledIn {
  readonly name: string;
  readonly within: string;
  readonly owner: string;
  /** By default MIT's. */
  readonly terms?: keyof typeof TERMS;
  /** Where the source is, and what we changed, for the licences that ask for those. */
  readonly remark?: string;
}

/** The build's SQLite, xz, zlib and bzip2 ask for no notice in a compiled form. */
const IN_PYODIDE: readonly Omit<CompiledIn, 'within'>[] = [
  {
    name: 'Pyodide and hiwire',
    owner: 'Pyodide contributors and Mozilla',
    terms: 'MPL',
    remark:
      'Their source is at https://github.com/pyodide/pyodide and https://github.com/pyodide/hiwire. The two statements that Sandlark cuts from the script are in its build/python-assets.ts.',
  },
  {
    name: 'CPython',
    owner: '2001 Python Software Foundation; All Rights Reserved',
    terms: 'PSF',
    remark:
      'Pyodide changes it for WebAssembly. Sandlark adds to some modules of the standard library, so that they use its kernel.',
  },
  { name: 'Emscripten', owner: 'Emscripten authors' },
  { name: 'musl', owner: 'Rich Felker, et al.' },
  { name: 'libffi', owner: 'Anthony Green, Red Hat, Inc and others' },
  {
    name: 'Expat',
    owner: 'Thai Open Source Software Center Ltd, Clark Cooper and Expat maintainers',
  },
  { name: 'HACL*', owner: 'INRIA, CMU, Microsoft Corporation and HACL* contributors' },
  { name: 'mpdecimal', owner: 'Stefan Krah', terms: 'BSD-2' },
  { name: 'Zstandard', owner: 'Meta Platforms, Inc. and affiliates', terms: 'BSD-3' },
];

/** Programs that a package holds in compiled form, without their notices. */
const COMPILED_IN: readonly CompiledIn[] = [
  { name: 'uutils coreutils', within: '@agentos-software/coreutils', owner: 'uutils developers' },
  { name: 'uutils findutils', within: '@agentos-software/findutils', owner: 'Google Inc.' },
  { name: 'MiniSat', within: 'logic-solver', owner: 'Niklas Een, Niklas Sorensson' },
  ...IN_PYODIDE.map((each) => ({ ...each, within: 'pyodide' })),
];

const NOTICE_FILE = /^(un)?licen[cs]e|^copying|^notice|^third.?party/i;
const CODE_FILE = /\.([cm]?[jt]s|map)$/;

const names = z.record(z.string(), z.string()).default({});
const manifestSchema = z.object({
  name: z.string(),
  version: z.string(),
  license: z.string().optional().catch(undefined),
  author: z
    .union([z.string(), z.object({ name: z.string() }).transform(({ name }) => name)])
    .optional()
    .catch(undefined),
  dependencies: names,
  devDependencies: names,
});

export interface Notice {
  readonly name: string;
  readonly version: string;
  readonly text: string;
}

function manifestIn(folder: string): z.infer<typeof manifestSchema> {
  return manifestSchema.parse(JSON.parse(readFileSync(join(folder, 'package.json'), 'utf8')));
}

/** As Node finds it. A package's `exports` can hide its package.json from `require.resolve`. */
function folderOf(name: string, from: string): string {
  for (let parent = from; ; parent = dirname(parent)) {
    const folder = join(parent, 'node_modules', name);
    if (existsSync(folder)) return realpathSync(folder);
    if (parent === dirname(parent)) throw new Error(`${name} is not installed. Run npm install.`);
  }
}

export function packageNotices(root = ROOT): Notice[] {
  const own = manifestIn(root);
  const wanted = Object.keys({ ...own.dependencies, ...own.devDependencies });
  const shipped = wanted.filter((name) => !NOT_SHIPPED.some((pattern) => pattern.test(name)));
  const folders = new Set(shipped.map((name) => folderOf(name, root)));
  const notices = new Map<string, Notice>();
  // A set's iterator also visits what is added meanwhile.
  for (const folder of folders) {
    const { name, version, dependencies } = manifestIn(folder);
    notices.set(`${name}@${version}`, { name, version, text: noticeIn(folder) });
    for (const dependency of BUNDLERS.includes(name) ? [] : Object.keys(dependencies)) {
      if (!dependency.startsWith('@types/')) folders.add(folderOf(dependency, folder));
    }
  }
  return [...notices.values()].sort((a, b) => a.name.localeCompare(b.name, 'en'));
}

function noticeIn(folder: string): string {
  const files = readdirSync(folder, { withFileTypes: true }).filter((file) => file.isFile());
  const read = (pattern: RegExp): string[] =>
    files
      .filter(({ name }) => pattern.test(name) && !CODE_FILE.test(name))
      .map(({ name }) => readFileSync(join(folder, name), 'utf8').replaceAll('\r\n', '\n').trim());
  const texts = read(NOTICE_FILE);
  if (texts.length > 0) return texts.join('\n\n');

  const { name, license, author } = manifestIn(folder);
  const section = /^#* *licen[cs]e\b[^]*/im.exec(read(/^readme/i).join('\n'))?.[0];
  if (!license && !section) throw new Error(`${name} names no licence, so it cannot be shipped.`);
  const declared = `The package has no licence file. It declares ${license ?? 'none'}`;
  return `${declared}${author ? `, by ${author}` : ''}, whose standard text applies.\n\n${section ?? ''}`.trim();
}

export function compiledInNotices(): Notice[] {
  return COMPILED_IN.map(({ name, within, owner, terms = 'MIT', remark }) => {
    const text = readFileSync(join(ROOT, TERMS[terms]), 'utf8').replaceAll('\r\n', '\n').trim();
    const copyright = `Copyright (c) ${owner}`;
    return {
      name,
      version: `(in ${within} ${manifestIn(folderOf(within, ROOT)).version})`,
      text: remark
        ? `${copyright}\n\n${remark}\n\n${text}`
        : text.replace(/^Copyright .*/m, copyright),
    };
  });
}

/** Where Node's own archives, its Linux packages and conda keep its licence. */
function nodeLicenceBeside(program: string): string | undefined {
  const bin = dirname(realpathSync(program));
  const records = join(bin, '../conda-meta');
  const recordSchema = z.object({ extracted_package_dir: z.string().default('') });
  const ofConda = (existsSync(records) ? readdirSync(records) : [])
    .filter((name) => name.startsWith(`nodejs-${NODE_VERSION}-`))
    .map((name) => recordSchema.parse(JSON.parse(readFileSync(join(records, name), 'utf8'))))
    .map((record) => join(record.extracted_package_dir, 'info/licenses'));
  return [bin, join(bin, '..'), join(bin, '../share/doc/nodejs'), ...ofConda]
    .map((folder) => join(folder, 'LICENSE'))
    .filter((path) => existsSync(path))
    .map((path) => readFileSync(path, 'utf8').trim())
    .find((text) => text.startsWith('Node.js is licensed'));
}

function nodeNotice(): Notice {
  const text = nodeLicenceBeside(referenceNode()) ?? nodeLicenceBeside(npmCopyOfNode());
  if (!text) throw new Error(`The licence of Node ${NODE_VERSION} was not found.`);
  return { name: 'Node.js', version: NODE_VERSION, text };
}

/** Packages with the same text share one entry. */
function documentOf(notices: readonly Notice[]): string {
  const owners = new Map<string, string[]>();
  for (const { name, version, text } of notices) {
    owners.set(text, [...(owners.get(text) ?? []), `${name} ${version}`]);
  }
  const rule = '='.repeat(80);
  const entries = [...owners].map(([text, all]) => [rule, ...all, rule, '', text].join('\n'));
  // The byte order mark tells a browser the encoding, which a static host may not.
  return `\ufeffSandlark, and the software that it includes in whole or in part\n\n${entries.join('\n\n')}\n`;
}

/** Writes `licences.txt`. */
export function licences(): Plugin {
  return {
    name: 'sandlark:licences',
    generateBundle() {
      const own = { ...manifestIn(ROOT), text: noticeIn(ROOT) };
      const source = documentOf([own, nodeNotice(), ...packageNotices(), ...compiledInNotices()]);
      this.emitFile({ type: 'asset', fileName: 'licences.txt', source });
    },
  };
}
