// What is slow to make, and the same for every build, is kept beside the installed packages.
import { createHash } from 'node:crypto';
import { existsSync, mkdirSync, renameSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';

const FOLDER = fileURLToPath(new URL('../node_modules/.cache', import.meta.url));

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
