// A short sketch of the project, which spares the model its first few calls. It is logged once and
// then leads the first message, so that it never changes a request's start.
import { z } from 'zod';
import { jsonIn } from '../../base/parsing';
import { firstOf } from '../../base/wording';
import type { Branch } from '../../fs/branch';
import { nameOf, parentOf, segmentsOf } from '../../fs/paths';
import { snapshotOf, textAt } from '../../fs/snapshot';
import { lookup, sortedChildren, walk, withEntries, type Tree } from '../../fs/tree';
import type { SessionEvent } from '../../session/events';
import type { Sandbox } from '../../shell/sandbox';
import { isRuled } from '../knowledge/readable';
import type { Turn } from '../turn/turn';
import { missingAmong } from '../verification/declared';

const MAX_FOLDERS = 25;
const MAX_FILES = 25;
const MAX_PACKAGES = 12;
const MAX_SCRIPTS = 20;
const MAX_WORD_LENGTH = 70;
/** A first reply waits this long for git, at most. The branch is named regardless. */
const GIT_MS = 1500;

const LOCK_FILES = {
  'pnpm-lock.yaml': 'pnpm',
  'yarn.lock': 'yarn',
  'bun.lock': 'bun',
  'bun.lockb': 'bun',
  'package-lock.json': 'npm',
};

const PYTHON_MANIFEST = /^(pyproject\.toml|setup\.(py|cfg)|requirements[\w.-]*\.txt)$/;

/** What no runtime has, by the names of the files that need it. */
const FOREIGN = {
  Rust: /^Cargo\.toml$/,
  Go: /^go\.mod$/,
  'C or C++': /\.(c|cc|cpp)$/,
  'Java or Kotlin': /^(pom\.xml|build\.gradle(\.kts)?)$/,
  '.NET': /\.(cs|fs)proj$/,
  Ruby: /^Gemfile$/,
  PHP: /^composer\.json$/,
  Swift: /^Package\.swift$/,
  Dart: /^pubspec\.yaml$/,
  Elixir: /^mix\.exs$/,
  Deno: /^deno\.jsonc?$/,
  Bun: /^(bun\.lockb?|bunfig\.toml)$/,
  Docker: /^(Dockerfile|(docker-)?compose\.ya?ml)$/,
};

/** Packages that start a browser or an app of their own, or that are native with no stand-in. */
const UNRUNNABLE =
  /^(playwright|@playwright\/test|puppeteer|cypress|electron|better-sqlite3|sqlite3|bcrypt|canvas|node-pty)$/;

const names = z.record(z.string(), z.unknown()).catch({});

const manifestSchema = z.object({
  scripts: z.record(z.string(), z.string().catch('')).catch({}),
  packageManager: z.string().optional().catch(undefined),
  dependencies: names,
  devDependencies: names,
});

type Manifest = z.infer<typeof manifestSchema>;

export function sketchOf(branch: readonly SessionEvent[]): string | undefined {
  return branch
    .filter((event) => event.type === 'notice')
    .find(({ subject }) => subject === 'sketch')?.text;
}

/** Logs the sketch, unless the conversation has one. */
export async function sketchProject(turn: Turn): Promise<void> {
  const { open, log, settings, branch, signal } = turn;
  if (!open || sketchOf(log.branch()) !== undefined) return;
  const { secrets } = turn.knowledge;
  await secrets.learn(branch);
  const isHidden = (path: string): boolean => isRuled(path, settings());
  const files = snapshotOf(branch, without(branch.tree, isHidden));
  const paths = pathsOfFiles(files.tree);
  const packages = paths
    .filter((path) => path.endsWith('/package.json') && !isHidden(path))
    .map((path) => brief(parentOf(path)))
    .sort((a, b) => segmentsOf(a).length - segmentsOf(b).length);
  const json = await textAt(files, 'package.json');
  const manifest = json === null ? null : manifestIn(json, (text) => secrets.mask(text));
  const lines = [
    'The project, as it was when this conversation began:',
    ...layoutOf(files.tree),
    ...(json !== null && !manifest ? ['package.json is not a valid JSON object.'] : []),
    ...(manifest ? await packageOf(manifest, files.tree, open.sandbox.mount(branch)) : []),
    ...(packages.length > 0
      ? [`Folders with a package.json: ${firstOf(packages, MAX_PACKAGES)}`]
      : []),
    ...pythonOf(files.tree),
    `Git: ${await gitStateOf(branch, signal)}.`,
    ...limitsOf(paths, manifest),
  ];
  await log.append({ type: 'notice', subject: 'sketch', text: secrets.mask(lines.join('\n')) });
}

/** Only the top level is put to the rules, since what lies below is counted and not named. */
function without(tree: Tree, isHidden: (path: string) => boolean): Tree {
  const hidden = [...tree.children.keys()].filter(isHidden);
  return withEntries(
    tree,
    hidden.map((path) => [path, null]),
  );
}

/** A name or a script is the project's text, and must stay one short item of its line. */
function brief(text: string): string {
  const line = text.replace(/[\s\p{Cc}]+/gu, ' ');
  return line.length > MAX_WORD_LENGTH ? `${line.slice(0, MAX_WORD_LENGTH)}…` : line;
}

function layoutOf(tree: Tree): string[] {
  if (tree.children.size === 0) return ['It is empty.'];
  const folders: string[] = [];
  const files: string[] = [];
  // Dotfiles go last, since they are the first that can be spared.
  const children = sortedChildren(tree).sort(
    ([a], [b]) => Number(a.startsWith('.')) - Number(b.startsWith('.')),
  );
  for (const [name, node] of children) {
    if (node.kind !== 'directory') files.push(brief(name));
    else folders.push(`${brief(name)}/ (${pathsOfFiles(node).length})`);
  }
  return [
    ...(folders.length > 0 ? [`Folders (files in each): ${firstOf(folders, MAX_FOLDERS)}`] : []),
    ...(files.length > 0 ? [`Files: ${firstOf(files, MAX_FILES)}`] : []),
  ];
}

function pathsOfFiles(tree: Tree): string[] {
  return [...walk(tree)].flatMap(([path, { kind }]) => (kind === 'directory' ? [] : path));
}

/** `null` if it is malformed. Scripts are masked before they are cut short, which could leave half a secret. */
function manifestIn(json: string, mask: (text: string) => string): Manifest | null {
  const masked = jsonIn(json, (_, value: unknown) =>
    typeof value === 'string' ? mask(value) : value,
  );
  return manifestSchema.safeParse(masked).data ?? null;
}

async function packageOf(
  manifest: Manifest,
  tree: Tree,
  mount: Pick<Sandbox, 'readOwned'>,
): Promise<string[]> {
  const scripts = Object.entries(manifest.scripts).map(
    ([name, script]) => `${brief(name)} (\`${brief(script)}\`)`,
  );
  const locked = Object.entries(LOCK_FILES).find(([name]) => lookup(tree, name))?.[1];
  const named = manifest.packageManager?.split('@')[0] ?? locked ?? 'npm';
  const manager = ['npm', 'pnpm', 'yarn'].includes(named) ? named : 'npm';
  const standIn = manager === named ? '' : `, since ${brief(named)} does not run here`;

  const wanted = dependenciesIn(manifest).map((name) => ({ name, folder: '' }));
  const missing = (await missingAmong(wanted, mount)).length;
  const state =
    missing > 0
      ? `${missing} of ${wanted.length} are not installed. Run \`${manager} install\` before you use one`
      : 'installed, until the page is reloaded';
  return [
    ...(scripts.length > 0 ? [`Scripts: ${firstOf(scripts, MAX_SCRIPTS)}`] : []),
    `Package manager: ${manager}${standIn}.`,
    `Dependencies: ${wanted.length > 0 ? state : 'package.json lists none'}.`,
  ];
}

function dependenciesIn({ dependencies, devDependencies }: Manifest): string[] {
  return Object.keys({ ...dependencies, ...devDependencies }).filter((name) =>
    /^(@\w[\w.-]*\/)?\w[\w.-]*$/.test(name),
  );
}

function pythonOf(tree: Tree): string[] {
  const manifests = sortedChildren(tree).flatMap(([name]) =>
    PYTHON_MANIFEST.test(name) ? name : [],
  );
  if (manifests.length === 0) return [];
  const install = lookup(tree, 'uv.lock') ? '`uv sync`' : 'pip';
  return [
    `Python packages: see ${firstOf(manifests, MAX_PACKAGES)}. Install them with ${install}, with no virtual environment; \`pip list\` shows what is there. poetry and tox do not run.`,
  ];
}

async function gitStateOf(branch: Branch, stop: AbortSignal): Promise<string> {
  const head = await textAt(snapshotOf(branch, branch.repository), 'HEAD');
  if (head === null) return 'not a repository';
  try {
    const { glanceAt } = await import('../../git/glance');
    const signal = AbortSignal.any([stop, AbortSignal.timeout(GIT_MS)]);
    return await glanceAt(branch, signal);
  } catch {
    const name = /^ref: refs\/heads\/(.+)/.exec(head)?.[1];
    return `${name ? brief(name) : 'HEAD (no branch)'}; run git status for its state`;
  }
}

function limitsOf(paths: readonly string[], manifest: Manifest | null): string[] {
  const fileNames = [...new Set(paths.map(nameOf))];
  const lacking = [
    ...Object.entries(FOREIGN).flatMap(([tool, sign]) =>
      fileNames.some((name) => sign.test(name)) ? tool : [],
    ),
    ...(manifest ? dependenciesIn(manifest).filter((name) => UNRUNNABLE.test(name)) : []),
  ];
  if (lacking.length === 0) return [];
  return [
    `Used by the project, but cannot run here: ${lacking.join(', ')}. You can edit that code; say that it is unchecked.`,
  ];
}
