// The side that is taken to be right: the reference Node, and the project's own package manager.
import { execSync, spawn } from 'node:child_process';
import { once } from 'node:events';
import { closeSync, existsSync, mkdirSync, openSync, readFileSync } from 'node:fs';
import { delimiter, dirname, join, resolve } from 'node:path';
import { configuredRegistry } from '../build/npm-registry';
import { referenceNode } from '../build/reference-node';
import type { PackageManager } from './project';
import { runBoth, type Lines, type Run, type Side } from './report';

/** What `npm run` adds, and what makes a tool act otherwise than it does in the page. */
const WITHHELD =
  /^(npm_(?!config_(registry|userconfig|cache)$)|INIT_CWD$|NODE(_ENV)?$|CI$|FORCE_COLOR$)/;

/** Runs in `folder`, which it changes, and keeps a scratch file beside it. */
export function runOnReference(
  folder: string,
  manager: PackageManager,
  lines: Lines,
  limitMs: number,
): Promise<Side> {
  const inherited = (process.env.PATH ?? '')
    .split(delimiter)
    .filter((entry) => !/node_modules[\\/]\.bin$/.test(entry));
  const registry = configuredRegistry();
  const env = {
    ...Object.fromEntries(Object.entries(process.env).filter(([name]) => !WITHHELD.test(name))),
    PATH: [...binFoldersOf(manager), dirname(referenceNode()), ...inherited].join(delimiter),
    YARN_NPM_REGISTRY_SERVER: registry,
    npm_config_registry: registry,
    npm_config_audit: 'false',
  };
  return runBoth(lines, (line) => runNatively(line, folder, env, limitMs));
}

/** Gets the package manager from npm, once. */
function binFoldersOf({ spec }: PackageManager): string[] {
  if (!spec) return [];
  const folder = resolve('.cache/package-managers', spec.replace('/', '+'));
  const bin = join(folder, 'node_modules/.bin');
  if (!existsSync(bin)) {
    mkdirSync(folder, { recursive: true });
    execSync(`npm install --prefix . --no-audit --no-fund --loglevel=error ${spec}`, {
      cwd: folder,
    });
  }
  return [bin];
}

export async function runNatively(
  line: string,
  cwd: string,
  env: NodeJS.ProcessEnv,
  limitMs: number,
): Promise<Run> {
  // One file for both streams keeps their order.
  const path = `${cwd}.output`;
  const file = openSync(path, 'w');
  const start = performance.now();
  const child = spawn('bash', ['-c', line], {
    cwd,
    env,
    stdio: ['ignore', file, file],
    detached: true,
  });
  const limit = AbortSignal.timeout(limitMs);
  const endGroup = (): void => {
    try {
      if (child.pid) process.kill(-child.pid, 'SIGKILL');
    } catch {
      // Nothing of it is left.
    }
  };
  limit.addEventListener('abort', endGroup);
  process.once('exit', endGroup);
  try {
    await once(child, 'exit');
    const ms = performance.now() - start;
    const exitCode = limit.aborted ? null : (child.exitCode ?? 1);
    return { exitCode, ms, output: readFileSync(path, 'utf8') };
  } finally {
    endGroup();
    limit.removeEventListener('abort', endGroup);
    process.off('exit', endGroup);
    closeSync(file);
  }
}
