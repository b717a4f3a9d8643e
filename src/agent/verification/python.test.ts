import { expect, test } from 'vitest';
import { Branch } from '../../fs/branch';
import { writeFiles } from '../../shell/project.fixture';
import { pythonNamesIn } from './python';
import { stepsOf } from './steps';
import { verdictOn } from './verdict';

async function verdictOf(line: string, exitCode: number, output: string) {
  const files = new Branch();
  await writeFiles(files, { 'requirements.txt': 'PyYAML==6\nFlask' });
  const circumstances = {
    steps: await stepsOf(line, files),
    missing: [],
    pythonNames: await pythonNamesIn(files),
  };
  const { status, passed, notes } = verdictOn(
    { outcome: 'ok', text: '', command: { exitCode, output } },
    circumstances,
  );
  return [status, passed, ...notes].filter(Boolean).join(' | ');
}

const [PYTEST, UNITTEST] = ['python3 -m pytest', 'python3 -m unittest'];

test.each([
  [
    PYTEST,
    0,
    '==== 3 passed, 1 skipped, 1 xfailed, 2 warnings in 0.12s ====',
    /^verified \| 3 passed, 2 skipped$/,
  ],
  ['pytest -q', 0, '2 passed, 5 subtests passed in 61.00s (0:01:01)', /^verified \| 2 passed$/],
  [PYTEST, 0, '== 4 skipped in 0.01s ==', /^unverified.*no test ran/],
  [PYTEST, 0, '', /^unverified.*no summary from pytest/],
  [PYTEST, 0, '1 failed, 1 passed, 1 error in 0.50s', /^failing.*1 passed, 2 failed/],
  [`${PYTEST} -k slow`, 0, '1 passed, 9 deselected in 0.10s', /^unverified.*leaves out for -k/],
  [
    UNITTEST,
    0,
    'Ran 4 tests in 0.001s\n\nOK (skipped=1, expected failures=1)',
    /^verified \| 2 passed, 2 skipped$/,
  ],
  [
    UNITTEST,
    0,
    'Ran 3 tests in 0.001s\n\nFAILED (failures=1, errors=1)',
    /^failing.*1 passed, 2 failed/,
  ],
  [UNITTEST, 0, 'Ran 0 tests in 0.000s\n\nOK', /^unverified.*no test ran/],
  [
    PYTEST,
    1,
    '/usr/bin/python3: No module named pytest',
    /^unverified.*pytest is missing. Run pip/,
  ],
  [PYTEST, 2, "E   ModuleNotFoundError: No module named 'yaml'", /^unverified.*yaml is missing/],
  [PYTEST, 2, "E   ModuleNotFoundError: No module named 'flask.typo'", /^failing$/],
  [PYTEST, 2, "E   ModuleNotFoundError: No module named 'renamed'", /^failing$/],
  [
    UNITTEST,
    1,
    "RuntimeError: can't start new thread: threading is not available in Sandlark's built-in runtime.",
    /^unverified.*threading/,
  ],
])('%s that exits with %i after %j', async (line, exitCode, output, verdict) => {
  expect(await verdictOf(line, exitCode, output)).toMatch(verdict);
});
