import { basename } from 'pathe';
import { z } from 'zod';
import type { Command } from '../context';
import { unsupported } from '../errors';
import { readJson, readText, writeJson } from '../files';
import { manifestPath } from '../manifest';
import { exec } from './exec';

/** `npm init` writes a `package.json`, asking nothing. `npm create x` runs `create-x`. */
export const init: Command = (context, [initializer, ...args]) => {
  if (initializer !== undefined) return exec(context, [creatorOf(initializer), ...args]);

  const { host, folder, options, say } = context;
  if (options.get('workspace') !== undefined) throw unsupported('`npm init --workspace`');
  const path = manifestPath(folder);
  const existing = host.fs.existsSync(path)
    ? readJson(host.fs, path, z.record(z.string(), z.unknown()))
    : {};
  const scope = options.get('scope')?.replace(/^@?(.*)/, '@$1/') ?? '';
  const defaults = {
    name:
      scope +
      basename(folder)
        .toLowerCase()
        .replace(/[^\w.-]+/g, '-')
        .replace(/^[._]+/, ''),
    version: '1.0.0',
    description: '',
    main: 'index.js',
    scripts: { test: 'echo "Error: no test specified" && exit 1' },
    keywords: [],
    author: '',
    license: 'ISC',
    type: 'commonjs',
  };
  // What the file already has keeps both its place and its value.
  writeJson(host.fs, path, { ...existing, ...defaults, ...existing });
  say(`Wrote to ${path}:\n\n${readText(host.fs, path)}`);
  return 0;
};

/** `vite@6` gives `create-vite@6`, `@scope` gives `@scope/create`, `@scope/x` gives `@scope/create-x`. */
function creatorOf(initializer: string): string {
  if (!initializer.startsWith('@')) return `create-${initializer}`;
  return initializer.includes('/')
    ? initializer.replace('/', '/create-')
    : initializer.replace(/^@[^@]+/, '$&/create');
}
