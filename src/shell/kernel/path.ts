import type { Process } from './process';

const EXECUTABLE_BITS = 0o111;

/** The first executable file of a name in the folders of `PATH`. */
export async function findOnPath({ fs, env }: Process, name: string): Promise<string | null> {
  const folders = (env.PATH ?? '/usr/bin').split(':');
  for (const path of name.includes('/') ? [name] : folders.map((it) => `${it || '.'}/${name}`)) {
    const status = await fs.find(path).catch(() => null);
    if (status?.kind === 'file' && status.mode & EXECUTABLE_BITS) return path;
  }
  return null;
}
