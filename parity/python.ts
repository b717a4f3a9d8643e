// A Python project, and its side that is taken to be right: native CPython, in an environment of its own.
import { execFileSync } from 'node:child_process';
import { existsSync } from 'node:fs';
import { delimiter, join } from 'node:path';
import { PYTHON_MINOR } from '../src/runtime/builtin/python/names';
import { runNatively } from './reference';
import { runBoth, type Lines, type Side } from './report';

const INSTALLABLE = ['pyproject.toml', 'setup.py'];

export function isPythonProject(folder: string): boolean {
  const has = (name: string): boolean => existsSync(join(folder, name));
  return !has('package.json') && [...INSTALLABLE, 'requirements.txt'].some(has);
}

export function pythonLinesOf(folder: string): Lines {
  const isPackage = INSTALLABLE.some((name) => existsSync(join(folder, name)));
  const own = isPackage ? '-e .' : '-r requirements.txt';
  return { install: `pip install ${own} pytest`, check: 'python3 -m pytest' };
}

/** `SANDLARK_PYTHON`, or else the one on the `PATH`. It must be of the page's minor version. */
export function referencePython(): string {
  const program = process.env.SANDLARK_PYTHON ?? `python${PYTHON_MINOR}`;
  try {
    const version = execFileSync(program, ['--version'], { encoding: 'utf8' });
    if (version.includes(` ${PYTHON_MINOR}.`)) return program;
  } catch {
    // The message below serves for both.
  }
  throw new Error(`${program} is not CPython ${PYTHON_MINOR}. Name one in SANDLARK_PYTHON.`);
}

/** Runs in `folder`, which it changes, and keeps the environment beside it. */
export function runOnCPython(
  folder: string,
  index: string,
  lines: Lines,
  limitMs: number,
): Promise<Side> {
  const environment = `${folder}.venv`;
  execFileSync(referencePython(), ['-m', 'venv', environment]);
  const env = {
    HOME: folder,
    LANG: 'C.UTF-8',
    PATH: [join(environment, 'bin'), process.env.PATH].join(delimiter),
    PIP_INDEX_URL: index,
    PIP_CONFIG_FILE: '/dev/null',
    PIP_NO_CACHE_DIR: '1',
    // As in the page, a module is compiled when it is first imported.
    PIP_COMPILE: '0',
    PIP_DISABLE_PIP_VERSION_CHECK: '1',
  };
  return runBoth(lines, (line) => runNatively(line, folder, env, limitMs));
}
