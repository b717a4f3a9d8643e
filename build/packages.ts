// The installed packages: reading their files, patching them, and keeping beside them what is slow to make.
import { createHash } from 'node:crypto';
import { existsSync, mkdirSync, readFileSync, renameSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';

export const PACKAGES = fileURLToPath(new URL('../node_modules', import.meta.url));
const FOLDER = join(PACKAGES, '.cache');

export const read = (path: string): Buffer => readFileSync(join(PACKAGES, path));

export type Edit = readonly [text: string, replacement: string];

/** Each text must stand in the file exactly once, so that the build fails when a package has changed. */
export function edited(file: string, edits: readonly Edit[]): string {
  return edits.reduce((source, [text, replacement]) => {
    const parts = source.split(text);
    if (parts.length !== 2) throw new Error(`${file} has changed: it must hold ${text} once.`);
    return parts.join(replacement);
  }, read(file).toString());
}

export function digestOf(...parts: readonly (string | Buffer)[]): string {
  const hash = parts.reduce((sum, part) => sum.update(part), createHash('sha256'));
  return hash.digest('hex').slice(0, 8);
}

/**
 * Gives the path of a file or a folder that is made only once, so `name` must stand for all that
 * goes into it. Several processes may try at the same time.
 */
export async function cached(name: string, make: (path: string) => unknown): Promise<string> {
  const path = join(FOLDER, name);
  if (existsSync(path)) return path;
  const draft = `${path}.${process.pid}`;
  mkdirSync(FOLDER, { recursive: true });
  await make(draft);
  if (existsSync(path)) rmSync(draft, { recursive: true });
  else renameSync(draft, path);
  return path;
}
