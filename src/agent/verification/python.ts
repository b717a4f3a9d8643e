// The check of a Python project, and what keeps such a check from judging the code.
import { nameOf, parentOf } from '../../fs/paths';
import { textAt, type Snapshot } from '../../fs/snapshot';
import { lookup, walk } from '../../fs/tree';

/** As a module it also finds a package that lies in the root and is not installed. */
export const PYTEST = 'python3 -m pytest';
const UNITTEST = 'python3 -m unittest';

const TEST_FILE = /^(test.*|.+_test)\.py$/;
const NOT_OWN = /(^|\/)(\.[^/]+|venv|env|site-packages|build|dist)\//;
const MANIFEST = /^(pyproject\.toml|setup\.(py|cfg)|tox\.ini|.*requirements.*\.(txt|in))$/;
/** Enough to tell which runner a suite is written for. */
const MAX_FILES_READ = 200;

function ownPaths({ tree }: Snapshot): string[] {
  return [...walk(tree)].map(([path]) => path).filter((path) => !NOT_OWN.test(path));
}

/** For a project whose settings name no runner: the one that its test files are written for. */
export async function checkOfTestFiles(snapshot: Snapshot): Promise<string | null> {
  const paths = ownPaths(snapshot).filter((path) => TEST_FILE.test(nameOf(path)));
  const texts = await Promise.all(
    paths.slice(0, MAX_FILES_READ).map((path) => textAt(snapshot, path)),
  );
  const holding = (pattern: RegExp): string[] =>
    paths.filter((_, index) => pattern.test(texts[index] ?? ''));
  // unittest would pass over these without a word.
  if (holding(/^(import pytest|from pytest\b|(async )?def test|class Test\w*:)/m).length > 0)
    return PYTEST;
  const cases = holding(/^(import unittest|from (unittest|django\.test)\b)/m);
  if (cases.length === 0) return null;
  if (lookup(snapshot.tree, 'manage.py')) return 'python3 manage.py test';

  // It looks only in packages, below the folder where it starts.
  const startOf = (folder: string): string =>
    folder && lookup(snapshot.tree, `${folder}/__init__.py`) ? startOf(parentOf(folder)) : folder;
  const [start = '', ...others] = new Set(cases.map((path) => startOf(parentOf(path))));
  const isPlain =
    /^[\w./-]*$/.test(start) && cases.every((path) => nameOf(path).startsWith('test'));
  if (others.length > 0 || !isPlain) return PYTEST;
  return start ? `${UNITTEST} discover -s ${start}` : UNITTEST;
}

/** What a project's manifests mention, which is what an install would bring. */
export async function pythonNamesIn(snapshot: Snapshot): Promise<Set<string>> {
  const paths = ownPaths(snapshot).filter((path) => MANIFEST.test(path));
  const texts = await Promise.all(paths.map((path) => textAt(snapshot, path)));
  const words = texts.join('\n').toLowerCase().replaceAll('-', '_').match(/\w+/g) ?? [];
  // `PyYAML` and `python-dateutil` are imported as `yaml` and `dateutil`.
  return new Set(['pytest', ...words, ...words.map((word) => word.replace(/^py(thon_)?/, ''))]);
}

/** A module of a package that is not installed. One within a package is the code's own fault. */
export function missingModuleIn(output: string, declared: ReadonlySet<string>): string | undefined {
  const missing = output.matchAll(/No module named '?(\w+)'?$|^(pytest): command not found/gm);
  return [...missing]
    .map(([, module, program]) => module ?? program ?? '')
    .find((name) => declared.has(name.toLowerCase()));
}
