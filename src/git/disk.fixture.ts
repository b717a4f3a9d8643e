// Trees as real folders, for real git to work on.
import * as fs from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { onTestFinished } from 'vitest';
import { walk } from '../fs/tree';
import type { Snapshot } from '../fs/snapshot';

export function tempFolder() {
  const folder = fs.realpathSync(fs.mkdtempSync(join(tmpdir(), 'sandlark-git-')));
  onTestFinished(() => fs.rmSync(folder, { recursive: true }));
  return folder;
}

export async function writeFolder(folder: string, snapshot: Snapshot) {
  fs.mkdirSync(folder, { recursive: true });
  for (const [path, node] of walk(snapshot.tree)) {
    const at = join(folder, path);
    if (node.kind === 'directory') fs.mkdirSync(at);
    else if (node.kind === 'symlink') fs.symlinkSync(node.target, at);
    else fs.writeFileSync(at, await snapshot.read(node.hash), { mode: node.mode });
  }
}

/** What git can tell of a folder: each file's bytes and whether it runs, and each link's target. */
export function filesOnDisk(folder: string, below = '') {
  const files = new Map<string, string>();
  for (const entry of fs.readdirSync(join(folder, below), { withFileTypes: true })) {
    const path = join(below, entry.name);
    const at = join(folder, path);
    if (path === '.git') continue;
    if (entry.isDirectory())
      filesOnDisk(folder, path).forEach((file, name) => files.set(name, file));
    else if (entry.isSymbolicLink()) files.set(path, `-> ${fs.readlinkSync(at)}`);
    else files.set(path, describeFile(fs.statSync(at).mode, fs.readFileSync(at)));
  }
  return files;
}

export async function filesIn(snapshot: Snapshot) {
  const files = new Map<string, string>();
  for (const [path, node] of walk(snapshot.tree)) {
    if (node.kind === 'symlink') files.set(path, `-> ${node.target}`);
    if (node.kind === 'file')
      files.set(path, describeFile(node.mode, await snapshot.read(node.hash)));
  }
  return files;
}

function describeFile(mode: number, bytes: Uint8Array) {
  return `${mode & 0o100 ? 'x' : '-'} ${Buffer.from(bytes).toString('latin1')}`;
}
