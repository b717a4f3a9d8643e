import { spawn } from 'node:child_process';
import { once } from 'node:events';
import fs from 'node:fs';
import { createRequire } from 'node:module';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import { onTestFinished } from 'vitest';
import { startRegistry } from '../../../../e2e/support/registry';
import { runPackageTool } from './main';
import { createRegistry } from './registry/client';

/** What the test runner's own npm put in the environment would otherwise configure ours. */
const CLEAN_ENV = { PATH: process.env.PATH, HOME: process.env.HOME };

export function memoryCache() {
  const stored = new Map();
  return {
    stored,
    get: async (key) => stored.get(key),
    set: async (key, bytes) => void stored.set(key, bytes),
  };
}

/**
 * A temporary project and a loopback registry with `packages`. Objects among the files are JSON.
 * `run` is the built-in npm on Node's own `fs` and bash, and `real` is the real npm.
 */
export async function setUp(files = {}, packages = [], stallMs = undefined) {
  const temporary = fs.realpathSync(fs.mkdtempSync(join(tmpdir(), 'sandlark-npm-')));
  const root = join(temporary, 'project');
  const registry = await startRegistry();
  onTestFinished(() => {
    registry.close();
    fs.rmSync(temporary, { recursive: true });
  });
  for (const { files: own, tag, ...manifest } of packages)
    await registry.publish(manifest, own, tag);

  const write = (path, content) => {
    fs.mkdirSync(dirname(join(root, path)), { recursive: true });
    fs.writeFileSync(
      join(root, path),
      typeof content === 'string' ? content : JSON.stringify(content, null, 2),
    );
  };
  fs.mkdirSync(root);
  for (const [path, content] of Object.entries(files)) write(path, content);

  const client = createRegistry(registry.url, memoryCache(), stallMs);
  const wordsOf = (command) => (Array.isArray(command) ? command : command.split(' '));
  const read = (path) => fs.readFileSync(join(root, path), 'utf8');

  async function start([program, ...args], options, output) {
    const child = spawn(program, args, { ...options, stdio: ['ignore', 'pipe', 'pipe'] });
    child.stdout.on('data', (chunk) => (output.stdout += chunk));
    child.stderr.on('data', (chunk) => (output.stderr += chunk));
    return (await once(child, 'close'))[0];
  }

  return {
    root,
    registry,
    write,
    read,
    json: (path) => JSON.parse(read(path)),
    has: (path) => fs.existsSync(join(root, path)),
    remove: (path) => fs.rmSync(join(root, path), { recursive: true }),

    /** The `name@version` that Node finds at the end of a chain of imports, such as `a>b`. */
    found(chain, from = '.') {
      let folder = join(root, from);
      for (const name of chain.split('>')) {
        const candidates = createRequire(join(folder, 'x'))
          .resolve.paths(name)
          .map((path) => join(path, name));
        const candidate = candidates.find((path) => path.startsWith(root) && fs.existsSync(path));
        if (!candidate) return undefined;
        folder = fs.realpathSync(candidate);
      }
      const { name, version } = JSON.parse(fs.readFileSync(join(folder, 'package.json'), 'utf8'));
      return `${name}@${version}`;
    },

    async run(command, cwd = '.') {
      const output = { stdout: '', stderr: '' };
      const code = await runPackageTool(wordsOf(command), {
        fs,
        createFiles,
        cwd: join(root, cwd),
        env: { ...CLEAN_ENV, TMPDIR: temporary },
        nodeVersion: 'v24.16.0',
        registry: (request) => client.request(request),
        print: (stream, text) => (output[stream] += text),
        runShell: (line, options) => start(['bash', '-c', line], options, output),
        spawn: (argv, options) => start(argv, options, output),
      });
      return { code, ...output };
    },

    async real(command, cwd = '.') {
      const output = { stdout: '', stderr: '' };
      const env = {
        ...CLEAN_ENV,
        npm_config_registry: registry.url,
        npm_config_cache: join(temporary, 'cache'),
        npm_config_audit: 'false',
        npm_config_update_notifier: 'false',
        npm_config_omit_lockfile_registry_resolved: 'true',
      };
      return {
        code: await start(wordsOf(command), { cwd: join(root, cwd), env }, output),
        ...output,
      };
    },
  };
}

/** A package to publish: `release('a@1.0.0', { dependencies: { b: '^1' } })`. */
export function release(id, fields = {}) {
  const at = id.lastIndexOf('@');
  return { name: id.slice(0, at), version: id.slice(at + 1), ...fields };
}

/** A package with one command, which prints its `name@version` and arguments. */
export function tool(id, command, fields = {}) {
  const script = `#!/usr/bin/env node\nconsole.log(require('./'), JSON.stringify(process.argv.slice(2)));`;
  return release(id, { bin: { [command]: './cli.js' }, files: { 'cli.js': script }, ...fields });
}

function createFiles(files) {
  for (const { path, bytes, mode } of files) {
    fs.mkdirSync(dirname(path), { recursive: true });
    fs.writeFileSync(path, bytes, { mode });
  }
}
