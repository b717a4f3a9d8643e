import { NODE_PATH, type Environment, type Launch } from '../abi';
import type { ErrorCode } from '../errno';
import { PACKAGE_TOOLS } from '../npm/names';
import { INTERPRETERS, PYTHON_COMMANDS, PYTHON_PATH, PYTHON_TOOLS } from '../python/names';
import { contentOf, type File, type Volume } from './volume';

/** Linux reads no more of a `#!` line. */
const MAX_SHEBANG_BYTES = 256;

/** npm is a script elsewhere, so tools such as nyc hand its file to `node`. */
const SCRIPTS = ['npm', 'npx', 'pnpm', 'yarn'];
const npmScript = (name: string): string => `#!/usr/bin/env node
const options = { stdio: 'inherit' };
const { status } = require('child_process').spawnSync('env', ['${name}', ...process.argv.slice(2)], options);
process.exit(status ?? 1);
`;

/** Programs look for a command on the `PATH` before they start it, even one that the shell runs. */
export function installPrograms(volume: Volume, commands: readonly string[]): void {
  function install(name: string, content: string): void {
    const file = volume.createFile(volume.locate(`/usr/bin/${name}`, false), 0o755);
    volume.write(file, new TextEncoder().encode(content), 0);
  }
  // An empty file would run, as a script that does nothing and succeeds.
  for (const name of new Set([...commands, 'node', ...SCRIPTS, ...PYTHON_COMMANDS])) {
    install(name, SCRIPTS.includes(name) ? npmScript(name) : '\x7fELF');
  }
}

export type Program =
  | { readonly kind: Launch['program']; readonly argv: readonly string[] }
  /** Not a Node or Python program. It may be one of the shell's commands, or a shell script. */
  | {
      readonly kind: 'other';
      readonly exists: boolean;
      /** Why it is neither, if that is plain without asking the shell. */
      readonly failure?: ErrorCode;
    };

/** Decides what a command's first word names. */
export function findProgram(
  volume: Volume,
  [name = '', ...args]: readonly string[],
  cwd: string,
  env: Environment,
): Program {
  const base = name.slice(name.lastIndexOf('/') + 1);
  const isInstalled = name === base || name.startsWith('/usr/');
  if (base === 'node' && isInstalled) return { kind: 'node', argv: [NODE_PATH, ...args] };
  if (PACKAGE_TOOLS.includes(base) && (isInstalled || name.includes('node_modules/.bin/'))) {
    return { kind: 'package-tool', argv: [base, ...args] };
  }

  if (INTERPRETERS.includes(base) && isInstalled) return pythonProgram(args);
  if (PYTHON_TOOLS.includes(base) && isInstalled)
    return { kind: 'package-tool', argv: [base, ...args] };

  const candidates = name === base ? searchPath(cwd, env).map((bin) => `${bin}/${name}`) : [name];
  for (const candidate of candidates) {
    const path = candidate.startsWith('/') ? candidate : `${cwd}/${candidate}`;
    const node = volume.find(path);
    if (node?.kind !== 'file') continue;
    const pythonOptions = optionsOf(node, /^#!.*?[/ ]python[\d.]*(?:[ \t]+(.*))?$/m);
    if (pythonOptions) return pythonProgram([...pythonOptions, path, ...args]);
    const options = optionsOf(node, /^#!.*?[/ ]node(?:js)?(?:[ \t]+(.*))?$/m);
    if (!options) return { kind: 'other', exists: true };
    return { kind: 'node', argv: [NODE_PATH, ...options, path, ...args] };
  }
  if (name === base || /^(\/usr)?\/bin\//.test(name)) return { kind: 'other', exists: false };
  const isFolder = volume.find(name.startsWith('/') ? name : `${cwd}/${name}`) !== undefined;
  return { kind: 'other', exists: false, failure: isFolder ? 'EACCES' : 'ENOENT' };
}

function pythonProgram(args: readonly string[]): Program {
  const start = args.findIndex((arg) => !/^-[BEIsuq]+$/.test(arg));
  const [option, module = ''] = args.slice(start);
  if (option === '-m' && PYTHON_TOOLS.includes(module))
    return { kind: 'package-tool', argv: args.slice(start + 1) };
  return { kind: 'python', argv: [PYTHON_PATH, ...args] };
}

function searchPath(cwd: string, env: Environment): string[] {
  const folders = (env.PATH ?? '').split(':').filter(Boolean);
  for (let folder = cwd; folder.length > 1; folder = folder.slice(0, folder.lastIndexOf('/'))) {
    folders.push(`${folder}/node_modules/.bin`);
  }
  return folders;
}

/** What follows the interpreter on a file's `#!` line, or `null` if that line names another. */
function optionsOf(file: File, line: RegExp): string[] | null {
  const head = new TextDecoder().decode(contentOf(file).subarray(0, MAX_SHEBANG_BYTES));
  const match = line.exec(head);
  return match?.index === 0 ? (match[1] ?? '').split(/\s+/).filter(Boolean) : null;
}
