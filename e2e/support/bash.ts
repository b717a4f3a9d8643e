// Runs a line under the machine's own bash, and says how the shell's outcome differs from that.
import { spawnSync } from 'node:child_process';
import {
  lstatSync,
  mkdirSync,
  mkdtempSync,
  readdirSync,
  readFileSync,
  readlinkSync,
  rmSync,
} from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';

const CASES = new URL('../../src/shell/cases/', import.meta.url);

/** Fills the folder in which every line starts. */
export const FIXTURE = readFileSync(new URL('fixture.sh', CASES), 'utf8');

export function casesIn(file: string) {
  const lines = readFileSync(new URL(file, CASES), 'utf8').trim().split('\n');
  return lines.map((line) => JSON.parse(line));
}

export const hasGnuTools = () =>
  ['sed', 'awk'].every((name) =>
    /GNU/.test(spawnSync(name, ['--version'], { encoding: 'utf8' }).stdout),
  );

export interface Outcome {
  stdout: string;
  stderr: string;
  exit: number;
  /** By path: a file's mode and bytes, a link's target, or `folder`. */
  files: Record<string, string>;
}

const describeFile = (mode: number, bytes: Uint8Array) =>
  `${(mode & 0o777).toString(8)} ${Buffer.from(bytes).toString('latin1')}`;

export function runInBash(line: string): Outcome {
  const scratch = mkdtempSync(join(tmpdir(), 'sandlark-shell-'));
  const cwd = join(scratch, 'project');
  mkdirSync(cwd);
  try {
    const env = { PATH: '/usr/bin:/bin', HOME: cwd, LANG: 'C.UTF-8', TMPDIR: scratch, TZ: 'UTC' };
    const options = {
      cwd,
      env,
      encoding: 'utf8',
      stdio: ['ignore', 'pipe', 'pipe'],
      timeout: 15_000,
    };
    spawnSync('bash', ['-c', FIXTURE], options);
    const { stdout, stderr, status } = spawnSync('bash', ['-c', line], options);
    const files = {};
    const walk = (folder: string) => {
      for (const name of readdirSync(join(cwd, folder))) {
        const path = join(folder, name);
        const found = lstatSync(join(cwd, path));
        if (found.isFile()) files[path] = describeFile(found.mode, readFileSync(join(cwd, path)));
        else files[path] = found.isDirectory() ? 'folder' : `-> ${readlinkSync(join(cwd, path))}`;
        if (found.isDirectory()) walk(path);
      }
    };
    walk('');
    return { stdout: stdout.replaceAll(cwd, '/project'), stderr, exit: status, files };
  } finally {
    rmSync(scratch, { recursive: true, force: true });
  }
}

/** A difference is loud if the shell complained where bash did not, or said what it lacks. */
export function verdictOf(ours: Outcome, real: Outcome): 'same' | 'error' | 'silent' {
  const paths = Object.keys({ ...ours.files, ...real.files });
  const sameFiles = paths.every((path) => ours.files[path] === real.files[path]);
  if (sameFiles && ours.stdout === real.stdout && ours.exit === real.exit) return 'same';
  const isLoud = ours.stderr !== '' && (real.stderr === '' || /not supported/.test(ours.stderr));
  return isLoud ? 'error' : 'silent';
}
